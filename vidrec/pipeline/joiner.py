"""Joining the stretches of one person's pass, and keeping other people's apart."""

import numpy as np

from vidrec.faces.probes import PROBES
from vidrec.faces.tracker import LOST_AFTER_S, step
from vidrec.gallery.engines import Engine
from vidrec.pipeline.visit import Visit, signature

JOIN_GAP_S = 3.0  # someone out of sight for longer has come again
REACH, REACH_PER_S = 1.5, 2.0  # in the tracker's steps: how far a hidden face may get
UNREADABLE_QUALITY = 0.08  # such a face's features are noise, so they are not computed
GEOMETRY_WORTH = 0.05  # in similarity, so that any match of features wins
RECENCY_PER_S = 0.3  # in similarity: of two visits that fit, the later is the likelier
# The better two faces are, the more alike they must be: not at all, somewhat, and surely the same.
QUALITIES = (0.0, 0.25, 1.0)
DOUBTS = (0.6, 1.0)  # between them, the likeness that is needed rises to surely the same


class Joiner:
    def __init__(self, engine: Engine) -> None:
        self._extractor, self._limits = engine.extractor, engine.limits
        self.open: list[Visit] = []

    def add(self, new: Visit) -> Visit:
        """The visit that `new` is now a part of."""
        fits = {old: self._fit(old, new) for old in self.open if _may_follow(old, new)}
        ranks = {old: fit + RECENCY_PER_S * old.end for old, fit in fits.items() if fit > 0}
        best = max(ranks, key=ranks.__getitem__, default=None)
        if best is None:
            self.open.append(new)
            return new
        best.absorb(new)
        return best

    def rejoin(self) -> None:
        """With hindsight: two visits may match as wholes where their first faces did not."""
        earlier: list[Visit] = []
        for new in [visit for visit in self.open if visit.worth_reporting]:
            before = (old for old in earlier if _may_follow(old, new))
            if old := next((old for old in before if self._are_one(old, new)), None):
                old.absorb(new)
                self.open.remove(new)
            else:
                earlier.append(new)

    def close(self, time: float) -> list[Visit]:
        """Take out the visits that nothing which starts at `time` or later can join."""
        closed = [visit for visit in self.open if time - visit.end > JOIN_GAP_S]
        self.open = [visit for visit in self.open if time - visit.end <= JOIN_GAP_S]
        return closed

    def _fit(self, old: Visit, new: Visit) -> float:
        """Above 0 if `new` goes on from `old`; the higher, the surer."""
        gap_s, misfit = _break_between(old, new)
        # 0 where it goes on just as a track would, and 1 where only the features can tell.
        doubt = max(misfit / (1 + gap_s), gap_s / (LOST_AFTER_S + 0.2))
        poorer = min(old.probes[0].quality, new.probes[0].quality)
        adds_nothing = new.stretch.looks == 1 and new.probes[0].quality < old.probes[-1].quality
        if poorer < UNREADABLE_QUALITY or (adds_nothing and len(old.probes) == PROBES):
            return GEOMETRY_WORTH * (1 - doubt)
        needed = np.interp(poorer, QUALITIES, (0, self._limits.different, self._limits.same))
        needed = np.interp(doubt, DOUBTS, (needed, self._limits.same))
        before, after = (signature(visit.likeness(self._extractor)) for visit in (old, new))
        return float((before @ after[0]).max() - needed)

    def _are_one(self, old: Visit, new: Visit) -> bool:
        def alike(probes: int, needed: float) -> bool:
            means = (visit.glance(self._extractor, probes).mean(axis=0) for visit in (old, new))
            before, after = map(signature, means)
            return bool(before @ after >= needed)

        limits = self._limits
        return alike(1, limits.different) and alike(PROBES, limits.same)


def _break_between(old: Visit, new: Visit) -> tuple[float, float]:
    """In seconds, and in the tracker's steps."""
    return new.start - old.end, step(old.stretch.last[1], new.stretch.first[1])


def _may_follow(old: Visit, new: Visit) -> bool:
    if not 0 < new.start - old.end <= JOIN_GAP_S:
        return False
    gap_s, misfit = _break_between(old, new)
    return misfit <= REACH + REACH_PER_S * gap_s
