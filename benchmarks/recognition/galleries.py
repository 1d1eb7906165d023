"""The same visits against galleries of every size and kind, and with each stage left out."""

import logging
from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.harness import Bench, Scene, print_table
from benchmarks.recognition.crowd import NIGHT_SEED, SEEDS
from benchmarks.recognition.footage import frames_of, gallery_of, groups_of, photos_of
from vidrec.gallery.snapshot import Gallery
from vidrec.records import Face, Group, Verdict

SIZES = (1, 2, 5, 20, 100)
DRAWS = 20  # galleries of each size, as far as the people last
ENROLMENTS = {
    "1 photo": (photos_of, 1),
    "3 photos": (photos_of, 3),
    "1 frame": (frames_of, 1),
    "3 frames": (frames_of, 3),
    "30 frames": (frames_of, 30),
}
FALSE_NAME_SHARES = np.geomspace(0.003, 0.1, 15)

logging.getLogger("vidrec").setLevel(logging.ERROR)


def false_names(bench: Bench) -> None:
    footage = {
        "day": [bench.scene("crowd", seed) for seed in SEEDS],
        "night": [bench.scene("crowd", NIGHT_SEED, "night")],
    }

    def rows() -> Iterator[list[str]]:
        for engine, light, (kind, (faces_of, count)) in product(
            ("neural", "classic"), footage, ENROLMENTS.items()
        ):
            shares = [
                _named_shares(scene, faces_of(scene, engine), count, engine)
                for scene in footage[light]
            ]
            yield [engine, light, kind, *(f"{share:.2%}" for share in np.mean(shares, axis=0))]

    header = ["Engine", "Footage", "Each enrolled from", *map(str, SIZES)]
    print_table("Strangers named, by the number of people enrolled", header, rows())


def _named_shares(
    scene: Scene, faces: dict[str, list[Face]], count: int, engine: str
) -> list[float]:
    """Of the scene's strangers, for each size of gallery."""
    strangers = [group for name, group in zip(*groups_of(scene, engine), strict=True) if not name]
    people = [(name, own[:count]) for name, own in faces.items() if own]

    def share(size: int) -> float:
        starts = range(0, max(len(people) - size, 0) + 1, size)[:DRAWS]
        galleries = (gallery_of(dict(people[start : start + size]), engine) for start in starts)
        return np.mean([bool(one.name) for g in galleries for one in g.judge_many(strangers)])

    return [share(size) for size in SIZES]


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


def _missed(gallery: Gallery, names: list[str | None], groups: list[Group]) -> tuple[float, float]:
    """When 1% of strangers get a name, and on average over `FALSE_NAME_SHARES`."""
    judged = list(zip(names, gallery.judge_many(groups), strict=True))
    strangers = [one.score for name, one in judged if not name]
    own = [one.score if one.nearest == name else -1 for name, one in judged if gallery.id_of(name)]
    cuts = np.quantile(strangers, [0.99, *(1 - FALSE_NAME_SHARES)])
    missed = (np.array(own) <= cuts[:, None]).mean(axis=1)
    return missed[0], missed[1:].mean()


def _stages(scene: Scene, people: dict[str, list[Face]], engine: str) -> dict[str, tuple]:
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
    rows = []
    for stage in columns[0][0]:
        means = np.concatenate([np.mean([one[stage] for one in both], axis=0) for both in columns])
        rows.append([stage, *(f"{mean:.1%}" for mean in means)])
    header = ["", "`neural` at 1%", "on average", "`classic` at 1%", "on average"]
    print_table("Enrolled visits missed, with each stage left out", header, rows)
