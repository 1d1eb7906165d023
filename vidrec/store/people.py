"""The enrolled people and their photos."""

import hashlib
import unicodedata
from dataclasses import dataclass

from vidrec.errors import UsageError, VidrecError
from vidrec.records import Face
from vidrec.store import blobs
from vidrec.store.database import Database

MAX_NAME_LENGTH = 100
# Control characters, lone surrogates, and the marks that reorder the text around them.
_UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


@dataclass(frozen=True, slots=True)
class Person:
    id: int
    name: str
    photos: int


@dataclass(frozen=True, slots=True)
class Photo:
    id: int
    origin: str
    face: bytes
    """A JPEG."""


def is_unsafe(character: str) -> bool:
    return unicodedata.category(character) in _UNSAFE_CATEGORIES or character in _REORDERING


def tidy_name(name: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UsageError(f"a name has 1 to {MAX_NAME_LENGTH} characters, not {len(name)}")
    if any(map(is_unsafe, name)):
        raise UsageError(f"the name {name!a} has a control character; leave it out")
    return name


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or Unicode form."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return unicodedata.normalize("NFKC", " ".join(folded.split()))


def storable(text: str) -> str:
    """A path may hold bytes that are no character, and SQLite takes only characters."""
    return text.encode(errors="replace").decode()


class People:
    def __init__(self, database: Database) -> None:
        self._db = database

    @property
    def revision(self) -> int:
        """Rises with every change, so that other processes notice."""
        return self._db.fact("gallery_revision") or 0

    def all(self) -> list[Person]:
        rows = self._db.rows(
            "SELECT id, name, (SELECT count(*) FROM photos WHERE person = people.id)"
            " FROM people WHERE name IS NOT NULL ORDER BY name_key"
        )
        return [Person(*row) for row in rows]

    def find(self, name: str) -> int | None:
        return self._db.value("SELECT id FROM people WHERE name_key = ?", name_key(storable(name)))

    def id_of(self, name: str) -> int:
        if (person := self.find(name)) is None:
            raise VidrecError(f"nobody called {name!r} is enrolled; `vidrec people` lists who is")
        return person

    def add(self, name: str) -> int:
        """The person of that name, new or not."""
        name = tidy_name(name)
        with self._db.transaction():
            return self.find(name) or self._db.value(
                "INSERT INTO people (name, name_key) VALUES (?, ?) RETURNING id", name, name_key(name)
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
            self._changed()

    def remove(self, person: int) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM people WHERE id = ?", person)
            self._db.run("DELETE FROM spaces")  # they were learned from this person too
            self._changed()

    def photos(self, person: int) -> list[Photo]:
        rows = self._db.rows("SELECT id, origin, face FROM photos WHERE person = ? ORDER BY id", person)
        return [Photo(photo, origin, blobs.first_jpeg(face)) for photo, origin, face in rows]

    def add_photo(self, person: int, face: Face, origin: str, detector: str) -> int | None:
        """The photo's id, or None if the person has that very face already."""
        with self._db.transaction():
            photo = self._db.value(
                "INSERT OR IGNORE INTO photos (person, origin, detector, digest, face)"
                " VALUES (?, ?, ?, ?, ?) RETURNING id",
                person,
                storable(origin),
                detector,
                hashlib.sha256(face.crop.tobytes()).digest()[:16],
                blobs.pack_faces([face]),
            )
            if photo:
                self._db.run("DELETE FROM templates WHERE person = ?", person)
                self._changed()
            return photo

    def remove_photo(self, photo: int) -> None:
        with self._db.transaction():
            person = self._db.value("DELETE FROM photos WHERE id = ? RETURNING person", photo)
            if person is None:
                raise VidrecError(f"there is no photo {photo}; `vidrec photos NAME` lists them")
            if not self._db.value("SELECT count(*) FROM photos WHERE person = ?", person):
                raise VidrecError("that is the person's only photo; add another, or forget them")
            self._db.run("DELETE FROM spaces")
            self._changed()

    def _changed(self) -> None:
        self._db.set_fact("gallery_revision", self.revision + 1)
