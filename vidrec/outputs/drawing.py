"""Boxes and names on pictures, live and in a copy of a recording."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from vidrec.outputs.words import who_was
from vidrec.records import Box, Image, Sighting, Verdict
from vidrec.video.recording import Recording
from vidrec.video.skimmer import LOOK_S, Skimmer
from vidrec.video.writing import encode

COLOURS = {
    Verdict.KNOWN: (90, 150, 20),
    Verdict.STRANGER: (50, 50, 210),
    Verdict.UNCLEAR: (20, 120, 160),
}
LONGEST_GAP_S = 0.7  # between two looks; across a longer one nobody knows where the face was


class Label(NamedTuple):
    box: Box
    text: str
    verdict: Verdict


@cache
def _font() -> cv2.FontFace:
    return cv2.FontFace("sans")


def draw(image: Image, labels: Iterable[Label], scale: float = 1.0) -> Image:
    """On the image itself. `scale` takes the boxes to its pixels."""
    size = max(len(image) // 24, 13)
    for box, text, verdict in labels:
        x, y, width, height = (round(value * scale) for value in box)
        cv2.rectangle(image, (x, y, width, height), COLOURS[verdict], max(size // 8, 2))
        text_width = cv2.getTextSize(image.shape[1::-1], text, (0, size), _font(), size)[2] + 10
        left, top = max(min(x, image.shape[1] - text_width), 0), max(y - size - 9, 0)
        cv2.rectangle(image, (left, top, text_width, size + 9), COLOURS[verdict], cv2.FILLED)
        cv2.putText(image, text, (left + 4, top + size), (255, 255, 255), _font(), size)
    return image


def annotate(path: Path, sightings: Sequence[Sighting], target: Path) -> None:
    """Write the recording again with its sightings drawn on. They must have trails."""
    with Recording(path) as recording:
        encode(_drawn(recording, sightings), 1 / recording.timeline.frame_s, target)


def _drawn(recording: Recording, sightings: Sequence[Sighting]) -> Iterator[tuple[float, Image]]:
    waiting = sorted(sightings, key=lambda one: -one.start)
    present: list[Sighting] = []
    skimmer = Skimmer(recording.codec)
    skimmer.sampler.interval_s = 1e-4
    for picture in skimmer.pictures(recording.packets()):
        while waiting and waiting[-1].start - LOOK_S <= picture.time:
            present.append(waiting.pop())
        present = [one for one in present if picture.time <= one.end + LOOK_S]
        boxes = ((_box_at(one, picture.time), one) for one in present)
        labels = [Label(box, who_was(one), one.verdict) for box, one in boxes if box]
        yield picture.time, draw(picture.cut(picture.bounds)[0], labels)


def _box_at(sighting: Sighting, time: float) -> Box | None:
    index = bisect_left(sighting.trail, time, key=lambda look: look[0])
    near = sighting.trail[max(index - 1, 0) : index + 1]
    if not near or near[-1][0] - near[0][0] > LONGEST_GAP_S:
        return None
    times, boxes = zip(*near, strict=True)
    return Box(*(float(np.interp(time, times, side)) for side in zip(*boxes, strict=True)))
