"""The TOML file that `vidrec watch --config` reads. docs/cameras.md describes each key."""

from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from vidrec.dates import parse_duration
from vidrec.names import name_key, tidy_name
from vidrec.records import Verdict
from vidrec.settings_file import Section, read_settings
from vidrec.video.addresses import Address, is_address


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _areas(value: object) -> object:
    return (
        [value] if isinstance(value, list) and value and not isinstance(value[0], list) else value
    )


def _area(area: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    left, top, width, height = area
    if min(area) < 0 or not (width and height) or max(left + width, top + height) > 1.001:
        raise ValueError("an area is [left, top, width, height], as shares from 0 to 1")
    return area


def _duration(value: object) -> object:
    return parse_duration(value) if isinstance(value, str) else value


def _file(path: Path, info: ValidationInfo) -> Path:
    """Relative to the settings file, wherever vidrec is started."""
    path = (info.context or Path()) / path.expanduser()
    if not path.is_file():
        raise ValueError("no such file")
    return path


def _source(value: object, info: ValidationInfo) -> str:
    text = str(value).strip()
    if is_address(text):
        Address.parse(text)
    elif text.lower() == "whip":
        return "whip"
    elif not (text.isdecimal() or text.startswith("/dev/")):
        try:
            return str(_file(Path(text), info))
        except (ValueError, OSError):
            raise ValueError("not an address or a device's number, and no such file") from None
    return text


File = Annotated[Path, AfterValidator(_file)]
Name = Annotated[str, AfterValidator(tidy_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed)]
Verdicts = Annotated[
    tuple[Annotated[Verdict, BeforeValidator(lambda text: Verdict.named(str(text)))], ...],
    BeforeValidator(_listed),
]
Area = Annotated[tuple[float, float, float, float], AfterValidator(_area)]
Areas = Annotated[tuple[Area, ...], BeforeValidator(_areas), Field(max_length=100)]


class CameraSection(Section):
    source: Annotated[str, BeforeValidator(_source)] = Field(repr=False)
    watch: Areas = ()
    ignore: Areas = ()
    ca_file: File | None = None

    @property
    def is_pushed(self) -> bool:
        return self.source == "whip"


class Rules(Section):
    verdicts: Verdicts = (Verdict.KNOWN, Verdict.STRANGER)
    people: Names = ()
    cameras: Names = ()
    cooldown: Annotated[timedelta, BeforeValidator(_duration), Field(ge=timedelta())] = timedelta()


class MqttSection(Rules):
    host: str = Field(min_length=1)
    port: int | None = Field(None, gt=0, lt=65536)
    username: str | None = None
    password: str | None = Field(None, repr=False)
    tls: bool = False
    ca_file: File | None = None
    topic: str = Field("vidrec", pattern=r"^[\w-]+(/[\w-]+)*$")
    discovery_prefix: str = Field("homeassistant", pattern=r"^[\w-]+(/[\w-]+)*$")


class WebhookSection(Rules):
    url: str = Field(pattern=r"^(?i:https?)://[^\s/]+\S*$", repr=False)
    headers: dict[
        Annotated[str, Field(pattern=r"^[\w-]+$")], Annotated[str, Field(pattern=r"^[ -~]*$")]
    ] = Field({}, repr=False)
    face: bool = False


class WebSection(Section):
    address: str = "127.0.0.1:8080"
    https: bool = False
    cert: File | None = None
    key: File | None = None
    media_address: Annotated[str, AfterValidator(lambda text: str(ip_address(text)))] | None = None


class Config(Section):
    cameras: dict[Name, CameraSection] = Field(default_factory=dict)
    web: WebSection | None = None
    stun: str | None = None
    mqtt: MqttSection | None = None
    webhooks: Annotated[tuple[WebhookSection, ...], BeforeValidator(_listed)] = Field(
        default=(), max_length=20
    )

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({name_key(name) for name in self.cameras}) < len(self.cameras):
            raise ValueError("cameras: two names differ only in case")
        return self


def read_config(path: Path) -> Config:
    return read_settings(path, Config)
