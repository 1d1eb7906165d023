"""Scanning files: pieces go out to the workers a few ahead, and come back in order."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol, TypeAlias

from vidrec.errors import SourceError, UsageError
from vidrec.jobs.folders import is_video, list_files
from vidrec.jobs.rejudging import rejudge
from vidrec.jobs.scanned_file import FileReport, ScannedFile
from vidrec.jobs.workspace import Workspace, one_thread_each
from vidrec.pipeline.pieces import Decoding, Traced, trace, trace_still
from vidrec.records import Sighting
from vidrec.store.files import fingerprint
from vidrec.video.photos import is_photo, read_photo
from vidrec.video.recording import Piece, Recording
from vidrec.video.wallclock import ClockSettings, Stamps

log = logging.getLogger("vidrec")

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


class _Pending(Protocol):
    def result(self) -> Traced: ...


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


class Scan:
    def __init__(self, workspace: Workspace, paths: Sequence[Path], options: ScanOptions) -> None:
        self._workspace, self._options = workspace, options
        listing = list_files(paths, is_video)
        self.files, self.passed_over = listing.files, listing.passed_over
        self._problems = listing.problems
        if options.clock.start and len(self.files) > 1:
            raise UsageError("a start is that of one file; scan each with its own")
        self.reports: list[FileReport] = []
        """Of the files so far."""
        self._sizes = {path: _size(path) for path in self.files}
        self._total_bytes, self._done_bytes = sum(self._sizes.values()), 0
        self._begun: dict[bytes, int] = {}
        self._failed: set[Path] = set()
        self._stopped = threading.Event()

    def __iter__(self) -> Iterator[Sighting]:
        for event in self.events():
            if isinstance(event, Sighting):
                yield event
            elif isinstance(event, FileReport) and event.error:
                log.warning("%s: %s", event.path, event.error)

    def events(self) -> Iterator[Event]:
        """Each file's sightings and then its report, with the progress in between."""
        for path, cause in self._problems:
            yield from self._finish(FileReport(path, error=cause))
        rejudge(self._workspace)
        self._judge = self._workspace.judge()
        with ExitStack() as stack:
            stack.enter_context(one_thread_each())
            stack.callback(self._stopped.set)
            self._submit, workers = self._workers(stack)
            steps: deque[tuple[Path, _Step]] = deque()
            for path in self.files:
                for step in self._plan(path):
                    steps.append((path, step))
                    if len(steps) > PIECES_AHEAD_PER_WORKER * workers:
                        yield from self._take(*steps.popleft())
            while steps:
                yield from self._take(*steps.popleft())

    def _workers(self, stack: ExitStack) -> tuple[Callable[[Piece], _Pending], int]:
        decoding = self._options.decoding
        if self._options.cluster:
            from vidrec.jobs.cluster import Cluster

            cluster = stack.enter_context(Cluster(self._options.cluster, self._judge, decoding))
            return cluster.submit, cluster.threads
        work = partial(trace, judge=self._judge, decoding=decoding, stopped=self._stopped.is_set)
        warm_up = threading.Thread(target=self._judge.gallery.warm_up)

        def submit(piece: Piece) -> _Pending:
            if warm_up.ident is None:  # beside the first pieces, which would all wait for it
                warm_up.start()
            return self._workspace.pool.submit(work, piece)

        return submit, self._workspace.workers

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
        method = f"{self._judge.engine.key} {self._judge.strictness:g}"
        state = self._workspace.files.begin(
            key, path.absolute(), method, options.decoding.quick, options.rescan
        )
        if state.outcome:
            yield partial(self._recall, path, state.id)
            return
        file = ScannedFile(self._workspace, path, state, options.clock)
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
                    yield partial(
                        self._join, file, piece.index, piece.end, traced, recording.stamps, so_far
                    )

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
        traced: _Pending,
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
        file = ScannedFile(self._workspace, path, state, self._options.clock)
        yield from file.stored(state.outcome.stamps)
        yield from self._finish(file.report(state.outcome, from_store=True))

    def _fail(self, path: Path, error: SourceError | OSError) -> Iterator[Event]:
        self._failed.add(path)
        cause = f"{error.strerror}; check the path" if isinstance(error, OSError) else str(error)
        yield from self._finish(FileReport(path, error=cause))

    def _finish(self, report: FileReport) -> Iterator[Event]:
        self._done_bytes += self._sizes.get(report.path, 0)
        self.reports.append(report)
        yield report
        yield Progress(report.path, self._done_bytes, self._total_bytes)
