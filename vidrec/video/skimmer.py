"""Decoding no more than it takes to miss nobody.

While nothing happens, the last `blind_s` before each keyframe is held back and a second decoder
peeks at the keyframe. Whoever stays longer than `blind_s` shows on one side of the gap. If the
keyframe shows a change, the first decoder catches up; if not, the held packets are dropped.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Protocol

import av

from vidrec.video.codec import Codec, Decoder, Packet, Straightener, time_of
from vidrec.video.picture import Picture

LOOK_S = 1 / 6  # a walking face moves about half its width in this time
BLIND_S = 0.9  # so that every visit of one second is seen
MAX_PEEK_PACKETS = 17  # H.264 and H.265 hold back at most 16 frames


class Attention(Protocol):
    @property
    def idle(self) -> bool:
        """Nobody was in view or moving in the last picture."""

    def would_wake(self, picture: Picture) -> bool:
        """Whether somebody may have come since. Changes no state."""


class Sampler:
    """Picks one moment in each interval, on a grid that does not depend on where a piece starts."""

    def __init__(self, interval_s: float = LOOK_S) -> None:
        self.interval_s = interval_s
        self._next_s = -1e-3

    def due(self, time: float) -> bool:
        if time < self._next_s:
            return False
        slots = math.floor((time + 1e-3) / self.interval_s) + 1
        self._next_s = slots * self.interval_s - 1e-3
        return True


class Skimmer:
    """Packets to the pictures that are worth a look. Use each picture before taking the next."""

    def __init__(
        self,
        codec: Codec,
        attention: Attention | None = None,
        blind_s: float = BLIND_S,
        hwaccel: str | None = None,
        keyframe_gap_s: float = math.inf,
    ) -> None:
        self.sampler = Sampler()
        self._attention, self._blind_s = attention, blind_s
        self._decoder, self._spare = Decoder(codec, hwaccel), Decoder(codec, hwaccel)
        self._straighten = Straightener(codec.pixel_aspect, codec.rotation)
        self._keyframe_s: float | None = None
        self._keyframe_gap_s = keyframe_gap_s
        self._rest_from_s = math.inf
        self._looked_s = -math.inf
        self._resting = False
        self._held: list[Packet] = []
        self._peeked = 0

    @property
    def damaged_packets(self) -> int:
        return self._decoder.damaged_packets + self._spare.damaged_packets

    def pictures(
        self, packets: Iterable[Packet], next_keyframe: Packet | None = None
    ) -> Iterator[Picture]:
        """`feed` and `finish` in one."""
        for packet in packets:
            yield from self.feed(packet)
        yield from self.finish(next_keyframe)

    def feed(self, packet: Packet) -> Iterator[Picture]:
        if self._decoder.every_frame_is_key:
            if self.sampler.due(packet.time):
                yield from (self._picture(frame) for frame in self._decoder.decode(packet))
        elif not self._resting:
            yield from self._decode(packet)
        else:
            self._held.append(packet)
            if packet.is_keyframe or self._peeked:
                yield from self._peek(packet)
            elif packet.time - self._looked_s > self._blind_s:  # the keyframe is late
                yield from self._catch_up()

    def finish(self, next_keyframe: Packet | None = None) -> Iterator[Picture]:
        """The rest. A peek at the keyframe where another skimmer takes over may save that."""
        if next_keyframe and self._attention and self._resting and not self._peeked:
            self._spare.restart()
            frames = self._spare.decode(next_keyframe) + self._spare.decode(None)
            if self._all_quiet(frames, next_keyframe.time):
                return
        self._attention = None
        yield from self._catch_up()
        yield from self._look(self._decoder.decode(None))

    def _decode(self, packet: Packet) -> Iterator[Picture]:
        if packet.is_keyframe:
            self._expect_next_keyframe(packet.time)
        yield from self._look(self._decoder.decode(packet))

    def _expect_next_keyframe(self, time: float) -> None:
        if self._keyframe_s is not None:
            self._keyframe_gap_s = time - self._keyframe_s
        self._keyframe_s = time
        rests_at_once = self._keyframe_gap_s <= self._blind_s
        self._rest_from_s = (
            time - 1e-3 + (0 if rests_at_once else self._keyframe_gap_s - self._blind_s)
        )

    def _look(self, frames: list[av.VideoFrame]) -> Iterator[Picture]:
        for frame in frames:
            time = time_of(frame)
            last_chance = self._attention is not None and time >= self._rest_from_s
            due = self.sampler.due(time)
            if time > self._looked_s and (due or (last_chance and self._is_idle())):
                yield self._picture(frame)
            if last_chance:
                self._resting, self._rest_from_s = self._is_idle(), math.inf

    def _is_idle(self) -> bool:
        return self._attention is not None and self._attention.idle

    def _picture(self, frame: av.VideoFrame) -> Picture:
        self._looked_s = time_of(frame)
        return self._straighten(frame, self._looked_s, self._decoder.tainted)

    def _peek(self, packet: Packet) -> Iterator[Picture]:
        if not self._peeked:
            self._spare.restart()
        self._peeked += 1
        frames = self._spare.decode(packet)
        if not frames and self._peeked < MAX_PEEK_PACKETS:
            return
        keyframe_s = self._held[-self._peeked].time
        if not self._all_quiet(frames, keyframe_s):
            yield from self._catch_up()
            return
        self._decoder, self._spare = self._spare, self._decoder
        self._held, self._peeked, self._resting = [], 0, False
        self._expect_next_keyframe(keyframe_s)
        yield from self._look(frames)

    def _all_quiet(self, frames: list[av.VideoFrame], keyframe_s: float) -> bool:
        assert self._attention
        if not frames or abs(time_of(frames[0]) - keyframe_s) > 1e-3:
            return False  # a keyframe in name only, as with intra refresh
        return not self._attention.would_wake(self._straighten(frames[0], keyframe_s))

    def _catch_up(self) -> Iterator[Picture]:
        held, self._held, self._peeked = self._held, [], 0
        for packet in held:
            self._resting = False
            yield from self._decode(packet)
        self._resting = self._resting and bool(held)
