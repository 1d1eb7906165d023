"""Following faces from picture to picture by position and size.

Geometry cannot tell who is who after a crossing, a gap or a cut in the video. So a track is handed
on in stretches, cut wherever there is doubt, and features decide which belong together.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from vidrec.faces.closeups import CloseUp
from vidrec.faces.probes import best_probes
from vidrec.records import Box, Face

LOST_AFTER_S = 0.7
MAX_STRETCH_S = 4.0  # even with no doubt, check this often that it is still the same person
DOUBTFUL_GAP_S = 0.45
DOUBTFUL_LIKENESS = 0.6  # correlation of two thumbnails in a row
MAX_STEP = 1.1  # face sizes between where a face was expected and where it is
MAX_GROWTH = 1.5
SURE_CONFIDENCE = 0.8  # one face of a stretch must reach it, or the stretch is only a pattern


@dataclass(slots=True, eq=False)
class Stretch:
    """A part of a track that shows one person throughout."""

    first: tuple[float, Box]
    last: tuple[float, Box]
    probes: list[Face] = field(default_factory=list)
    looks: int = 0
    sure: bool = False
    trail: list[tuple[float, Box]] = field(default_factory=list)

    def add(self, seen: CloseUp) -> None:
        self.last = (seen.face.time, seen.face.box)
        self.trail.append(self.last)
        self.probes = best_probes([*self.probes, seen.face])
        self.looks += 1
        self.sure |= seen.confidence >= SURE_CONFIDENCE


def step(expected: Box, found: Box) -> float:
    """How badly a box fits where one was expected: 0 is exactly, and above 1 is not at all."""
    distance = math.dist(expected.centre, found.centre) / max(expected.size, found.size)
    return math.hypot(distance / MAX_STEP, math.log(found.size / expected.size, MAX_GROWTH))


class _Track:
    def __init__(self, seen: CloseUp) -> None:
        self.seen = seen
        self.velocity = 0j  # pixels a second
        self.stretch = _stretch(seen)

    def expected(self, time: float) -> Box:
        face = self.seen.face
        moved = self.velocity * min(time - face.time, DOUBTFUL_GAP_S)
        return face.box._replace(x=face.box.x + moved.real, y=face.box.y + moved.imag)

    def advance(self, seen: CloseUp) -> Stretch | None:
        """Take the next face, and return the stretch that it ends, if it does."""
        before, self.seen = self.seen, seen
        gap_s = seen.face.time - before.face.time
        velocity = (complex(*seen.face.box.centre) - complex(*before.face.box.centre)) / gap_s
        self.velocity += (velocity - self.velocity) * 0.6
        if (
            gap_s < DOUBTFUL_GAP_S
            and np.vdot(before.thumbnail, seen.thumbnail) > DOUBTFUL_LIKENESS
            and seen.face.time - self.stretch.first[0] < MAX_STRETCH_S
        ):
            self.stretch.add(seen)
            return None
        ended, self.stretch = self.stretch, _stretch(seen)
        return ended


def _stretch(seen: CloseUp) -> Stretch:
    moment = (seen.face.time, seen.face.box)
    stretch = Stretch(moment, moment)
    stretch.add(seen)
    return stretch


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []

    @property
    def stretches(self) -> list[Stretch]:
        """Those that are still growing."""
        return [track.stretch for track in self._tracks]

    def expected(self, time: float) -> list[Box]:
        return [track.expected(time) for track in self._tracks]

    def update(self, time: float, found: list[CloseUp]) -> list[Stretch]:
        """Give each face to the track that it fits best, and return the stretches that ended."""
        pairs = sorted(
            (step(box, seen.face.box), track, face)
            for track, box in enumerate(self.expected(time))
            for face, seen in enumerate(found)
        )
        waiting, new = dict(enumerate(self._tracks)), dict(enumerate(found))
        ended = [
            waiting.pop(track).advance(new.pop(face))
            for misfit, track, face in pairs
            if misfit <= 1 and track in waiting and face in new
        ]
        lost = [track for track in waiting.values() if time - track.seen.face.time > LOST_AFTER_S]
        self._tracks = [track for track in self._tracks if track not in lost]
        self._tracks += map(_Track, new.values())
        return [stretch for stretch in ended if stretch] + [track.stretch for track in lost]

    def finish(self) -> list[Stretch]:
        ended, self._tracks = self.stretches, []
        return ended
