"""Every name that `watch` would ever show, for strangers who pass and strangers who stay."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

import cv2
import numpy as np

from benchmarks.harness import Bench, print_table
from benchmarks.recognition.crowd import SEEDS
from benchmarks.recognition.footage import engine_named, gallery_of, in_parallel, photos_of
from benchmarks.scene import draw, head_mask
from vidrec.faces.closeups import faces_in_still
from vidrec.faces.finder import EVERYWHERE
from vidrec.faces.light import light_on
from vidrec.features.extractors import full_features
from vidrec.pipeline.judge import Judge
from vidrec.pipeline.live import LiveVisits
from vidrec.records import Group
from vidrec.video.picture import Picture
from vidrec.video.skimmer import LOOK_S

HARDEST = 16
STAY_S, LEG_S = 600, 2.0
PASSES = 20
AWAY_EVERY, AWAY_S = 5, 5.0


def _pictures(photo: str, legs: int, seed: int, turns_away: bool) -> Iterator[Picture]:
    """Someone who sways nearer and further, through changing light."""
    rng, mask, began = np.random.default_rng(seed), head_mask(), 0.0
    widest, light = rng.uniform(26, 60), rng.uniform(0.55, 1.05)
    places = [[160, 90, widest * (1 if leg % 2 else 0.55)] for leg in range(legs + 1)]
    for leg, (here, there) in enumerate(pairwise(places)):
        light = np.clip(light + rng.normal(0, 0.05), 0.55, 1.05)
        walk = {"photo": photo, "from": here, "to": there, "light": light, "coat": (60, 60, 60)}
        walk |= {"start": began, "end": began + LEG_S}
        away_s = AWAY_S if turns_away and leg % AWAY_EVERY == AWAY_EVERY - 1 else 0
        for time in np.arange(began, began + LEG_S + away_s - 1e-6, LOOK_S).tolist():
            frame = np.full((192, 320, 3), 120, np.uint8)
            if time < walk["end"]:
                draw(frame, walk, time, mask, rng)
            jpeg = cv2.imencode(".jpg", frame, (cv2.IMWRITE_JPEG_QUALITY, 60))[1]
            yield Picture.from_image(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), time)
        began += LEG_S + away_s


def _ever_named(judge: Judge, pictures: Iterable[Picture]) -> bool:
    visits = LiveVisits(judge, EVERYWHERE)
    news = [one for picture in pictures for one in visits.look(picture)] + visits.finish()
    return any(one.judged.judgement.name for one in news)


def _likeness(judge: Judge, photo: str) -> float:
    faces = faces_in_still(judge.engine.detector, cv2.imread(photo))[:1]
    if not faces:
        return 0.0
    features = full_features(judge.engine.extractor, faces)
    return judge.gallery.judge(Group(features, 100, 1, light_on(faces[0]))).score


def lingering(bench: Bench) -> None:
    scene = bench.scene("crowd", SEEDS[0])
    judge = Judge(engine_named("neural"), gallery_of(photos_of(scene, "neural"), "neural"))
    photos = [visit["photo"] for visit in scene.visits if not visit["name"]]
    hardest = np.array(photos)[
        np.argsort(in_parallel(partial(_likeness, judge), photos))[-HARDEST:]
    ]

    def share(legs: int, seeds: int, turns_away: bool) -> str:
        cases = [
            (photo, 1000 * i + seed) for i, photo in enumerate(hardest) for seed in range(seeds)
        ]
        named = in_parallel(
            lambda case: _ever_named(judge, _pictures(case[0], legs, case[1], turns_away)), cases
        )
        return f"{sum(named)} of {len(named)}"

    rows = [
        ["Walks by", share(1, PASSES, False)],
        ["Stays ten minutes", share(round(STAY_S / LEG_S), 1, False)],
        [
            "Stays, and keeps turning away",
            share(round(STAY_S / (LEG_S + AWAY_S / AWAY_EVERY)), 1, True),
        ],
    ]
    title = f"The {HARDEST} of {len(photos)} strangers who look most like someone enrolled"
    print_table(title, ["", "Ever shown a name"], rows)
