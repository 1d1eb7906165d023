"""Scanning files: pieces go out to the workers a few ahead, and come back in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeAlias

from vidrec.errors import SourceError
from vidrec.jobs.rejudging import rejudge
from vidrec.jobs.scanned_file import FileReport, ScannedFile
from vidrec.jobs.workspace import Workspace, one_thread_each
from vidrec.pipeline.pieces import Decoding, Traced, trace, trace_still
from vidrec.records import Sighting
from vidrec.store.files import fingerprint
from vidrec.video.photos import is_photo, read_photo
from vidrec.video.recording import Piece, Recording
from vidrec.video.wallclock import ClockSettings, Stamps

PIECES_AHEAD_PER_WORKER = 2


@dataclass(frozen=True, slots=True)
class ScanOptions:
    clock: ClockSettings = field(default_factory=ClockSettings)
    decoding: Decoding = field(default_factory=Decoding)
    rescan: bool = False
    cluster: str | None = None
    """The address of a Dask scheduler."""


@dataclass(frozen=True, slots=True)
class Progress:
    path: Path
    done_bytes: int
    total_bytes: int


Event: TypeAlias = Sighting | FileReport | Progress
_Step: TypeAlias = Callable[[], Iterable[Event]]


class Scan:
    def __init__(self, workspace: Workspace, paths: Sequence[Path], options: ScanOptions) -> None:
        self._workspace, self._paths, self._options = workspace, paths, options
        self._sizes = {path: path.stat().st_size if path.is_file() else 0 for path in paths}
        self._total_bytes, self._done_bytes = sum(self._sizes.values()), 0
        self._begun: dict[bytes, int] = {}
        self._failed: set[Path] = set()
        self._stopped = threading.Event()

    def __iter__(self) -> Iterator[Event]:
        rejudge(self._workspace)
        self._judge = self._workspace.judge()
        with ExitStack() as stack:
            stack.enter_context(one_thread_each())
            stack.callback(self._stopped.set)
            self._submit, workers = self._workers(stack)
            steps: deque[tuple[Path, _Step]] = deque()
            for path in self._paths:
                for step in self._plan(path):
                    steps.append((path, step))
                    if len(steps) > PIECES_AHEAD_PER_WORKER * workers:
                        yield from self._take(*steps.popleft())
            while steps:
                yield from self._take(*steps.popleft())

    def _workers(self, stack: ExitStack) -> tuple[Callable[[Piece], Future[Traced]], int]:
        decoding = self._options.decoding
        if self._options.cluster:
            from vidrec.jobs.cluster import Cluster

            cluster = stack.enter_context(Cluster(self._options.cluster, self._judge, decoding))
            return cluster.submit, cluster.threads
        work = partial(trace, judge=self._judge, decoding=decoding, stopped=self._stopped.is_set)
        return partial(self._workspace.pool.submit, work), self._workspace.workers

    def _plan(self, path: Path) -> Iterator[_Step]:
        """Start the work on a file, and say what to do with each result when its turn comes."""
        try:
            yield from self._plan_reading(path)
        except (SourceError, OSError) as error:
            yield partial(self._fail, path, error)

    def _plan_reading(self, path: Path) -> Iterator[_Step]:
        if path.exists() and not path.is_file():
            raise SourceError("not a file; for cameras and pipes use `vidrec watch`")
        key, options = fingerprint(path), self._options
        if key in self._begun:  # a copy of an earlier file
            yield partial(self._recall, path, self._begun[key])
            return
        state = self._workspace.files.begin(
            key, path.absolute(), self._judge.engine.key, options.decoding.quick, options.rescan
        )
        if state.outcome:
            yield partial(self._recall, path, state.id)
            return
        file = ScannedFile(self._workspace, self._judge, path, state, options.clock)
        if is_photo(path):
            still = self._workspace.pool.submit(lambda: trace_still(read_photo(path), self._judge))
            yield partial(self._join, file, 0, 0.0, still, Stamps(0.0), None)
            return
        with Recording(path) as recording:
            self._begun[key] = state.id
            read_bytes = 0
            for piece in recording.pieces():
                read_bytes += sum(len(packet.data) for packet in piece.packets)
                if piece.index == state.pieces_done - 1:
                    yield partial(file.stored, recording.stamps)
                elif piece.index >= state.pieces_done:
                    so_far = None if piece.is_last else read_bytes
                    traced = self._submit(piece)
                    yield partial(self._join, file, piece.index, piece.end, traced, recording.stamps, so_far)

    def _take(self, path: Path, step: _Step) -> Iterator[Event]:
        if path not in self._failed:
            try:
                yield from step()
            except (SourceError, OSError) as error:
                yield from self._fail(path, error)

    def _join(
        self,
        file: ScannedFile,
        index: int,
        end: float,
        traced: Future[Traced],
        stamps: Stamps,
        read_bytes: int | None,
    ) -> Iterator[Event]:
        """`read_bytes` is None for the last piece."""
        yield from file.add(index, end, traced.result(), stamps, last=read_bytes is None)
        if read_bytes is not None:
            yield Progress(file.path, self._done_bytes + read_bytes, self._total_bytes)
        elif outcome := self._workspace.files.state(file.state.id).outcome:
            yield from self._finish(file.report(outcome, from_store=False))

    def _recall(self, path: Path, file_id: int) -> Iterator[Event]:
        state = self._workspace.files.state(file_id)
        if state.outcome is None:
            raise SourceError(f"a copy of {state.path}, which could not be read")
        file = ScannedFile(self._workspace, self._judge, path, state, self._options.clock)
        yield from file.stored(state.outcome.stamps)
        yield from self._finish(file.report(state.outcome, from_store=True))

    def _fail(self, path: Path, error: SourceError | OSError) -> Iterator[Event]:
        self._failed.add(path)
        cause = f"{error.strerror}; check the path" if isinstance(error, OSError) else str(error)
        yield from self._finish(FileReport(path, error=cause))

    def _finish(self, report: FileReport) -> Iterator[Event]:
        self._done_bytes += self._sizes[report.path]
        yield report
        yield Progress(report.path, self._done_bytes, self._total_bytes)
