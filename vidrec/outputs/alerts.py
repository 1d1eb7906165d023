"""Which sightings the house is told of, and telling it without ever holding up the watch."""

import logging
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Protocol

from vidrec.config import Rules
from vidrec.errors import VidrecError
from vidrec.jobs.workspace import Workspace
from vidrec.names import name_key
from vidrec.records import Sighting, Verdict
from vidrec.store.outbox import Outbox

log = logging.getLogger("vidrec")

LINGERING_S = 9.0  # someone unnamed is reported when they leave, or have stayed this long
MAX_UNSTORED = 100  # alerts that wait in memory while the disk is full
RETRY_S = (0.5, 15.0)  # first and longest
FAREWELL_S = 3.0  # how long the last alerts get when the watch ends; the rest wait in the store


class Target(Protocol):
    key: str
    """Names its outbox, and holds no secret."""
    label: str

    def send(self, sighting: Sighting) -> None:
        """Raises `VidrecError` if it should be tried again."""


class Sieve:
    """One alert for each verdict on a sighting, if the rules allow it."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._people = {name_key(name) for name in rules.people}
        self._cameras = {name_key(name) for name in rules.cameras}
        self._told: dict[object, set[str]] = {}
        self._quiet_until: dict[tuple[str, Verdict, str | None], float] = {}

    def allows(self, sighting: Sighting) -> bool:
        if sighting.ignored or sighting.verdict not in self._rules.verdicts:
            return False
        # Strangers pass beside the listed people only where the user asked for both.
        exempt = not sighting.name and "verdicts" in self._rules.model_fields_set
        if self._people and not exempt and name_key(sighting.name or "") not in self._people:
            return False
        return not self._cameras or name_key(sighting.camera) in self._cameras

    def passes(self, sighting: Sighting, now: float) -> bool:
        visit = sighting.id or (sighting.camera, sighting.start)
        told = self._told.setdefault(visit, set())
        if sighting.final:
            del self._told[visit]
        settled = sighting.name or sighting.final or sighting.end - sighting.start >= LINGERING_S
        news = f"{sighting.verdict} {sighting.name}"
        if not settled or news in told or not self.allows(sighting):
            return False
        told.add(news)
        key = (sighting.camera, sighting.verdict, sighting.name)
        self._quiet_until = {k: until for k, until in self._quiet_until.items() if until > now}
        if key in self._quiet_until:
            return False
        self._quiet_until[key] = now + self._rules.cooldown.total_seconds()
        return True


class Courier:
    """Takes one target's alerts through the outbox, in order, in a thread of its own."""

    def __init__(self, workspace: Workspace, rules: Rules, target: Target) -> None:
        self._history, self._target, self._sieve = workspace.history, target, Sieve(rules)
        self._outbox = Outbox(workspace.database, target.key)
        self._unstored: deque[Sighting] = deque(maxlen=MAX_UNSTORED)
        self._wake, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="vidrec alerts", daemon=True)
        self._thread.start()

    def hear(self, sighting: Sighting, _changed: bool) -> None:
        if not self._sieve.passes(sighting, time.monotonic()):
            return
        stored = False
        with suppress(VidrecError):
            stored = sighting.id is not None and self._outbox.add(sighting.id)
        if not stored:
            self._unstored.append(sighting)
        self._wake.set()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join(FAREWELL_S)

    def _run(self) -> None:
        pause_s = None
        while True:
            closing = self._closing
            self._wake.clear()
            try:
                self._send_all()
                pause_s = None
            except VidrecError as error:
                if pause_s is None:
                    log.warning("%s: %s; alerts wait until it is back.", self._target.label, error)
                pause_s = min(2 * pause_s, RETRY_S[1]) if pause_s else RETRY_S[0]
            if closing:
                return
            if not self._closing:
                self._wake.wait(pause_s)

    def _send_all(self) -> None:
        while self._unstored:
            self._target.send(self._unstored[0])
            self._unstored.popleft()
        while waiting := self._outbox.oldest():
            entry, key = waiting
            sighting = self._history.get(key)  # as it stands now: it may have been named since
            if self._sieve.allows(sighting):
                self._target.send(sighting)
            self._outbox.remove(entry)
