"""What the benchmarks share: their arguments, the scenes, timed commands, and tables."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

VIDREC = (sys.executable, "-m", "vidrec")


@dataclass(frozen=True)
class Run:
    wall_s: float
    peak_mb: float
    status: int
    output: str
    messages: str

    @property
    def sightings(self) -> list[dict]:
        return [json.loads(line) for line in self.output.splitlines()]


def run(*command: object) -> Run:
    """A whole process, from its start to its exit."""
    with tempfile.NamedTemporaryFile("r") as usage:
        # Through GNU time, because a child of ours would inherit our own peak of memory.
        timed = ["time", "--quiet", "--format=%M", f"--output={usage.name}", *map(str, command)]
        began = time.perf_counter()
        done = subprocess.run(timed, capture_output=True, text=True)
        wall_s, peak_mb = time.perf_counter() - began, int(usage.read()) / 1024
    return Run(wall_s, peak_mb, done.returncode, done.stdout, done.stderr)


def vidrec(home: Path, *arguments: object) -> Run:
    result = run(*VIDREC, *arguments, "--home", home)
    if result.status > 1 or "Traceback" in result.messages:
        raise SystemExit(result.messages)
    return result


@dataclass(frozen=True)
class Scene:
    folder: Path

    @property
    def clip(self) -> Path:
        return self.folder / "clip.mp4"

    @property
    def people(self) -> Path:
        return self.folder / "people"

    @property
    def visits(self) -> list[dict]:
        return json.loads((self.folder / "truth.json").read_text())


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    runs: int

    def scene(self, preset: str, seed: int = 0, variant: str | None = None) -> Scene:
        """Rendered once, and kept in the work folder."""
        folder = self.work / "scenes" / "-".join(filter(None, (preset, variant, str(seed))))
        if not (folder / "truth.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            flags = {None: [], "vbr": ["--vbr"], "libx265": ["--codec", "libx265"]}
            command = [sys.executable, "-m", "benchmarks.scene", self.data, preset, folder]
            command += ["--seed", str(seed), *flags.get(variant, ["--weather", variant])]
            subprocess.run(command, check=True)
        return Scene(folder)

    def fresh(self, name: str) -> Path:
        folder = self.work / "scratch" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def home_with(self, people: Path, *options: str) -> Path:
        home = self.fresh("home")
        vidrec(home, "enroll", "--people", people, *options)
        return home


def main(description: str, parts: Mapping[str, Callable[[Bench], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the public data sets; see docs/benchmarks.md")
    parser.add_argument("work", type=Path, help="for scenes and scratch files")
    parser.add_argument("--only", choices=parts, nargs="+")
    parser.add_argument("--runs", type=int, default=3, help="of each timing; the median counts")
    args = parser.parse_args()
    for name in args.only or parts:
        parts[name](Bench(args.data.absolute(), args.work.absolute(), args.runs))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
