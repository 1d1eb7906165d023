"""Where to look for faces: where they were, and where something moved."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from vidrec.faces.closeups import CloseUp, close_ups, distinct, search
from vidrec.faces.detectors import Detector
from vidrec.faces.motion import Motion
from vidrec.records import Box
from vidrec.video.picture import Picture

SEARCH_S = 0.3  # between searches for new faces while there is motion
SWEEP_S = 5.0  # between searches of the whole picture, for a face that motion showed only part of
FULL_SIZE_PX = 400  # the larger a picture is than this, the more it is shrunk for a search
MIN_SEARCH_SCALE = 0.5  # but by no more than this, which still shows a face of 24 px
MIN_FACE_PX = 14


@dataclass(frozen=True, slots=True)
class Areas:
    """Where a face counts, as shares of the picture's width and height."""

    watch: tuple[Box, ...] = ()
    ignore: tuple[Box, ...] = ()

    @classmethod
    def of(cls, watch: Sequence[Sequence[float]], ignore: Sequence[Sequence[float]]) -> "Areas":
        return cls(tuple(Box(*area) for area in watch), tuple(Box(*area) for area in ignore))

    def allow(self, box: Box, bounds: Box) -> bool:
        x, y = box.centre[0] / bounds.width, box.centre[1] / bounds.height
        watched = not self.watch or any(area.holds(x, y) for area in self.watch)
        return watched and not any(area.holds(x, y) for area in self.ignore)


EVERYWHERE = Areas()


class Finder:
    def __init__(self, detector: Detector, areas: Areas = EVERYWHERE) -> None:
        self._detector, self._areas = detector, areas
        self.motion = Motion()
        self.stirring = False
        """Something as tall as a person moved before the last search."""
        self._missing = 0
        self._search_at_s = -math.inf
        self._sweep_at_s = math.inf

    def find(self, picture: Picture, expected: Sequence[Box]) -> list[CloseUp]:
        found = close_ups(self._detector, picture, expected)
        missing, self._missing = self._missing, len(expected) - len(found)
        if self._missing > missing or picture.time >= self._search_at_s:
            guesses = [
                box
                for box in self._search(picture)
                if box.width >= MIN_FACE_PX
                and all(box.overlap(known.face.box) < 0.5 for known in found)
            ]
            found = distinct(found + close_ups(self._detector, picture, guesses))
        return [one for one in found if self._areas.allow(one.face.box, picture.bounds)]

    def _search(self, picture: Picture) -> list[Box]:
        regions, self.stirring = self.motion.regions(picture.luma)
        if picture.time >= self._sweep_at_s:
            regions, self._sweep_at_s = [picture.bounds], math.inf
        if self.stirring:
            self._search_at_s = picture.time + SEARCH_S
            self._sweep_at_s = min(self._sweep_at_s, picture.time + SWEEP_S)
        scale = min(max(math.sqrt(FULL_SIZE_PX / max(picture.luma.shape)), MIN_SEARCH_SCALE), 1)
        return [box for region in regions for box in search(self._detector, picture, region, scale)]
