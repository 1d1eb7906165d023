"""`vidrec watch` against a real RTSP server on loopback. Needs `mediamtx` on the PATH."""

import json
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from statistics import median

import psutil

from benchmarks.harness import VIDREC, Bench, main, print_table
from tests.servers import MediaMtx, Publisher, free_port

SCENE_S = 300
SOAK_S, SOAK_CAMERAS, SOAK_RESTARTS = 1200, 4, 50


class Watching:
    """A `vidrec watch --json` process, with the time at which each line came."""

    def __init__(self, *arguments: object) -> None:
        command, pipe = [*VIDREC, "watch", "--json", *map(str, arguments)], subprocess.PIPE
        self.began = time.time()
        self.process = psutil.Popen(command, stdout=pipe, stderr=pipe, text=True)
        self.lines: list[tuple[float, str]] = []
        self.messages: list[tuple[float, str]] = []
        for pair in ((self.process.stdout, self.lines), (self.process.stderr, self.messages)):
            threading.Thread(target=self._read, args=pair, daemon=True).start()

    @staticmethod
    def _read(stream, into: list) -> None:
        for line in stream:
            into.append((time.time(), line.strip()))

    def seconds_until(self, wanted: Callable[[str], bool], count: int = 1) -> float:
        since = time.time()
        while sum(at >= since and wanted(line) for at, line in self.messages) < count:
            if time.time() - since > 60:
                raise SystemExit(f"it never happened: {self.messages[-5:]}")
            time.sleep(0.02)
        return time.time() - since

    def cpu_share(self, seconds: float) -> float:
        before = sum(self.process.cpu_times()[:2])
        time.sleep(seconds)
        return (sum(self.process.cpu_times()[:2]) - before) / seconds

    @property
    def megabytes(self) -> float:
        return self.process.memory_info().rss / 2**20

    def __enter__(self) -> "Watching":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(signal.SIGINT)
        self.process.wait()


def is_live(line: str) -> bool:
    return line.endswith(": live")


@contextmanager
def rig(bench: Bench, scene, count: int) -> Iterator[tuple[MediaMtx, list[Publisher], list[str]]]:
    with ExitStack() as stack:
        server = stack.enter_context(MediaMtx("mediamtx", bench.fresh("mediamtx")))
        urls, senders = [server.url("rtsp", f"cam{index}") for index in range(count)], []
        for index, url in enumerate(urls):
            sender = Publisher(scene.clip, url, from_s=index * SCENE_S // count)
            senders.append(stack.enter_context(sender))
            time.sleep(2 / count)  # so that their keyframes are staggered too
        yield server, senders, urls


def _watch_quiet(bench: Bench, count: int) -> list[object]:
    scene = bench.scene("quiet")
    home = bench.home_with(scene.people)
    with (
        rig(bench, scene, count) as (_, senders, urls),
        Watching(*urls, "--home", home) as watching,
    ):
        watching.seconds_until(is_live, count)
        time.sleep(3)
        began, cpu = time.time(), watching.cpu_share(SCENE_S + 8)
        megabytes = watching.megabytes
    lines = [(at, json.loads(line)) for at, line in watching.lines]
    found, delays, wrong = [], [], 0
    for url, sender in zip(urls, senders, strict=True):
        own = [(at, one) for at, one in lines if url.endswith(one["source"])]
        for visit in scene.visits:
            start = began + (sender.origin + visit["start"] - began) % SCENE_S
            during = [
                (at, one) for at, one in own if 0 < at - start < visit["end"] - visit["start"] + 7
            ]
            during = [(at, one) for at, one in during if _began(one) > start - 1]
            found.append(bool(during))
            wrong += any(one["name"] not in (None, visit["name"]) for _, one in during)
            delays += [at - start for at, one in during if one["name"]][:1]
    slow = sum(": slow" in line for _, line in watching.messages)
    figures = f"{median(delays):.2f} s", f"{cpu:.0%}", f"{megabytes:.0f} MB"
    return [count, f"{sum(found)} of {len(found)}", len(delays), wrong, *figures, slow]


def _began(sighting: dict) -> float:
    return datetime.fromisoformat(sighting["time"]).timestamp()


def cameras(bench: Bench) -> None:
    header = ["Cameras", "Visits found", "Named", "Wrong", "To the name", "Of one core", "Memory"]
    rows = (_watch_quiet(bench, count) for count in (1, 16))
    print_table("1080p RTSP cameras", [*header, "Times behind"], rows)


def recovery(bench: Bench) -> None:
    scene = bench.scene("quiet")
    home, rows = bench.home_with(scene.people), []
    with rig(bench, scene, 1) as (server, _, urls), Watching(*urls, "--home", home) as watching:
        rows.append(["Start to the first frame", f"{watching.seconds_until(is_live):.1f} s"])
        rows.append(["Idle camera, share of one core", f"{watching.cpu_share(8):.1%}"])
        for what, fail, mend in (
            ("Killed", server.kill, server.start),
            (
                "Stalled",
                *(
                    lambda s=s: server.process.send_signal(s)
                    for s in (signal.SIGSTOP, signal.SIGCONT)
                ),
            ),
        ):
            fail()
            rows.append(
                [
                    f"{what} server seen",
                    f"{watching.seconds_until(lambda line: not is_live(line)):.1f} s",
                ]
            )
            time.sleep(20)
            mend()
            rows.append([f"{what} server back", f"{watching.seconds_until(is_live):.1f} s"])
            time.sleep(3)
    print_table("One camera", ["", "After"], rows)


def soak(bench: Bench) -> None:
    """The server restarts again and again, while one WHIP sender stays."""
    scene, port = bench.scene("home", 0), free_port()
    os.environ["VIDREC_TOKEN"] = "benchmark"
    whip = Publisher(
        scene.clip, f"http://127.0.0.1:{port}/whip/a", "whip", authorization="benchmark"
    )
    options = ("--home", bench.home_with(scene.people), "--web", port)
    with rig(bench, scene, SOAK_CAMERAS) as (server, _, urls):
        urls[0] = server.url("whep", "cam0")
        with Watching(*urls, *options) as watching, whip:

            def rows() -> Iterator[list[object]]:
                for restart in range(1, SOAK_RESTARTS + 1):
                    time.sleep(
                        max(watching.began + restart * SOAK_S / SOAK_RESTARTS - time.time(), 0)
                    )
                    if restart % 10 == 0 or restart == 2:
                        reconnects = sum(is_live(line) for _, line in watching.messages)
                        used = watching.process.num_threads(), watching.process.num_fds()
                        minutes = round((time.time() - watching.began) / 60)
                        yield [
                            minutes,
                            reconnects,
                            f"{watching.megabytes:.0f} MB",
                            *used,
                            whip.connections,
                        ]
                    server.kill()
                    time.sleep(1)
                    server.start()

            header = ["Minutes", "Connections", "Memory", "Threads", "Descriptors", "WHIP sessions"]
            print_table("Reconnecting", header, rows())


if __name__ == "__main__":
    main(__doc__, {"cameras": cameras, "recovery": recovery, "soak": soak})
