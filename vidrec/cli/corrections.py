"""why, reject, strangers, ignore and corrections."""

import json
from typing import Annotated

from typer import Option

import vidrec
from vidrec.cli.options import Home, Json, Models, SightingId
from vidrec.cli.terminal import say, show


def why(sighting: SightingId, home: Home = None, models: Models = None) -> None:
    """Show which enrolled photos a sighting's name rests on."""
    with vidrec.Vidrec(home, models=models) as app:
        likenesses = app.why(sighting)
    show(" photo  likeness  from", "bold")
    for one in likenesses:
        show(f"{one.photo.id:>6}  {one.similarity:8.2f}  {one.photo.origin}")


def reject(sighting: SightingId, home: Home = None, models: Models = None) -> None:
    """Say that a sighting is not the person it was named as."""
    with vidrec.Vidrec(home, models=models) as app:
        say(f"This face will not be called {app.reject(sighting)} again.")


def strangers(as_json: Json = False, home: Home = None, models: Models = None) -> None:
    """List the strangers who keep coming."""
    from vidrec.outputs import tables, words

    with vidrec.Vidrec(home, models=models) as app:
        regulars = app.strangers()
    for one in regulars:
        times, latest = words.counted(len(one.sightings), "time"), one.latest
        plain = f"{one.best.id:>6}  {times:10}  last: {words.when(latest.time)}  {latest.source}"
        show(json.dumps(tables.regular_fields(one)) if as_json else plain)
    advice = "`vidrec enroll NAME --sighting ID` names one, and `vidrec ignore ID` ignores one."
    say(advice if regulars else "No stranger has come twice.")


def ignore(sighting: SightingId, home: Home = None, models: Models = None) -> None:
    """Raise no more alerts for the stranger in a sighting."""
    with vidrec.Vidrec(home, models=models) as app:
        app.ignore(sighting)
    say("Ignoring this stranger. `vidrec corrections` lists whom you ignore.")


def corrections(
    undo: Annotated[int | None, Option(metavar="ID", help="Erase this correction.")] = None,
    home: Home = None,
    models: Models = None,
) -> None:
    """List the faces that `reject` and `ignore` remember, or erase one."""
    with vidrec.Vidrec(home, models=models) as app:
        if undo is not None:
            app.undo(undo)
            say(f"Erased correction {undo}.")
            return
        remembered = app.corrections()
    if remembered:
        show("    id  correction", "bold")
    for one in remembered:
        show(
            f"{one.id:>6}  {one.photo.origin} is {f'not {one.is_not}' if one.is_not else 'ignored'}"
        )
    if not remembered:
        say("There are no corrections.")
