"""Verdicts on visits that are still going on."""

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import NamedTuple

from vidrec.faces.finder import Areas
from vidrec.faces.probes import PROBES
from vidrec.faces.tracker import LOST_AFTER_S, Stretch
from vidrec.pipeline.follower import Follower
from vidrec.pipeline.joiner import Joiner
from vidrec.pipeline.judge import Judge, Judged, without_name
from vidrec.pipeline.visit import MIN_LOOKS, Visit, signature
from vidrec.records import Floats, Verdict
from vidrec.video.picture import Picture

# Each verdict is a chance for a stranger to be named. So there is a new one only when the probes
# have become this much better, which can happen only a few times, and it must be surer.
BETTER = 1.15
EARLY_CAUTION = 1.5
STRANGER_AFTER_S = 1.0  # someone who has only just come in has not been seen at their best
REFRESH_S = 5.0  # between reports of a visit whose verdict stands
MEMORY_S, MEMORY_VISITS = 900.0, 200
MAX_RETURN_CAUTION = 4.0


class News(NamedTuple):
    judged: Judged
    changed: bool
    """A verdict was reached, or has changed."""
    final: bool


@dataclass(slots=True)
class _Standing:
    judged: Judged
    worth: float
    shown: Judged | None = None
    reported_s: float = 0.0


class LiveVisits:
    def __init__(self, judge: Judge, areas: Areas) -> None:
        self.judge, self._areas = judge, areas
        self.follower = Follower(judge.engine.detector, areas)
        self._joiner = Joiner(judge.engine)
        self._owners: dict[Stretch, Visit] = {}
        self._standings: dict[Visit, _Standing] = {}
        self._unnamed: deque[tuple[float, Floats]] = deque(maxlen=MEMORY_VISITS)

    def use(self, judge: Judge) -> None:
        """The gallery has changed, so every standing verdict is due again."""
        self.judge = judge
        self._unnamed.clear()
        for standing in self._standings.values():
            standing.worth = 0.0

    def look(self, picture: Picture) -> list[News]:
        self._take(self.follower.look(picture))
        news = self._settle(self._joiner.close(picture.time - LOST_AFTER_S))
        for visit in self._joiner.open:
            if visit.worth_reporting:
                self._reconsider(visit)
        return news + self._updates(picture.time)

    def finish(self) -> list[News]:
        """The picture is gone. It may come back, with another clock."""
        self._take(self.follower.tracker.finish())
        self.follower = Follower(self.judge.engine.detector, self._areas)
        return self._settle(self._joiner.close(math.inf))

    def in_view(self, time: float) -> list[Judged]:
        shown = (standing.shown for standing in self._standings.values())
        return [one for one in shown if one and time - one.visit.end <= LOST_AFTER_S]

    def _take(self, ended: list[Stretch]) -> None:
        growing = [one for one in self.follower.tracker.stretches if one.looks >= MIN_LOOKS]
        for stretch in (*ended, *growing):
            if stretch not in self._owners:
                self._owners[stretch] = self._joiner.add(Visit(replace(stretch)))
            self._owners[stretch].follow(stretch)
        for stretch in ended:
            del self._owners[stretch]

    def _reconsider(self, visit: Visit) -> None:
        worth, standing = sum(face.quality for face in visit.probes), self._standings.get(visit)
        if standing is None or worth > BETTER * standing.worth:
            visit.caution = self._caution_for_returning(visit)
            judged = self.judge(visit, EARLY_CAUTION)
            standing = self._standings.setdefault(visit, _Standing(judged, worth))
            standing.judged, standing.worth = judged, worth

    def _updates(self, time: float) -> list[News]:
        news: list[News] = []
        named: list[Judged] = []
        for standing in sorted(self._standings.values(), key=lambda s: -s.judged.score):
            judged, visit = standing.judged, standing.judged.visit
            name, verdict = judged.judgement.name, judged.judgement.verdict
            taken = name in visit.taken_names or any(
                other.judgement.name == name and other.visit.overlaps(visit) for other in named
            )
            young = visit.end - visit.start < STRANGER_AFTER_S or len(visit.probes) < PROBES
            if taken or (verdict is Verdict.STRANGER and young):
                judged = without_name(judged)
            elif name:
                named.append(judged)
            if standing.shown is None:
                standing.shown, standing.reported_s = without_name(judged), time
            changed = _gist(judged) != _gist(standing.shown)
            standing.shown = judged
            if changed or time - standing.reported_s >= REFRESH_S:
                standing.reported_s = time
                news.append(News(judged, changed, final=False))
        return news

    def _settle(self, closed: list[Visit]) -> list[News]:
        for visit in closed:
            self._standings.pop(visit, None)
        settled = self.judge.settle(closed, self._joiner.open)
        for judged in settled:
            group = judged.group
            usable = self.judge.engine.limits.usable(group.width_px, group.quality)
            if usable and not judged.judgement.name:
                self._unnamed.append((judged.visit.end, signature(group.features.mean(axis=0))))
        return [News(judged, changed=True, final=True) for judged in settled]

    def _caution_for_returning(self, visit: Visit) -> float:
        """Someone who keeps turning away and back makes many visits. The nth has 1/n^2 of the
        first one's chance of a false name, so that all together have little more than one."""
        engine = self.judge.engine
        face = signature(visit.glance(engine.extractor, 1))[0]
        returns = sum(
            abs(visit.start - end) < MEMORY_S and float(face @ other) >= engine.limits.same
            for end, other in self._unnamed
        )
        return min(2 * math.log(1 + returns, 3), MAX_RETURN_CAUTION)


def _gist(judged: Judged) -> tuple[Verdict, str | None]:
    return judged.judgement.verdict, judged.judgement.name
