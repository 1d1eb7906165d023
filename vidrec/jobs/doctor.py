"""Whether this machine, and a camera, are good enough."""

import time
from collections.abc import Callable, Iterator
from enum import StrEnum
from statistics import median
from typing import NamedTuple

import numpy as np

from vidrec.errors import VidrecError
from vidrec.faces.alignment import ALIGNED_PX, TEMPLATE
from vidrec.faces.light import brightness
from vidrec.faces.quality import SHARP, sharpness, thumbnail, turn
from vidrec.faces.tracker import Stretch
from vidrec.gallery.engines import Engine
from vidrec.jobs.cameras import Camera, pictures_from
from vidrec.jobs.candidates import pictures_of
from vidrec.jobs.workspace import Workspace, one_thread_each
from vidrec.pipeline.follower import Follower
from vidrec.pipeline.visit import MIN_WIDTH_PX, Visit
from vidrec.records import Box, Face
from vidrec.video.picture import Picture
from vidrec.video.recording import Recording

GOOD_WIDTH_PX = 48
BLURRED = 0.7  # of a well-focused face's sharpness
TURNED = 0.35
DARK, GLARING = 45, 215  # grey levels of the skin
SLOW_VISIT_S = 0.5


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAULT = "fault"


class Finding(NamedTuple):
    level: Level
    subject: str
    text: str


def examine(
    open_workspace: Callable[[], Workspace], camera: Camera | None, seconds: float
) -> Iterator[Finding]:
    subject = "store"
    try:
        workspace = open_workspace()
        yield _store(workspace)
        subject = "models"
        yield _models(workspace.engine)
        with one_thread_each():
            yield _speed(workspace)
            if camera:
                subject = camera.label
                yield from _camera(workspace.engine, _pictures(camera, seconds))
    except VidrecError as error:
        yield Finding(Level.FAULT, subject, str(error))


def _store(workspace: Workspace) -> Finding:
    database = workspace.database
    if database.value("PRAGMA quick_check") != "ok":
        return Finding(Level.FAULT, "store", f"{database.path} is damaged; `vidrec restore` it")
    people, sightings = (
        len(workspace.people.all()),
        database.value("SELECT count(*) FROM sightings"),
    )
    text = f"{database.path} is sound; people: {people}, sightings: {sightings:,}"
    return Finding(Level.OK, "store", text)


def _models(engine: Engine) -> Finding:
    if engine.name == "neural":
        return Finding(Level.OK, "models", f"neural engine, checked, in {engine.choice.models}")
    text = "classic engine: it knows people only from the same camera; run `vidrec models`"
    return Finding(Level.WARNING, "models", text)


def _speed(workspace: Workspace) -> Finding:
    engine = workspace.engine
    image = np.random.default_rng(0).integers(100, 140, (400, 720, 3), np.uint8)
    faces = [Face(0, Box(0, 0, 1, 1), image[:ALIGNED_PX, :ALIGNED_PX], TEMPLATE, 1)] * 5

    def fastest(work: Callable[[], object]) -> float:
        times = []
        for _ in range(4):
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
        return min(times)

    search_s = fastest(lambda: engine.detector.detect([image]))
    visit_s = fastest(lambda: engine.extractor.glance(faces))
    slow = search_s + visit_s > SLOW_VISIT_S
    text = f"{workspace.workers} cores; {1e3 * search_s:.0f} ms to search a picture, "
    text += f"{1e3 * visit_s:.0f} ms to recognise a visitor"
    advice = "; names will come late, so watch one camera at most" if slow else ""
    return Finding(Level.WARNING if slow else Level.OK, "speed", text + advice)


def _pictures(camera: Camera, seconds: float) -> Iterator[Picture]:
    if camera.is_file:
        with Recording(camera.path) as recording:
            yield from pictures_of(recording)
    else:
        yield from pictures_from(camera, seconds)


def _camera(engine: Engine, pictures: Iterator[Picture]) -> Iterator[Finding]:
    follower, size = Follower(engine.detector), ""
    stretches: list[Stretch] = []
    for picture in pictures:
        size = f"{picture.bounds.width}x{picture.bounds.height}"
        stretches += follower.look(picture)
    stretches += follower.tracker.finish()
    faces = [one.probes[0] for one in stretches if Visit(one).worth_reporting]
    if not faces:
        text = f"{size}, and no face of 20 px or more was seen; move it closer, or walk past it"
        yield Finding(Level.WARNING, "camera", text)
        return
    yield from _measures(engine, faces)
    usable = sum(engine.limits.usable(face.box.width, face.quality) for face in faces) / len(faces)
    level, words = Level.OK, "can recognise people"
    if usable < 0.5:
        level, words = Level.FAULT, "cannot recognise most people as it is"
    elif usable < 0.8 or median(face.box.width for face in faces) < GOOD_WIDTH_PX:
        level, words = Level.WARNING, "can recognise people, but will often say unclear"
    text = f"this {size} camera {words}: {usable:.0%} of the faces it saw were good enough"
    yield Finding(level, "camera", text)


def _measures(engine: Engine, faces: list[Face]) -> Iterator[Finding]:
    def finding(subject: str, text: str, poor: bool, advice: str) -> Finding:
        return Finding(Level.WARNING if poor else Level.OK, subject, text + f"; {advice}" * poor)

    width, least = (
        median(face.box.width for face in faces),
        max(engine.limits.min_width_px, MIN_WIDTH_PX),
    )
    yield finding(
        "face size",
        f"{width:.0f} px wide; {least:.0f} is the least, {GOOD_WIDTH_PX} is good",
        width < GOOD_WIDTH_PX,
        "move the camera closer, zoom in, or use its main stream",
    )
    focus = median(sharpness(thumbnail(face.crop, face.points)) for face in faces) / SHARP
    yield finding(
        "blur",
        f"{min(focus, 1):.0%} as sharp as a well-focused face",
        focus < BLURRED,
        "focus and clean the lens, shorten the exposure, or raise the bit rate",
    )
    level = median(map(brightness, faces))
    yield finding(
        "light",
        f"faces are at {level:.0f} of 255",
        not DARK <= level <= GLARING,
        "add light, or turn on backlight compensation" if level < DARK else "lower the exposure",
    )
    turned = median(turn(face.points) for face in faces) > TURNED
    yield finding(
        "pose",
        "most faces are turned away" if turned else "most faces look towards the camera",
        turned,
        "aim it along the way people walk, at head height",
    )
