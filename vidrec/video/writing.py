"""Writing video files: a part of a recording as it is, or new pictures."""

import operator
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from av.container import OutputContainer

from vidrec.errors import UsageError, VidrecError
from vidrec.records import Image
from vidrec.video.recording import Recording

TICKS_PER_S = 90_000
TICK = Fraction(1, TICKS_PER_S)
REORDERING_S = 1.0
ENCODED_SUFFIXES = (".mp4", ".mkv", ".mov")
MP4_CODECS = ("h264", "hevc", "av1", "mpeg4")


def suffix_for(recording: Recording) -> str:
    """MP4 where players expect it, and else a format that is sure to hold the codec."""
    if recording.codec.name in MP4_CODECS:
        return ".mp4"
    return {"asf": ".asf", "avi": ".avi"}.get(recording.container.format.name, ".mkv")


def cut(recording: Recording, start: float, end: float, target: Path) -> None:
    """Copy the packets from the last keyframe before `start` until `end`."""
    timed = recording.timed()
    lead_in: list[tuple[float, av.Packet[av.VideoStream]]] = []
    for time, packet in timed:
        if packet.is_keyframe and time <= start:
            lead_in.clear()
        lead_in.append((time, packet))
        if time >= start:
            break
    # A frame is stored before the earlier ones that depend on it, so read on past the end.
    packets = [*lead_in, *takewhile(lambda pair: pair[0] <= end + REORDERING_S, timed)]
    while len(packets) > 1 and packets[-1][0] > end:
        packets.pop()
    # Many files lack decoding times. The sorted showing times do, if they are early enough.
    shown = [round((time - packets[0][0]) * TICKS_PER_S) for time, _ in packets]
    decoded = sorted(shown)
    head_start = max(map(operator.sub, decoded, shown))
    with _written_whole(target) as container:
        stream = container.add_stream_from_template(recording.stream, opaque=True)
        stream.time_base = TICK
        for index, (_, packet) in enumerate(packets):
            # A tick for each packet keeps equal times apart.
            packet.dts, packet.pts = decoded[index] - head_start + index, shown[index] + index
            packet.duration = round(recording.timeline.frame_s * TICKS_PER_S)
            packet.time_base, packet.stream = TICK, stream
            container.mux(packet)


def encode(frames: Iterable[tuple[float, Image]], rate: float, target: Path) -> None:
    """H.264 at the size of the first image, from times and images."""
    with _written_whole(target) as container:
        options = {"preset": "veryfast", "crf": "21"}
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options)
        context = stream.codec_context
        context.time_base, context.thread_type, previous = TICK, "AUTO", -1
        for time, image in frames:
            if previous < 0:
                context.height, context.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts = previous = max(round(time * TICKS_PER_S), previous + 1)
            frame.time_base = TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def check_target(target: Path, encoded: bool = False) -> None:
    if encoded and target.suffix.lower() not in ENCODED_SUFFIXES:
        raise UsageError(f"{target}: end the name with {' or '.join(ENCODED_SUFFIXES)}")
    if not target.absolute().parent.is_dir():
        raise VidrecError(f"{target}: there is no such folder; choose another place")
    if target.exists():
        raise VidrecError(f"{target} exists; choose a new name")


@contextmanager
def _written_whole(target: Path) -> Iterator[OutputContainer]:
    check_target(target)
    try:
        with TemporaryDirectory(dir=target.absolute().parent) as folder:
            scratch = Path(folder, f"video{target.suffix}")
            with av.open(str(scratch), "w") as container:
                yield container
            scratch.replace(target)
    except OSError as error:
        raise VidrecError(f"{target}: {error.strerror}; choose another place") from None
    except (av.FFmpegError, ValueError):
        raise VidrecError(f"{target}: that format cannot hold this video; leave out -o") from None
