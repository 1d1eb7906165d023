"""doctor, models, retention, backup and restore."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import vidrec
from vidrec.cli.options import Device, Engine, Home, Models
from vidrec.cli.terminal import say, show
from vidrec.errors import ModelError

LEVEL_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


def doctor(
    source: Annotated[str | None, Argument(metavar="[SOURCE]", help="A camera or a file.")] = None,
    seconds: Annotated[float, Option(min=1, max=600, help="How long to watch a camera.")] = 15,
    home: Home = None,
    models: Models = None,
    engine: Engine = None,
    device: Device = "cpu",
) -> None:
    """Check this machine, and whether a camera can recognise people."""
    faults = 0
    with vidrec.Vidrec(home, models=models, engine=engine, device=device) as app:
        if source is not None and not vidrec.Camera(source).is_file:
            say(f"Watching for {seconds:g} s. Walk past the camera as a visitor would.")
        for level, subject, text in app.doctor(source, seconds):
            show(f"{level:8} {subject}: {text}", LEVEL_COLOURS[level])
            faults += level == "fault"
    raise typer.Exit(int(faults > 0))


def models(home: Home = None, models: Models = None) -> None:
    """Fetch the networks now, or say which are in use and where they go."""
    from vidrec import places
    from vidrec.networks import files

    folder, failures = places.models(models), 0
    for file in files.needed(folder):
        try:
            if file in files.missing(folder):
                files.fetch(file, folder)
            file.read(folder)
            show(f"{folder / file.name}: present, SHA-256 checked")
        except ModelError as error:
            say(f"vidrec: {error}", "red")
            failures += 1
    if (folder / files.CUSTOM_EMBEDDER_FILE).exists():
        show(f"{folder / files.CUSTOM_EMBEDDER_FILE}: your own embedder is in use")
    say(
        "Until they are there, only the classic engine runs."
        if failures
        else "The neural engine is ready."
    )
    raise typer.Exit(int(failures > 0))


def retention(
    days: Annotated[float | None, Argument(metavar="[DAYS]")] = None,
    home: Home = None,
    models: Models = None,
) -> None:
    """Show or set how long the faces of people who are not enrolled are kept."""
    with vidrec.Vidrec(home, models=models) as app:
        if days is not None:
            app.keep_days = days
        show(f"Faces of people who are not enrolled are erased after {app.keep_days:g} days.")


def backup(
    file: Annotated[Path, Argument(metavar="FILE")], home: Home = None, models: Models = None
) -> None:
    """Save the people, the history and the corrections in one file."""
    with vidrec.Vidrec(home, models=models) as app:
        app.backup(file)
    say(f"Wrote {file}. It holds faces and names, and `forget` does not reach it.")


def restore(
    file: Annotated[Path, Argument(metavar="FILE")],
    yes: Annotated[bool, Option("--yes", "-y", help="Replace what is stored now.")] = False,
    home: Home = None,
    models: Models = None,
) -> None:
    """Put a backup in place of the store."""
    with vidrec.Vidrec(home, models=models) as app:
        app.restore(file, replace=yes)
    say(f"Restored {file}.")
