"""The enrolled people and their photos."""

import hashlib
from dataclasses import dataclass

from vidrec.errors import NotFoundError, VidrecError
from vidrec.names import name_key, storable, tidy_name
from vidrec.records import Face
from vidrec.store import blobs
from vidrec.store.database import Database


@dataclass(frozen=True, slots=True)
class Person:
    id: int
    name: str
    photos: int
    first_photo: int


@dataclass(frozen=True, slots=True)
class Photo:
    id: int
    origin: str
    face: bytes
    """A JPEG."""


@dataclass(frozen=True, slots=True)
class Correction:
    id: int
    is_not: str | None
    """Who the face is not. With nobody, it is a stranger to ignore."""
    photo: Photo


class People:
    def __init__(self, database: Database) -> None:
        self._db = database

    @property
    def revision(self) -> int:
        """Rises with every change, so that other processes notice."""
        return self._db.fact("gallery_revision") or 0

    def all(self) -> list[Person]:
        rows = self._db.rows(
            "SELECT person, name, count(*), min(photos.id) FROM people"
            " JOIN photos ON person = people.id WHERE name IS NOT NULL"
            " GROUP BY person ORDER BY name_key"
        )
        return [Person(*row) for row in rows]

    def find(self, name: str) -> int | None:
        return self._db.value("SELECT id FROM people WHERE name_key = ?", name_key(storable(name)))

    def id_of(self, name: str) -> int:
        if (person := self.find(name)) is None:
            raise NotFoundError(f"nobody called {name!r} is enrolled; `vidrec people` lists who is")
        return person

    def add(self, name: str) -> int:
        """The person of that name, new or not."""
        name = tidy_name(name)
        with self._db.transaction():
            return self.find(name) or self._db.value(
                "INSERT INTO people (name, name_key) VALUES (?, ?) RETURNING id",
                name,
                name_key(name),
            )

    def add_nameless(self, is_not: int | None) -> int:
        return self._db.value("INSERT INTO people (is_not) VALUES (?) RETURNING id", is_not)

    def rename(self, old: str, new: str) -> None:
        new = tidy_name(new)
        with self._db.transaction():
            person = self.id_of(old)
            if self.find(new) not in (None, person):
                raise VidrecError(f"{new!r} is already enrolled; choose another name")
            sql = "UPDATE people SET name = ?, name_key = ? WHERE id = ?"
            self._db.run(sql, new, name_key(new), person)
            self.mark_changed()

    def remove(self, person: int) -> None:
        with self._db.transaction():
            self._db.run(
                "UPDATE sightings SET verdict = 'unclear', corrected = 0"
                " WHERE nearest = ? AND verdict = 'known'",
                person,
            )
            self._db.run("DELETE FROM people WHERE id = ?", person)
            self._db.run("DELETE FROM spaces")  # they were learned from this person too
            self.mark_changed()

    def photos(self, person: int) -> list[Photo]:
        rows = self._db.rows(
            "SELECT id, origin, face FROM photos WHERE person = ? ORDER BY id", person
        )
        return [Photo(photo, origin, blobs.first_jpeg(face)) for photo, origin, face in rows]

    def photo(self, photo: int) -> Photo:
        for origin, face in self._db.rows("SELECT origin, face FROM photos WHERE id = ?", photo):
            return Photo(photo, origin, blobs.first_jpeg(face))
        raise NotFoundError(f"there is no photo {photo}; `vidrec photos NAME` lists them")

    def add_photo(self, person: int, face: Face, origin: str, detector: str) -> int | None:
        """The photo's id, or None if the person has that very face already."""
        with self._db.transaction():
            photo = self._db.value(
                "INSERT OR IGNORE INTO photos (person, origin, detector, digest, quality, face)"
                " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
                person,
                storable(origin),
                detector,
                hashlib.sha256(face.crop.tobytes()).digest()[:16],
                face.quality,
                blobs.pack_faces([face]),
            )
            if photo:
                self._db.run("DELETE FROM templates WHERE person = ?", person)
                self.mark_changed()
            return photo

    def remove_photo(self, photo: int) -> None:
        with self._db.transaction():
            self.photo(photo)
            person = self._db.value("DELETE FROM photos WHERE id = ? RETURNING person", photo)
            if not self._db.value("SELECT count(*) FROM photos WHERE person = ?", person):
                raise VidrecError("that is the person's only photo; add another, or forget them")
            self._db.run("DELETE FROM spaces")
            self.mark_changed()

    def owners_of(self, origin: str) -> set[int]:
        sql = "SELECT person FROM photos WHERE origin = ?"
        return {person for (person,) in self._db.rows(sql, origin)}

    def take_back(self, origin: str, person: int) -> bool:
        """Remove their photos from there, and them if that was all. Returns whether they remain."""
        with self._db.transaction():
            if self._db.run("DELETE FROM photos WHERE origin = ? AND person = ?", origin, person):
                self._db.run("DELETE FROM spaces")
                self.mark_changed()
            remains = bool(self._db.value("SELECT 1 FROM photos WHERE person = ?", person))
            if not remains:
                self.remove(person)
            return remains

    def corrections(self) -> list[Correction]:
        rows = self._db.rows(
            "SELECT face.id, other.name FROM people face"
            " LEFT JOIN people other ON other.id = face.is_not WHERE face.name IS NULL"
        )
        return [Correction(key, name, self.photos(key)[0]) for key, name in rows]

    def remove_correction(self, correction: int) -> None:
        if not self._db.value("SELECT 1 FROM people WHERE id = ? AND name IS NULL", correction):
            raise NotFoundError(f"there is no correction {correction}; see `vidrec corrections`")
        self.remove(correction)

    def mark_changed(self, after: int = 0) -> None:
        self._db.set_fact("gallery_revision", max(self.revision, after) + 1)
