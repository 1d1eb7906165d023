"""Each person's sub-dictionaries (Kong et al., section III-C), by Aharon et al.'s K-SVD."""

import numpy as np

from vidrec.recognition.vectors import unit
from vidrec.records import Floats

ROUNDS = 8


def learn_atoms(samples: Floats, n_atoms: int, sparsity: int = 1) -> Floats:
    """Unit atoms D, (n_atoms, n_dims), that lower |samples - codes D|^2 at the given sparsity.

    Each atom points the way its samples do, so that codes can be held nonnegative later. With
    fewer samples than atoms, the atoms repeat.
    """
    atoms = _spread_out(samples, n_atoms)
    if len(samples) <= n_atoms:
        return atoms
    previous = None
    for _ in range(ROUNDS):
        codes = sparse_codes(samples, atoms, sparsity)
        if previous is not None and np.array_equal(previous, codes != 0):
            break
        previous = codes != 0
        residual = samples - codes @ atoms
        for index, users in enumerate(previous.T):
            if users.any():
                without = residual[users] + np.outer(codes[users, index], atoms[index])
                atoms[index] = _leading_direction(without)
                codes[users, index] = without @ atoms[index]
                residual[users] = without - np.outer(codes[users, index], atoms[index])
    return atoms


def sparse_codes(samples: Floats, atoms: Floats, sparsity: int) -> Floats:
    """Orthogonal matching pursuit for all samples at once: (n_samples, n_atoms)."""
    gram, fits = atoms @ atoms.T, samples @ atoms.T
    rows = np.arange(len(samples))[:, None]
    chosen = np.empty((len(samples), 0), np.intp)
    codes = np.zeros_like(fits)
    for size in range(1, min(sparsity, len(atoms)) + 1):
        gains = np.abs(fits - codes @ gram)
        gains[rows, chosen] = -1
        chosen = np.column_stack((chosen, gains.argmax(axis=1)))
        systems = gram[chosen[:, :, None], chosen[:, None, :]] + 1e-6 * np.eye(size)
        codes[rows, chosen] = np.linalg.solve(systems, fits[rows, chosen][..., None])[..., 0]
    return codes


def subspace_errors(probes: Floats, atoms: Floats) -> Floats:
    """Their eq. 5 as printed, with codes of either sign, summed over the fused features.

    `probes` is (n_probes, n_fused, n_dims), `atoms` is (n_people, n_fused, n_atoms, n_dims), and
    the result is (n_probes, n_people).
    """
    n_people, n_fused, n_atoms, n_dims = atoms.shape
    _, strengths, bases = np.linalg.svd(atoms, full_matrices=False)
    bases = bases * (strengths > 1e-4)[..., None]
    explained = sum(
        ((probes[:, m] @ bases[:, m].reshape(-1, n_dims).T) ** 2).reshape(-1, n_people, n_atoms)
        for m in range(n_fused)
    )
    return (probes**2).sum(axis=(1, 2))[:, None] - np.sum(explained, axis=2)


def _spread_out(samples: Floats, count: int) -> Floats:
    """The most typical sample, then each time the one least like those already taken."""
    directions = unit(samples)
    taken = [int((directions @ directions.mean(axis=0)).argmax())]
    while len(taken) < count:
        taken.append(int((directions @ directions[taken].T).max(axis=1).argmin()))
    return directions[taken]


def _leading_direction(rows: Floats) -> Floats:
    """The first right singular vector, through the smaller Gram matrix."""
    mixture = np.linalg.eigh(rows @ rows.T)[1][:, -1]
    return unit(mixture @ rows) * (1 if mixture.sum() >= 0 else -1)
