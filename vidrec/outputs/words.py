"""How sightings, files and cameras are put into words, for every screen alike."""

from datetime import datetime

from vidrec.jobs.enrolment import Enrolled
from vidrec.jobs.scanned_file import FileReport
from vidrec.names import printable
from vidrec.records import Sighting, Verdict
from vidrec.store.history import Gaps
from vidrec.video.inbox import Health

COLOURS = {Verdict.KNOWN: "green", Verdict.STRANGER: "red", Verdict.UNCLEAR: "yellow"}


def who(verdict: Verdict, name: str | None, ignored: bool = False) -> str:
    """Never the nearest candidate: a reader would take it for a name."""
    return name or ("stranger (ignored)" if ignored else verdict.value)


def who_was(sighting: Sighting) -> str:
    return who(sighting.verdict, sighting.name, sighting.ignored)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def offset(seconds: float) -> str:
    minutes, tenths = divmod(round(max(seconds, 0) * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else f"{minutes}") + f":{tenths / 10:04.1f}"


def when(time: datetime | None) -> str:
    return time.isoformat(" ", "seconds")[:19] if time else "no time"


def score(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def sighting_line(sighting: Sighting) -> str:
    span = f"{offset(sighting.start)}-{offset(sighting.end) if sighting.final else ''}"
    return (
        f"{sighting.id or '':>6}  {when(sighting.time):19}  {who_was(sighting):20}"
        f" {score(sighting.score):>5}  {span:15}  {printable(sighting.source)}"
    )


SIGHTING_HEADER = f"{'id':>6}  {'time':19}  {'who':20} score  {'from-to':15}  source"


def file_line(report: FileReport) -> str:
    if report.error:
        return f"{report.path}: {report.error}"
    read = f"read all {offset(report.length_s)}"
    if report.damaged:
        read = f"DAMAGED, read {offset(report.read_s)} of {offset(report.length_s)}"
    stored = "; from the store" if report.from_store else ""
    return f"{report.path}: {counted(report.sightings, 'sighting')}; {read}; {report.clock}{stored}"


def enrolled_line(result: Enrolled) -> str:
    if result.refused:
        return f"{result.name}: not used: {result.origin}: {result.refused}"
    added = counted(result.faces, "face") if result.faces else "no new face"
    return f"{result.name}: used: {result.origin} ({added})"


def health_line(name: str, health: Health) -> str:
    return f"{name}: {health.state}" + (f": {health.detail}" if health.detail else "")


def gap_notes(gaps: Gaps) -> list[str]:
    notes = []
    if gaps.undated:
        notes.append(
            f"{counted(gaps.undated, 'sighting')} with no time left out;"
            " scan their files with --start to date them."
        )
    if gaps.erased:
        notes.append(
            f"{counted(gaps.erased, 'unnamed sighting')} cannot be compared with people enrolled"
            " later: the faces were erased, or are another engine's. Scan their files again."
        )
    return notes
