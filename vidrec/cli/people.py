"""enroll, people, photos, rename and forget."""

import json
import os
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import vidrec
from vidrec.cli.options import Device, Engine, Home, Json, Models, Name, as_paths
from vidrec.cli.terminal import say, show
from vidrec.errors import UsageError

if TYPE_CHECKING:
    from vidrec.jobs.enrolment import Enrolled


def enroll(
    name: Annotated[str | None, Argument(metavar="NAME")] = None,
    files: Annotated[list[str] | None, Argument(metavar="PHOTO_OR_VIDEO...")] = None,
    camera: Annotated[
        str | None, Option(metavar="SOURCE", help="Look into this camera for five seconds.")
    ] = None,
    sighting: Annotated[int | None, Option(metavar="ID", help="Name this sighting.")] = None,
    people: Annotated[
        Path | None, Option(metavar="DIR", help="A folder for each person, or NAME.jpg.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Take faces that look like someone else.")
    ] = False,
    as_json: Json = False,
    home: Home = None,
    models: Models = None,
    engine: Engine = None,
    device: Device = "cpu",
) -> None:
    """Teach vidrec a person from photos, a clip, a camera or a sighting."""
    ways = sum(way is not None for way in (files or None, camera, sighting, people))
    if ways != 1 or (name is None) == (people is None):
        raise UsageError("give NAME with photos, --camera or --sighting; or --people DIR alone")
    if name and Path(name).suffix and os.path.isfile(name):  # noqa: PTH113 (a name may be no path)
        raise UsageError(f"{name} is a file; put the person's name first")
    if files and len(files) > 1 and files[0].isalpha() and not Path(files[0]).exists():
        raise UsageError(f'{files[0]}: no such file; for a full name write "{name} {files[0]}"')
    with vidrec.Vidrec(home, models=models, engine=engine, device=device) as app:
        results: Iterable[Enrolled]
        if name is None:
            results = app.enrolling_people(people or "", force)
        elif camera is not None:
            say("Look into the camera, alone, and turn your head a little.")
            results = [app.enroll_camera(name, camera, force)]
        elif sighting is not None:
            results = [app.enroll_sighting(name, sighting, force)]
        else:
            results = app.enroll(
                name, *as_paths(files or [], "put --camera before it"), force=force
            )
        _report(results, as_json)


def _report(results: Iterable["Enrolled"], as_json: bool) -> None:
    from vidrec.outputs.words import enrolled_line

    used = refused = 0
    for result in results:
        used, refused = used + (not result.refused), refused + bool(result.refused)
        if as_json:
            show(json.dumps(asdict(result)))
        else:
            say(enrolled_line(result), "yellow" if result.refused else None)
    if used + refused > 3:
        say(f"{used:,} used, {refused:,} not used.")
    raise typer.Exit(int(refused > 0))


def people(as_json: Json = False, home: Home = None, models: Models = None) -> None:
    """List who is enrolled."""
    from vidrec.outputs.words import counted

    with vidrec.Vidrec(home, models=models) as app:
        enrolled = app.people()
    for person in enrolled:
        plain = f"{person.name:30} {counted(person.photos, 'face')}"
        show(json.dumps({"name": person.name, "photos": person.photos}) if as_json else plain)
    if not enrolled:
        say("Nobody is enrolled yet. Try `vidrec enroll NAME PHOTO`.")


def photos(
    name: Name,
    remove: Annotated[int | None, Option(metavar="ID", help="Remove this photo.")] = None,
    home: Home = None,
    models: Models = None,
) -> None:
    """List the faces that a person is known by, or remove one."""
    with vidrec.Vidrec(home, models=models) as app:
        own = app.photos(name)
        if remove is None:
            for photo in own:
                show(f"{photo.id:>6}  {photo.origin}")
        elif all(photo.id != remove for photo in own):
            raise UsageError(f"{name} has no photo {remove}; leave out --remove to list them")
        else:
            app.remove_photo(remove)
            say(f"Removed photo {remove}.")


def rename(
    old: Annotated[str, Argument(metavar="OLD")],
    new: Annotated[str, Argument(metavar="NEW")],
    home: Home = None,
    models: Models = None,
) -> None:
    """Change a person's name, in the history too."""
    with vidrec.Vidrec(home, models=models) as app:
        app.rename(old, new)
    say(f"{old} is now {new}.")


def forget(
    name: Name,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask.")] = False,
    home: Home = None,
    models: Models = None,
) -> None:
    """Erase a person's name, faces and features for good."""
    with vidrec.Vidrec(home, models=models) as app:
        app.photos(name)  # an unknown name fails before the question
        if not yes and not sys.stdin.isatty():
            raise UsageError("this cannot be undone; add --yes")
        if not yes:
            typer.confirm(f"Erase {name!r} for good?", abort=True, err=True)
        app.forget(name)
    say(f"Forgot {name}.")
