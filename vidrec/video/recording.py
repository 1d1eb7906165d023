"""A video file, read once from start to end and cut at keyframes into pieces of work."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

import av
from av.container import InputContainer

from vidrec.errors import SourceError
from vidrec.video.codec import Codec, Packet
from vidrec.video.timeline import Timeline
from vidrec.video.wallclock import Stamps

PIECE_S = (4.0, 60.0)  # shortest and longest; each border costs one search of a whole picture
PIECES_PER_FILE = 8  # so that a short file fills the cores too
PIECE_BYTES = 12 << 20
MAX_PIECE_BYTES = 256 << 20  # of video with no keyframe at all; past it the rest is counted as lost
PROBE_PACKETS = 1000
MAX_ERRORS_IN_A_ROW = 1000


@dataclass(frozen=True, slots=True)
class Piece:
    """Packets that decode without any other. Where they are cut depends on the file alone."""

    index: int
    codec: Codec
    packets: list[Packet]
    end: float
    next_keyframe: Packet | None
    """The first packet of the next piece."""

    @property
    def is_last(self) -> bool:
        return self.next_keyframe is None

    @property
    def start(self) -> float:
        return self.packets[0].time


class Recording:
    """An open video file. Errors do not repeat its path."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with ExitStack() as stack:
            self.container = _open(path, stack)
            self.stream = video_stream(self.container)
            self.codec = Codec.from_stream(self.stream)
            self.timeline = Timeline(self.stream)
            self._coded = self._demux()
            self._probed: list[av.Packet[av.VideoStream]] = []
            self.codec = replace(self.codec, rotation=self._first_frame().rotation)
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def declared_s(self) -> float | None:
        """The length that the file claims to have."""
        if self.stream.duration and self.stream.time_base:
            return self.stream.duration * float(self.stream.time_base)
        return self.container.duration / av.time_base if self.container.duration else None

    @property
    def stamps(self) -> Stamps:
        """As far as the file has been read."""
        tags = self.container.metadata
        created = tags.get("com.apple.quicktime.creationdate") or tags.get("creation_time")
        origins = list(self.timeline.origins) if self.container.format.name == "dhav" else []
        return Stamps(self.declared_s or 0.0, created, origins)

    def timed(self) -> "Iterator[tuple[float, av.Packet[av.VideoStream]]]":
        while self._probed:
            coded = self._probed.pop(0)
            yield self.timeline.place(coded), coded
        for coded in self._coded:
            yield self.timeline.place(coded), coded

    def packets(self) -> Iterator[Packet]:
        return (Packet(time, bytes(coded), coded.is_keyframe) for time, coded in self.timed())

    def pieces(self) -> Iterator[Piece]:
        shortest, longest = PIECE_S
        length = min(max((self.declared_s or 0) / PIECES_PER_FILE, shortest), longest)
        packets: list[Packet] = []
        index = size = 0
        for packet in self.packets():
            full = packets and (packet.time - packets[0].time >= length or size >= PIECE_BYTES)
            if (full and packet.is_keyframe) or size >= MAX_PIECE_BYTES:
                yield Piece(index, self.codec, packets, packet.time, packet)
                packets, index, size = [], index + 1, 0
            packets.append(packet)
            size += len(packet.data)
        yield Piece(index, self.codec, packets, self.timeline.end, None)

    def _demux(self) -> "Iterator[av.Packet[av.VideoStream]]":
        errors = 0
        while errors < MAX_ERRORS_IN_A_ROW:
            try:
                for coded in self.container.demux(self.stream):
                    if coded.size:
                        errors = 0
                        yield coded
                return
            except (av.FFmpegError, IndexError):  # PyAV's IndexError: a stream that began late
                errors += 1
            except OSError as error:
                raise SourceError(f"{error.strerror} while reading; check the disk") from None

    def _first_frame(self) -> av.VideoFrame:
        """Only a decoded frame shows the rotation, and proves that the file can be read."""
        context = self.stream.codec_context
        context.thread_count = 1
        for coded in islice(self._coded, PROBE_PACKETS):
            self._probed.append(coded)
            if frames := _try_decoding(context, coded):
                return frames[0]
        if frames := _try_decoding(context, None):
            return frames[0]
        raise SourceError("no picture in it can be decoded; it is damaged or encrypted")


def _try_decoding(
    context: av.VideoCodecContext, coded: "av.Packet[av.VideoStream] | None"
) -> list[av.VideoFrame]:
    try:
        return context.decode(coded)
    except av.FFmpegError:
        return []


def _open(path: Path, stack: ExitStack) -> InputContainer:
    try:
        if not path.stat().st_size:
            raise SourceError("the file is empty; export it again")
        file = stack.enter_context(path.open("rb"))
        # FFmpeg gets our handle and no protocol, so a playlist cannot make it open anything else.
        options = {"protocol_whitelist": "none"}
        return stack.enter_context(
            av.open(file, "r", container_options=options, buffer_size=1 << 18)
        )
    except av.FFmpegError:
        raise SourceError("not a video, or cut off before its index; export it again") from None
    except OSError as error:
        raise SourceError(f"{error.strerror}; check the path") from None


def video_stream(container: InputContainer) -> av.VideoStream:
    if container.format.name in ("tty", "bin"):  # FFmpeg would render a text file as video
        raise SourceError("not a video; give a recording")
    covers = av.stream.Disposition.attached_pic
    for stream in container.streams.video:
        if not stream.disposition & covers:
            return stream
    raise SourceError("it has no video track; export it with the picture")
