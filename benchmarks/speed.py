"""`vidrec scan` against the baseline and against plain decoding, each as a whole process."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import Bench, Run, Scene, main, print_table, run, vidrec
from benchmarks.score import score
from vidrec import places

HEADER = [
    "Clip",
    "Baseline",
    "Decoding alone",
    "vidrec",
    "Times as fast",
    "Memory",
    "Visits found",
    "Named",
    "False names",
]


def _compare(
    bench: Bench, title: str, scene: Scene, clip: Path | None = None, quick: bool = False
) -> Iterator[list[str]]:
    enrolled = bench.home_with(scene.people)
    baseline = (sys.executable, "-m", "benchmarks.baseline", places.models(), scene.people)
    run(*baseline, bench.data / "clips" / "signers" / "yes.mkv")  # so that its gallery is made

    def ours(*options: str) -> Run:
        home = shutil.copytree(enrolled, bench.fresh("copy"), dirs_exist_ok=True)
        return vidrec(home, "scan", clip or scene.clip, "--json", *options)

    variants = [(), ("--quick",)] if quick else [()]
    rounds = [
        [
            run(*baseline, clip or scene.clip),
            *(ours(*options) for options in variants),
        ]
        for _ in range(bench.runs)
    ]
    decoding_s = run(*baseline, clip or scene.clip, "--decode-only").wall_s
    baseline_s, *ours_s = (median(r.wall_s for r in one) for one in zip(*rounds, strict=True))
    for options, wall_s, result in zip(variants, ours_s, rounds[0][1:], strict=True):
        yield [
            " ".join((title, *options)),
            *(f"{seconds:.1f} s" for seconds in (baseline_s, decoding_s, wall_s)),
            f"{baseline_s / wall_s:.1f}",
            f"{result.peak_mb:.0f} MB",
            *_outcome(result.sightings, None if clip else scene.visits),
        ]


def _outcome(sightings: list[dict], visits: list[dict] | None) -> list[str]:
    if visits is None:
        return [f"{len(sightings)} sightings", "", str(sum(bool(s["name"]) for s in sightings))]
    result = score(sightings, visits)
    return [
        f"{result['visits_found']} of {result['visits']}",
        f"{result['known_named']} of {result['known']}",
        str(result["strangers_named"] + result["known_misnamed"] + result["phantoms_named"]),
    ]


def scenes(bench: Bench) -> None:
    def rows() -> Iterator[list[str]]:
        yield from _compare(bench, "quiet", bench.scene("quiet"), quick=True)
        yield from _compare(bench, "quiet, variable bit rate", bench.scene("quiet", 0, "vbr"))
        yield from _compare(bench, "quiet, H.265", bench.scene("quiet", 0, "libx265"))
        yield from _compare(bench, "busy", bench.scene("busy"))
        yield from _compare(bench, "crowd", bench.scene("crowd"))
        doorway = bench.data / "clips" / "doorway.mp4"
        yield from _compare(bench, "doorway (real)", bench.scene("crowd"), doorway)

    print_table("Scanning", HEADER, rows())


def weather(bench: Bench) -> None:
    kinds = ("rain", "leaves", "lights", "pan")
    rows = (row for kind in kinds for row in _compare(bench, kind, bench.scene("sparse", 0, kind)))
    print_table("Scenes that defeat a motion gate", HEADER, rows)


if __name__ == "__main__":
    main(__doc__, {"scenes": scenes, "weather": weather})
