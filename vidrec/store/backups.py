"""The whole store to one file, and back."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from vidrec.errors import DamagedStoreError, StoreError
from vidrec.store.database import FILE_NAME, Database, create_private
from vidrec.store.people import People


def back_up(database: Database, target: Path) -> None:
    """The file appears whole or not at all. Other commands may go on meanwhile."""
    if target.exists():
        raise StoreError(f"{target} exists; choose a new name")
    try:
        with TemporaryDirectory(dir=target.parent) as scratch:
            with closing(Database(Path(scratch, FILE_NAME))) as copy:
                database.copy_to(copy)
            Path(scratch, FILE_NAME).replace(target)
    except OSError as error:
        raise StoreError(f"{target}: {error.strerror}; choose another place") from None


def restore(backup: Path, home: Path, replace: bool) -> None:
    """The backup is checked on a copy before anything is touched."""
    path = home / FILE_NAME
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(dir=home) as scratch:
            copy = Path(scratch, FILE_NAME)
            create_private(copy)
            shutil.copyfile(backup, copy)
            with closing(_checked(copy, backup)) as source, closing(_open(path, replace)) as store:
                _overwrite(store, source, replace)
    except OSError as error:
        raise StoreError(f"{error.filename}: {error.strerror}; check the path") from None


def _checked(copy: Path, backup: Path) -> Database:
    if not copy.stat().st_size:
        raise StoreError(f"{backup} is empty; use another backup")
    try:
        database = Database(copy)
        if database.value("PRAGMA quick_check") == "ok":
            return database
        database.close()
    except DamagedStoreError:
        pass
    except StoreError as error:
        raise StoreError(str(error).replace(str(copy), str(backup))) from None
    raise StoreError(f"{backup} is damaged, or is no vidrec backup; use another")


def _open(path: Path, replace: bool) -> Database:
    try:
        return Database(path)
    except DamagedStoreError:
        if not replace:
            raise StoreError(f"{path} is damaged; add --yes to replace it") from None
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    return Database(path)


def _overwrite(store: Database, source: Database, replace: bool) -> None:
    if not replace and store.value("SELECT 1 FROM people UNION ALL SELECT 1 FROM sightings"):
        raise StoreError(f"{store.path} has people or sightings; add --yes to replace them")
    People(source).mark_changed(after=People(store).revision)  # so that a running watch notices
    source.copy_to(store)
    store.scrub()
