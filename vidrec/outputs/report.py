"""One self-contained HTML file that answers who came when."""

import base64
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from pathlib import Path

import jinja2

from vidrec.errors import VidrecError
from vidrec.names import printable
from vidrec.outputs import words
from vidrec.records import Sighting, Verdict
from vidrec.store.history import Search
from vidrec.video.photos import portrait

MAX_SIGHTINGS = 20_000  # about 60 MB, which a browser still opens
DAY_S = 86_400
SIGNATURE = b"<!doctype html>\n<!-- vidrec report -->"


@dataclass(slots=True)
class Day:
    first: datetime
    last: datetime
    marks: list[tuple[float, float, Sighting]] = field(default_factory=list)
    """Where each sighting starts and how long it is, as shares of the day."""


@dataclass(slots=True)
class Chapter:
    sightings: list[Sighting] = field(default_factory=list)
    days: dict[date, Day] = field(default_factory=dict)

    def add(self, sighting: Sighting) -> None:
        self.sightings.append(replace(sighting, face=sighting.face and portrait(sighting.face)))
        if time := sighting.time:
            length_s = sighting.end - sighting.start
            day = self.days.setdefault(time.date(), Day(time, time))
            day.last = max(day.last, time + timedelta(seconds=length_s))
            since_midnight_s = 3600 * time.hour + 60 * time.minute + time.second
            day.marks.append((since_midnight_s / DAY_S, length_s / DAY_S, sighting))


def write_report(search: Search, target: Path) -> int:
    """Returns how many sightings it shows. Only its owner can read the file."""
    chapters: dict[tuple[Verdict, str], Chapter] = defaultdict(Chapter)
    count = 0
    for count, sighting in enumerate(search, 1):
        if count > MAX_SIGHTINGS:
            raise VidrecError(f"a report holds {MAX_SIGHTINGS:,} sightings; add --since or --name")
        chapters[sighting.verdict, sighting.name or ""].add(sighting)
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    wanted = search.wanted
    page = environment.get_template("report.html").stream(
        chapters=sorted(chapters.items(), key=lambda item: (item[0][0], item[0][1].casefold())),
        count=count,
        filters={key: value for key in wanted.__slots__ if (value := getattr(wanted, key))},
        notes=words.gap_notes(search.gaps),
        made=datetime.now().astimezone(),
        words=words,
        printable=printable,
    )
    try:
        if target.is_file():
            with target.open("rb") as file:
                if file.read(len(SIGNATURE)) not in (SIGNATURE, b""):
                    raise VidrecError(
                        f"{target} exists, and is no earlier report; choose a new name"
                    )
        target.touch(mode=0o600)
        page.dump(str(target), "utf-8", "replace")
    except OSError as error:
        raise VidrecError(f"{target}: {error.strerror}; choose another place") from None
    return count
