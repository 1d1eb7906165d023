"""Real footage, through the library."""

import csv
from pathlib import Path

from benchmarks.harness import Bench, print_table
from benchmarks.recognition.crowd import SEEDS
from vidrec import Vidrec


def _names(engine: str, enrolled: dict[str, Path], clips: list[Path]) -> list[set[str]]:
    with Vidrec(stored=False, engine=engine) as app:
        for name, clip in enrolled.items():
            app.enroll(name, clip, force=True)
        return [{one.name for one in app.scan(clip) if one.name} for clip in clips]


def _row(bench: Bench, engine: str) -> list[object]:
    signers = bench.data / "clips" / "signers"
    with (signers / "labels.csv").open() as file:
        truth = {signers / row["clip"]: row["person"] for row in csv.DictReader(file)}
    enrolled = {person: clip for clip, person in reversed(truth.items())}
    others = [clip for clip in truth if clip not in enrolled.values()]
    found = _names(engine, enrolled, others)
    right = sum(names == {truth[clip]} for clip, names in zip(others, found, strict=True))
    wrong = sum(len(names - {truth[clip]}) for clip, names in zip(others, found, strict=True))
    left_out = sum(
        len(names)
        for absent in enrolled
        for names in _names(
            engine,
            {person: clip for person, clip in enrolled.items() if person != absent},
            [clip for clip, person in truth.items() if person == absent],
        )
    )
    grid = sum(map(len, _names(engine, enrolled, sorted((signers.parent / "grid").iterdir()))))
    with Vidrec(stored=False, engine=engine) as app:
        app.enroll_people(bench.scene("crowd", SEEDS[0]).people)
        doorway = list(app.scan(signers.parent / "doorway.mp4"))
    named = sum(bool(one.name) for one in doorway)
    return [engine, f"{right} of {len(others)}", wrong, left_out, grid, len(doorway), named]


def real_clips(bench: Bench) -> None:
    header = ["Engine", "Signers named", "Misnamed", "Named when left out", "GRID named"]
    header += ["Doorway sightings", "Doorway named"]
    print_table("Real clips", header, (_row(bench, engine) for engine in ("neural", "classic")))
