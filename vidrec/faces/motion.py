"""Which parts of a picture have changed since they were last searched."""

import cv2
import numpy as np

from vidrec.records import Box, Image

COARSE_PX = 240  # the longer side of the picture in which change is measured
MIN_CHANGE = 7  # grey levels; compression alone stays below it
NOISE_MULTIPLE = 4  # of the mean change, so that a grainy night is not all motion
MAX_CHANGE = 16  # yet a face against a wall must count when everything moves
PERSON_SHARE = 0.05  # of the picture's height: more than a burnt-in clock, less than a person
MARGIN_CELLS = 4  # takes in the still parts of a moving head, and joins its moving parts


class Motion:
    def __init__(self) -> None:
        self._reference: Image | None = None

    def regions(self, luma: Image) -> tuple[list[Box], bool]:
        """The changed regions, which become the new reference, and whether any may be a person."""
        height, width = luma.shape
        coarse = _coarse(luma)
        if self._reference is None or self._reference.shape != coarse.shape:
            self._reference = coarse
            return [Box(0, 0, width, height)], False
        changed = _changed(coarse, self._reference)
        if not cv2.countNonZero(changed):
            return [], False
        near = cv2.dilate(changed, np.ones((2 * MARGIN_CELLS + 1,) * 2, np.uint8))
        # Elsewhere the reference stays, so that the slowest movement adds up until it shows.
        np.copyto(self._reference, coarse, where=near > 0)
        cell = width / coarse.shape[1]
        boxes = [Box(*(cell * value for value in blob)) for blob in _blobs(np.asarray(near))]
        return _merged(boxes), _has_person(changed)

    def shows_person(self, luma: Image) -> bool:
        """Whether `regions` would see something as tall as a person. Changes no state."""
        coarse = _coarse(luma)
        if self._reference is None or self._reference.shape != coarse.shape:
            return True
        return _has_person(_changed(coarse, self._reference))


def _coarse(luma: Image) -> Image:
    """Two bilinear steps average 16 pixels for each cell, and read only those."""
    scale = min(COARSE_PX / max(luma.shape), 0.5)
    rows, columns = (max(round(side * scale), 1) for side in luma.shape)
    sampled = cv2.resize(luma, (2 * columns, 2 * rows))
    return np.asarray(cv2.resize(sampled, (columns, rows)), np.uint8)


def _changed(coarse: Image, reference: Image) -> Image:
    change = cv2.absdiff(coarse, reference)
    threshold = min(max(NOISE_MULTIPLE * cv2.mean(change)[0], MIN_CHANGE), MAX_CHANGE)
    over = cv2.threshold(change, threshold, 1, cv2.THRESH_BINARY)[1]
    neighbours = cv2.boxFilter(over, -1, (3, 3), normalize=False)
    return np.asarray(over * (neighbours >= 3), np.uint8)  # lone cells are noise


def _blobs(mask: Image) -> list[tuple[int, ...]]:
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [tuple(cv2.boundingRect(outline)) for outline in outlines]


def _has_person(changed: Image) -> bool:
    joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return any(blob[3] > PERSON_SHARE * len(changed) for blob in _blobs(np.asarray(joined)))


def _merged(boxes: list[Box]) -> list[Box]:
    """Join boxes wherever one search costs no more than two."""
    merged: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.size):
        for index, other in enumerate(merged):
            left, top = min(box.x, other.x), min(box.y, other.y)
            right = max(box.x + box.width, other.x + other.width)
            bottom = max(box.y + box.height, other.y + other.height)
            both = Box(left, top, right - left, bottom - top)
            if both.size**2 <= box.size**2 + other.size**2:
                merged[index] = both
                break
        else:
            merged.append(box)
    return merged
