"""Data, splits and the table format that both papers' experiments share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.linalg import eigh

from vidrec.records import Floats, Integers


def load(data: Path, name: str) -> tuple[np.ndarray, Integers]:
    with np.load(data / "papers" / f"{name}.npz") as arrays:
        return arrays["images"], np.unique(arrays["labels"], return_inverse=True)[1]


def split(labels: Integers, per_person: int | None, seed: int) -> tuple[Integers, Integers]:
    """Indices to train on and to test, shuffled within each person. None takes half."""
    rng = np.random.default_rng(seed)
    people = [rng.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels)]
    cuts = [per_person or len(own) // 2 for own in people]
    train = np.concatenate([own[:cut] for own, cut in zip(people, cuts, strict=True)])
    return train, np.concatenate([own[cut:] for own, cut in zip(people, cuts, strict=True)])


def principal_axes(samples: Floats, most: int) -> Floats:
    """(n_dims, n_kept), strongest first, through the smaller Gram matrix."""
    wide = len(samples) < samples.shape[1]
    strengths, vectors = eigh(samples @ samples.T if wide else samples.T @ samples, driver="evd")
    kept = np.flatnonzero(strengths > 1e-6 * strengths[-1])[::-1][:most]
    return samples.T @ vectors[:, kept] / np.sqrt(strengths[kept]) if wide else vectors[:, kept]


def cell(rates: Sequence[float], published: float | None = None) -> str:
    text = f"{100 * np.mean(rates):.2f} ± {100 * np.std(rates):.2f}"
    return text if published is None else f"{text} ({published:.2f})"
