"""Judging the history again after the gallery has changed, from the features kept with it."""

from vidrec.jobs.workspace import Workspace, one_thread_each
from vidrec.records import Judgement
from vidrec.store.sightings import Past

CANDIDATES = 8  # a person whose mean is further down the list does not win
SCORE_STEP = 0.02  # a smaller change of a score is not worth a write


def rejudge(workspace: Workspace) -> None:
    """Does nothing if this gallery has judged the history already."""
    database, engine, gallery = workspace.database, workspace.engine, workspace.gallery()
    if (database.fact("judged_by"), database.fact("judged_at")) == (engine.key, gallery.revision):
        return
    with one_thread_each():
        for batch in workspace.sightings.past(engine.key):
            judgements = gallery.judge_many([past.group for past in batch], candidates=CANDIDATES)
            workspace.sightings.revise(
                [
                    (past.id, judgement, nearest)
                    for past, judgement in zip(batch, judgements, strict=True)
                    if _differs(past, judgement, nearest := gallery.id_of(judgement.nearest))
                ]
            )
    with database.transaction():
        workspace.sightings.drop_double_names()
        database.set_fact("judged_by", engine.key)
        database.set_fact("judged_at", gallery.revision)


def _differs(past: Past, new: Judgement, nearest: int | None) -> bool:
    moved = abs((past.score or 0) - (new.score or 0)) > SCORE_STEP
    return moved or (past.verdict, past.nearest, past.ignored) != (
        new.verdict,
        nearest,
        new.ignored,
    )
