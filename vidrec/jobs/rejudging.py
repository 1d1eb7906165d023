"""Judging the history again after the gallery has changed, from the features kept with it."""

from functools import partial

import numpy as np

from vidrec.errors import VidrecError
from vidrec.faces.probes import PROBES
from vidrec.gallery.snapshot import Gallery
from vidrec.jobs.workspace import Workspace, one_thread_each
from vidrec.pipeline.judge import OTHER_PROBES_REACH, like_the_best
from vidrec.records import Judgement
from vidrec.store.sightings import Past

CANDIDATES = 8  # a person whose mean is further down the list does not win
SCORE_STEP = 0.02  # a smaller change of a score is not worth a write
CLOSER_LOOKS = 150  # about two seconds' work


def rejudge(workspace: Workspace) -> None:
    """Does nothing if this gallery has judged the history already."""
    database, engine, gallery = workspace.database, workspace.engine, workspace.gallery()
    if (database.fact("judged_by"), database.fact("judged_at")) == (engine.key, gallery.revision):
        return
    close_calls: list[tuple[float, Past]] = []
    with one_thread_each():
        for batch in workspace.sightings.past(engine.key):
            close_calls += _revise(workspace, gallery, batch)
            close_calls = sorted(close_calls, key=lambda call: call[0])[:CLOSER_LOOKS]
        # A scan stops at two probes of someone who is plainly nobody. Now it may matter.
        look = partial(_with_all_probes, workspace)
        if closer := list(workspace.pool.map(look, (past for _, past in close_calls))):
            _revise(workspace, gallery, closer)
    with database.transaction():
        workspace.sightings.drop_double_names()
        database.set_fact("judged_by", engine.key)
        database.set_fact("judged_at", gallery.revision)


def _revise(workspace: Workspace, gallery: Gallery, batch: list[Past]) -> list[tuple[float, Past]]:
    """Returns those that more probes might change, and how far each is from a name."""
    judgements = gallery.judge_many([past.group for past in batch], candidates=CANDIDATES)
    changes, close_calls = [], []
    for past, judgement in zip(batch, judgements, strict=True):
        nearest = gallery.id_of(judgement.nearest)
        if _differs(past, judgement, nearest):
            changes.append((past.id, judgement, nearest))
            margin = abs((judgement.score or 0) - judgement.needed) / gallery.limits.step
            if margin < OTHER_PROBES_REACH and len(past.group.features) < PROBES:
                close_calls.append((margin, past._replace(verdict="")))
    workspace.sightings.revise(changes)
    return close_calls


def _differs(past: Past, new: Judgement, nearest: int | None) -> bool:
    moved = abs((past.score or 0) - (new.score or 0)) > SCORE_STEP
    before, now = (past.verdict, past.nearest, past.ignored), (new.verdict, nearest, new.ignored)
    return moved or before != now


def _with_all_probes(workspace: Workspace, past: Past) -> Past:
    engine, features = workspace.engine, past.group.features
    try:
        unread = workspace.sightings.probes(past.id)[len(features) :]
    except VidrecError:  # erased a moment ago
        return past
    if unread:
        features = np.vstack((features, engine.extractor.glance(unread)))
        if like_the_best(features, engine).all():
            workspace.sightings.set_features(past.id, features)
    return past._replace(
        group=past.group._replace(features=features[like_the_best(features, engine)])
    )
