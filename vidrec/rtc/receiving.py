"""A peer's video into an inbox."""

import asyncio

from aiortc import MediaStreamTrack, RTCPeerConnection
from aiortc.mediastreams import MediaStreamError
from av import VideoFrame

from vidrec.errors import SourceError
from vidrec.video.codec import Straightener
from vidrec.video.inbox import Inbox

FIRST_FRAME_S = 15.0
SILENCE_S = 6.0
MAX_PIXELS = 3840 * 2160
MAX_BACKLOG_S = 10.0
CLOCK_RATE = 90_000
CLOCK_DRIFT = 0.01  # far more than any two clocks differ by


class Backlog:
    """aiortc decodes every frame and queues without a bound. Only the timestamps show that."""

    def __init__(self) -> None:
        self._previous: tuple[int, float] | None = None
        self._seconds = 0.0

    def after(self, pts: int, now: float) -> float:
        if self._previous:
            ticks = (pts - self._previous[0] + (1 << 31)) % (1 << 32) - (1 << 31)
            if abs(ticks) < CLOCK_RATE * SILENCE_S:  # or else its clock jumped
                taken_s = (now - self._previous[1]) * (1 - CLOCK_DRIFT)
                self._seconds = max(self._seconds + taken_s - ticks / CLOCK_RATE, 0)
        self._previous = pts, now
        return self._seconds


def video_track(peer: RTCPeerConnection) -> MediaStreamTrack | None:
    tracks = (receiver.track for receiver in peer.getReceivers())
    return next((track for track in tracks if track and track.kind == "video"), None)


async def receive(peer: RTCPeerConnection, inbox: Inbox) -> None:
    """Until the peer leaves. Raises `SourceError` if it falls silent or sends too much."""
    video = video_track(peer)
    if video is None:
        raise SourceError("it offers no H.264 or VP8 video; change its codec")
    others = [r.track for r in peer.getReceivers() if r.track and r.track is not video]
    draining = asyncio.gather(*map(_drain, others), return_exceptions=True)
    straighten, backlog, patience_s = Straightener(), Backlog(), FIRST_FRAME_S
    try:
        while True:
            async with asyncio.timeout(patience_s):
                frame = await video.recv()
            assert isinstance(frame, VideoFrame)
            pixels = frame.width * frame.height
            if pixels > MAX_PIXELS:
                raise SourceError("its pictures are larger than 4K; send smaller ones")
            if backlog.after(frame.pts or 0, inbox.now()) > MAX_BACKLOG_S:
                raise SourceError("this machine cannot decode it fast enough; send less")
            inbox.put(straighten(frame, inbox.now()))  # B-frames corrupt aiortc's timestamps
            patience_s = SILENCE_S
    except MediaStreamError:
        return
    except TimeoutError:
        raise SourceError("no picture is coming; check the sender, and turn B-frames off") from None
    finally:
        draining.cancel()


async def _drain(track: MediaStreamTrack) -> None:
    """An unread track's queue grows for ever."""
    while True:
        await track.recv()
