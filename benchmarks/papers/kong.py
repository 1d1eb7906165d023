"""Kong, Wang, Wang and Wu's tables II to IV: their method alone, and with SCDA inside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.harness import print_table
from benchmarks.papers.common import cell, load, principal_axes, split
from vidrec.features.ten import standardised, ten_features
from vidrec.recognition.dictionary import learn_atoms, subspace_errors
from vidrec.recognition.fusion import fuse, learn_fusion
from vidrec.recognition.scda import learn_scda
from vidrec.recognition.vectors import unit
from vidrec.records import Floats, Integers

RIDGE = 0.1
MAX_AXES = 800
PROJECTED_DIMS = 400
SPARSITY = 1
MAX_FUSED = 6


@dataclass(frozen=True)
class DataSet:
    file: str
    atoms: int
    by_features: tuple[float, float]
    by_fused: tuple[float, ...]
    by_training: dict[int, float]


SETS = {
    "Extended Yale B": DataSet(
        "yaleb_64x56",
        10,
        (98.54, 98.83),
        (96.75, 98.45, 98.72, 98.86, 98.98, 98.83),
        {10: 90.83, 20: 97.82, 30: 98.88},
    ),
    "AR": DataSet(
        "ar_42x30",
        5,
        (95.30, 96.22),
        (95.19, 95.94, 96.31, 96.25, 96.39, 96.39),
        {6: 88.41, 9: 92.96, 13: 96.30},
    ),
    "PIE": DataSet(
        "pie_32x32",
        20,
        (97.13, 97.43),
        (95.23, 95.82, 96.18, 96.55, 96.40, 96.59),
        {60: 95.79, 90: 97.08, 110: 97.48},
    ),
}


def features_of(images: np.ndarray) -> Floats:
    """The largest faces' maps are halved, as the product's are."""
    maps = (ten_features(image).astype(np.float32) for image in images)
    if images[0].size > 2000:
        maps = (
            cv2.resize(
                m.transpose(1, 2, 0), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
            ).transpose(2, 0, 1)
            for m in maps
        )
    return np.stack([standardised(m) for m in maps])


def rates(
    features: Floats, labels: Integers, n_atoms: int, n_fused: int, size: int | None, seed: int
) -> Floats:
    """(n_fused, 2): with the first one, two and more fused features, as published and with SCDA."""
    train, test = split(labels, size, seed)
    fused = unit(fuse(features, learn_fusion(features[train], labels[train], n_fused)))

    def errors(vectors: Floats) -> Floats:
        people = (vectors[train[labels[train] == label]] for label in np.unique(labels))
        atoms = np.stack([learn_atoms(own, n_atoms, SPARSITY) for own in people])
        return subspace_errors(vectors[test, None], atoms[:, None])

    def projected(vectors: Floats) -> Floats:
        centred = vectors - vectors[train].mean(axis=0)
        reduced = centred @ principal_axes(centred[train], MAX_AXES)
        dims = [min(PROJECTED_DIMS, reduced.shape[1])]
        return unit(reduced @ learn_scda(reduced[train], labels[train], dims, RIDGE))

    each = np.array(
        [
            (errors(one), errors(projected(one)))
            for one in np.ascontiguousarray(fused.swapaxes(0, 1))
        ]
    )
    return (each.cumsum(axis=0).argmin(axis=-1) == labels[test]).mean(axis=-1)


def run(data: Path, seeds: Sequence[int]) -> None:
    for title, known in SETS.items():
        images, labels = load(data, known.file)
        features = features_of(images)

        def four(seed: int, features: Floats = features) -> Floats:
            return features[:, np.random.default_rng(seed).choice(10, 4, replace=False)]

        by_fused = np.array(
            [rates(features, labels, known.atoms, MAX_FUSED, None, s) for s in seeds]
        )
        with_four = np.array([rates(four(s), labels, known.atoms, 3, None, s)[-1] for s in seeds])
        results = [
            ("II: K = 4", with_four, known.by_features[0]),
            ("II: K = 10", by_fused[:, 2], known.by_features[1]),
            *((f"III: M = {m + 1}", by_fused[:, m], p) for m, p in enumerate(known.by_fused)),
        ]
        for size, published in known.by_training.items():
            ours = np.array([rates(features, labels, known.atoms, 3, size, s)[-1] for s in seeds])
            results.append((f"IV: {size} a person", ours, published))
        print_table(
            f"Kong et al. tables II to IV: {title}",
            ["Table", "Published", "Their method", "With SCDA"],
            ([name, f"{theirs:.2f}", *map(cell, ours.T)] for name, ours, theirs in results),
        )
