"""Watching cameras: starting them, storing what they report, and following the gallery."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace

from vidrec.errors import StoreError, UsageError, VidrecError
from vidrec.faces.finder import EVERYWHERE, Areas
from vidrec.jobs.cameras import MAX_CAMERAS, CameraLike, named_apart
from vidrec.jobs.keeping import keep
from vidrec.jobs.lookout import Lookout, Orders, Report
from vidrec.jobs.workspace import Workspace, one_thread_each
from vidrec.pipeline.visit import Visit
from vidrec.records import Sighting
from vidrec.video.inbox import Inbox, State
from vidrec.video.sources import Retry, keep_reading

log = logging.getLogger("vidrec")

GALLERY_CHECK_S = 0.4
ERASE_CHECK_S = 3600.0
MAX_WAITING_REPORTS = 500  # past it the lookouts wait, and their inboxes drop frames
RECENT = 100
TICK_S = 0.1


class Watch:
    """Iterate over it for the sightings. It runs only while it is iterated, and only once."""

    def __init__(
        self,
        workspace: Workspace,
        cameras: Iterable[CameraLike],
        hwaccel: str | None = None,
        stun: str | None = None,
    ) -> None:
        self._workspace = workspace
        self._cameras = [(camera, camera.open(stun)) for camera in named_apart(cameras)]
        self.judge = workspace.judge()
        self.judge.warm_up()
        self.stay_open = False
        """Go on when every camera has ended, because more may be added."""
        self.lookouts: dict[str, Lookout] = {}
        self.recent: list[Sighting] = []
        """Newest first."""
        self.listeners: list[Callable[[Sighting, bool], None]] = []
        """Called with each report, and whether its verdict is news. They must not block."""
        self._reports: queue.Queue[Report] = queue.Queue(MAX_WAITING_REPORTS)
        self._orders = Orders(lambda: self.judge, self._is_crowded, self._reports.put, hwaccel)
        self._stored: dict[Visit, Sighting] = {}
        self._leaving: list[Lookout] = []
        self._stopping, self._stopped = False, threading.Event()
        self._started = time.monotonic()
        self._store_trouble = ""
        for camera, _ in self._cameras:
            self.add(camera.label, camera.areas)

    @property
    def failed(self) -> bool:
        return any(one.inbox.health.state is State.FAILED for one in self.lookouts.values())

    def add(self, name: str, areas: Areas = EVERYWHERE) -> Inbox:
        """A camera whose pictures the caller puts in the inbox."""
        if name in self.lookouts or len(self.lookouts) >= MAX_CAMERAS:
            raise UsageError(f"camera {name!r} is there already, or there are {MAX_CAMERAS}")
        lookout = Lookout(name, Inbox(self._started), areas, self._orders)
        lookout.thread.start()
        self.lookouts = {**self.lookouts, name: lookout}  # other threads may be reading the old
        return lookout.inbox

    def remove(self, name: str) -> None:
        lookout = self.lookouts[name]
        self._leaving = [*(one for one in self._leaving if one.thread.is_alive()), lookout]
        self.lookouts = {key: one for key, one in self.lookouts.items() if key != name}
        lookout.inbox.report(State.ENDED)

    def stop(self) -> None:
        """Safe in a signal handler. The iteration ends after the open visits' final sightings."""
        self._stopping = True

    def __iter__(self) -> Generator[Sighting, None, None]:
        housekeeper = threading.Thread(target=self._keep_house, name="vidrec gallery", daemon=True)
        with one_thread_each():
            housekeeper.start()
            for camera, source in self._cameras:
                retry = Retry.NEVER if camera.is_file else Retry.ALWAYS
                if camera.number is not None and len(self._cameras) == 1:
                    retry = Retry.IF_IT_WORKED  # or else its number is likely mistyped
                reading = (source, self.lookouts[camera.label].inbox, self._stopped, retry)
                threading.Thread(target=keep_reading, args=reading, daemon=True).start()
            try:
                while not self._stopping and (self.stay_open or self._busy()):
                    yield from self._next_sighting()
            finally:  # also when the caller leaves the loop, so that nothing is lost
                last = self._wind_up()
                housekeeper.join()
        yield from last

    def _busy(self) -> bool:
        lookouts = (*self.lookouts.values(), *self._leaving)
        return any(one.thread.is_alive() for one in lookouts) or not self._reports.empty()

    def _is_crowded(self) -> bool:
        """Skimming saves nearly half the decoding, and may see someone up to 0.9 s late."""
        return len(self.lookouts) > self._workspace.workers

    def _wind_up(self) -> list[Sighting]:
        self._stopped.set()
        last: list[Sighting] = []
        while self._busy():
            for lookout in self.lookouts.values():
                lookout.inbox.report(State.ENDED)
            last += self._next_sighting()
        return last

    def _next_sighting(self) -> list[Sighting]:
        try:
            report = self._reports.get(timeout=TICK_S)
        except queue.Empty:
            return []
        sighting = self._store(report)
        others = [one for one in self.recent if one.id != sighting.id or one.id is None]
        if report.changed:
            self.recent = [sighting, *others[: RECENT - 1]]
        for listener in self.listeners:
            listener(sighting, report.changed)
        return [sighting] if report.changed else []

    def _store(self, report: Report) -> Sighting:
        sighting, visit = report.sighting, report.judged.visit
        if before := self._stored.pop(visit, None):
            sighting = replace(sighting, id=before.id, time=before.time)
        try:
            sighting = keep(self._workspace, report.judge, report.judged, sighting)
            self._store_trouble = ""
        except StoreError as error:
            self._complain(error)
        if not sighting.final:
            self._stored[visit] = sighting
        return sighting

    def _keep_house(self) -> None:
        erased_at = time.monotonic()
        while not self._stopped.wait(GALLERY_CHECK_S):
            try:
                if self._workspace.gallery() is not self.judge.gallery:
                    self.judge = self._workspace.judge()
                    self.recent = [one for one in self.recent if not self._is_gone(one.name)]
                if time.monotonic() - erased_at > ERASE_CHECK_S:
                    erased_at = time.monotonic()
                    self._workspace.sightings.erase_old_faces()
            except VidrecError as error:
                self._complain(error)

    def _is_gone(self, name: str | None) -> bool:
        return name is not None and self.judge.gallery.id_of(name) is None

    def _complain(self, error: VidrecError) -> None:
        if str(error) != self._store_trouble:
            self._store_trouble = str(error)
            log.error("Still watching, but nothing is being stored: %s", error)
