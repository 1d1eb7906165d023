"""Every job, behind one object. docs/library.md shows how to use it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias

from vidrec import places
from vidrec.dates import parse_duration, parse_moment, zone_named
from vidrec.errors import ModelError, UsageError
from vidrec.jobs import clips, corrections, doctor, strangers
from vidrec.jobs.cameras import Camera, CameraLike, pictures_from
from vidrec.jobs.candidates import Upload, faces_in_pictures
from vidrec.jobs.enrolment import Enrolled, Enrolment
from vidrec.jobs.folders import people_in
from vidrec.jobs.rejudging import rejudge
from vidrec.jobs.scanning import Scan, ScanOptions
from vidrec.jobs.watching import Watch
from vidrec.jobs.workspace import Setup, Workspace
from vidrec.names import tidy_name
from vidrec.pipeline.pieces import Decoding
from vidrec.records import Sighting, Verdict
from vidrec.store import backups
from vidrec.store.history import Filter, Search
from vidrec.store.people import Correction, Person, Photo
from vidrec.video.codec import check_hwaccel
from vidrec.video.wallclock import ClockSettings

AnyPath: TypeAlias = str | PathLike[str]

CAMERA_ENROLMENT_S = 5.0


class Vidrec:
    """A data folder and the engine that goes with it. Threads may share one.

    With `stored=False` everything stays in memory, and no data folder is read or written.
    """

    def __init__(
        self,
        home: AnyPath | None = None,
        *,
        models: AnyPath | None = None,
        engine: str | None = None,
        strictness: float = 0.0,
        device: str = "cpu",
        hwaccel: str | None = None,
        workers: int | None = None,
        stored: bool = True,
    ) -> None:
        folder = places.home(home) if stored else None
        self._setup = Setup(folder, places.models(models), engine, strictness, device, workers)
        self._hwaccel = hwaccel
        if hwaccel:
            check_hwaccel(hwaccel)

    @cached_property
    def workspace(self) -> Workspace:
        """For vidrec's own layers; it may change in any release."""
        return Workspace(self._setup)

    @property
    def engine(self) -> str:
        return self.workspace.engine.name

    def close(self) -> None:
        if workspace := self.__dict__.pop("workspace", None):
            workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def enroll(self, name: str, *files: AnyPath | Upload, force: bool = False) -> list[Enrolled]:
        """From photos, clips and folders of them. Look at each result's `refused`."""
        sources = [file if isinstance(file, Upload) else Path(file) for file in files]
        return list(self._enrol({tidy_name(name): sources}, force))

    def enroll_people(self, folder: AnyPath, force: bool = False) -> list[Enrolled]:
        """From a folder for each person, or files called NAME.jpg."""
        return list(self.enrolling_people(folder, force))

    def enrolling_people(self, folder: AnyPath, force: bool = False) -> Iterator[Enrolled]:
        """The same, with each result as soon as it is there."""
        return self._enrol(people_in(Path(folder)), force)

    def enroll_camera(self, name: str, camera: CameraLike = 0, force: bool = False) -> Enrolled:
        """From five seconds of whoever is in front of it."""
        name, enrolment = tidy_name(name), Enrolment(self.workspace, force)
        camera, engine = Camera.of(camera), self.workspace.engine
        pictures = pictures_from(camera, CAMERA_ENROLMENT_S)
        offer = enrolment.offer(camera.label, lambda: faces_in_pictures(pictures, engine))
        (result,) = enrolment.store(name, [offer])
        enrolment.finish()
        return result

    def enroll_sighting(self, name: str, sighting: int, force: bool = False) -> Enrolled:
        return corrections.name_sighting(self.workspace, sighting, tidy_name(name), force)

    def people(self) -> list[Person]:
        return self.workspace.people.all()

    def photos(self, name: str) -> list[Photo]:
        return self.workspace.people.photos(self.workspace.people.id_of(name))

    def remove_photo(self, photo: int) -> None:
        self.workspace.people.remove_photo(photo)
        self._after_erasing()

    def rename(self, old: str, new: str) -> None:
        self.workspace.people.rename(old, new)

    def forget(self, name: str) -> None:
        """Erase the person's name, faces and features, and all that was learned from them."""
        workspace = self.workspace
        with workspace.database.transaction():
            person = workspace.people.id_of(name)
            workspace.sightings.erase_person(person)
            workspace.people.remove(person)
            workspace.database.demand_scrub(rebuild=True)
        self._after_erasing()

    def scan(
        self,
        *paths: AnyPath,
        start: datetime | str | None = None,
        timezone: str | None = None,
        clock_offset: timedelta | str | None = None,
        quick: bool = False,
        rescan: bool = False,
        cluster: str | None = None,
        trails: bool = False,
    ) -> Scan:
        """Iterate over the result for the sightings; its `reports` then tell of each file."""
        zone_named(timezone)  # a wrong one fails now, and is not stored
        offset = parse_duration(clock_offset) if isinstance(clock_offset, str) else clock_offset
        began = _moment(start, timezone)
        offset_s = None if offset is None else offset.total_seconds()
        clock = ClockSettings(timezone, began.timestamp() if began else None, offset_s)
        decoding = Decoding(quick, self._hwaccel, trails)
        options = ScanOptions(clock, decoding, rescan or trails, cluster)
        return Scan(self.workspace, [Path(path) for path in paths], options)

    def watch(self, *cameras: CameraLike, stun: str | None = None) -> Watch:
        """Iterate over the result for the sightings, first as they stand and then `final`."""
        return Watch(self.workspace, cameras, self._hwaccel, stun)

    def history(
        self,
        *,
        name: str | None = None,
        verdict: str | None = None,
        source: str | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        timezone: str | None = None,
        last: int | None = None,
        faces: bool = False,
    ) -> Search:
        """Iterate over the result for the sightings, oldest first, and look at its `gaps`."""
        zone = zone_named(timezone)
        first, end = _moment(since, timezone), _moment(until, timezone, closing=True)
        if first and end and first >= end:
            span = " to ".join(f"{m.astimezone(zone):%a %Y-%m-%d %H:%M}" for m in (first, end))
            raise UsageError(f"since and until read as {span}, which is no span; give full dates")
        kind = None if verdict is None else Verdict.named(verdict)
        wanted = Filter(name=name, verdict=kind, source=source, since=first, until=end)
        return Search(self.workspace.history, wanted, last, faces, zone if timezone else None)

    def sighting(self, sighting: int) -> Sighting:
        return self.workspace.history.get(sighting)

    def clip(
        self, sighting: int, to: AnyPath | None = None, margin_s: float = clips.MARGIN_S
    ) -> Path:
        return clips.clip(self.workspace, sighting, Path(to) if to else None, margin_s)

    def why(self, sighting: int) -> list[corrections.Likeness]:
        return corrections.likenesses(self.workspace, sighting)

    def reject(self, sighting: int) -> str:
        return corrections.reject(self.workspace, sighting)

    def ignore(self, sighting: int) -> None:
        corrections.ignore(self.workspace, sighting)

    def corrections(self) -> list[Correction]:
        return self.workspace.people.corrections()

    def undo(self, correction: int) -> None:
        self.workspace.people.remove_correction(correction)
        self._after_erasing()

    def strangers(self) -> list[strangers.Regular]:
        return strangers.regulars(self.workspace)

    @property
    def keep_days(self) -> float:
        """How long the faces of people who are not enrolled are kept."""
        return self.workspace.sightings.keep_days

    @keep_days.setter
    def keep_days(self, days: float) -> None:
        self.workspace.sightings.keep_days = days
        self.workspace.sightings.erase_old_faces()

    def backup(self, to: AnyPath) -> None:
        backups.back_up(self.workspace.database, Path(to))

    def restore(self, backup: AnyPath, replace: bool = False) -> None:
        if self._setup.home is None:
            raise UsageError("there is no data folder to restore to")
        self.close()
        backups.restore(Path(backup), self._setup.home, replace)

    def doctor(
        self, camera: CameraLike | None = None, seconds: float = 15
    ) -> Iterator[doctor.Finding]:
        examined = None if camera is None else Camera.of(camera)
        return doctor.examine(lambda: self.workspace, examined, seconds)

    def _enrol(
        self, people: Mapping[str, Sequence[Path | Upload]], force: bool
    ) -> Iterator[Enrolled]:
        return Enrolment(self.workspace, force).people(people)

    def _after_erasing(self) -> None:
        self.workspace.database.scrub()
        with suppress(ModelError):  # erasing must work without the models; the next scan judges
            rejudge(self.workspace)


def _moment(
    given: datetime | str | None, timezone: str | None, closing: bool = False
) -> datetime | None:
    if given is None or (isinstance(given, datetime) and given.tzinfo):
        return given
    zone = zone_named(timezone)
    return parse_moment(str(given), zone, datetime.now(zone), closing)
