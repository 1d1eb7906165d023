"""Strangers who keep coming."""

from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from vidrec.jobs.workspace import Workspace
from vidrec.pipeline.visit import signature
from vidrec.records import Sighting

NEWEST = 5000  # sightings; comparing each with each grows with the square


@dataclass(frozen=True, slots=True)
class Regular:
    best: Sighting
    """Naming or ignoring this one covers the others."""
    latest: Sighting
    sightings: list[int]


def regulars(workspace: Workspace) -> list[Regular]:
    """The most frequent first. Each is the clearest sighting and those that it would name."""
    engine = workspace.engine
    batches = workspace.sightings.past(engine.key, "verdict = 'stranger' AND NOT ignored")
    past = sorted(islice(chain.from_iterable(batches), NEWEST), key=lambda one: -one.group.quality)
    if not past:
        return []
    faces = signature(np.array([one.group.features.mean(0, dtype=np.float32) for one in past]))
    ids, free = np.array([one.id for one in past]), np.ones(len(past), bool)
    needed = engine.limits.known + engine.limits.same_light
    found = []
    for index, face in enumerate(faces):
        if free[index]:
            alike = free & (faces @ face >= needed)
            free &= ~alike
            if alike.sum() > 1:
                members = sorted(ids[alike].tolist())
                best, latest = map(workspace.history.get, (past[index].id, members[-1]))
                found.append(Regular(best, latest, members))
    return sorted(found, key=lambda one: -len(one.sightings))
