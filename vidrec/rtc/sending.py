"""Pictures from another thread to a peer."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

import numpy as np
from aiortc import MediaStreamTrack, RTCPeerConnection
from av import VideoFrame

from vidrec.records import Image
from vidrec.rtc.receiving import CLOCK_RATE
from vidrec.video.picture import Picture

REPEAT_S = 1.0  # a viewer answers only while it gets something, and we rely on its answers
CONNECT_S = 15.0
SILENCE_S = 20.0
CHECK_S = 0.5


class LatestPicture(MediaStreamTrack):
    """Holds one picture, so a slow viewer skips pictures and nothing piles up."""

    kind = "video"

    def __init__(self, render: Callable[[Picture], Image]) -> None:
        super().__init__()
        self._render, self._owner = render, asyncio.get_running_loop()
        self._picture = Picture.from_image(np.zeros((360, 640, 3), np.uint8))
        self._fresh, self._began = asyncio.Event(), time.monotonic()

    def offer(self, picture: Picture) -> None:
        """From any thread."""
        self._picture = picture
        with suppress(RuntimeError):  # the loop has just closed
            self._owner.call_soon_threadsafe(self._fresh.set)

    async def recv(self) -> VideoFrame:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._fresh.wait(), REPEAT_S)
        self._fresh.clear()
        image = await asyncio.to_thread(self._render, self._picture)
        frame = VideoFrame.from_ndarray(image, "bgr24")
        frame.pts = round((time.monotonic() - self._began) * CLOCK_RATE)
        frame.time_base = Fraction(1, CLOCK_RATE)
        return frame


async def while_watched(peer: RTCPeerConnection, wanted: Callable[[], bool]) -> None:
    """Returns when the viewer has closed, never connected, or stopped sending its reports."""
    heard, deadline = 0, time.monotonic() + CONNECT_S
    while wanted() and time.monotonic() < deadline:
        await asyncio.sleep(CHECK_S)
        if peer.connectionState in ("closed", "failed"):
            return
        stats = (await peer.getStats()).values()
        if (now_heard := sum(s.packetsReceived for s in stats if s.type == "transport")) > heard:
            heard, deadline = now_heard, time.monotonic() + SILENCE_S
