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
    with workspace.database.transaction():
        # Someone who was forgotten while in view must not come back as a stranger.
        if sighting.id and workspace.sightings.extend_if_settled(sighting, or_erased=file is None):
            stored = workspace.history.get(sighting.id)
            return replace(stored, final=sighting.final, trail=sighting.trail)
        return workspace.sightings.save(
            sighting, judge.gallery.id_of(sighting.nearest), evidence, file
        )
