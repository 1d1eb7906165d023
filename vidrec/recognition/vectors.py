"""Small operations on stacks of vectors."""

import numpy as np

from vidrec.records import Floats, Integers


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def class_means(samples: Floats, labels: Integers) -> tuple[Floats, Integers]:
    """The mean and the size of each class, for labels 0 to n_classes - 1."""
    counts = np.bincount(labels)
    sums = np.add.reduceat(samples[labels.argsort(kind="stable")], counts.cumsum() - counts)
    return sums / counts.reshape(-1, *[1] * (samples.ndim - 1)).astype(samples.dtype), counts
