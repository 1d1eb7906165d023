"""Compressed video as plain records that can cross threads and machines, and its decoder."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple, Self

import av
import av.codec.hwaccel
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from vidrec.errors import SourceError, UsageError
from vidrec.records import Image
from vidrec.video.picture import Picture

# Which options a stream takes shows only once it is open, so we give each all that may apply.
warnings.filterwarnings("ignore", category=av.UnusedOptionWarning)

MAX_FRAME_PIXELS = 8192 * 4608
TICKS_PER_S = 1_000_000

# Recorders store these sizes squeezed ("1080N", "960H", "2CIF") and do not say so.
PIXEL_ASPECTS = {
    **dict.fromkeys([(640, 720), (944, 1080), (960, 1080), (960, 1088), (1280, 1440)], 2.0),
    **dict.fromkeys([(1280, 1920), (1280, 1944), (1296, 1944), (1920, 2160)], 2.0),
    **dict.fromkeys([(704, 240), (704, 288), (720, 240), (720, 288)], 0.5),
}


class Packet(NamedTuple):
    time: float
    data: bytes
    is_keyframe: bool


@dataclass(frozen=True, slots=True)
class Codec:
    """All that a decoder needs to know about a stream."""

    name: str
    extradata: bytes | None
    width: int
    height: int
    pixel_format: str | None
    tag: str
    bits_per_sample: int
    pixel_aspect: float | None
    rotation: int = 0
    """Degrees anticlockwise."""

    @classmethod
    def from_stream(cls, stream: av.VideoStream) -> Self:
        context = stream.codec_context
        if context is None:
            raise SourceError("its video codec is unknown; export it as H.264 or H.265")
        if context.width * context.height > MAX_FRAME_PIXELS:
            raise SourceError(f"{context.width}x{context.height} is larger than 8K; scale it down")
        aspect = stream.sample_aspect_ratio or context.sample_aspect_ratio
        return cls(
            name=context.name,
            extradata=context.extradata,
            width=context.width,
            height=context.height,
            pixel_format=context.pix_fmt,
            tag=context.codec_tag if context.name == "rawvideo" else "",
            bits_per_sample=context.bits_per_coded_sample,
            pixel_aspect=float(aspect) if aspect and 1 / 4 <= float(aspect) <= 4 else None,
        )


def check_hwaccel(name: str) -> None:
    """Raise unless this machine has that hardware decoder and it starts."""
    built_in = av.codec.hwaccel.hwdevices_available()
    if name not in built_in or not _starts(name):
        present = ", ".join(filter(_starts, built_in)) or "none"
        raise UsageError(f"hardware decoder {name!r} is not on this machine; present: {present}")


def _starts(hwaccel: str) -> bool:
    try:
        av.codec.hwaccel.HWDevice(hwaccel)
    except av.FFmpegError:
        return False
    return True


class Decoder:
    """Packets to frames. Damage costs the packets it touches and no more."""

    def __init__(self, codec: Codec, hwaccel: str | None = None) -> None:
        accelerator = av.codec.hwaccel.HWAccel(hwaccel) if hwaccel else None
        context = av.CodecContext.create(codec.name, "r", accelerator)
        assert isinstance(context, av.VideoCodecContext)
        context.extradata = codec.extradata
        context.width, context.height = codec.width, codec.height
        context.bits_per_coded_sample = codec.bits_per_sample
        if codec.pixel_format:
            context.pix_fmt = codec.pixel_format
        if codec.tag.strip("\0"):
            context.codec_tag = codec.tag
        context.thread_count = 1  # cores go to pieces and cameras, which scales better
        context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        self._context = context
        self.every_frame_is_key = context.codec.intra_only
        self.damaged_packets = 0
        """With those after them up to a keyframe, whose pictures are smeared."""
        self.tainted = False

    def decode(self, packet: Packet | None) -> list[av.VideoFrame]:
        """The frames that a packet completes; `None` drains the last ones."""
        coded = None
        if packet:
            coded = av.Packet(packet.data)
            coded.pts, coded.is_keyframe = round(packet.time * TICKS_PER_S), packet.is_keyframe
        try:
            frames = self._context.decode(coded)
            sound = not any(frame.is_corrupt for frame in frames)
        except av.FFmpegError:
            frames, sound = [], False
        if packet:
            self.tainted = not sound or (self.tainted and not packet.is_keyframe)
            self.damaged_packets += self.tainted
        return frames

    def restart(self) -> None:
        self._context.flush_buffers()


def time_of(frame: av.VideoFrame) -> float:
    """The time of the packet that a `Decoder` made the frame from."""
    return (frame.pts or 0) / TICKS_PER_S


class Straightener:
    """Frames of any format and shape to pictures as a viewer would see them."""

    def __init__(self, pixel_aspect: float | None = None, rotation: int = 0) -> None:
        self._pixel_aspect = pixel_aspect
        self._quarter_turns = round(rotation / 90) % 4
        self._reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame, time: float, damaged: bool = False) -> Picture:
        aspect = self._pixel_aspect or PIXEL_ASPECTS.get((frame.width, frame.height), 1.0)
        width = max(round(frame.width * max(aspect, 1)) & ~1, 2)
        height = max(round(frame.height / min(aspect, 1)) & ~1, 2)
        interlaced = frame.interlaced_frame
        if (frame.format.name, frame.width, frame.height) != ("yuv420p", width, height):
            frame = self._reformatter.reformat(
                frame, width, height, "yuv420p", dst_color_range=ColorRange.MPEG, threads=1
            )
        planes: list[Image] = [
            np.frombuffer(p, np.uint8).reshape(-1, p.line_size)[:, : p.width]  # type: ignore[call-overload]
            for p in frame.planes
        ]
        if interlaced:  # blending the fields removes the comb from whatever moves
            planes[0] = np.asarray(cv2.GaussianBlur(planes[0], (1, 3), 0), np.uint8)
        if self._quarter_turns:
            planes = [np.ascontiguousarray(np.rot90(p, self._quarter_turns)) for p in planes]
        luma, blue, red = planes
        return Picture(time, luma, blue, red, damaged)
