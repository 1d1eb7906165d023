"""Sightings for programs and spreadsheets."""

import csv
import json
from collections.abc import Iterable
from typing import TextIO

from vidrec.jobs.strangers import Regular
from vidrec.names import printable
from vidrec.records import Sighting

CSV_COLUMNS = ("id", "time", "verdict", "name", "camera", "source", "start", "end", "at", "score")
FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def fields(sighting: Sighting) -> dict[str, object]:
    """docs/commands.md describes them, and scripts depend on them."""
    return {
        "id": sighting.id,
        "source": sighting.source,
        "camera": sighting.camera,
        "start": round(sighting.start, 3),
        "end": round(sighting.end, 3),
        "time": sighting.time and sighting.time.isoformat(timespec="milliseconds"),
        "at": round(sighting.at, 3),
        "box": [round(value) for value in sighting.box],
        "verdict": sighting.verdict.value,
        "name": sighting.name,
        "nearest": sighting.nearest,
        "score": None if sighting.score is None else round(sighting.score, 4),
        "ignored": sighting.ignored,
        "final": sighting.final,
    }


def regular_fields(regular: Regular) -> dict[str, object]:
    return {"id": regular.best.id, "sightings": regular.sightings, "latest": fields(regular.latest)}


def json_line(sighting: Sighting) -> str:
    return json.dumps(fields(sighting))


def write_csv(sightings: Iterable[Sighting], file: TextIO) -> None:
    # Quotes keep a cell whole in a spreadsheet that splits at semicolons too.
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(CSV_COLUMNS)
    for row in map(fields, sightings):
        writer.writerow([_inert(row[column]) for column in CSV_COLUMNS])


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    return "'" * value.lstrip().startswith(FORMULA_STARTS) + printable(value)
