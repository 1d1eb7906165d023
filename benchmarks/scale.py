"""Every job at a usual size and at a large one."""

import os
import shutil
import time
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import replace
from io import StringIO
from pathlib import Path
from statistics import median

import numpy as np
from rich.console import Console

from benchmarks.harness import VIDREC, Bench, Run, main, print_table, run, vidrec
from vidrec import Vidrec
from vidrec.config import Config
from vidrec.jobs.enrolment import Enrolment, Offer
from vidrec.jobs.lookout import InView
from vidrec.outputs.dashboard import Dashboard
from vidrec.recognition.vectors import unit
from vidrec.web.server import WebServer

HEADER = ("Job", "Time", "Memory")


def _row(job: str, result: Run) -> list[str]:
    return [job, f"{result.wall_s:.2f} s", f"{result.peak_mb:.0f} MB"]


def _call(job: str, work: Callable[[], object], repeats: int = 9) -> list[str]:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return [job, f"{1000 * median(times):.1f} ms", ""]


def footage(bench: Bench) -> None:
    scene, folder = bench.scene("quiet"), bench.fresh("footage")

    def rows() -> Iterator[list[str]]:
        run("ffmpeg", "-stream_loop", 9, "-i", scene.clip, "-c", "copy", folder / "long.mp4")
        for job, clip in (("scan 5 minutes", scene.clip), ("scan 50 minutes", folder / "long.mp4")):
            home = bench.home_with(scene.people)
            yield _row(job, vidrec(home, "scan", clip))
        yield _row("the same again, from the store", vidrec(home, "scan", clip))
        short = (bench.data / "clips" / "signers" / "yes.mkv").read_bytes()
        for count in (200, 2000):
            files = bench.fresh("footage")
            for index in range(count):  # an ending of its own makes each a different file
                (files / f"{index}.mkv").write_bytes(short + b"\xec\x84" + index.to_bytes(4))
            yield _row(
                f"scan {count:,} short files", vidrec(bench.home_with(scene.people), "scan", files)
            )
        for preset in ("quiet", "busy"):
            other = bench.scene(preset)
            home = bench.home_with(other.people, "--engine", "classic")
            yield _row(
                f"scan {preset}, classic", vidrec(home, "scan", other.clip, "--engine", "classic")
            )

    print_table("Footage", HEADER, rows())


def people(bench: Bench) -> None:
    def rows() -> Iterator[list[str]]:
        photos, folder = sorted((bench.data / "lfw").glob("*/*.jpg")), bench.fresh("photos")
        yield _row(
            "--help", min((run(*VIDREC, "--help") for _ in range(3)), key=lambda r: r.wall_s)
        )
        yield _row("enroll 1 photo", vidrec(bench.fresh("home"), "enroll", "A", photos[0]))
        for index in range(3000):
            photo = photos[index % len(photos)]
            (folder / photo.parent.name).mkdir(exist_ok=True)
            shutil.copy(photo, folder / photo.parent.name / f"{index}.jpg")
        home = bench.fresh("home")
        yield _row("enroll 3,000 photos", vidrec(home, "enroll", "--people", folder))
        with Vidrec(home) as app:
            group = _pad_gallery(app, 10_000)
            gallery = app.workspace.gallery()
            yield _call("score five probes against 10,000 people", lambda: gallery.judge(group), 99)
        yield _row("scan a photo, 10,000 enrolled", vidrec(home, "scan", photos[0]))
        yield _row("enroll one more", vidrec(home, "enroll", "B", "samples/portraits/hopper.jpg"))

    print_table("People", HEADER, rows())


def _pad_gallery(app: Vidrec, size: int):
    """No public set here has that many people, so the rest are random features."""
    rng, workspace = np.random.default_rng(0), app.workspace
    (sighting,) = app.scan("samples/portraits/collins.jpg")
    face, enrolment = workspace.sightings.probes(sighting.id)[0], Enrolment(workspace, force=True)
    face = replace(face, crop=face.crop[:112, :112])
    with workspace.database.transaction():
        for index in range(size - len(app.people())):
            features = unit(rng.normal(size=128) + 0.3 * rng.normal(size=(1, 2, 128)))
            enrolment.store(f"person {index}", [Offer("random", [face], features.astype("f"))])
    enrolment.finish()
    (past,) = next(workspace.sightings.past(workspace.engine.key))
    return past.group._replace(features=unit(rng.normal(size=(5, 2, 128))).astype("f"))


