"""A stream's own timestamps, however broken, to seconds from its first frame."""

import av

DEFAULT_RATE = 25.0
STEP_BACK_S = 1.0  # frames are reordered by less than this; more is a clock that was reset
LONGEST_PAUSE_S = 7 * 86_400  # recording on motion leaves gaps, but not longer ones


class Timeline:
    def __init__(self, stream: av.VideoStream) -> None:
        # Raw streams have no timestamps and claim 25 frames a second. Their codec knows better.
        rates = (stream.codec_context.framerate, stream.average_rate)
        self.frame_s = 1 / next((float(r) for r in rates if r and 0 < r <= 1000), DEFAULT_RATE)
        self._tick_s = float(stream.time_base or 0)
        self._previous = -self.frame_s
        self.end = 0.0
        self.origins: list[tuple[float, float]] = []
        """For each unbroken run: when it starts, and the stream's clock at time zero."""

    def place(self, packet: "av.Packet[av.VideoStream]") -> float:
        """Call once for each packet, in the order of the stream."""
        ticks = packet.dts if packet.pts is None else packet.pts
        if ticks is None:
            time = self._previous + self.frame_s
        else:
            stamp = ticks * self._tick_s
            if packet.is_discard and not self.origins:  # cut off by an edit list
                return stamp
            if not self.origins or not self._continues(stamp - self.origins[-1][1]):
                self.origins.append((self.end, stamp - self.end))
            time = stamp - self.origins[-1][1]
        self._previous = time
        self.end = max(self.end, time + self.frame_s)
        return time

    def _continues(self, time: float) -> bool:
        return -max(STEP_BACK_S, 8 * self.frame_s) < time - self._previous < LONGEST_PAUSE_S
