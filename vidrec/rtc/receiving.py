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
    straighten, patience_s = Straightener(), FIRST_FRAME_S
    try:
        while True:
            async with asyncio.timeout(patience_s):
                frame = await video.recv()
            assert isinstance(frame, VideoFrame)
            pixels = frame.width * frame.height
            if pixels > MAX_PIXELS:
                raise SourceError("its pictures are larger than 4K; send smaller ones")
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
