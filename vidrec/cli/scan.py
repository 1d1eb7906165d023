"""scan."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import vidrec
from vidrec.cli.options import (
    Device,
    Engine,
    Home,
    Hwaccel,
    Json,
    Models,
    Strictness,
    Timezone,
    TrialPeople,
    as_paths,
    try_out,
)
from vidrec.cli.terminal import console, say, show
from vidrec.errors import UsageError, VidrecError

if TYPE_CHECKING:
    from vidrec.jobs.scanning import Progress, Scan
    from vidrec.records import Sighting

PLAIN_PROGRESS_S = 30.0
QUICK_WARNING = "--quick may miss visits that are shorter than the gap between keyframes."


def scan(
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="Recordings, or folders of them.")
    ],
    people: TrialPeople = None,
    as_json: Json = False,
    start: Annotated[
        str | None, Option(metavar="TIME", help="When the file's first frame was filmed.")
    ] = None,
    timezone: Timezone = None,
    clock_offset: Annotated[
        str | None,
        Option(metavar="LENGTH", help="Add this to the recorder's clock, such as -1h7m."),
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="Look at keyframes alone until something moves.")
    ] = False,
    rescan: Annotated[bool, Option("--rescan", help="Read files again that are done.")] = False,
    annotate: Annotated[
        Path | None, Option(metavar="OUT.mp4", help="Write a copy with boxes and names.")
    ] = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    workers: Annotated[int | None, Option(min=1, max=256, help="Cores to use, if not all.")] = None,
    strictness: Strictness = 0,
    home: Home = None,
    models: Models = None,
    engine: Engine = None,
    device: Device = "cpu",
    hwaccel: Hwaccel = None,
) -> None:
    """Find who is in recordings, as fast as the machine goes."""
    from vidrec.video.writing import check_target

    with vidrec.Vidrec(
        home,
        models=models,
        engine=engine,
        strictness=strictness,
        device=device,
        hwaccel=hwaccel,
        workers=workers,
        stored=people is None,
    ) as app:
        job = app.scan(
            *as_paths(paths, "use `vidrec watch` for cameras"),
            start=start,
            timezone=timezone,
            clock_offset=clock_offset,
            quick=quick,
            rescan=rescan,
            cluster=cluster,
            trails=annotate is not None,
        )
        if annotate:
            check_target(annotate, encoded=True)
            if len(job.files) != 1:
                raise UsageError("--annotate takes one recording at a time")
        if people or any(path.exists() for path in job.files):
            try_out(app, people)
        if quick:
            say(QUICK_WARNING, "yellow")
        try:
            drawn = [sighting for sighting in _run(job, as_json) if annotate]
        except KeyboardInterrupt:
            say("Stopped." if people else "Stopped. The same command goes on from here.")
            raise typer.Exit(130) from None
    if annotate and not job.reports[0].error:
        from vidrec.outputs.drawing import annotate as write_annotated

        write_annotated(job.files[0], drawn, annotate)
        say(f"Wrote {annotate}.")
    _conclude(job)


def _run(job: "Scan", as_json: bool) -> Iterator["Sighting"]:
    from vidrec.jobs.scanned_file import FileReport
    from vidrec.jobs.scanning import Progress
    from vidrec.outputs import tables, words

    needs_header = not as_json and sys.stdout.isatty()
    # On one terminal, lines go through the progress bar's console, or the two would collide.
    write = say if sys.stderr.isatty() and sys.stdout.isatty() else show
    with _progress() as advance:
        for event in job.events():
            if isinstance(event, Progress):
                advance(event)
            elif isinstance(event, FileReport):
                say(words.file_line(event), "red" if event.error or event.damaged else "dim")
            else:
                if needs_header:
                    say(words.SIGHTING_HEADER, "bold")
                    needs_header = False
                line = tables.json_line(event) if as_json else words.sighting_line(event)
                write(line, None if as_json else words.COLOURS[event.verdict])
                yield event


@contextmanager
def _progress() -> Iterator[Callable[["Progress"], None]]:
    if not sys.stderr.isatty():
        yield _plain_progress()
        return
    from rich import progress as bars

    from vidrec.names import printable

    columns = (bars.BarColumn(None), bars.TaskProgressColumn(), bars.TimeRemainingColumn(), "left")
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        *columns,
        console=console(stderr=True),
        transient=True,
        expand=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=300,
    ) as bar:
        task = bar.add_task("Scanning", total=None)
        yield lambda now: bar.update(
            task,
            completed=now.done_bytes,
            total=now.total_bytes,
            description=printable(now.path.name[-30:]),
        )


def _plain_progress() -> Callable[["Progress"], None]:
    began = said = time.monotonic()

    def advance(progress: "Progress") -> None:
        nonlocal said
        if time.monotonic() - said > PLAIN_PROGRESS_S and progress.done_bytes:
            said, share = time.monotonic(), progress.done_bytes / progress.total_bytes
            say(f"{share:.0%} done, about {(said - began) * (1 / share - 1) / 60:.0f} min left")

    return advance


def _conclude(job: "Scan") -> None:
    from vidrec.outputs.words import counted

    passed_over = f"{counted(job.passed_over, 'other file')} passed over"
    if not job.reports:
        raise VidrecError(f"no recordings found ({passed_over}); check the folder")
    unreadable = sum(report.error is not None for report in job.reports)
    damaged = sum(report.damaged for report in job.reports)
    if len(job.reports) > 1 or job.passed_over:
        found = counted(sum(report.sightings for report in job.reports), "sighting")
        files = counted(len(job.reports), "file")
        say(f"{found} in {files}; {unreadable:,} unreadable, {damaged:,} damaged, {passed_over}.")
    raise typer.Exit(int(unreadable + damaged > 0))
