"""The connection, the format's version, and transactions."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from vidrec.errors import DamagedStoreError, StoreError, UsageError

FILE_NAME = "vidrec.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"vidr")
BUSY_TIMEOUT_S = 120
REMEDIES = {
    "SQLITE_FULL": "free some space and run the same command again",
    "SQLITE_IOERR": "check the disk's health and free space, and run the same command again",
    "SQLITE_ERROR": "this is a fault in vidrec or in its store",
    "SQLITE_BUSY": "another vidrec is busy with it, so try again",
    "SQLITE_CORRUPT": "restore a backup with `vidrec restore`",
    "SQLITE_NOTADB": "restore a backup with `vidrec restore`, or choose another --home",
}

Row = tuple[Any, ...]


class Database:
    """One connection that threads may share. With no path it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._guarded():
            if path and not path.exists():
                create_private(path)
            self._connection = sqlite3.connect(
                path or ":memory:", BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare()
            except BaseException:
                self._connection.close()
                raise

    def _prepare(self) -> None:
        is_new = self._is_new()  # before anything is written
        for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
            self.run(f"PRAGMA {pragma}")
        if not is_new:
            return
        with self.transaction():
            if self._is_new():  # another process may have been quicker
                for statement in (files(__package__) / "schema.sql").read_text().split(";\n"):
                    self.run(statement)
                self.run(f"PRAGMA application_id = {APPLICATION_ID}")
                self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _is_new(self) -> bool:
        tables, application, version = self.rows(
            "SELECT (SELECT count(*) FROM sqlite_master), *"
            " FROM pragma_application_id, pragma_user_version"
        )[0]
        if tables and application != APPLICATION_ID:
            raise StoreError(
                f"{self.path} is not a vidrec store; move it, or choose another --home"
            )
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.path} was written by a newer vidrec; upgrade vidrec to open it"
            )
        return not tables

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, sql: str, *values: object) -> list[Row]:
        with self._guarded():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def run(self, sql: str, *values: object) -> int:
        """Returns how many rows changed."""
        with self._guarded():
            return self._connection.execute(sql, values).rowcount

    def run_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self, writing: bool = True) -> Iterator[None]:
        """All or nothing. One inside another becomes part of it."""
        with self._guarded():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            with self._connection:
                yield

    def fact(self, key: str) -> Any:
        return self.value("SELECT value FROM facts WHERE key = ?", key)

    def set_fact(self, key: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", key, value)

    def demand_scrub(self, rebuild: bool = False) -> None:
        """In the transaction that erases, so that the next start makes up for a failed scrub."""
        self.set_fact("scrub", max(1 + rebuild, self.fact("scrub") or 0))

    def scrub(self) -> None:
        """Leave nothing that was deleted in the log or, with a rebuild, between the file's rows."""
        if self.fact("scrub") == 2:
            self.run("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise StoreError(f"{self.path}: another program keeps its log open; close that one")
        self.run("DELETE FROM facts WHERE key = 'scrub'")

    def copy_to(self, other: "Database") -> None:
        with self._guarded(), other._guarded():
            self._connection.backup(other._connection)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except OverflowError:
                raise UsageError("that number is too large for an id") from None
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
                raise
            except sqlite3.DatabaseError as error:
                kind = "_".join(error.sqlite_errorname.split("_")[:2])
                remedy = REMEDIES.get(kind, "check that you may write to its folder")
                damaged = kind in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
                failure = DamagedStoreError if damaged else StoreError
                raise failure(f"{self.path}: {error}; {remedy}") from None


def create_private(path: Path) -> None:
    """An empty file that only its owner can read. SQLite gives its logs the same mode."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}; choose a folder you may write to") from None
