"""A scene's faces by true visit, found once, so that many galleries can judge them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.harness import Scene
from benchmarks.score import owner
from vidrec import Vidrec, places
from vidrec.errors import SourceError
from vidrec.faces.finder import Finder
from vidrec.faces.light import light_on
from vidrec.faces.probes import best_probes
from vidrec.features.extractors import full_features
from vidrec.gallery.engines import Engine, EngineChoice, load_engine
from vidrec.gallery.snapshot import Gallery
from vidrec.jobs.candidates import faces_of
from vidrec.jobs.enrolment import Enrolment, Offer
from vidrec.jobs.workspace import core_count, one_thread_each
from vidrec.pipeline.judge import like_the_best
from vidrec.records import Face, Floats, Group
from vidrec.video.recording import Piece, Recording
from vidrec.video.skimmer import Skimmer


def engine_named(name: str) -> Engine:
    return load_engine(EngineChoice(name, places.models()))


def in_parallel(work: Callable, items: Iterable) -> list:
    with one_thread_each(), ThreadPoolExecutor(core_count()) as pool:
        return list(pool.map(work, items))


@cache
def visits_of(scene: Scene, engine: str) -> list[tuple[str | None, list[Face]]]:
    """Each visit's true name, and every face of it that was found."""
    visits, by_visit = scene.visits, defaultdict(list)

    def faces_in(piece: Piece) -> None:
        finder, faces = Finder(engine_named(engine).detector), []
        near = [
            i for i, v in enumerate(visits) if v["end"] > piece.start and v["start"] < piece.end
        ]
        for picture in Skimmer(piece.codec).pictures(piece.packets):
            faces = [seen.face for seen in finder.find(picture, [face.box for face in faces])]
            for face in faces:
                index = owner({"at": face.time, "box": face.box}, [visits[i] for i in near])
                if index is not None:
                    by_visit[near[index]].append(face)

    with Recording(scene.clip) as recording:
        in_parallel(faces_in, recording.pieces())
    return [
        (visits[i]["name"], sorted(by_visit[i], key=lambda f: f.time)) for i in sorted(by_visit)
    ]


@cache
def features_of(face: Face, engine: str) -> Floats:
    return full_features(engine_named(engine).extractor, [face])[0]


def groups_of(
    scene: Scene, engine: str, choose: Callable[[list[Face]], list[Face]] = best_probes
) -> tuple[list[str | None], list[Group]]:
    def group(faces: list[Face]) -> Group:
        probes = choose(faces)
        features = np.stack([features_of(face, engine) for face in probes])
        alike = features[like_the_best(features, engine_named(engine))]
        return Group(alike, probes[0].box.width, probes[0].quality, light_on(probes[0]))

    names, faces = zip(*visits_of(scene, engine), strict=True)
    return list(names), in_parallel(group, faces)


@cache
def photos_of(scene: Scene, engine: str) -> dict[str, list[Face]]:
    def face_in(photo: Path) -> list[Face]:
        try:
            return faces_of(photo, engine_named(engine))
        except SourceError:
            return []

    return {
        folder.name: [face for photo in sorted(folder.iterdir()) for face in face_in(photo)]
        for folder in sorted(scene.people.iterdir())
    }


def frames_of(scene: Scene, engine: str) -> dict[str, list[Face]]:
    """The enrolled people as this camera saw them, best first."""
    frames = defaultdict(list)
    for name, faces in visits_of(scene, engine):
        frames[name] += faces
    return {name: best_probes(faces, 30) for name, faces in frames.items() if name}


def gallery_of(people: dict[str, list[Face]], engine: str, **recipe: object) -> Gallery:
    with Vidrec(stored=False, engine=engine) as app:
        usual = app.workspace.engine
        app.workspace.engine = replace(usual, recipe=replace(usual.recipe, **recipe))
        enrolment = Enrolment(app.workspace, force=True)
        for name, faces in people.items():
            if faces:
                features = np.stack(in_parallel(lambda face: features_of(face, engine), faces))
                enrolment.store(name, [Offer(name, faces, features)])
        return app.workspace.gallery()
