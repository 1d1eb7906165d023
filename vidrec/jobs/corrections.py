"""The operator's word on a sighting: who it is, who it is not, or that it does not matter."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from vidrec.errors import VidrecError
from vidrec.features.extractors import full_features
from vidrec.gallery.training import find_again
from vidrec.jobs.candidates import large_enough
from vidrec.jobs.enrolment import Enrolled, Enrolment
from vidrec.jobs.rejudging import rejudge
from vidrec.jobs.workspace import Workspace
from vidrec.pipeline.visit import signature
from vidrec.records import Face, Verdict
from vidrec.store.learned import Learned
from vidrec.store.people import Photo


@dataclass(frozen=True, slots=True)
class Likeness:
    photo: Photo
    similarity: float


def name_sighting(workspace: Workspace, sighting: int, name: str, force: bool) -> Enrolled:
    """Enrol its faces. If they are too poor for that, someone enrolled is named on it anyway."""
    workspace.history.get(sighting)
    enrolment, origin = Enrolment(workspace, force), _origin(sighting)
    probes = _probes(workspace, sighting)
    offer = enrolment.offer(origin, partial(large_enough, probes, workspace.engine))
    too_poor = offer.refused is not None
    with workspace.database.transaction():
        (result,) = enrolment.store(name, [offer])
        person = workspace.people.find(name)
        if person and (too_poor or not result.refused):
            for other in workspace.people.owners_of(origin) - {person}:
                workspace.people.take_back(origin, other)
            workspace.sightings.correct(sighting, Verdict.KNOWN, person)
            result = Enrolled(result.name, origin, result.faces)
    enrolment.finish()
    return result


def reject(workspace: Workspace, sighting: int) -> str:
    """Remember that this face is not the person it was named as. Returns that name."""
    name = workspace.history.get(sighting).name
    if name is None:
        raise VidrecError(f"sighting {sighting} has no name, so there is none to reject")
    person = workspace.people.id_of(name)
    _remember(workspace, sighting, is_not=person)
    if workspace.history.get(sighting).name == name:
        workspace.sightings.correct(sighting, Verdict.UNCLEAR, None)
    return name


def ignore(workspace: Workspace, sighting: int) -> None:
    """Raise no alert for this stranger again."""
    if name := workspace.history.get(sighting).name:
        raise VidrecError(f"sighting {sighting} is named {name}; `vidrec reject` that first")
    _remember(workspace, sighting, is_not=None)


def likenesses(workspace: Workspace, sighting: int) -> list[Likeness]:
    """How like the sighting each photo of the person named on it is, the most alike first."""
    name = workspace.history.get(sighting).name
    if name is None:
        raise VidrecError(f"sighting {sighting} has no name, so it rests on no photo")
    workspace.gallery()
    engine, person = workspace.engine, workspace.people.id_of(name)
    seen = signature(full_features(engine.extractor, _probes(workspace, sighting)).mean(axis=0))
    samples = Learned(workspace.database, engine.key).samples(person)
    similarity = dict(zip(samples.photos, np.dot(signature(samples.features), seen), strict=True))
    found = (Likeness(p, float(similarity.get(p.id, 0))) for p in workspace.people.photos(person))
    return sorted(found, key=lambda one: -one.similarity)


def _remember(workspace: Workspace, sighting: int, is_not: int | None) -> None:
    people, probes = workspace.people, _probes(workspace, sighting)
    with workspace.database.transaction():
        if is_not is None or people.take_back(_origin(sighting), is_not):
            nameless = people.add_nameless(is_not)
            for face in probes:
                people.add_photo(nameless, face, _origin(sighting), workspace.engine.name)
        workspace.sightings.uncorrect(sighting)
    rejudge(workspace)


def _probes(workspace: Workspace, sighting: int) -> list[Face]:
    probes, engine = workspace.sightings.probes(sighting), workspace.engine
    if workspace.sightings.engine_of(sighting) == engine.key:
        return probes
    return [find_again(face, engine) for face in probes]


def _origin(sighting: int) -> str:
    return f"sighting {sighting}"
