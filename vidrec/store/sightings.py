"""Writing and erasing sightings, and the evidence kept with each."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from vidrec.errors import UsageError, VidrecError
from vidrec.names import storable
from vidrec.records import Face, Floats, Group, Judgement, Sighting, Verdict
from vidrec.store import blobs
from vidrec.store.database import Database

DEFAULT_KEEP_DAYS = 30.0
MAX_KEEP_DAYS = 36_500
BATCH = 2000


class Evidence(NamedTuple):
    engine: str
    probes: Sequence[Face]
    group: Group


class Past(NamedTuple):
    """A stored sighting, with all that it takes to judge it again."""

    id: int
    group: Group
    verdict: str
    nearest: int | None
    score: float | None
    ignored: bool


def time_columns(moment: datetime | None) -> tuple[float | None, int | None]:
    offset = moment.utcoffset() if moment else None
    return moment.timestamp() if moment else None, None if offset is None else int(
        offset.total_seconds()
    )


class Sightings:
    def __init__(self, database: Database) -> None:
        self._db = database

    def save(
        self, sighting: Sighting, nearest: int | None, evidence: Evidence, file: int | None = None
    ) -> Sighting:
        """Insert it or, if it has an id, bring it up to date. `nearest` is that person's id."""
        with self._db.transaction():
            if nearest and not self._db.value("SELECT 1 FROM people WHERE id = ?", nearest):
                sighting, nearest = replace(sighting, name=None, nearest=None, score=None), None
                if sighting.verdict is not Verdict.STRANGER:  # just forgotten: keep no face
                    return replace(sighting, verdict=Verdict.UNCLEAR)
            row = {
                "id": sighting.id,
                "file": file,
                "source": storable(sighting.source),
                "camera": storable(sighting.camera),
                **{
                    key: getattr(sighting, key)
                    for key in ("start", "end", "at", "verdict", "score")
                },
                **dict(zip(("time", "utc_offset"), time_columns(sighting.time), strict=True)),
                **sighting.box._asdict(),
                "nearest": nearest,
                "ignored": sighting.ignored,
                "engine": evidence.engine,
            }
            columns, marks = ", ".join(f'"{key}"' for key in row), ", ".join("?" * len(row))
            key = self._db.value(
                f"INSERT INTO sightings ({columns}) VALUES ({marks})"
                f" ON CONFLICT DO UPDATE SET ({columns}) = ({marks}) RETURNING id",
                *row.values(),
                *row.values(),
            )
            self._db.run(
                "INSERT OR REPLACE INTO evidence VALUES (?, ?, ?, ?, ?, ?)",
                *(key, time.time(), evidence.group.strictness, evidence.group.quality),
                *map(blobs.pack_array, (evidence.group.light, evidence.group.features)),
            )
            self._db.run("INSERT INTO crops VALUES (?, ?)", key, blobs.pack_faces(evidence.probes))
        return replace(sighting, id=key)

    def is_corrected(self, sighting: int) -> bool:
        return bool(self._db.value("SELECT corrected FROM sightings WHERE id = ?", sighting))

    def extend(self, sighting: int, end: float) -> None:
        self._db.run('UPDATE sightings SET "end" = ? WHERE id = ?', end, sighting)

    def probes(self, sighting: int) -> list[Face]:
        packed = self._db.value("SELECT faces FROM crops WHERE sighting = ?", sighting)
        if packed is None:
            raise VidrecError(f"the faces of sighting {sighting} have been erased; scan it again")
        return blobs.unpack_faces(packed)

    def past(self, engine: str, condition: str = "NOT corrected") -> Iterator[list[Past]]:
        """In batches, newest first."""
        before, unpack = 1 << 62, blobs.unpack_array
        while rows := self._db.rows(
            "SELECT id, features, width, quality, light, strictness, verdict, nearest, score,"
            " ignored FROM evidence CROSS JOIN sightings ON id = sighting"
            f" WHERE sighting < ? AND engine = ? AND {condition} ORDER BY sighting DESC LIMIT ?",
            *(before, engine, BATCH),
        ):
            yield [
                Past(key, Group(unpack(features), width, quality, unpack(light), strictness), *rest)
                for key, features, width, quality, light, strictness, *rest in rows
            ]
            before = rows[-1][0]

    def revise(self, changes: Sequence[tuple[int, Judgement, int | None]]) -> None:
        """For each: the sighting, its new judgement, and the id of the nearest person."""
        self._db.run_many(
            "UPDATE sightings SET verdict = ?, score = ?, ignored = ?,"
            " nearest = (SELECT id FROM people WHERE id = ?) WHERE id = ? AND NOT corrected",
            [(j.verdict, j.score, j.ignored, nearest, key) for key, j, nearest in changes],
        )

    def set_features(self, sighting: int, features: Floats) -> None:
        sql = "UPDATE evidence SET features = ? WHERE sighting = ?"
        self._db.run(sql, blobs.pack_array(features), sighting)

    def drop_double_names(self) -> None:
        """Where one name is on two faces of a file or a camera at once, the likelier keeps it."""
        rows = self._db.rows(
            "SELECT coalesce(file, camera), nearest, zero + start,"
            ' zero + "end", corrected, score, id FROM'
            " (SELECT *, iif(file IS NULL, time - start, 0) AS zero FROM sightings)"
            " WHERE verdict = 'known' AND engine IS NOT NULL AND NOT stale ORDER BY 1, 2, 3"
        )
        losers, kept = [], None
        for row in rows:
            if kept and row[:2] == kept[:2] and row[2] <= kept[3]:
                loser, kept = sorted((row, kept), key=lambda one: (one[4], one[5] or 0))
                losers.append(loser[6:])
            else:
                kept = row
        self._db.run_many(
            "UPDATE sightings SET verdict = 'unclear' WHERE id = ? AND NOT corrected", losers
        )

    def correct(
        self, sighting: int, verdict: Verdict, person: int | None, ignored: bool = False
    ) -> None:
        """The operator's word, which no later judging overrules."""
        self._db.run(
            "UPDATE sightings SET verdict = ?, score = iif(nearest = ?2, score, NULL),"
            " nearest = ?2, ignored = ?, corrected = 1 WHERE id = ?",
            *(verdict, person, ignored, sighting),
        )

    def uncorrect(self, sighting: int) -> None:
        self._db.run("UPDATE sightings SET corrected = 0 WHERE id = ?", sighting)

    def engine_of(self, sighting: int) -> str | None:
        return self._db.value("SELECT engine FROM sightings WHERE id = ?", sighting)

    def erase_person(self, person: int) -> None:
        """Their faces go, with those too unclear to rule out. That somebody passed stays."""
        with self._db.transaction():
            theirs = "SELECT id FROM sightings WHERE nearest = ? AND verdict != 'stranger'"
            self._db.run(f"DELETE FROM evidence WHERE sighting IN ({theirs})", person)
            self._db.run(
                "UPDATE sightings SET verdict = 'unclear', score = NULL, corrected = 0,"
                f" engine = NULL WHERE id IN ({theirs})",
                person,
            )
            self._db.run("UPDATE sightings SET score = NULL WHERE nearest = ?", person)
            self._drop_pending(time.time())

    @property
    def keep_days(self) -> float:
        days = self._db.fact("keep_days")
        return DEFAULT_KEEP_DAYS if days is None else days

    @keep_days.setter
    def keep_days(self, days: float) -> None:
        if not 0 <= days <= MAX_KEEP_DAYS:
            raise UsageError(f"faces are kept for 0 to {MAX_KEEP_DAYS} days")
        self._db.set_fact("keep_days", days)

    def erase_old_faces(self) -> int:
        """Of everyone who is not enrolled. Returns how many sightings lost theirs."""
        cutoff = time.time() - self.keep_days * 86_400
        old = (
            "SELECT sighting FROM evidence CROSS JOIN sightings ON id = sighting"
            " WHERE stored < ? AND verdict != 'known'"
        )
        stale = "SELECT id FROM files WHERE pending_since < ?1"
        if not self._db.value(f"SELECT EXISTS ({old} UNION ALL {stale})", cutoff):
            return 0
        with self._db.transaction():
            self._db.run(f"UPDATE sightings SET engine = NULL WHERE id IN ({old})", cutoff)
            erased = self._db.run(f"DELETE FROM evidence WHERE sighting IN ({old})", cutoff)
            self._drop_pending(cutoff)
            self._db.demand_scrub()
        self._db.scrub()
        return erased

    def _drop_pending(self, before: float) -> None:
        """An interrupted scan keeps the faces of its open tracks. Without them it starts again."""
        self._db.run(
            "UPDATE files SET pending = NULL, pending_since = NULL, pieces_done = 0"
            " WHERE pending_since < ?",
            before,
        )
