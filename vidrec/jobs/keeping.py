"""A judged visit to a sighting, and into the store."""

from dataclasses import replace
from datetime import datetime

from vidrec.jobs.workspace import Workspace
from vidrec.pipeline.judge import Judge, Judged
from vidrec.records import Sighting
from vidrec.store.sightings import Evidence
from vidrec.video.photos import to_jpeg


def sighting_of(judged: Judged, source: str, camera: str, time: datetime | None) -> Sighting:
    visit, judgement = judged.visit, judged.judgement
    best = visit.probes[0]
    return Sighting(
        source=source,
        camera=camera,
        start=visit.start,
        end=visit.end,
        time=time,
        at=best.time,
        box=best.box,
        verdict=judgement.verdict,
        name=judgement.name,
        nearest=judgement.nearest,
        score=judgement.score,
        ignored=judgement.ignored,
        face=to_jpeg(best.crop),
        trail=visit.stretch.trail,
    )


def keep(
    workspace: Workspace, judge: Judge, judged: Judged, sighting: Sighting, file: int | None = None
) -> Sighting:
    """The sighting with its id, or as the operator has corrected it."""
    evidence = Evidence(judge.engine.key, judged.faces, judged.group)
    store, key = workspace.sightings, sighting.id
    with workspace.database.transaction():
        if key and store.is_corrected(key):
            store.extend(key, sighting.end)
            return replace(workspace.history.get(key), final=sighting.final, trail=sighting.trail)
        if key and file is None and not sighting.name and store.engine_of(key) is None:
            store.extend(key, sighting.end)  # forgotten while in view, so store no face again
            return sighting
        return store.save(sighting, judge.gallery.id_of(sighting.nearest), evidence, file)
