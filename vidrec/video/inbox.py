"""Where a live source leaves its video, and how that source is doing."""

import threading
import time
from collections import deque
from enum import StrEnum
from typing import NamedTuple

from vidrec.video.codec import Codec, Packet
from vidrec.video.picture import Picture

MAX_LAG_S = 2.0
MAX_BYTES = 24 << 20
STALLED_AFTER_S = 4.0
RATE_WINDOW_S = 2.0
SLOW_SHOWN_S = 5.0


class State(StrEnum):
    CONNECTING = "connecting"
    LIVE = "live"
    SLOW = "slow"
    STALLED = "stalled"
    OFFLINE = "offline"
    ENDED = "ended"
    FAILED = "failed"


class Health(NamedTuple):
    state: State
    detail: str
    fps: float
    dropped: int

    @property
    def is_up(self) -> bool:
        return self.state in (State.LIVE, State.SLOW)


class Coded(NamedTuple):
    codec: Codec
    """A new object for each connection."""
    packet: Packet


class _Entry(NamedTuple):
    arrival: float
    item: Coded | Picture
    size: int
    stands_alone: bool


class Inbox:
    """Never blocks the source. Past its bounds the oldest video goes, up to a keyframe."""

    def __init__(self, started: float | None = None) -> None:
        self._started = time.monotonic() if started is None else started
        self._changed = threading.Condition()
        self._entries: deque[_Entry] = deque()
        self._bytes = self._dropped = 0
        self._needs_keyframe = False
        self._arrivals: deque[float] = deque(maxlen=200)
        self._dropped_at = -SLOW_SHOWN_S
        self._state, self._detail = State.CONNECTING, ""
        self._taken_arrival = 0.0

    def now(self) -> float:
        """Seconds from the start of watching."""
        return time.monotonic() - self._started

    @property
    def closed(self) -> bool:
        return self._state in (State.ENDED, State.FAILED)

    @property
    def lag_s(self) -> float:
        """Since the item that was taken last arrived."""
        return self.now() - self._taken_arrival

    def put(self, item: Coded | Picture) -> None:
        if isinstance(item, Coded):
            entry = _Entry(self.now(), item, len(item.packet.data), item.packet.is_keyframe)
        else:
            entry = _Entry(self.now(), item, item.luma.size * 3 // 2, True)
        with self._changed:
            if self.closed:
                return
            self._state, self._detail = State.LIVE, ""
            self._arrivals.append(entry.arrival)
            while self._entries and (
                self._bytes > MAX_BYTES or entry.arrival - self._entries[0].arrival > MAX_LAG_S
            ):
                self._drop_to_next_keyframe()
            if self._needs_keyframe and not entry.stands_alone:
                self.count_dropped()
                return
            self._needs_keyframe = False
            self._entries.append(entry)
            self._bytes += entry.size
            self._changed.notify()

    def take(self, timeout_s: float) -> Coded | Picture | None:
        """None if nothing came in time, or all is taken and it is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._entries or self.closed, timeout_s)
            if not self._entries:
                return None
            entry = self._entries.popleft()
            self._bytes -= entry.size
            self._taken_arrival = entry.arrival
            return entry.item

    def count_dropped(self) -> None:
        with self._changed:
            self._dropped, self._dropped_at = self._dropped + 1, self.now()

    def report(self, state: State, detail: str = "") -> None:
        with self._changed:
            if not self.closed:
                self._state, self._detail = state, detail
                self._changed.notify()

    @property
    def health(self) -> Health:
        with self._changed:
            now, state, detail = self.now(), self._state, self._detail
            recent = [arrival for arrival in self._arrivals if now - arrival < RATE_WINDOW_S]
            if state is State.LIVE and now - self._arrivals[-1] > STALLED_AFTER_S:
                state, detail = State.STALLED, "no picture is coming"
            elif state is State.LIVE and now - self._dropped_at < SLOW_SHOWN_S:
                state, detail = State.SLOW, "this machine is dropping frames to keep up"
            fps = (len(recent) - 1) / max(recent[-1] - recent[0], 0.2) if recent else 0.0
            return Health(state, detail, fps, self._dropped)

    def _drop_to_next_keyframe(self) -> None:
        while True:
            self._bytes -= self._entries.popleft().size
            self.count_dropped()
            self._needs_keyframe = not self._entries
            if self._needs_keyframe or self._entries[0].stands_alone:
                return
