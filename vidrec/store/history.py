"""Reading sightings back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache

from vidrec.errors import NotFoundError
from vidrec.names import storable
from vidrec.records import Box, Sighting, Verdict
from vidrec.store import blobs
from vidrec.store.database import Database, Row
from vidrec.store.people import People

BATCH = 1000
COMMON = 10_000  # sightings
MAX_ID = (1 << 63) - 1
_SELECT = (
    'SELECT s.id, source, camera, start, "end", at, time, utc_offset, x, y, width, height,'
    " verdict, name, score, ignored, {faces}"
    " FROM sightings s LEFT JOIN people ON people.id = nearest"
)
_FACES = "(SELECT faces FROM crops WHERE sighting = s.id)"


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    name: str | None = None
    verdict: Verdict | None = None
    source: str | None = None
    """A camera's name, or else a part of a file's path."""
    since: datetime | None = None
    until: datetime | None = None


@dataclass(frozen=True, slots=True)
class Gaps:
    """What a search could not cover."""

    undated: int
    """Sightings that would match, but have no time to compare."""
    erased: int
    """Unnamed sightings whose faces can no longer be compared with anyone enrolled since."""


class History:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, sighting: int) -> Sighting:
        found = self._read([sighting] if 0 < sighting < MAX_ID else [], faces=True)
        if not found:
            raise NotFoundError(f"there is no sighting {sighting}; `vidrec history` lists them")
        return found[0]

    def search(
        self, wanted: Filter, last: int | None = None, faces: bool = False, skip: int = 0
    ) -> Iterator[Sighting]:
        """Oldest first, with the undated before the rest."""
        where, values = self._where(wanted)
        sql = f"SELECT id FROM sightings WHERE {where} ORDER BY time DESC, id DESC LIMIT ? OFFSET ?"
        keys = self._db.rows(sql, *values, -1 if last is None else last, skip)
        return self._read_all([key for (key,) in reversed(keys)], faces)

    def of_file(self, file: int) -> Iterator[Sighting]:
        keys = self._db.rows(
            "SELECT id FROM sightings WHERE file = ? AND NOT stale ORDER BY id", file
        )
        return self._read_all([key for (key,) in keys], faces=False)

    def count(self, wanted: Filter) -> int:
        return self._count(wanted, "1")

    def gaps(self, wanted: Filter) -> Gaps:
        any_time = replace(wanted, since=None, until=None)
        undated = self._count(any_time, "time IS NULL") if any_time != wanted else 0
        anyone = replace(wanted, name=None, verdict=None)
        engine = self._db.fact("judged_by") or ""
        unjudged = "(engine IS NULL OR engine < ? OR engine > ?) AND verdict != 'known'"
        return Gaps(undated, self._count(anyone, unjudged, engine, engine))

    def _count(self, wanted: Filter, condition: str, *more: object) -> int:
        where, values = self._where(wanted)
        sql = f"SELECT count(*) FROM sightings WHERE {where} AND {condition}"
        return self._db.value(sql, *values, *more)

    def _where(self, wanted: Filter) -> tuple[str, list[object]]:
        clauses: dict[str, object] = {}
        if wanted.name is not None:
            clauses["nearest = ? AND verdict = 'known'"] = People(self._db).id_of(wanted.name)
        if wanted.verdict:
            clauses["verdict = ?"] = wanted.verdict
        if wanted.source is not None:
            clauses |= self._from(storable(wanted.source))
        if wanted.since:  # someone who came before and stayed was there too
            since = wanted.since.timestamp()
            clauses["time >= ?"] = since - 86_400
            clauses['time + "end" - start >= ?'] = since
        if wanted.until:
            clauses["time < ?"] = wanted.until.timestamp()
        return " AND ".join(clauses) or "1", list(clauses.values())

    def _from(self, source: str) -> dict[str, object]:
        if self._db.value("SELECT 1 FROM sightings WHERE camera = ? LIMIT 1", source):
            return {"camera = ?": source}
        like, pattern = "source LIKE ? ESCAPE '!'", "%" + re.sub("[%_!]", r"!\g<0>", source) + "%"
        # A rare path is found in an index; a common one is met soon enough in the order of time.
        rows = self._db.rows(f"SELECT id FROM sightings WHERE {like} LIMIT ?", pattern, COMMON)
        if len(rows) == COMMON:
            return {like: pattern}
        return {"id IN (SELECT value FROM json_each(?))": str([key for (key,) in rows])}

    def _read_all(self, keys: list[int], faces: bool) -> Iterator[Sighting]:
        for start in range(0, len(keys), BATCH):
            yield from self._read(keys[start : start + BATCH], faces)

    def _read(self, keys: list[int], faces: bool) -> list[Sighting]:
        select = _SELECT.format(faces=_FACES if faces else "NULL")
        rows = self._db.rows(f"{select} WHERE s.id IN (SELECT value FROM json_each(?))", str(keys))
        by_key = {row[0]: row for row in rows}
        return [_sighting(by_key[key]) for key in keys if key in by_key]


class Search:
    """Sightings that match a filter. Iterating reads them, a batch at a time."""

    def __init__(
        self, history: History, wanted: Filter, last: int | None, faces: bool, zone: tzinfo | None
    ) -> None:
        self._zone = zone
        self._history, self.wanted, self._last, self._faces = history, wanted, last, faces

    def __iter__(self) -> Iterator[Sighting]:
        for one in self._history.search(self.wanted, self._last, self._faces):
            yield (
                replace(one, time=one.time.astimezone(self._zone))
                if self._zone and one.time
                else one
            )

    def page(self, size: int, skip: int) -> list[Sighting]:
        """Newest first."""
        return list(self._history.search(self.wanted, size, self._faces, skip))[::-1]

    @property
    def total(self) -> int:
        """However few of the last were asked for."""
        return self._history.count(self.wanted)

    @property
    def gaps(self) -> Gaps:
        return self._history.gaps(self.wanted)


@cache
def _zone(offset_s: int) -> timezone:
    return timezone(timedelta(seconds=offset_s))


def _sighting(row: Row) -> Sighting:
    (
        key,
        source,
        camera,
        start,
        end,
        at,
        time,
        offset,
        *box,
        verdict,
        name,
        score,
        ignored,
        faces,
    ) = row
    return Sighting(
        id=key,
        source=source,
        camera=camera,
        start=start,
        end=end,
        time=None if time is None else datetime.fromtimestamp(time, _zone(offset)),
        at=at,
        box=Box(*box),
        verdict=Verdict(verdict),
        name=name if verdict == "known" else None,
        nearest=name,
        score=score,
        ignored=bool(ignored),
        face=blobs.first_jpeg(faces) if faces else None,
    )
