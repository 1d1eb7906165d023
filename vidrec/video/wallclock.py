"""When a recording was made, by the best evidence there is. With none, there is no guess."""

from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from vidrec.dates import readings, zone_named
from vidrec.video.filenames import start_in_name

EARLIEST = datetime(2001, 1, 1, tzinfo=UTC)  # a device that was never set says 1904, 1970 or 2000
CORROBORATION = timedelta(minutes=20)


@dataclass(frozen=True, slots=True)
class ClockSettings:
    """What the user says of a recorder's clock."""

    zone: str | None = None
    start: float | None = None
    """Of the first frame, overruling the file, in seconds since 1970."""
    offset_s: float | None = None
    """Added to what the clock said."""


@dataclass(frozen=True, slots=True)
class Stamps:
    """What a file's contents say about time."""

    length_s: float
    created: str | None = None
    local_origins: list[tuple[float, float]] = field(default_factory=list)
    """`Timeline.origins`, where the stream's timestamps are the recorder's local clock."""


class WallClock:
    def __init__(self, path: Path, stamps: Stamps, settings: ClockSettings) -> None:
        self._zone = zone_named(settings.zone)
        self._offset = timedelta(seconds=settings.offset_s or 0)
        self._origins: list[tuple[float, float]] = []
        self._start: datetime | None = None
        created = self._created(stamps.created)
        self._witnesses = [
            datetime.fromtimestamp(path.stat().st_mtime - stamps.length_s, UTC),
            *([created] if created else []),
        ]
        self.evidence = "no sure time in it or its name; give --start"
        if settings.start:
            self._start = datetime.fromtimestamp(settings.start, UTC) - self._offset
            self.evidence = "time from --start"
        elif stamps.local_origins and stamps.local_origins[0][1] > EARLIEST.timestamp():
            self._origins = stamps.local_origins
            self._describe("stream", self.at(0))
        elif named := start_in_name(path):
            self._start = self._resolve(named)
            self._describe("file name", self._start)
        elif created:
            self._start, self.evidence = created, "time from the container"

    def at(self, seconds: float) -> datetime | None:
        moment = self._start and self._start.astimezone(UTC) + timedelta(seconds=seconds)
        if self._origins:
            run = max(bisect_right(self._origins, seconds, key=lambda origin: origin[0]) - 1, 0)
            local = datetime.fromtimestamp(self._origins[run][1] + seconds, UTC)
            moment = self._resolve(local.replace(tzinfo=None), seconds, self._fold(run))
        return moment and (moment + self._offset).astimezone(self._zone)

    def _fold(self, run: int) -> int | None:
        """Which pass through a repeated hour a run is in, if the stream shows the step back."""
        stamps = [stamp for _, stamp in self._origins]
        steps = [i for i in range(1, len(stamps)) if abs(stamps[i - 1] - stamps[i] - 3600) < 60]
        return int(run >= steps[0]) if steps else None

    def _resolve(
        self, local: datetime, seconds: float = 0, fold: int | None = None
    ) -> datetime | None:
        if local.tzinfo:
            return local
        found = readings(local, self._zone)
        if len(found) > 1 and fold is not None:
            return found[fold]
        if len(found) > 1:
            witnesses = [witness + timedelta(seconds=seconds) for witness in self._witnesses]
            found = [m for m in found if any(abs(m - w) < CORROBORATION for w in witnesses)]
        return found[0] if len(found) == 1 else None

    def _describe(self, source: str, start: datetime | None) -> None:
        self.evidence = (
            f"time from the {source}"
            if start
            else f"the {source} gives an hour in which the clocks changed; give --start"
        )

    def _created(self, text: str | None) -> datetime | None:
        try:
            created = datetime.fromisoformat(text or "")
        except ValueError:
            return None
        created = created if created.tzinfo else created.replace(tzinfo=self._zone)
        return created if created > EARLIEST and created.year < 2200 else None
