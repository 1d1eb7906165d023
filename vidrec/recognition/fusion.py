"""Fusing K features into M (Kong, Wang, Wang and Wu, section III-B)."""

import numpy as np

from vidrec.recognition.vectors import class_means, unit
from vidrec.records import Floats, Integers


def learn_fusion(
    samples: Floats, labels: Integers, n_fused: int, prior: Floats | None = None, trust: float = 1
) -> Floats:
    """The (n_features, n_fused) matrix W that maximises tr(W'Sb W) / tr(W'Sw W): their eq. 4.

    `samples` is (n_samples, n_features, n_dims). Sb and Sw are the scatters between and within
    classes, taken across features. A home has too few people to measure them, so with a `prior`
    fusion matrix the data has only the weight `trust`, and the rest goes to scatters whose
    solution is the prior.
    """
    from scipy.linalg import eigh

    means, counts = class_means(samples, labels)
    spread = (means - samples.mean(axis=0)) * np.sqrt(counts)[:, None, None]
    between, within = _scatter(spread), _scatter(samples - means[labels])
    n_features = samples.shape[1]
    if prior is not None:
        ranked = unit(prior.T) * np.arange(n_fused, 0, -1)[:, None]
        between = trust * between + (1 - trust) * ranked.T @ ranked / (ranked**2).sum()
        within = trust * within + (1 - trust) * np.eye(n_features) / n_features
    directions = eigh(between, within + 1e-9 * np.eye(n_features))[1][:, ::-1][:, :n_fused]
    return (unit(directions.T).T * np.sign(directions.sum(axis=0) + 1e-12)).astype(np.float32)


def fuse(samples: Floats, fusion: Floats) -> Floats:
    """(..., n_features, n_dims) to (..., n_fused, n_dims)."""
    return fusion.T @ samples


def _scatter(deviations: Floats) -> Floats:
    """Scaled to trace 1, which changes no eigenvector. No deviation at all gives zeros."""
    scatter = (deviations @ deviations.transpose(0, 2, 1)).sum(axis=0, dtype=np.float64)
    return scatter / max(scatter.trace(), 1e-6)
