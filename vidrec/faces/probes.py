"""Choosing the few faces of a track that the recogniser will see."""

from collections.abc import Iterable

from vidrec.records import Face

PROBES = 5
SAME_MOMENT_S = 0.25  # faces closer in time than this say much the same
SAME_MOMENT_WORTH = 0.9


def best_probes(faces: Iterable[Face], count: int = PROBES) -> list[Face]:
    """The best faces, best first, with a leaning towards different moments."""
    worth = {face: face.quality for face in faces}
    chosen: list[Face] = []
    while worth and len(chosen) < count:
        chosen.append(best := max(worth, key=worth.__getitem__))
        del worth[best]
        for face in worth:
            if abs(face.time - best.time) < SAME_MOMENT_S:
                worth[face] = face.quality * SAME_MOMENT_WORTH
    return chosen
