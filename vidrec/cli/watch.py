"""watch."""

import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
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
    TrialPeople,
    try_out,
)
from vidrec.cli.terminal import console, notices, say, show
from vidrec.errors import UsageError

if TYPE_CHECKING:
    from vidrec.config import Config
    from vidrec.jobs.watching import Watch
    from vidrec.library import Vidrec

HEALTH_CHECK_S = 0.25
_WEB = "Web page and WebRTC"


def watch(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="[SOURCE]...", help="Addresses, or files at their own pace."),
    ] = None,
    camera: Annotated[
        list[str] | None, Option(metavar="SOURCE", help="A device's number, or any other source.")
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A TOML file of cameras, MQTT and webhooks.")
    ] = None,
    people: TrialPeople = None,
    as_json: Json = False,
    strictness: Strictness = 0,
    web: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Serve the page here.", rich_help_panel=_WEB)
    ] = None,
    https: Annotated[
        bool, Option("--https", help="With a certificate made here.", rich_help_panel=_WEB)
    ] = False,
    cert: Annotated[Path | None, Option(help="Your own certificate.", rich_help_panel=_WEB)] = None,
    key: Annotated[Path | None, Option(help="Its key.", rich_help_panel=_WEB)] = None,
    stun: Annotated[
        str | None, Option(metavar="HOST:PORT", help="A STUN server.", rich_help_panel=_WEB)
    ] = None,
    home: Home = None,
    models: Models = None,
    engine: Engine = None,
    device: Device = "cpu",
    hwaccel: Hwaccel = None,
) -> None:
    """Show who is in front of cameras. With no source, that is camera 0."""
    settings = _settings(config, stun, address=web, https=https, cert=cert, key=key)
    cameras = [*map(vidrec.Camera, (*(camera or ()), *(sources or ()))), *_cameras(settings)]
    with ExitStack() as stack:
        app = vidrec.Vidrec(
            home,
            models=models,
            engine=engine,
            strictness=strictness,
            device=device,
            hwaccel=hwaccel,
            stored=people is None,
        )
        stack.enter_context(app)
        if not cameras and not settings.web:
            if config:
                raise UsageError(f"{config}: cameras: missing; add [cameras.NAME] with a source")
            cameras = [vidrec.Camera(0)]
        if len(cameras) == 1:
            cameras[0].check()
        try_out(app, people)
        job = app.watch(*cameras, stun=settings.stun)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: job.stop())
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
            signal.signal(signal.SIGHUP, lambda *_: job.stop())  # unless it runs under nohup
        link = _serve(app, job, settings, stack)
        if settings.mqtt or settings.webhooks:
            from vidrec.outputs.house import tell_the_house

            stack.enter_context(tell_the_house(app.workspace, job, settings))
        if sys.stdout.isatty() and not console().is_dumb_terminal and not as_json:
            _with_dashboard(job, link)
        else:
            _as_lines(job, as_json)
    raise typer.Exit(int(job.failed))


def _settings(path: Path | None, stun: str | None, **web: object) -> "Config":
    from vidrec.config import Config, WebSection, read_config

    settings = read_config(path) if path else Config()
    changes: dict[str, object] = {"stun": stun or settings.stun}
    if given := {key: value for key, value in web.items() if value}:
        changes["web"] = (settings.web or WebSection()).model_copy(update=given)
    settings = settings.model_copy(update=changes)
    if not settings.web and any(one.is_pushed for one in settings.cameras.values()):
        raise UsageError(f"{path}: a camera with source `whip` needs [web], or --web")
    return settings


def _cameras(settings: "Config") -> list["vidrec.Camera"]:
    return [
        vidrec.Camera(one.source, name, one.watch, one.ignore, one.ca_file)
        for name, one in settings.cameras.items()
        if not one.is_pushed
    ]


def _serve(app: "Vidrec", job: "Watch", settings: "Config", stack: ExitStack) -> str | None:
    if settings.web is None:
        return None
    from vidrec.web.server import WebServer

    link = stack.enter_context(WebServer(app, job, settings)).link
    say(f"Web page: {link}")
    return link


def _with_dashboard(job: "Watch", link: str | None) -> None:
    from rich.live import Live

    from vidrec.outputs import words
    from vidrec.outputs.dashboard import Dashboard

    notices.held = held = deque[str](maxlen=20)
    try:
        with Live(Dashboard(job, held, link), console=console(), screen=True, refresh_per_second=4):
            deque(job, maxlen=0)
    finally:
        notices.held = None
    for sighting in reversed(job.recent[:10]):  # the dashboard's screen is gone
        show(words.sighting_line(sighting), words.COLOURS[sighting.verdict])
    for notice in held:
        say(notice, "yellow")
    for name, lookout in job.lookouts.items():
        if lookout.inbox.health.detail:
            say(words.health_line(name, lookout.inbox.health), "red")


def _as_lines(job: "Watch", as_json: bool) -> None:
    from vidrec.outputs import tables, words

    with _health_lines(job), closing(iter(job)) as sightings:
        for sighting in sightings:
            show(tables.json_line(sighting) if as_json else words.sighting_line(sighting))


@contextmanager
def _health_lines(job: "Watch") -> Iterator[None]:
    from vidrec.outputs.words import health_line

    over = threading.Event()

    def report_changes() -> None:
        said: dict[str, str] = {}
        last_time = False
        while not last_time:
            last_time = over.wait(HEALTH_CHECK_S)
            healths = {name: lookout.inbox.health for name, lookout in job.lookouts.items()}
            lines = {n: health_line(n, h) for n, h in healths.items() if h.is_up or h.detail}
            for name, line in lines.items():
                if said.get(name) != line:
                    say(line)
            said = lines

    thread = threading.Thread(target=report_changes, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
