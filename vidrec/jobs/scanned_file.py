"""One file's part in a scan: joining its pieces' visits in order, and storing them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from vidrec.jobs.keeping import keep, sighting_of
from vidrec.jobs.workspace import Workspace
from vidrec.pipeline.joiner import Joiner
from vidrec.pipeline.judge import Judge, Judged
from vidrec.pipeline.pieces import Traced
from vidrec.pipeline.visit import Visit
from vidrec.records import Sighting
from vidrec.store.files import FileState, Outcome
from vidrec.video.filenames import camera_of
from vidrec.video.wallclock import ClockSettings, Stamps, WallClock

ROUNDING_S = 0.5  # a declared length is off by up to this much in a sound file


@dataclass(frozen=True, slots=True)
class FileReport:
    path: Path
    error: str | None = None
    """Why it could not be read at all, or not to its end."""
    length_s: float = 0.0
    read_s: float = 0.0
    sightings: int = 0
    clock: str = ""
    """Where its wall-clock time came from, or why it has none."""
    from_store: bool = False

    @property
    def damaged(self) -> bool:
        return self.read_s < self.length_s


class ScannedFile:
    def __init__(
        self, workspace: Workspace, path: Path, state: FileState, clock: ClockSettings
    ) -> None:
        self._workspace, self._clock_settings = workspace, workspace.files.clock(state.id, clock)
        self.path, self.state = path, state
        self._absolute = path.absolute()
        self._camera = camera_of(self._absolute)
        self._joiner = Joiner(workspace.engine)
        self._joiner.open = [Visit(stretch) for stretch in state.pending]
        self._lost_s = state.lost_s
        self._sightings = 0

    def stored(self, stamps: Stamps) -> Iterator[Sighting]:
        """What earlier scans found, under the path and by the clock that the file has now."""
        clock, files = self._clock(stamps), self._workspace.files
        moved = self.state.path == str(self._absolute) or not Path(self.state.path).exists()
        if moved or clock.at(0):  # a mere copy does not take the original's sightings
            files.relocate(self.state.id, self._absolute, self._camera, clock.at)
        for sighting in self._workspace.history.of_file(self.state.id):
            self._sightings += 1
            time = clock.at(sighting.start) or sighting.time
            yield replace(sighting, source=str(self.path), camera=self._camera, time=time)

    def add(
        self, index: int, end: float, traced: Traced, stamps: Stamps, last: bool
    ) -> list[Sighting]:
        """Take the next piece. Its sightings and the progress are stored as one."""
        for visit in traced.visits:
            self._joiner.add(visit)
        self._joiner.rejoin()
        closed = self._joiner.close(math.inf if last else end)
        judge = self._workspace.judge()  # someone may have been enrolled since the scan began
        settled = judge.settle(closed, self._joiner.open)
        self._lost_s += traced.lost_s
        clock, files = self._clock(stamps), self._workspace.files
        with self._workspace.database.transaction():
            pending = [visit.stretch for visit in self._joiner.open]
            files.advance(self.state.id, index, self._lost_s, pending)
            sightings = [self._keep(judge, judged, clock) for judged in settled]
            if last:
                short = stamps.length_s - end > ROUNDING_S + 0.01 * end
                stamps = stamps if short else replace(stamps, length_s=end)
                files.finish(self.state.id, Outcome(stamps, max(end - self._lost_s, 0)))
        self._sightings += len(sightings)
        return sightings

    def report(self, outcome: Outcome, from_store: bool) -> FileReport:
        return FileReport(
            self.path,
            length_s=outcome.stamps.length_s,
            read_s=outcome.read_s,
            sightings=self._sightings,
            clock=self._clock(outcome.stamps).evidence,
            from_store=from_store,
        )

    def _clock(self, stamps: Stamps) -> WallClock:
        return WallClock(self._absolute, stamps, self._clock_settings)

    def _keep(self, judge: Judge, judged: Judged, clock: WallClock) -> Sighting:
        visit = judged.visit
        probes = [(face.time, face.box) for face in visit.probes]
        earlier = self._workspace.files.found_again(self.state.id, visit.start, visit.end, probes)
        sighting = sighting_of(judged, str(self._absolute), self._camera, clock.at(visit.start))
        sighting = keep(
            self._workspace, judge, judged, replace(sighting, id=earlier), self.state.id
        )
        return replace(sighting, source=str(self.path))
