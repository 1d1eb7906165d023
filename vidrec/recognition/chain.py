"""The two papers as one chain: fuse, project, weigh, reconstruct."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vidrec.recognition.dictionary import learn_atoms
from vidrec.recognition.fusion import fuse, learn_fusion
from vidrec.recognition.scda import learn_scda
from vidrec.recognition.vectors import unit
from vidrec.records import Floats, Integers

MAX_CANDIDATES = 256  # in a larger gallery, those whose mean is nearest to a probe
FUSION_TRUST_PEOPLE = 100  # a gallery of this size counts as much as the prior fusion
SCDA_STEPS = 2


@dataclass(frozen=True, slots=True)
class Recipe:
    """An engine's settings for the chain."""

    fusion: tuple[tuple[float, ...], ...]
    """Each fused feature's weights over the features, before a gallery refines them."""
    ridge: float
    """See `scda_steps`."""
    n_atoms: int
    evenness: float
    """See `similarities`."""


@dataclass(frozen=True, eq=False)
class Space:
    """Where faces are compared."""

    fusion: Floats
    """(n_features, n_fused)"""
    projections: Floats
    """(n_fused, n_dims, n_projected)"""

    def project(self, features: Floats) -> Floats:
        """(..., n_features, n_dims) to unit vectors (..., n_fused, n_projected)."""
        fused = fuse(features.reshape(-1, *features.shape[-2:]), self.fusion)
        projected = (fused.swapaxes(0, 1) @ self.projections).swapaxes(0, 1)
        return unit(projected).reshape(*features.shape[:-2], *projected.shape[1:])


def learn_space(samples: Floats, labels: Integers, recipe: Recipe) -> Space:
    """From (n_samples, n_features, n_dims), with labels 0 to n_people - 1.

    Every dimension is kept and nothing is centred: what does not tell the enrolled people apart
    is what tells a stranger from them, and two centred people would be opposite vectors.
    """
    prior = np.array(recipe.fusion).T
    others, n_dims = int(labels.max()), samples.shape[2]
    fusion = learn_fusion(
        samples, labels, prior.shape[1], prior, trust=others / (others + FUSION_TRUST_PEOPLE)
    )
    projections = [
        learn_scda(fused, labels, [n_dims] * SCDA_STEPS, recipe.ridge, floor=1 / n_dims)
        for fused in fuse(samples, fusion).swapaxes(0, 1)
    ]
    return Space(fusion, np.stack(projections))


def learn_template(projected: Floats, n_atoms: int) -> Floats:
    """One person's mean and then their atoms: (n_fused, 1 + n_atoms, n_projected)."""
    return np.stack(
        [
            np.vstack((unit(samples.mean(axis=0)), learn_atoms(samples, n_atoms)))
            for samples in projected.swapaxes(0, 1)
        ]
    )


def pad_groups(groups: Sequence[Floats]) -> Floats:
    """Stack groups of different sizes. A probe of zeros gets no weight."""
    padded = np.zeros((len(groups), max(map(len, groups)), *groups[0].shape[1:]), np.float32)
    for slot, group in zip(padded, groups, strict=True):
        slot[: len(group)] = group
    return padded


@dataclass(frozen=True, eq=False)
class Classifier:
    space: Space
    templates: Floats
    """(n_people, n_fused, 1 + n_atoms, n_projected)"""
    evenness: float

    @cached_property
    def _means(self) -> Floats:
        return np.ascontiguousarray(self.templates[:, :, 0].reshape(len(self.templates), -1))

    def score(self, groups: Floats, limit: int = MAX_CANDIDATES) -> tuple[Integers, Floats]:
        """Each group's candidates and their similarities, best first: two (n_groups, n) arrays.

        `groups` is (n_groups, n_probes, n_features, n_dims).
        """
        from vidrec.recognition.kernel import similarities  # numba is slow to import

        probes = self.space.project(groups)
        n_groups, n_probes, n_fused, n_dims = probes.shape
        candidates = self._candidates(probes, limit)
        people, slots = np.unique(candidates, return_inverse=True)
        templates = self.templates[people]
        atoms = templates[:, :, 1:].astype(np.float64)
        by_feature = probes.transpose(2, 0, 1, 3)
        fits = by_feature.reshape(n_fused, -1, n_dims) @ (
            templates.swapaxes(0, 1).reshape(n_fused, -1, n_dims).swapaxes(1, 2)
        )
        scores = similarities(
            np.ascontiguousarray((by_feature @ by_feature.swapaxes(2, 3)).swapaxes(0, 1)),
            fits.reshape(n_fused, n_groups, n_probes, len(people), -1),
            atoms @ atoms.swapaxes(2, 3),
            slots.reshape(candidates.shape),
            self.evenness,
        )
        order = np.argsort(-scores, axis=1, kind="stable")
        return np.take_along_axis(candidates, order, 1), np.take_along_axis(scores, order, 1)

    def _candidates(self, probes: Floats, limit: int) -> Integers:
        n_groups, n_probes = probes.shape[:2]
        if len(self.templates) <= limit:
            return np.tile(np.arange(len(self.templates)), (n_groups, 1))
        nearness = probes.reshape(n_groups * n_probes, -1) @ self._means.T
        nearest = nearness.reshape(n_groups, n_probes, -1).max(axis=1)
        return np.argpartition(-nearest, limit, axis=1)[:, :limit]
