"""The thread that turns one camera's inbox into reports of who is there."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from vidrec.faces.finder import Areas
from vidrec.jobs.cameras import Unpacker
from vidrec.jobs.keeping import sighting_of
from vidrec.pipeline.joiner import JOIN_GAP_S
from vidrec.pipeline.judge import Judge, Judged
from vidrec.pipeline.live import LiveVisits, News
from vidrec.records import Box, Image, Judgement, Sighting
from vidrec.video.codec import Codec
from vidrec.video.inbox import Coded, Inbox
from vidrec.video.picture import Picture
from vidrec.video.skimmer import LOOK_S, Sampler, Skimmer

log = logging.getLogger("vidrec")

VIEW_S = 1 / 15  # between pictures while someone watches them
HURRY_LAG_S = 1.0  # further behind than this, look less often
HURRIED_LOOK_S = 0.4


class InView(NamedTuple):
    box: Box
    face: Image
    judgement: Judgement


class Report(NamedTuple):
    sighting: Sighting
    judged: Judged
    judge: Judge
    changed: bool


@dataclass(frozen=True, slots=True)
class Orders:
    """What a lookout needs from the watch that it serves."""

    judge: Callable[[], Judge]
    may_skim: Callable[[], bool]
    report: Callable[[Report], None]
    hwaccel: str | None


class Lookout:
    def __init__(self, name: str, inbox: Inbox, areas: Areas, orders: Orders) -> None:
        self.name, self.inbox, self._areas, self._orders = name, inbox, areas, orders
        self.in_view: list[InView] = []
        self.size: tuple[int, int] | None = None
        self.viewers: list[Callable[[Picture], None]] = []
        """Called in this lookout's thread with each picture."""
        self.thread = threading.Thread(target=self._run, name=f"vidrec {name}", daemon=True)
        self._start_afresh()

    @property
    def idle(self) -> bool:
        return self._visits.follower.idle and not self.viewers and self._orders.may_skim()

    def would_wake(self, picture: Picture) -> bool:
        return bool(self.viewers) or self._visits.follower.would_wake(picture)

    def _start_afresh(self) -> None:
        self._visits = LiveVisits(self._orders.judge(), self._areas)
        self._unpack, self._analysis = Unpacker(self._skimmer), Sampler()
        self._time = self._looked_s = 0.0

    def _skimmer(self, codec: Codec) -> Skimmer:
        self._finish()  # a new connection
        return Skimmer(codec, self, hwaccel=self._orders.hwaccel)

    def _run(self) -> None:
        while (item := self.inbox.take(JOIN_GAP_S)) or not self.inbox.closed:
            try:
                self._take(item)
            except Exception as error:  # a watch runs for months, and one picture must not end it
                log.error("%s: skipped a picture: %s: %s", self.name, type(error).__name__, error)
                with suppress(Exception):
                    self._finish()
                self._start_afresh()
        self._finish()

    def _take(self, item: Coded | Picture | None) -> None:
        if item is None:
            self._finish()
            return
        viewers = list(self.viewers)
        for picture in self._unpack(item, VIEW_S if viewers else LOOK_S):
            self._time, self.size = picture.time, (picture.luma.shape[1], picture.luma.shape[0])
            if self.inbox.lag_s > HURRY_LAG_S and picture.time - self._looked_s < HURRIED_LOOK_S:
                self.inbox.count_dropped()
                continue
            if self._analysis.due(picture.time) or not viewers:
                self._look(picture)
            for viewer in viewers:
                viewer(picture)

    def _look(self, picture: Picture) -> None:
        self._looked_s = picture.time
        self._send(self._with_current_gallery().look(picture))
        self.in_view = [
            InView(judged.visit.stretch.last[1], judged.visit.probes[0].crop, judged.judgement)
            for judged in self._visits.in_view(picture.time)
        ]

    def _finish(self) -> None:
        self._send(self._with_current_gallery().finish())
        self.in_view, self._analysis, self._looked_s = [], Sampler(), 0.0

    def _with_current_gallery(self) -> LiveVisits:
        if (judge := self._orders.judge()) is not self._visits.judge:
            self._visits.use(judge)
        return self._visits

    def _send(self, all_news: list[News]) -> None:
        for judged, changed, final in all_news:
            ago_s = self._time - judged.visit.start + self.inbox.lag_s
            began = datetime.now().astimezone() - timedelta(seconds=ago_s)
            sighting = replace(sighting_of(judged, self.name, self.name, began), final=final)
            self._orders.report(Report(sighting, judged, self._visits.judge, changed))
