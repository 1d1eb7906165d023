"""Stepwise correlation-metric discriminant analysis (Lei, Liao and Li, section 3)."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from vidrec.recognition.vectors import class_means, unit
from vidrec.records import Floats, Integers


def scda_steps(
    samples: Floats, labels: Integers, dims: Sequence[int], ridge: float, floor: float = 0.0
) -> Iterator[Floats]:
    """The matrix of each step of their figure 1, from (n_samples, n_dims) down through `dims`.

    A step normalises the samples and keeps the leading solutions of St w = l (Sw + r W'W) w, where
    St is the total scatter, Sw the scatter within classes and W the product of the steps so far.

    Two things differ from the paper. Its numerator, Sb + eta St, is (n^2 + eta) St - Sw, which has
    the same eigenvectors as St. And without the ridge each step whitens again until Sw is singular;
    W'W measures the ridge in the input space, so it means the same at every step. `r` is `ridge`
    times the mean variance of the input, or times `floor` if that is more. Raising it trades fit to
    these samples for staying close to the identity.
    """
    from scipy.linalg import eigh

    inputs = projected = unit(samples).astype(np.float64)
    metric = np.eye(inputs.shape[1])
    strength = ridge * max(inputs.var(axis=0).mean(), floor, 1e-9)
    for n_kept in dims:
        # Normalising shrinks the samples by this much, so the ridge must shrink with them.
        shrinkage = np.mean(1 / np.maximum((projected**2).sum(axis=1), 1e-12))
        normalised = unit(projected)
        within = _covariance(normalised - class_means(normalised, labels)[0][labels])
        total = _covariance(normalised - normalised.mean(axis=0))
        step = eigh(total, within + strength * shrinkage * metric)[1][:, ::-1][:, :n_kept]
        step = step / np.linalg.norm(step, axis=0).mean()
        projected, metric = projected @ step, step.T @ metric @ step
        yield step


def learn_scda(
    samples: Floats, labels: Integers, dims: Sequence[int], ridge: float, floor: float = 0.0
) -> Floats:
    """All the steps as one (n_dims, dims[-1]) matrix, which their theorem 1 allows."""
    return reduce(np.matmul, scda_steps(samples, labels, dims, ridge, floor)).astype(np.float32)


def _covariance(deviations: Floats) -> Floats:
    return deviations.T @ deviations / len(deviations)
