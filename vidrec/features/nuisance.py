"""What SFace says about every face, by day and in dim grey noise, in thousandths.

Faces have these two directions in common whoever they belong to, and poor faces most of all. Left
in, they make a stranger at night look like anyone else at night. The command in
benchmarks/nuisance.py measures them.
"""

import numpy as np

_BY_DAY = """
    -40 -28 47 2 56 30 7 9 -30 10 -20 41 -7 12 11 -5 -37 -4 -96 -7 9 -5 17 -23 2 -17 -16 -12 2
    -15 9 20 32 -12 11 17 -13 25 4 -4 30 -15 6 13 34 -6 -20 33 -5 14 -17 -5 -2 17 -12 -16 22 -30
    -22 16 -5 58 -66 -17 34 -20 16 13 18 0 29 -11 8 -10 20 -24 -18 1 -46 -9 -10 3 -17 12 -25 0
    22 -14 -12 -4 6 38 51 47 -43 -24 -1 42 -20 9 5 -4 -21 -44 3 -21 -12 7 42 -38 37 -24 -21 -12
    46 4 -32 -1 -2 1 -21 -15 42 -8 18 -49 -20 33
"""
_BY_NIGHT = """
    -17 -28 34 -25 53 43 16 14 -24 -6 -38 50 -6 33 13 25 -40 -8 -72 -3 26 -16 17 -18 -3 -17 5
    -35 2 -32 6 -11 41 3 0 20 16 -10 0 -6 26 -12 23 4 58 -20 24 35 -15 14 -1 -24 11 1 5 -13 20
    -42 -30 14 16 23 -38 -54 46 -21 25 10 25 10 -1 -6 12 -7 9 -10 -26 -19 -41 -28 -18 -22 -16 19
    -24 -9 16 -30 -25 -4 1 18 42 51 -45 -16 -8 39 -25 18 0 -7 -6 -44 -7 -3 -10 23 34 -35 25 -8
    -17 -23 18 -17 -64 2 -12 13 -21 22 12 -12 36 -50 -38 35
"""

SFACE_NUISANCE = np.linalg.qr(np.array([_BY_DAY.split(), _BY_NIGHT.split()], np.float32).T)[0].T
"""(2, 128), orthonormal."""