def _multiplied(app: Vidrec, total: int, with_faces: int) -> None:
    """Copies of the real sightings, a minute apart. The first keep their features."""
    database = app.workspace.database
    real = database.value("SELECT max(id) FROM sightings")
    columns = 'source, start, "end", at, x, y, width, height, verdict, nearest, score, ignored'
    numbers = (
        f"WITH RECURSIVE n(i) AS (SELECT {real} + 1 UNION ALL SELECT i + 1 FROM n WHERE i < {{}})"
    )
    with database.transaction():
        database.run(
            f"{numbers.format(total)} INSERT INTO sightings (id, camera, time, utc_offset, engine,"
            f" {columns}) SELECT i, 'ch' || (i % 8), 1.7e9 + 60 * i, 0, "
            f" iif(i <= {with_faces}, engine, NULL), {columns}"
            f" FROM n CROSS JOIN sightings ON id = i % {real} + 1"
        )
        database.run(
            f"{numbers.format(with_faces)} INSERT INTO evidence SELECT i, stored, 0, quality,"
            f" light, features FROM n CROSS JOIN evidence ON sighting = i % {real} + 1"
        )


def history(bench: Bench) -> None:
    scene = bench.scene("crowd")
    *_, later = sorted(scene.people.iterdir())

    def rows() -> Iterator[list[str]]:
        home = bench.home_with(scene.people)
        vidrec(home, "forget", later.name, "--yes")
        vidrec(home, "scan", scene.clip, "--start", "2023-11-14 12:00")
        yield _row("history, 1,200 sightings", vidrec(home, "history"))
        yield _row("the report of 1,200", vidrec(home, "history", "--html", home / "report.html"))
        with Vidrec(home) as app:
            _multiplied(app, 1_000_000, 100_000)
            name = next(iter(app.history(verdict="known", last=1))).name
        for wanted in (
            ("--name", name),
            ("--since", "2025-01-01", "--until", "2025-01-07"),
            ("--verdict", "stranger", "--source", "ch3", "--last", 200),
            ("--source", "nowhere"),
        ):
            result = vidrec(home, "history", "--json", *wanted)
            job = (
                f"history of 1,000,000 by {' '.join(w for w in map(str, wanted) if w[:2] == '--')}"
            )
            yield _row(f"{job}: {len(result.sightings):,} rows", result)
        yield _row("enroll, judging 100,000 again", vidrec(home, "enroll", later.name, later))
        yield _row("rename", vidrec(home, "rename", later.name, "B"))
        yield _row("strangers", vidrec(home, "strangers"))
        yield from _served(home)
        yield _row("forget", vidrec(home, "forget", "B", "--yes"))

    print_table("History", HEADER, rows())


def _served(home: Path) -> Iterator[list[str]]:
    os.environ["VIDREC_TOKEN"] = "benchmark"
    with (
        Vidrec(home) as app,
        WebServer(app, watch := app.watch(), Config(web={"address": "0"})) as web,
    ):
        for path in (
            "status",
            "sightings",
            "sightings?verdict=known&source=ch3",
            "sightings/9/face",
        ):
            request = urllib.request.Request(
                f"{web.link}api/{path}", headers={"Authorization": "Bearer benchmark"}
            )
            yield _call(f"GET /api/{path}", lambda r=request: urllib.request.urlopen(r).read())
        yield _call("library: the last 200", lambda: list(app.history(last=200)))
        watch.recent = list(app.history(last=100))
        face = app.workspace.sightings.probes(9)[0]
        judgement = watch.judge.gallery.judge(next(app.workspace.sightings.past("sface"))[0].group)
        for index in range(16):
            watch.add(f"camera {index}")
            watch.lookouts[f"camera {index}"].in_view = [InView(face.box, face.crop, judgement)]
        console = Console(file=StringIO(), force_terminal=True, width=80, height=24)
        yield _call("draw the dashboard, 16 cameras", lambda: console.print(Dashboard(watch, [])))


if __name__ == "__main__":
    main(__doc__, {"footage": footage, "people": people, "history": history})
