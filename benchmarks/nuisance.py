"""The constants of vidrec/features/nuisance.py: the strangers' mean embedding, by day and night."""

import textwrap

import numpy as np

from benchmarks.harness import Bench, main
from benchmarks.recognition.footage import engine_named, in_parallel, visits_of
from vidrec import places
from vidrec.faces.probes import best_probes
from vidrec.features.extractors import Embeddings, full_features
from vidrec.networks import files, runtime


def measure(bench: Bench) -> None:
    embedder = runtime.published(files.EMBEDDER, places.models(), "cpu")
    plain = Embeddings(embedder, engine_named("neural").detector)
    for label, scene in (
        ("DAY", bench.scene("crowd", 0)),
        ("NIGHT", bench.scene("crowd", 1, "night")),
    ):
        probes = [best_probes(faces, 2) for name, faces in visits_of(scene, "neural") if not name]
        features = np.concatenate(in_parallel(lambda faces: full_features(plain, faces), probes))
        numbers = " ".join(str(round(1000 * value)) for value in features.mean(axis=(0, 1)))
        print(f'_BY_{label} = """\n{textwrap.indent(textwrap.fill(numbers, 92), "    ")}\n"""')


if __name__ == "__main__":
    main(__doc__, {"measure": measure})
