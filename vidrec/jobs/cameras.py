"""What a user can name as a camera, and the source that each kind needs."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from vidrec.errors import SourceError, UsageError
from vidrec.faces.finder import Areas
from vidrec.names import storable
from vidrec.video.addresses import Address, is_address
from vidrec.video.codec import Codec
from vidrec.video.devices import Device
from vidrec.video.inbox import Coded, Inbox, State
from vidrec.video.picture import Picture
from vidrec.video.recording import Recording
from vidrec.video.skimmer import LOOK_S, Sampler, Skimmer
from vidrec.video.sources import NetworkStream, PacedFile, Retry, Source, keep_reading

MAX_CAMERAS = 64
OPEN_PATIENCE_S = 15.0

Area: TypeAlias = tuple[float, float, float, float]
"""Left, top, width and height, as shares of the picture."""


@dataclass(frozen=True, slots=True)
class Camera:
    source: int | str | Path = field(repr=False)
    """A device's number, an address, or a file."""
    name: str | None = None
    watch: tuple[Area, ...] = ()
    ignore: tuple[Area, ...] = ()
    ca_file: Path | None = None

    @staticmethod
    def of(source: "CameraLike") -> "Camera":
        return source if isinstance(source, Camera) else Camera(source)

    @property
    def path(self) -> Path:
        return Path(str(self.source))

    @property
    def areas(self) -> Areas:
        return Areas.of(self.watch, self.ignore)

    @property
    def address(self) -> Address | None:
        is_url = isinstance(self.source, str) and is_address(self.source)
        return Address.parse(str(self.source)) if is_url else None

    @property
    def number(self) -> int | None:
        text = str(self.source)
        is_file = isinstance(self.source, Path) or (text.isdecimal() and Path(text).exists())
        digits = text.removeprefix("/dev/video")
        return int(digits) if digits.isdecimal() and not (is_file and digits == text) else None

    @property
    def is_file(self) -> bool:
        return self.address is None and self.number is None

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        if address := self.address:
            return address.label
        return storable(str(self.source)) if self.number is None else f"camera {self.number}"

    def check(self) -> None:
        """Fail now on what would certainly fail later."""
        if self.is_file and self.path.suffix.lower() == ".toml":
            raise UsageError(f"{self.label} is a settings file; put --config before it")
        if self.is_file:
            try:
                with Recording(self.path):
                    pass
            except SourceError as error:
                raise SourceError(f"{self.label}: {error}") from None

    def open(self, stun: str | None = None) -> Source:
        address = self.address
        if address and address.scheme.startswith("whep"):
            from vidrec.rtc.whep import WhepStream

            return WhepStream(address, self.ca_file, stun)
        if address:
            return NetworkStream(address, self.ca_file)
        return PacedFile(self.path) if self.number is None else Device(self.number)


CameraLike: TypeAlias = Camera | int | str | Path


def named_apart(sources: Iterable[CameraLike]) -> list[Camera]:
    cameras: dict[str, Camera] = {}
    for source in sources:
        camera = Camera.of(source)
        name, count = camera.label, 1
        while name in cameras:
            count += 1
            name = f"{camera.label} ({count})"
        cameras[name] = replace(camera, name=name)
        if len(cameras) > MAX_CAMERAS:
            raise UsageError(f"more than {MAX_CAMERAS} cameras; share them out over several runs")
    return list(cameras.values())


class Unpacker:
    """An inbox's items to the pictures that are worth a look."""

    def __init__(self, skimmer_for: Callable[[Codec], Skimmer] = Skimmer) -> None:
        self._skimmer_for = skimmer_for
        self._codec: Codec | None = None
        self._skimmer: Skimmer | None = None
        self._sampler = Sampler()

    def __call__(self, item: Coded | Picture, interval_s: float = LOOK_S) -> Iterator[Picture]:
        if isinstance(item, Picture):
            self._sampler.interval_s = interval_s
            if self._sampler.due(item.time):
                yield item
            return
        if self._skimmer is None or item.codec is not self._codec:
            self._codec, self._skimmer = item.codec, self._skimmer_for(item.codec)
        self._skimmer.sampler.interval_s = interval_s
        yield from self._skimmer.feed(item.packet)


def pictures_from(camera: Camera, seconds: float) -> Iterator[Picture]:
    """A short look through a camera, with no second try."""
    inbox, stopped, unpack = Inbox(), threading.Event(), Unpacker()
    reading = (camera.open(), inbox, stopped, Retry.NEVER)
    threading.Thread(target=keep_reading, args=reading, daemon=True).start()
    first_s = None
    try:
        while item := inbox.take(OPEN_PATIENCE_S):
            for picture in unpack(item):
                first_s = picture.time if first_s is None else first_s
                if picture.time - first_s > seconds:
                    return
                yield picture
        if first_s is None or inbox.health.state is State.FAILED:
            raise SourceError(inbox.health.detail or "no picture came; check the camera")
    finally:
        stopped.set()
