"""What one engine has computed from the photos. All of it can be made again."""

from typing import NamedTuple

import numpy as np

from vidrec.recognition.chain import Space
from vidrec.records import Face, Floats
from vidrec.store.blobs import pack_array, unpack_array, unpack_faces
from vidrec.store.database import Database, Row


class Member(NamedTuple):
    """A row of `people`: see schema.sql for those with no name."""

    id: int
    name: str | None
    is_not: int | None
    lights: Floats
    """The light on each of their photos."""
    quality: float
    """The mean of their photos'."""


class Samples(NamedTuple):
    """Of one person, with a row for each photo."""

    photos: list[int]
    features: Floats
    lights: Floats


class Learned:
    def __init__(self, database: Database, engine: str) -> None:
        self._db, self._engine = database, engine

    def photos_without_samples(self) -> list[int]:
        sample = "SELECT 1 FROM samples WHERE photo = id AND engine = ?"
        sql = f"SELECT id FROM photos WHERE NOT EXISTS ({sample})"
        return [photo for (photo,) in self._db.rows(sql, self._engine)]

    def face(self, photo: int) -> tuple[Face, str] | None:
        """The face and the detector that placed its points."""
        rows = self._db.rows("SELECT face, detector FROM photos WHERE id = ?", photo)
        return (unpack_faces(rows[0][0])[0], rows[0][1]) if rows else None

    def set_sample(self, photo: int, features: Floats, light: Floats) -> None:
        sql = "INSERT OR REPLACE INTO samples SELECT id, ?, ?, ? FROM photos WHERE id = ?"
        self._db.run(sql, self._engine, pack_array(features), pack_array(light), photo)

    def samples(self, person: int) -> Samples:
        rows = self._db.rows(
            "SELECT id, features, light FROM photos JOIN samples ON photo = id"
            " WHERE person = ? AND engine = ? ORDER BY id",
            person,
            self._engine,
        )
        return Samples([row[0] for row in rows], _stacked(rows, 1), _stacked(rows, 2))

    def people_without_template(self) -> list[int]:
        template = "SELECT 1 FROM templates WHERE person = id AND engine = ?"
        sql = f"SELECT id FROM people WHERE NOT EXISTS ({template})"
        return [person for (person,) in self._db.rows(sql, self._engine)]

    def photo_counts(self) -> tuple[int, int]:
        """How many photos there are now, and how many there were when the space was learned."""
        then = self._db.value("SELECT photos FROM spaces WHERE engine = ?", self._engine)
        return self._db.value("SELECT count(*) FROM photos"), then or 0

    def space(self) -> Space | None:
        rows = self._db.rows(
            "SELECT fusion, projections FROM spaces WHERE engine = ?", self._engine
        )
        return Space(*(unpack_array(blob).astype(np.float32) for blob in rows[0])) if rows else None

    def drop_space(self) -> None:
        """The templates go with it."""
        self._db.run("DELETE FROM spaces WHERE engine = ?", self._engine)

    def set_space(self, space: Space) -> None:
        arrays = pack_array(space.fusion), pack_array(space.projections)
        sql = "INSERT INTO spaces VALUES (?, (SELECT count(*) FROM photos), ?, ?)"
        self._db.run(sql, self._engine, *arrays)

    def set_template(self, person: int, template: Floats, lights: Floats) -> None:
        sql = "INSERT INTO templates SELECT ?1, ?, ?, ?, avg(quality) FROM photos WHERE person = ?1"
        self._db.run(sql, person, self._engine, pack_array(template), pack_array(lights))

    def templates(self) -> tuple[list[Member], Floats]:
        rows = self._db.rows(
            "SELECT id, name, is_not, lights, quality, template FROM people"
            " JOIN templates ON person = id WHERE engine = ? ORDER BY id",
            self._engine,
        )
        members = [Member(row[0], row[1], row[2], unpack_array(row[3]), row[4]) for row in rows]
        return members, _stacked(rows, 5)


def _stacked(rows: list[Row], column: int) -> Floats:
    return np.array([unpack_array(row[column]) for row in rows]).astype(np.float32)
