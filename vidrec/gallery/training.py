"""Bringing what an engine has learned up to date with the photos, and loading the result."""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from vidrec.faces.closeups import faces_in_still
from vidrec.faces.light import light_on
from vidrec.features.extractors import full_features
from vidrec.gallery.engines import Engine
from vidrec.gallery.snapshot import Gallery
from vidrec.recognition.chain import Classifier, learn_space, learn_template
from vidrec.records import Face
from vidrec.store.database import Database
from vidrec.store.learned import Learned
from vidrec.store.people import People

ALWAYS_RELEARN_PHOTOS = 400  # up to here, learning everything again takes about a second
RELEARN_GROWTH = 2  # above it, new people are added to the old space until it has grown this much


def load_gallery(database: Database, engine: Engine, pool: Executor) -> Gallery:
    """Learns only what is missing, so a start with no change learns nothing."""
    learned = Learned(database, engine.key)
    while True:  # until no other process has changed the photos in the meantime
        with database.transaction(writing=False):
            if not learned.people_without_template():
                return _snapshot(learned, engine, People(database).revision)
        list(pool.map(partial(_describe, learned, engine), learned.photos_without_samples()))
        with database.transaction():
            if not learned.photos_without_samples():
                _learn(learned, engine)


def _snapshot(learned: Learned, engine: Engine, revision: int) -> Gallery:
    members, templates = learned.templates()
    space = learned.space()
    classifier = Classifier(space, templates, engine.recipe.evenness) if space and members else None
    return Gallery(engine.limits, members, classifier, revision)


def _describe(learned: Learned, engine: Engine, photo: int) -> None:
    if stored := learned.face(photo):
        face, detector = stored
        face = face if detector == engine.name else find_again(face, engine)
        learned.set_sample(photo, full_features(engine.extractor, [face])[0], light_on(face))


def find_again(face: Face, engine: Engine) -> Face:
    """The face as this engine's detector places it, if it sees it at all."""
    nose = face.points[2].tolist()
    found = faces_in_still(engine.detector, face.crop)
    return next((again for again in found if again.box.holds(*nose)), face)


def _learn(learned: Learned, engine: Engine) -> None:
    now, then = learned.photo_counts()
    if now <= ALWAYS_RELEARN_PHOTOS or now >= RELEARN_GROWTH * then:
        learned.drop_space()
    samples = {person: learned.samples(person) for person in learned.people_without_template()}
    if samples and learned.space() is None:
        labels = np.repeat(np.arange(len(samples)), [len(own.photos) for own in samples.values()])
        features = np.concatenate([own.features for own in samples.values()])
        learned.set_space(learn_space(features, labels, engine.recipe))
    if space := learned.space():  # as stored, with its rounding
        for person, own in samples.items():
            template = learn_template(space.project(own.features), engine.recipe.n_atoms)
            learned.set_template(person, template, own.lights)
