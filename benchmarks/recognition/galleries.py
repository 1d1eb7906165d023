"""The same visits against galleries of every size and kind, and with each stage left out."""

import logging
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Bench, Scene, print_table
from benchmarks.recognition.crowd import NIGHT_SEED, SEEDS
from benchmarks.recognition.footage import frames_of, gallery_of, groups_of, photos_of
from vidrec.gallery.snapshot import Gallery
from vidrec.records import Face, Group, Verdict

SIZES = (1, 2, 5, 20, 100)
DRAWS = 20  # galleries of each size, as far as the people last

logging.getLogger("vidrec").setLevel(logging.ERROR)


def false_names(bench: Bench) -> None:
    def rows() -> Iterator[list[str]]:
        for engine in ("neural", "classic"):
            for light, scene in (
                ("day", bench.scene("crowd", SEEDS[0])),
                ("night", bench.scene("crowd", NIGHT_SEED, "night")),
            ):
                strangers = [
                    g for name, g in zip(*groups_of(scene, engine), strict=True) if not name
                ]
                photos, frames = photos_of(scene, engine), frames_of(scene, engine)
                for kind, people, count in [
                    *(("photos", photos, count) for count in (1, 3)),
                    *(("frames", frames, count) for count in (1, 3, 30)),
                ]:
                    faces = [(name, own[:count]) for name, own in people.items() if own]
                    rates = (_named_share(faces, size, engine, strangers) for size in SIZES)
                    yield [engine, light, f"{count} {kind}", *(f"{rate:.2%}" for rate in rates)]

    header = ["Engine", "Footage", "Each enrolled from", *map(str, SIZES)]
    print_table("Strangers named, by the number of people enrolled", header, rows())


def _named_share(
    people: list[tuple[str, list[Face]]], size: int, engine: str, strangers: list[Group]
) -> float:
    starts = range(0, max(len(people) - size, 0) + 1, size)[:DRAWS]
    galleries = (gallery_of(dict(people[start : start + size]), engine) for start in starts)
    return np.mean([bool(one.name) for g in galleries for one in g.judge_many(strangers)])


def strictness(bench: Bench) -> None:
    scenes = [bench.scene("crowd", seed) for seed in SEEDS]
    cases = [
        (gallery_of(photos_of(s, "neural"), "neural"), *groups_of(s, "neural")) for s in scenes
    ]
    rows = []
    for steps in (-3, -2, -1, 0, 1, 2, 4):
        judged = [
            pair
            for gallery, names, groups in cases
            for pair in zip(names, gallery.judge_many(groups, steps), strict=True)
        ]
        named = np.mean([one.name == name for name, one in judged if name])
        false = np.mean([one.verdict is Verdict.KNOWN for name, one in judged if not name])
        rows.append([steps, f"{named:.1%}", f"{false:.2%}"])
    print_table("Strictness", ["`--strictness`", "Enrolled visits named", "Strangers named"], rows)


def _missed(gallery: Gallery, names: list[str | None], groups: list[Group]) -> float:
    """When 1% of strangers get a name."""
    judged = list(zip(names, gallery.judge_many(groups), strict=True))
    cut = np.quantile([one.score for name, one in judged if not name], 0.99)
    return np.mean(
        [one.nearest != name or one.score <= cut for name, one in judged if gallery.id_of(name)]
    )


def _stages(scene: Scene, people: dict[str, list[Face]], engine: str) -> dict[str, float]:
    names, groups = groups_of(scene, engine)
    whole = gallery_of(people, engine)
    spaced = groups_of(scene, engine, lambda faces: faces[:: max(len(faces) // 5, 1)][:5])[1]
    averaged = [g._replace(features=g.features.mean(axis=0)[None]) for g in groups]
    if engine == "neural":
        one_view = whole, [g._replace(features=g.features[:, [0, 0]]) for g in groups]
    else:
        one_view = gallery_of(people, engine, fusion=(tuple(np.eye(10)[1]),)), groups
    cases = {
        "The whole chain": (whole, groups),
        "Evenly spaced probes, not the best": (whole, spaced),
        "A plain mean, not learned weights": (whole, averaged),
        "One view, or one fused feature": one_view,
        "No SCDA": (gallery_of(people, engine, ridge=1e6), groups),
        "One atom, not a dictionary": (gallery_of(people, engine, n_atoms=1), groups),
    }
    return {stage: _missed(gallery, names, probes) for stage, (gallery, probes) in cases.items()}


def ablation(bench: Bench) -> None:
    """`classic` cannot match photos, so it is enrolled from the other scene's frames."""
    scenes = [bench.scene("crowd", seed) for seed in SEEDS]
    columns = [
        [_stages(scene, photos_of(scene, "neural"), "neural") for scene in scenes],
        [_stages(a, frames_of(b, "classic"), "classic") for a, b in (scenes, scenes[::-1])],
    ]
    rows = (
        [stage, *(f"{np.mean([one[stage] for one in column]):.1%}" for column in columns)]
        for stage in columns[0][0]
    )
    print_table("Missed when 1% of strangers get a name", ["", "neural", "classic"], rows)
