"""The faces that a photo or a clip offers for enrolment, or why it offers none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from vidrec.errors import SourceError
from vidrec.faces.closeups import faces_in_still
from vidrec.faces.finder import Finder
from vidrec.faces.tracker import SURE_CONFIDENCE
from vidrec.gallery.engines import Engine
from vidrec.records import Face
from vidrec.video.photos import is_photo, read_photo
from vidrec.video.picture import Picture
from vidrec.video.recording import Recording
from vidrec.video.skimmer import Skimmer

LIKE_SIZE = 0.7  # a second face this large, relative to the first, may be the one that was meant
MIN_WIDTH_PX = 32
FACES_PER_CLIP = 12
MAX_CLIP_S = 120.0  # only the start of a longer clip is read
MAX_CROWDED_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Upload:
    """A photo that is not a file."""

    origin: str
    content: BinaryIO


def faces_of(source: Path | Upload, engine: Engine) -> list[Face]:
    """One person's faces, or a `SourceError` with the reason."""
    if isinstance(source, Path) and not is_photo(source):
        with Recording(source) as recording:
            return faces_in_pictures(pictures_of(recording), engine)
    photo = read_photo(source if isinstance(source, Path) else source.content)
    faces = faces_in_still(engine.detector, photo)
    if _crowded(faces):
        raise SourceError("two faces of like size; crop it to the one you mean")
    return large_enough(faces[:1], engine)


def faces_in_pictures(pictures: Iterable[Picture], engine: Engine) -> list[Face]:
    """The best face of each part of a clip."""
    finder = Finder(engine.detector)
    faces: list[Face] = []
    in_view: list[Face] = []
    crowded = 0
    for picture in pictures:
        found = finder.find(picture, [face.box for face in in_view])
        sure = (seen.face for seen in found if seen.confidence >= SURE_CONFIDENCE)
        in_view = sorted(sure, key=lambda face: -face.box.size)
        if _crowded(in_view):
            crowded += 1
        else:
            faces += in_view[:1]
    if crowded > MAX_CROWDED_SHARE * (crowded + len(faces)):
        raise SourceError("two faces of like size; use a clip of one person alone")
    faces = large_enough(faces, engine)
    fair = max(face.quality for face in faces) / 2
    faces = [face for face in faces if face.quality >= fair]
    parts = min(FACES_PER_CLIP, len(faces))
    return [
        max(faces[i * len(faces) // parts : (i + 1) * len(faces) // parts], key=lambda f: f.quality)
        for i in range(parts)
    ]


def large_enough(faces: list[Face], engine: Engine) -> list[Face]:
    if not faces:
        raise SourceError("no face; use one that looks towards the camera")
    needed = max(MIN_WIDTH_PX, engine.limits.min_width_px)
    wide = [face for face in faces if face.box.width >= needed]
    if not wide:
        widest = max(face.box.width for face in faces)
        raise SourceError(f"too small: the face is {int(widest)} px wide and needs {needed:.0f}")
    if clear := [face for face in wide if face.quality >= engine.limits.min_quality]:
        return clear
    raise SourceError("too blurred or turned away; use a sharper, more frontal one")


def _crowded(faces: list[Face]) -> bool:
    return len(faces) > 1 and faces[1].box.size >= LIKE_SIZE * faces[0].box.size


def pictures_of(recording: Recording) -> Iterator[Picture]:
    start = takewhile(lambda packet: packet.time <= MAX_CLIP_S, recording.packets())
    return Skimmer(recording.codec).pictures(start)
