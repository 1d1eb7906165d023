"""Handing pieces to Dask workers. A piece carries its video, so workers need only the models."""

import pickle
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Self

from vidrec.errors import UsageError, VidrecError
from vidrec.gallery.engines import load_engine
from vidrec.jobs.workspace import one_thread_each
from vidrec.pipeline.judge import Judge
from vidrec.pipeline.pieces import Decoding, Traced, trace
from vidrec.video.recording import Piece

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_PATIENCE_S = 10


@dataclass(frozen=True, slots=True)
class Remote:
    future: "Future[Traced]"

    def result(self) -> Traced:
        try:
            return self.future.result()
        except VidrecError:
            raise
        except Exception as error:  # Dask's own errors share no base class
            cause = f"the cluster failed ({type(error).__name__}: {error})"
            raise VidrecError(f"{cause}; the same command goes on from here") from None


class Cluster:
    def __init__(self, address: str, judge: Judge, decoding: Decoding) -> None:
        with ExitStack() as stack:
            self._client = stack.enter_context(_connect(address))
            self.threads: int = sum(self._client.nthreads().values())
            # A task, not scattered data, so that it comes back if its worker dies.
            brief = pickle.dumps((judge.engine.choice, judge.gallery, judge.strictness, decoding))
            self._brief = self._client.submit(bytes, brief, pure=False)
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def submit(self, piece: Piece) -> Remote:
        # As bytes, because Dask would search every packet for other tasks.
        return Remote(self._client.submit(_work, pickle.dumps(piece), self._brief, pure=False))


def _connect(address: str) -> "Client":
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise UsageError("--cluster needs Dask; install vidrec with the extra `cluster`") from None
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
    try:
        client = Client(address, timeout=CONNECT_PATIENCE_S, set_as_default=False)
        client.wait_for_workers(1, timeout=CONNECT_PATIENCE_S)
    except (OSError, ValueError):
        raise VidrecError(f"no Dask scheduler with a worker at {address}; start both") from None
    return client


@lru_cache(maxsize=2)
def _unpacked(brief: bytes) -> tuple[Judge, Decoding]:
    choice, gallery, strictness, decoding = pickle.loads(brief)
    return Judge(load_engine(choice), gallery, strictness), decoding


def _work(piece: bytes, brief: bytes) -> Traced:
    with one_thread_each():
        return trace(pickle.loads(piece), *_unpacked(brief))
