"""Visits to verdicts, with no more work than each verdict needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from vidrec.faces.alignment import ALIGNED_PX, TEMPLATE
from vidrec.faces.light import light_on
from vidrec.gallery.engines import Engine
from vidrec.gallery.snapshot import Gallery
from vidrec.pipeline.visit import Visit, signature
from vidrec.records import Box, Face, Floats, Group, Judgement, Verdict

FIRST_PROBES = 2  # most verdicts are plain from these
# In the limits' steps, how far the other probes, and then the second view, seldom move a score.
OTHER_PROBES_REACH = 2.5
SECOND_VIEW_REACH = 1.0


@dataclass(frozen=True, slots=True)
class Judged:
    visit: Visit
    faces: list[Face]
    """The visit's probes, less any that proved to be someone else."""
    group: Group
    judgement: Judgement

    @property
    def score(self) -> float:
        return self.judgement.score or 0.0


@dataclass(frozen=True, slots=True)
class Judge:
    engine: Engine
    gallery: Gallery
    strictness: float = 0.0

    def __call__(self, visit: Visit, caution: float = 0.0) -> Judged:
        """`caution` adds to the strictness."""
        extractor, limits = self.engine.extractor, self.engine.limits
        judged = self._judge(visit, visit.glance(extractor, FIRST_PROBES), caution)
        nobody = self.gallery.nobody(judged.group)
        sure = judged.judgement.needed + OTHER_PROBES_REACH * limits.step
        if self._scores_within(judged, nobody - limits.step / 2, sure):
            judged = self._judge(visit, visit.glance(extractor), caution)
        needed, reach = judged.judgement.needed, SECOND_VIEW_REACH * limits.step
        if self._scores_within(judged, needed - reach, needed + reach):
            judged = self._judge(visit, visit.study(extractor), caution)
        return judged

    def settle(self, closed: Sequence[Visit], still_open: Sequence[Visit]) -> list[Judged]:
        """The final verdicts. One name is never on two faces at once: the likelier keeps it."""
        settled = []
        visits = [visit for visit in closed if visit.worth_reporting]
        for judged in sorted(map(self, visits), key=lambda one: -one.score):
            if name := judged.judgement.name:
                rivals = [v for v in still_open if v.overlaps(judged.visit) and v.worth_reporting]
                if name in judged.visit.taken_names or any(self._beats(v, judged) for v in rivals):
                    judged = without_name(judged)
                else:
                    for other in (*closed, *still_open):
                        if other.overlaps(judged.visit):
                            other.taken_names.add(name)
            settled.append(judged)
        return sorted(settled, key=lambda one: (one.visit.start, one.visit.probes[0].box))

    def warm_up(self) -> None:
        """Load the networks and the kernel now, and not while the first visitor waits."""
        blank = np.zeros((ALIGNED_PX, ALIGNED_PX, 3), np.uint8)
        self.engine.detector.detect([blank])
        face = Face(0.0, Box(0, 0, ALIGNED_PX, ALIGNED_PX), blank, TEMPLATE, 0.0)
        self.engine.extractor.glance([face])
        self.gallery.warm_up()

    def _beats(self, rival: Visit, judged: Judged) -> bool:
        theirs = self(rival)
        return theirs.judgement.name == judged.judgement.name and theirs.score > judged.score

    def _judge(self, visit: Visit, features: Floats, caution: float) -> Judged:
        alike = like_the_best(features, self.engine)
        best = visit.probes[0]
        strictness = self.strictness + visit.caution
        group = Group(features[alike], best.box.width, best.quality, light_on(best), strictness)
        unlike = set(compress(visit.probes, ~alike))
        faces = [face for face in visit.probes if face not in unlike]
        return Judged(visit, faces, group, self.gallery.judge(group, caution))

    def _scores_within(self, judged: Judged, low: float, high: float) -> bool:
        usable = self.engine.limits.usable(judged.group.width_px, judged.group.quality)
        return usable and low < judged.score < high


def like_the_best(features: Floats, engine: Engine) -> np.ndarray:
    """A verdict is about the best face. A probe unlike it is someone else, or unreadable."""
    signatures = signature(features)
    return signatures @ signatures[0] >= engine.limits.different


def without_name(judged: Judged) -> Judged:
    return replace(judged, judgement=replace(judged.judgement, verdict=Verdict.UNCLEAR))
