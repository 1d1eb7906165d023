"""What every job needs: the store, the engine and the gallery, each opened when first used."""

import logging
import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from vidrec.errors import ModelError, StoreError, UsageError
from vidrec.gallery.engines import Engine, EngineChoice, load_engine
from vidrec.gallery.snapshot import Gallery
from vidrec.gallery.training import load_gallery
from vidrec.networks import files as model_files
from vidrec.networks.runtime import provider_for
from vidrec.pipeline.judge import Judge
from vidrec.store.database import FILE_NAME, Database
from vidrec.store.files import Files
from vidrec.store.history import History
from vidrec.store.people import People
from vidrec.store.sightings import Sightings

log = logging.getLogger("vidrec")

ENGINES = ("neural", "classic")
STRICTNESS_RANGE = (-3.0, 10.0)


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True, slots=True)
class Setup:
    home: Path | None
    """With none, nothing is stored."""
    models: Path
    engine: str | None = None
    strictness: float = 0.0
    device: str = "cpu"
    workers: int | None = None

    def __post_init__(self) -> None:
        if self.engine not in (None, *ENGINES):
            raise UsageError(f"there is no engine {self.engine!r}; choose {' or '.join(ENGINES)}")
        provider_for(self.device)
        low, high = STRICTNESS_RANGE
        if not low <= self.strictness <= high:
            raise UsageError(f"strictness goes from {low:g} to {high:g}, and 0 is the default")


class Workspace:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.database = Database(setup.home / FILE_NAME if setup.home else None)
        self.people, self.sightings = People(self.database), Sightings(self.database)
        self.history, self.files = History(self.database), Files(self.database)
        self.workers = setup.workers or core_count()
        self.pool = ThreadPoolExecutor(self.workers, "vidrec")
        self._gallery: Gallery | None = None
        self._gallery_lock = threading.Lock()
        try:
            self.sightings.erase_old_faces()
            if self.database.fact("scrub"):
                self.database.scrub()
        except StoreError as error:  # on a full disk, reading must still work
            log.warning("Faces that are due to be erased are still there: %s", error)

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)
        self.database.close()

    @cached_property
    def engine(self) -> Engine:
        name = self.setup.engine or self._default_engine()
        engine = load_engine(EngineChoice(name, self.setup.models, self.setup.device))
        if self.database.fact("engine") not in (name, "neural"):
            self.database.set_fact("engine", name)
        return engine

    def gallery(self) -> Gallery:
        """As it is now, whichever process changed it last."""
        with self._gallery_lock:
            if self._gallery is None or self._gallery.revision != self.people.revision:
                with one_thread_each():
                    self._gallery = load_gallery(self.database, self.engine, self.pool)
            return self._gallery

    def judge(self) -> Judge:
        return Judge(self.engine, self.gallery(), self.setup.strictness)

    def _default_engine(self) -> str:
        models, so_far = self.setup.models, self.database.fact("engine")
        absent = model_files.missing(models)
        if absent and so_far == "classic":
            return "classic"
        try:
            for file in absent:
                model_files.fetch(file, models)
        except ModelError as error:
            if so_far == "neural":
                raise
            log.warning(
                "Using the classic engine, which knows people only from the same camera: %s."
                " `vidrec models` lists both files.",
                error,
            )
            return "classic"
        return "neural"


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Our own threads fill the cores. More from BLAS and OpenCV would only spin against them."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(before)
