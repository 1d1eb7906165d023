"""A trained gallery, and its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vidrec.faces.light import lit_share, shared_light
from vidrec.recognition.chain import MAX_CANDIDATES, Classifier, pad_groups
from vidrec.recognition.verdict import Limits
from vidrec.records import Group, Judgement, Verdict
from vidrec.store.learned import Member

RANKS_READ = 12  # enough for two people and the corrections that outscore them


@dataclass(frozen=True, eq=False)
class Gallery:
    limits: Limits
    members: Sequence[Member] = ()
    classifier: Classifier | None = None
    revision: int = 0

    @property
    def size(self) -> int:
        return len(self._ids)

    @cached_property
    def _ids(self) -> dict[str | None, int]:
        return {member.name: member.id for member in self.members if member.name is not None}

    @cached_property
    def names(self) -> list[str]:
        return [member.name for member in self.members if member.name is not None]

    def id_of(self, name: str | None) -> int | None:
        return self._ids.get(name)

    def warm_up(self) -> None:
        """Load the compiled kernel, which takes a third of a second."""
        if self.classifier:
            space = self.classifier.space
            shape = (1, 1, len(space.fusion), space.projections.shape[1])
            self.classifier.score(np.zeros(shape, np.float32))

    def nobody(self, group: Group) -> float:
        """The score below which the group is a stranger's."""
        return self.limits.nobody(self.size, group.quality * lit_share(group.light))

    def judge(self, group: Group, caution: float = 0.0) -> Judgement:
        """`caution` adds to the strictness."""
        return self.judge_many([group], caution)[0]

    def judge_many(
        self, groups: Sequence[Group], caution: float = 0.0, candidates: int = MAX_CANDIDATES
    ) -> list[Judgement]:
        if self.classifier is None:
            return [self._judgement(group, [], [], caution) for group in groups]
        ranking = self.classifier.score(pad_groups([g.features for g in groups]), candidates)
        indices, scores = (array[:, :RANKS_READ].tolist() for array in ranking)
        return [self._judgement(*row, caution) for row in zip(groups, indices, scores, strict=True)]

    def _judgement(
        self, group: Group, indices: list[int], scores: list[float], caution: float
    ) -> Judgement:
        limits = self.limits
        needed = limits.naming(self.size, group.strictness + caution)
        ranked: list[tuple[Member, float]] = []
        ruled_out: set[int] = set()
        for index, score in zip(indices, scores, strict=True):
            member = self.members[index]
            if member.is_not is not None:  # more like a face that the operator said is not them
                ruled_out.add(member.is_not)
            elif member.id not in ruled_out:
                ranked.append((member, score))
        usable = limits.usable(group.width_px, group.quality)
        ignored = False
        if ranked and ranked[0][1] >= needed:
            first, score = ranked[0]
            light = shared_light(group.light, first.lights)
            clarity = first.quality * lit_share(first.lights.mean(axis=0))
            needed += limits.surcharge(len(first.lights), clarity, light)
            ignored = usable and first.name is None and score >= needed

        people = [(member.name, score) for member, score in ranked if member.name is not None]
        (nearest, best), (_, runner_up) = [*people, (None, 0.0), (None, 0.0)][:2]
        verdict = (
            limits.decide(best, runner_up, needed, self.nobody(group))
            if usable
            else Verdict.UNCLEAR
        )
        verdict = Verdict.STRANGER if ignored else verdict
        return Judgement(verdict, nearest, None if nearest is None else best, needed, ignored)
