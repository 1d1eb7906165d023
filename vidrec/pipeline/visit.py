"""One person's pass in front of a camera, and the features of its best faces."""

from dataclasses import dataclass, field
from itertools import chain, product

import numpy as np

from vidrec.faces.probes import best_probes
from vidrec.faces.tracker import Stretch
from vidrec.features.extractors import Extractor
from vidrec.recognition.vectors import unit
from vidrec.records import Face, Floats

MIN_LOOKS, GLIMPSE_LOOKS = 2, 4
GLIMPSE_QUALITY = 0.15  # a poorer face, seen for a moment, is mostly a reflection or an edge
MIN_WIDTH_PX = 20  # a narrower face is a person far off, not a visit
ABSENCES_KEPT = 8  # in an older one, the person counts as in view


@dataclass(slots=True, eq=False)
class Visit:
    """Features are computed when first asked for, and once: they are most of a scan's cost."""

    stretch: Stretch
    taken_names: set[str] = field(default_factory=set)
    """Names that other faces have had while this one was in view."""
    caution: float = 0.0
    """Added to the strictness."""
    _features: dict[Face, Floats] = field(default_factory=dict)
    _latest: Face | None = None
    """The best face of the last part that was recognisable."""
    _complete: set[Face] = field(default_factory=set)
    _absences: list[tuple[float, float]] = field(default_factory=list)

    @property
    def start(self) -> float:
        return self.stretch.first[0]

    @property
    def end(self) -> float:
        return self.stretch.last[0]

    @property
    def probes(self) -> list[Face]:
        return self.stretch.probes

    @property
    def worth_reporting(self) -> bool:
        looks = MIN_LOOKS if self.probes[0].quality >= GLIMPSE_QUALITY else GLIMPSE_LOOKS + 1
        seen = self.stretch.sure and self.stretch.looks >= looks
        return seen and any(face.box.width >= MIN_WIDTH_PX for face in self.probes)

    def overlaps(self, other: "Visit") -> bool:
        """Whether both were in view at one moment."""
        if self.start > other.end or other.start > self.end:
            return False
        pairs = product(self._presences(), other._presences())
        return any(mine[0] <= theirs[1] and theirs[0] <= mine[1] for mine, theirs in pairs)

    def _presences(self) -> list[tuple[float, float]]:
        edges = [self.start, *chain(*self._absences), self.end]
        return list(zip(edges[::2], edges[1::2], strict=True))

    def absorb(self, later: "Visit") -> None:
        absences = [*self._absences, (self.end, later.start), *later._absences]
        self._absences = absences[-ABSENCES_KEPT:]
        self._features |= later._features
        self._complete |= later._complete
        if later.probes[0] in self._features:
            self._latest = later.probes[0]
        self.taken_names |= later.taken_names
        trail = self.stretch.trail + later.stretch.trail
        looks = self.stretch.looks + later.stretch.looks
        self.follow(later.stretch)
        self.stretch.looks, self.stretch.trail = looks, trail

    def follow(self, growing: Stretch) -> None:
        """Catch up with a stretch that is a part of this visit already. No trail is kept."""
        mine = self.stretch
        probes = best_probes([*mine.probes, *growing.probes])
        last, sure = max(mine.last, growing.last), mine.sure or growing.sure
        self.stretch = Stretch(mine.first, last, probes, max(mine.looks, growing.looks), sure)
        kept = (*probes, self._latest)
        self._features = {face: known for face, known in self._features.items() if face in kept}
        self._complete &= set(probes)

    def glance(self, extractor: Extractor, count: int | None = None) -> Floats:
        """The best `count` probes' features, at whatever stage they have reached."""
        faces = self.probes[:count]
        if new := [face for face in faces if face not in self._features]:
            self._features.update(zip(new, extractor.glance(new), strict=True))
        return np.stack([self._features[face] for face in faces])

    def likeness(self, extractor: Extractor) -> Floats:
        """The features of the best face and of the latest, since the light changes on the way."""
        best = self.glance(extractor, 1)
        return np.vstack((best, self._features[self._latest][None])) if self._latest else best

    def study(self, extractor: Extractor) -> Floats:
        """All the probes' features, complete."""
        self.glance(extractor)
        if new := [face for face in self.probes if face not in self._complete]:
            glanced = np.stack([self._features[face] for face in new])
            self._features.update(zip(new, extractor.complete(new, glanced), strict=True))
            self._complete.update(new)
        return self.glance(extractor)


def signature(features: Floats) -> Floats:
    """(..., n_features, n_dims) to unit vectors whose products say how alike two faces are."""
    return unit(features.reshape(*features.shape[:-2], -1))
