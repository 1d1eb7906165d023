"""Joining the stretches of one person's pass, and keeping other people's apart."""

import math

from vidrec.faces.tracker import LOST_AFTER_S, step
from vidrec.gallery.engines import Engine
from vidrec.pipeline.visit import Visit, signature

JOIN_GAP_S = 3.0  # someone out of sight for longer has come again
REACH_PER_S = 4.0  # face sizes that a hidden face may cover
FAIR_QUALITY = 0.2  # below it, features are too vague to overrule the tracker


class Joiner:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.open: list[Visit] = []

    def add(self, new: Visit) -> Visit:
        """The visit that `new` is now a part of."""
        fits = [(self._fit(old, new), index) for index, old in enumerate(self.open)]
        fit, index = max(fits, default=(0.0, 0))
        if fit <= 0:
            self.open.append(new)
            return new
        self.open[index].absorb(new)
        return self.open[index]

    def close(self, time: float) -> list[Visit]:
        """Take out the visits that nothing which starts at `time` or later can join."""
        closed = [visit for visit in self.open if time - visit.end > JOIN_GAP_S]
        self.open = [visit for visit in self.open if visit not in closed]
        return closed

    def _fit(self, old: Visit, new: Visit) -> float:
        """Above 0 if `new` goes on from `old`; the higher, the surer."""
        gap_s = new.start - old.end
        left, arrived = old.stretch.last[1], new.stretch.first[1]
        reach = (1.5 + REACH_PER_S * gap_s) * max(left.size, arrived.size)
        if not 0 < gap_s <= JOIN_GAP_S or math.dist(left.centre, arrived.centre) > reach:
            return 0.0
        limits, needed = self._engine.limits, self._engine.limits.same
        if gap_s <= LOST_AFTER_S + 0.2 and step(left, arrived) <= 1 + gap_s:
            poorer = min(old.probes[0].quality, new.probes[0].quality)
            needed = limits.different * min(poorer / FAIR_QUALITY, 1)
        before, after = (signature(v.glance(self._engine.extractor, 1))[0] for v in (old, new))
        return float(before @ after) - needed
