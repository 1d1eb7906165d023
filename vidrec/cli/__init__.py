"""Arguments in, exit status out. Heavy imports wait until a command runs."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from vidrec.cli import corrections, history, people, scan, upkeep, watch
from vidrec.cli.options import Home, Models
from vidrec.cli.terminal import say, show_notices
from vidrec.errors import UsageError, VidrecError

COMMANDS = {
    "Recognise": (watch.watch, scan.scan, history.history, history.clip),
    "People": (people.enroll, people.people, people.photos, people.rename, people.forget),
    "Correct": (
        corrections.why,
        corrections.reject,
        corrections.strangers,
        corrections.ignore,
        corrections.corrections,
    ),
    "Upkeep": (upkeep.doctor, upkeep.models, upkeep.retention, upkeep.backup, upkeep.restore),
}

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # they show local variables, and so passwords
    context_settings={"help_option_names": ["-h", "--help"]},
)
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"vidrec {version('vidrec')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    home: Home = None,
    models: Models = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Tells you which of the people you enrolled are on your cameras or in your recordings."""
    for variable, folder in (("VIDREC_HOME", home), ("VIDREC_MODELS", models)):
        if folder:
            os.environ[variable] = str(folder)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads slows the start
    # Imports make a million lasting objects. Searching them for cycles, above all on the way
    # out, would add a fifth of a second to every command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    sys.setswitchinterval(2e-4)  # or a thread in Python holds up those between native calls
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    show_notices()
    try:
        app(prog_name="vidrec")
    except VidrecError as error:
        say(f"vidrec: {error}", "red")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:  # such as a full disk behind standard output
        say(f"vidrec: {error}", "red")
        sys.exit(1)
