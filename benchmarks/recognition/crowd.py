"""Scenes through `vidrec scan` at its default settings."""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, Scene, print_table, run, vidrec
from benchmarks.score import owner, score
from vidrec import places

SEEDS, NIGHT_SEED = (5, 6), 7
HOME_SEEDS = range(10, 22)
WIDTHS_PX = (0, 28, 36, 48, 64, 200)

Scanned = list[tuple[list[dict], list[dict]]]
"""The sightings and the true visits of each scene."""


def _scanned(bench: Bench, scenes: list[Scene]) -> Scanned:
    return [
        (vidrec(bench.home_with(s.people), "scan", s.clip, "--json").sightings, s.visits)
        for s in scenes
    ]


def _figures(scanned: Scanned) -> list[str]:
    scores = [score(*one) for one in scanned]

    def mean(*keys: str) -> float:
        return sum(one[key] for one in scores for key in keys) / len(scores)

    return [
        f"{mean('missed_at_1pct_false_names'):.1%}",
        f"{mean('strangers_named', 'known_misnamed', 'phantoms_named'):g}",
        *(
            f"{mean(key):g}"
            for key in ("known_named", "known_called_stranger", "strangers_flagged")
        ),
        f"{mean('sightings_per_visit'):.3f}",
    ]


def against_baseline(bench: Bench) -> None:
    scenes = [bench.scene("crowd", seed) for seed in SEEDS]
    command = (sys.executable, "-m", "benchmarks.baseline", places.models())
    results = {
        "Baseline": [(run(*command, s.people, s.clip).sightings, s.visits) for s in scenes],
        "vidrec": _scanned(bench, scenes),
        "vidrec at night": _scanned(bench, [bench.scene("crowd", NIGHT_SEED, "night")]),
    }
    names = (
        "Missed when 1% of strangers get a name",
        "False names",
        "Enrolled visits named, of 300",
        "Enrolled visits called a stranger",
        "Strangers flagged, of 900",
        "Sightings a visit",
    )
    print_table("Crowd", ["", *results], zip(names, *map(_figures, results.values()), strict=True))
    homes = _scanned(bench, [bench.scene("home", seed) for seed in HOME_SEEDS])
    _by_width(results["vidrec"] + homes)
    _plot(results, bench.work / "misses.svg")


def home_of_five(bench: Bench) -> None:
    homes = _scanned(bench, [bench.scene("home", seed) for seed in HOME_SEEDS])
    scores = [score(*one) for one in homes]
    keys = ("known", "known_named", "known_misnamed", "strangers", "strangers_named")
    print_table("Homes of five", keys, [[sum(one[key] for one in scores) for key in keys]])


def _by_width(scanned: Scanned) -> None:
    seen = [
        (sighting, visits[index]["name"])
        for sightings, visits in scanned
        for sighting in sightings
        if (index := owner(sighting, visits)) is not None
    ]
    rows = []
    for low, high in pairwise(WIDTHS_PX):
        within = [(s, name) for s, name in seen if low <= s["box"][2] < high]
        named = [s["name"] == name for s, name in within if name]
        flagged = [s["verdict"] == "stranger" for s, name in within if not name]
        rows.append(
            [
                f"{low} to {high - 1} px" if high < WIDTHS_PX[-1] else f"{low} px or more",
                f"{np.mean(named):.0%} of {len(named)}",
                f"{np.mean(flagged):.0%} of {len(flagged)}",
                sum(s["name"] not in (None, name) for s, name in within),
            ]
        )
    print_table("By width", ["Face", "Enrolled named", "Strangers flagged", "False names"], rows)


def _trade(scanned: Scanned) -> tuple[np.ndarray, np.ndarray]:
    """The share of strangers named and of enrolled visits missed, at every threshold."""
    strangers, known = [], []
    for sightings, visits in scanned:
        best = np.full(len(visits), -1.0)
        for sighting in sightings:
            index = owner(sighting, visits)
            if index is not None and visits[index]["name"] in (None, sighting["nearest"]):
                best[index] = max(best[index], sighting["score"])
        for visit, top in zip(visits, best, strict=True):
            (known if visit["name"] else strangers).append(top)
    cuts = np.sort(strangers)[::-1]
    return np.arange(1, len(cuts) + 1) / len(cuts), (np.array(known) <= cuts[:, None]).mean(axis=1)


def _plot(results: dict[str, Scanned], target: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(6, 3.4), layout="constrained")
    for label, scanned in results.items():
        named, missed = _trade(scanned)
        axes.plot(100 * named[named <= 0.1], 100 * missed[named <= 0.1], label=label)
    axes.set(xscale="log", xlim=(0.1, 10), ylim=(0, 50))
    axes.set(xlabel="Strangers given a name (%)", ylabel="Enrolled visits missed (%)")
    axes.set_xticks((0.1, 0.3, 1, 3, 10), ("0.1", "0.3", "1", "3", "10"))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(target, metadata={"Date": None, "Creator": None})
    print(f"\nThe plot is in {target}")
