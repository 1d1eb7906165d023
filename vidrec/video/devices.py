"""Cameras that are plugged into this machine."""

import sys
import threading
from typing import NamedTuple

import av
from av.container import InputContainer

from vidrec.errors import SourceError
from vidrec.video.inbox import Inbox
from vidrec.video.sources import TIMEOUT_S, read_container

# Left alone, most cameras give 640 x 480, which is too little for a face across a room.
WISHES: tuple[dict[str, str], ...] = (
    {"video_size": "1280x720", "framerate": "30", "input_format": "mjpeg"},
    {"video_size": "1280x720", "framerate": "30"},
    {"framerate": "30"},
    {},
)


class Location(NamedTuple):
    format: str
    name: str


def locate(number: int, platform: str = sys.platform) -> Location:
    if platform == "darwin":
        return Location("avfoundation", f"{number}:none")
    if platform == "win32":
        cameras = [d for d in av.enumerate_input_devices("dshow") if "video" in d.media_types]
        return Location("dshow", f"video={cameras[number].name if number < len(cameras) else ''}")
    return Location("v4l2", f"/dev/video{number}")


class Device:
    def __init__(self, number: int) -> None:
        self._number = number

    def read(self, inbox: Inbox, stopped: threading.Event) -> None:
        try:
            with self._open() as container:
                read_container(container, inbox, stopped)
        except PermissionError:
            remedy = "join the `video` group, or allow this terminal to use the camera"
            raise SourceError(f"permission denied; {remedy}") from None
        except av.FFmpegError as error:
            cause = "not found" if isinstance(error, FileNotFoundError) else error.strerror
            remedy = "plug it in, close other programs that use it, or try another --camera number"
            raise SourceError(f"{cause}; {remedy}") from None

    def _open(self) -> InputContainer:
        location = locate(self._number)
        for wish in WISHES:
            try:
                return av.open(
                    location.name, "r", location.format, container_options=wish, timeout=TIMEOUT_S
                )
            except av.FFmpegError:
                if not wish:
                    raise
        raise AssertionError("the last wish is empty")
