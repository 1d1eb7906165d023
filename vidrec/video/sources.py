"""Live sources: files at their own pace and network streams, and reading one for ever."""

import math
import ssl
import threading
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import cycle
from pathlib import Path
from typing import Protocol

import av
from av.container import InputContainer

from vidrec.errors import LoginError, SourceError
from vidrec.video.addresses import Address
from vidrec.video.codec import Codec, Packet
from vidrec.video.inbox import Coded, Inbox, State
from vidrec.video.recording import Recording, video_stream
from vidrec.video.timeline import Timeline

TIMEOUT_S = 5.0
PLAYLIST_TIMEOUT_S = 20.0  # a playlist is silent between segments
RETRY_S = (0.25, 3.0)  # first and longest
LOGIN_RETRY_S = 30.0  # cameras lock an account that keeps failing
LONGEST_WAIT_S = 5.0  # a longer gap in a recording is skipped


class Source(Protocol):
    def read(self, inbox: Inbox, stopped: threading.Event) -> None:
        """One connection, until it ends or `stopped` is set. Raises `SourceError`."""


class Retry(Enum):
    NEVER = auto()
    IF_IT_WORKED = auto()
    ALWAYS = auto()


def keep_reading(source: Source, inbox: Inbox, stopped: threading.Event, retry: Retry) -> None:
    """Closes the inbox if it gives up."""
    pause_s, refusals = RETRY_S[0], 0
    while not stopped.is_set():
        began, cause, refused = inbox.now(), "", False
        try:
            source.read(inbox, stopped)
        except SourceError as error:
            cause, refused = str(error), isinstance(error, LoginError)
        except Exception as error:  # a camera must outlive it; its text may hold a password
            cause = f"unexpected {type(error).__name__}"
        state = inbox.health.state
        if retry is Retry.NEVER or (retry is Retry.IF_IT_WORKED and state is State.CONNECTING):
            inbox.report(State.FAILED if cause else State.ENDED, cause)
            return
        worked = state is not State.OFFLINE and inbox.now() - began > RETRY_S[1]
        pause_s = RETRY_S[0] if worked else min(2 * pause_s, RETRY_S[1])
        refusals = refusals + 1 if refused else 0
        if not stopped.is_set():
            inbox.report(State.OFFLINE, cause or "the stream ended; reconnecting")
        # The first refusal may be of the other reading of the password.
        stopped.wait(LOGIN_RETRY_S if refusals > 1 else pause_s)


class PacedFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, inbox: Inbox, stopped: threading.Event) -> None:
        with Recording(self._path) as recording:
            for packet in _paced(recording.packets(), inbox, stopped):
                inbox.put(Coded(recording.codec, packet))


class NetworkStream:
    """RTSP, MJPEG over HTTP, HLS, and whatever else FFmpeg finds at an HTTP address."""

    def __init__(self, address: Address, ca_file: Path | None = None) -> None:
        self._urls = cycle(address.urls())
        self._url = next(self._urls)
        self._timeout_s = PLAYLIST_TIMEOUT_S if ".m3u8" in address.rest else TIMEOUT_S
        self._options = {
            "protocol_whitelist": "http,https,tcp,tls,crypto",  # no files, whatever a playlist says
            "tls_verify": str(int(ca_file is not None or not address.is_local)),
            "live_start_index": "-2",
        }
        if authorities := ca_file or ssl.get_default_verify_paths().cafile:
            self._options["ca_file"] = str(authorities)
        if address.scheme.startswith("rtsp"):
            self._options |= {"rtsp_transport": "tcp", "allowed_media_types": "video"}
            self._options |= {"analyzeduration": "0", "probesize": "32"}  # or opening takes 2 s
        else:
            self._options |= {"analyzeduration": "500000", "fpsprobesize": "0"}

    def read(self, inbox: Inbox, stopped: threading.Event) -> None:
        try:
            timeout = (TIMEOUT_S, self._timeout_s)
            with av.open(self._url, container_options=self._options, timeout=timeout) as container:
                read_container(container, inbox, stopped)
        except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
            self._url = next(self._urls)
            raise LoginError from None
        except av.FFmpegError as error:  # its text holds the password
            raise SourceError(_cause(error)) from None


def read_container(container: InputContainer, inbox: Inbox, stopped: threading.Event) -> None:
    stream = video_stream(container)
    codec, coded = Codec.from_stream(stream), (p for p in container.demux(stream) if p.size)
    if container.format.name == "hls" or container.duration:  # it comes in bursts
        timeline, began = Timeline(stream), inbox.now()
        placed = (Packet(began + timeline.place(p), bytes(p), p.is_keyframe) for p in coded)
        packets = _paced(placed, inbox, stopped)
    else:
        packets = _as_they_arrive(coded, inbox)
    for packet in packets:
        if stopped.is_set():
            return
        inbox.put(Coded(codec, packet))


def _as_they_arrive(coded: "Iterable[av.Packet[av.VideoStream]]", inbox: Inbox) -> Iterator[Packet]:
    """A camera's own clock drifts, jumps or is missing. It is trusted only for the order."""
    arrival = -math.inf
    for packet in coded:
        arrival = max(inbox.now(), arrival + 1e-3)
        shown_later_s = 0.0
        if packet.pts is not None and packet.dts is not None and packet.time_base:
            shown_later_s = min(max((packet.pts - packet.dts) * float(packet.time_base), 0), 1)
        yield Packet(arrival + shown_later_s, bytes(packet), packet.is_keyframe)


def _paced(packets: Iterable[Packet], inbox: Inbox, stopped: threading.Event) -> Iterator[Packet]:
    ahead_s = None
    for packet in packets:
        if ahead_s is None or packet.time - ahead_s - inbox.now() > LONGEST_WAIT_S:
            ahead_s = packet.time - inbox.now()
        if stopped.wait(max(packet.time - ahead_s - inbox.now(), 0)):
            return
        yield packet


def _cause(error: av.FFmpegError) -> str:
    if isinstance(error, av.HTTPNotFoundError):
        return "no stream at that path; check the address"
    if isinstance(error, ConnectionRefusedError):
        return "connection refused; check the host and port"
    if isinstance(error, av.InvalidDataError | av.ExitError | TimeoutError):
        return "it does not answer with video; check the camera and the address"
    return f"{error.strerror}; check the address, the network and any certificate"
