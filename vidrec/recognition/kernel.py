"""The work done for each candidate, on small Gram matrices alone, compiled by numba."""

import numba
import numpy as np

from vidrec.records import Floats, Integers

TOLERANCE = 1e-9
JITTER = 1e-7  # keeps the Gram matrix of two equal vectors solvable


@numba.njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def nnls(gram: Floats, target: Floats, out: Floats, scratch: Floats) -> None:
    """Write to `out` the w >= 0 that minimises |g - P w|^2, given `gram` = P'P and `target` = P'g.

    This is Lei et al.'s eq. 13. Their multiplicative update needs nonnegative inner products,
    which features do not have, so this is Lawson and Hanson's active-set method, which is exact.
    `scratch` is at least (n + 2, n + 1).
    """
    n = len(target)
    free, trial = scratch[n], scratch[n + 1]
    for i in range(n):
        out[i] = free[i] = 0
    for _ in range(3 * n):
        entering, steepest = -1, TOLERANCE
        for i in range(n):
            slope = target[i]
            for j in range(n):
                slope -= gram[i, j] * out[j]
            if not free[i] and slope > steepest:
                entering, steepest = i, slope
        if entering < 0:
            return
        free[entering] = 1
        while True:
            _solve_free(gram, target, free, scratch, trial)
            # Go towards the trial solution as far as every weight stays nonnegative.
            leaving, share = -1, 1.0
            for i in range(n):
                if free[i] and trial[i] < 0 and out[i] / (out[i] - trial[i]) <= share:
                    leaving, share = i, out[i] / (out[i] - trial[i])
            for i in range(n):
                out[i] += share * (trial[i] - out[i])
            if leaving < 0:
                break
            out[leaving] = free[leaving] = 0


@numba.njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _solve_free(gram: Floats, target: Floats, free: Floats, system: Floats, out: Floats) -> None:
    """Least squares over the free weights, with the others at zero, by Gaussian elimination."""
    n = len(target)
    for i in range(n):
        for j in range(n):
            system[i, j] = gram[i, j] * free[i] * free[j]
        system[i, i] += JITTER if free[i] else 1.0
        system[i, n] = target[i] * free[i]
    for i in range(n):
        for row in range(i + 1, n):
            if free[i] and free[row]:
                factor = system[row, i] / system[i, i]
                for j in range(i, n + 1):
                    system[row, j] -= factor * system[i, j]
    for i in range(n - 1, -1, -1):
        rest = system[i, n]
        for j in range(i + 1, n):
            rest -= system[i, j] * out[j]
        out[i] = rest / system[i, i]


@numba.njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def learn_weights(gram: Floats, targets: Floats) -> Floats:
    """`nnls` for each row of `targets`."""
    weights, scratch = np.empty(targets.shape), np.empty((len(gram) + 2, len(gram) + 1))
    for row in range(len(targets)):
        nnls(gram, targets[row], weights[row], scratch)
    return weights


@numba.njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def similarities(
    probe_grams: Floats, fits: Floats, atom_grams: Floats, candidates: Integers, evenness: float
) -> Floats:
    """How well each candidate reconstructs each group's weighted probe, from 0 to 1.

    probe_grams: (n_groups, n_fused, n_probes, n_probes), of unit probes or zero padding.
    fits: (n_fused, n_groups, n_probes, n_people, 1 + n_atoms), with each mean and then its atoms.
    atom_grams: (n_people, n_fused, n_atoms, n_atoms).
    candidates: (n_groups, n_candidates), indices of people. The result has this shape.

    The result is sqrt(1 - e), where e is the mean of Kong et al.'s eq. 5 over the fused features,
    with nonnegative codes. `evenness` is a ridge on the weights: raising it trades their power
    to drop a bad probe for the noise that a plain mean averages away.
    """
    n_groups, n_fused, n_probes, _ = probe_grams.shape
    n_atoms = atom_grams.shape[2]
    size = max(n_probes, n_atoms)
    scratch, gram = np.empty((size + 2, size + 1)), np.empty((n_probes, n_probes))
    target, weights = np.empty(n_probes), np.empty(n_probes)
    fit, code = np.empty(n_atoms), np.empty(n_atoms)
    result = np.zeros(candidates.shape, np.float32)
    for group in range(n_groups):
        for i in range(n_probes):
            for j in range(n_probes):
                gram[i, j] = n_fused * evenness * (i == j)
                for m in range(n_fused):
                    gram[i, j] += probe_grams[group, m, i, j]
        for rank, person in enumerate(candidates[group]):
            for i in range(n_probes):
                target[i] = 0
                for m in range(n_fused):
                    target[i] += fits[m, group, i, person, 0]
            nnls(gram, target, weights, scratch)
            explained = 0.0
            for m in range(n_fused):
                squared_length = 0.0
                for i in range(n_probes):
                    for j in range(n_probes):
                        squared_length += weights[i] * probe_grams[group, m, i, j] * weights[j]
                if squared_length <= 0:  # all-zero weights: nothing here is like this person
                    continue
                for atom in range(n_atoms):
                    fit[atom] = 0
                    for i in range(n_probes):
                        fit[atom] += weights[i] * fits[m, group, i, person, 1 + atom]
                nnls(atom_grams[person, m], fit, code, scratch)
                for atom in range(n_atoms):
                    explained += code[atom] * fit[atom] / squared_length
            result[group, rank] = np.sqrt(max(explained, 0.0) / n_fused)
    return result
