"""history and clip."""

import os
import stat
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import vidrec
from vidrec.cli.options import Home, Json, Models, SightingId, Timezone
from vidrec.cli.terminal import say, show
from vidrec.errors import UsageError

if TYPE_CHECKING:
    from vidrec.store.history import Search

ROWS_ON_A_TERMINAL = 200


def history(
    name: Annotated[str | None, Option(help="Only this person.")] = None,
    verdict: Annotated[str | None, Option(help="known, stranger or unclear.")] = None,
    source: Annotated[str | None, Option(help="A camera, or a part of a file's path.")] = None,
    since: Annotated[
        str | None, Option(metavar="TIME", help="Such as 2026-03-14 09:30, yesterday or 2h.")
    ] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="A day counts to its end.")] = None,
    last: Annotated[int | None, Option(min=1, metavar="N", help="Only the newest.")] = None,
    timezone: Timezone = None,
    as_json: Json = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report with faces.")] = None,
    home: Home = None,
    models: Models = None,
) -> None:
    """Show who came when."""
    from vidrec.outputs import tables, words

    formats = as_json + as_csv + (html is not None)
    if formats > 1:
        raise UsageError("choose one of --json, --csv and --html")
    if last is None and not formats and sys.stdout.isatty():
        last = ROWS_ON_A_TERMINAL
    with vidrec.Vidrec(home, models=models) as app:
        search = app.history(
            name=name,
            verdict=verdict,
            source=source,
            since=since,
            until=until,
            timezone=timezone,
            last=last,
            faces=html is not None,
        )
        if html:
            from vidrec.outputs.report import write_report

            say(f"Wrote {words.counted(write_report(search, html), 'sighting')} to {html}.")
        elif as_csv:
            # Excel takes a file without a byte order mark for another code page.
            is_file = stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
            sys.stdout.reconfigure(encoding="utf-8-sig" if is_file else "utf-8")  # type: ignore[union-attr]
            tables.write_csv(search, sys.stdout)
        elif as_json:
            sys.stdout.writelines(f"{tables.json_line(sighting)}\n" for sighting in search)
        else:
            _table(search, last)
        sys.stdout.flush()
        for note in words.gap_notes(search.gaps):
            say(note, "yellow")


def _table(search: "Search", last: int | None) -> None:
    from vidrec.outputs import words

    count = 0
    for count, sighting in enumerate(search, 1):
        if count == 1:
            show(words.SIGHTING_HEADER, "bold")
        show(words.sighting_line(sighting), words.COLOURS[sighting.verdict], flush=False)
    if not count:
        say("No sightings match.")
    elif count == last and (total := search.total) > count:
        say(f"These are the newest {count:,} of {total:,}; --last N shows more.")


def clip(
    sighting: SightingId,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="If not sighting-ID.mp4.")
    ] = None,
    margin: Annotated[float, Option(min=0, help="Seconds before and after.")] = 2,
    home: Home = None,
    models: Models = None,
) -> None:
    """Cut a sighting out of its recording, without encoding it again."""
    with vidrec.Vidrec(home, models=models) as app:
        show(str(app.clip(sighting, output, margin)))
