"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from vidrec.cli.terminal import say
from vidrec.errors import UsageError, VidrecError

if TYPE_CHECKING:
    from vidrec.library import Vidrec

_SET_UP = "Set-up"

Home = Annotated[
    Path | None,
    Option(metavar="DIR", help="The data folder, or set VIDREC_HOME.", rich_help_panel=_SET_UP),
]
Models = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="The models' folder, or set VIDREC_MODELS.", rich_help_panel=_SET_UP
    ),
]
Engine = Annotated[
    str | None, Option(metavar="NAME", help="neural or classic.", rich_help_panel=_SET_UP)
]
Device = Annotated[
    str, Option(metavar="NAME", help="cpu, cuda, coreml or directml.", rich_help_panel=_SET_UP)
]
Hwaccel = Annotated[
    str | None,
    Option(metavar="NAME", help="A hardware decoder, such as cuda.", rich_help_panel=_SET_UP),
]
Strictness = Annotated[
    float, Option(help="From -3 to 10. Each step up gives fewer false names and more `unclear`.")
]
TrialPeople = Annotated[
    Path | None,
    Option("--people", metavar="DIR", help="Try a folder of photos out. Nothing is stored."),
]
Json = Annotated[bool, Option("--json", help="Print JSON Lines.")]
Timezone = Annotated[
    str | None, Option(metavar="ZONE", help="Such as Europe/Berlin, if not this machine's.")
]
Name = Annotated[str, Argument(metavar="NAME", show_default=False)]
SightingId = Annotated[int, Argument(metavar="ID", help="From `vidrec history`.")]


def try_out(vidrec: "Vidrec", people: Path | None) -> None:
    from vidrec.outputs.words import enrolled_line

    if people is None:
        if not vidrec.people():
            say("Nobody is enrolled, so nobody can be named yet; see `vidrec enroll`.", "yellow")
        return
    for result in vidrec.enrolling_people(people):
        if result.refused:
            say(enrolled_line(result), "yellow")
    if not vidrec.people():
        raise VidrecError(f"{people}: no photo in it could be used; see the reasons above")


def as_paths(texts: list[str], remedy: str) -> list[Path]:
    """An address taken for a path would be shown with its password."""
    from vidrec.video.addresses import is_address

    if any(is_address(text) and not Path(text).exists() for text in texts):
        raise UsageError(f"that is an address, not a file; {remedy}")
    return [Path(text) for text in texts]
