"""How far each file has been scanned, so that nothing is read or stored twice."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from vidrec.errors import SourceError
from vidrec.faces.tracker import Stretch
from vidrec.names import storable
from vidrec.records import Box
from vidrec.store import blobs
from vidrec.store.database import Database
from vidrec.store.sightings import time_columns
from vidrec.video.wallclock import ClockSettings, Stamps

SAMPLES, SAMPLE_BYTES = 16, 16 << 10


def fingerprint(path: Path) -> bytes:
    """Of the size and of samples from all over the file: it survives a move, and is quick."""
    size = path.stat().st_size
    digest = hashlib.sha256(size.to_bytes(8))
    with path.open("rb") as file:
        for index in range(SAMPLES):
            file.seek(max(size - SAMPLE_BYTES, 0) * index // (SAMPLES - 1))
            digest.update(file.read(SAMPLE_BYTES))
    return digest.digest()


@dataclass(frozen=True, slots=True)
class Outcome:
    """Of a file that has been read to its end."""

    stamps: Stamps
    read_s: float


@dataclass(frozen=True, slots=True)
class FileState:
    id: int
    path: str
    pieces_done: int
    lost_s: float
    pending: list[Stretch]
    outcome: Outcome | None


class Files:
    def __init__(self, database: Database) -> None:
        self._db = database

    def begin(self, key: bytes, path: Path, method: str, quick: bool, rescan: bool) -> FileState:
        """Where to go on from. It starts over if what is stored would not answer this scan."""
        settings = f"{method} quick" if quick else method
        with self._db.transaction():
            self._db.run(
                "INSERT OR IGNORE INTO files (fingerprint, path, settings) VALUES (?, ?, ?)",
                *(key, storable(str(path)), settings),
            )
            file, stored = self._db.rows(
                "SELECT id, settings FROM files WHERE fingerprint = ?", key
            )[0]
            erased = (
                "SELECT 1 FROM sightings"
                " WHERE file = ? AND engine IS NULL AND NOT corrected AND NOT stale"
            )
            if rescan or stored not in (settings, method) or self._db.value(erased, file):
                self._db.run(
                    "UPDATE files SET pieces_done = 0, lost_s = 0, pending = NULL,"
                    " pending_since = NULL, outcome = NULL WHERE id = ?",
                    file,
                )
            self._db.run(
                "UPDATE files SET settings = ? WHERE id = ? AND outcome IS NULL", settings, file
            )
            return self.state(file)

    def state(self, file: int) -> FileState:
        sql = "SELECT path, pieces_done, lost_s, pending, outcome FROM files WHERE id = ?"
        path, pieces_done, lost_s, pending, outcome = self._db.rows(sql, file)[0]
        if outcome:
            fields = json.loads(outcome)
            outcome = Outcome(Stamps(**fields["stamps"]), fields["read_s"])
        stretches = blobs.unpack_stretches(pending or b"")
        return FileState(file, path, pieces_done, lost_s if pieces_done else 0, stretches, outcome)

    def advance(self, file: int, piece: int, lost_s: float, pending: Sequence[Stretch]) -> None:
        """Call it in the transaction that stores the piece's sightings, before storing them."""
        if not self._db.run(
            "UPDATE files SET pieces_done = ?1 + 1, lost_s = ?, pending = ?, pending_since = ?"
            " WHERE id = ? AND pieces_done = ?1",
            *(piece, lost_s, blobs.pack_stretches(pending), time.time() if pending else None, file),
        ):
            raise SourceError("another vidrec command changed its progress; scan it again")
        if piece == 0:
            self._db.run("UPDATE sightings SET stale = 1 WHERE file = ?", file)

    def finish(self, file: int, outcome: Outcome) -> None:
        self._db.run("DELETE FROM sightings WHERE file = ? AND stale AND NOT corrected", file)
        self._db.run("UPDATE sightings SET stale = 0 WHERE file = ? AND stale", file)
        self._db.run("UPDATE files SET outcome = ? WHERE id = ?", json.dumps(asdict(outcome)), file)

    def fingerprint_behind(self, sighting: int) -> bytes | None:
        sql = "SELECT fingerprint FROM sightings s JOIN files ON files.id = file WHERE s.id = ?"
        return self._db.value(sql, sighting)

    def found_again(
        self, file: int, start: float, end: float, probes: Sequence[tuple[float, Box]]
    ) -> int | None:
        """The sighting from an earlier scan whose best face is among these. It keeps its id."""
        sql = "SELECT id, at, x, y, width, height FROM sightings WHERE file = ? AND stale"
        for key, at, *box in self._db.rows(f"{sql} AND at BETWEEN ? AND ?", file, start, end):
            if any(abs(at - time) < 0.2 and Box(*box).overlap(seen) > 0.5 for time, seen in probes):
                self._db.run("UPDATE sightings SET stale = 0 WHERE id = ?", key)
                return key
        return None

    def clock(self, file: int, given: ClockSettings) -> ClockSettings:
        """What is given now, and for the rest what was given before, so that a correction lasts."""
        said = {key: value for key, value in asdict(given).items() if value is not None}
        if said:
            sql = "UPDATE files SET clock = json_patch(clock, ?) WHERE id = ?"
            self._db.run(sql, json.dumps(said), file)
        stored = self._db.value("SELECT clock FROM files WHERE id = ?", file)
        return ClockSettings(**json.loads(stored))

    def relocate(
        self, file: int, path: Path, camera: str, time_at: Callable[[float], datetime | None]
    ) -> None:
        """Give its sightings a new path and new times. A time is never replaced by none."""
        source = storable(str(path))
        with self._db.transaction():
            self._db.run("UPDATE files SET path = ? WHERE id = ?", source, file)
            starts = self._db.rows("SELECT id, start FROM sightings WHERE file = ?", file)
            self._db.run_many(
                "UPDATE sightings SET source = ?, camera = ?, time = coalesce(?, time),"
                " utc_offset = coalesce(?, utc_offset) WHERE id = ?",
                [(source, storable(camera), *time_columns(time_at(s)), key) for key, s in starts],
            )
