"""What SFace says about every face, by day and in dim grey noise, in thousandths.

Faces have these two directions in common whoever they belong to, and poor faces most of all. Left
in, they make a stranger at night look like anyone else at night. The command in
benchmarks/nuisance.py measures them.
"""

import numpy as np

_BY_DAY = """
    -43 -32 46 3 58 27 6 12 -25 7 -19 41 -4 15 10 -5 -38 -4 -102 -6 5 -5 16 -24 0 -20 -19 -16 4
    -18 9 18 34 -16 7 17 -12 22 5 -5 34 -14 4 11 38 -2 -22 33 -7 13 -14 -6 -4 17 -13 -20 22 -33
    -22 21 -6 58 -67 -18 30 -21 20 12 17 -1 31 -10 8 -12 19 -28 -19 -5 -47 -9 -11 -1 -18 14 -28
    -1 21 -17 -11 -6 11 40 49 46 -42 -25 1 44 -20 8 3 -6 -23 -42 4 -22 -9 7 40 -36 40 -28 -20
    -15 46 4 -31 -3 3 4 -20 -17 43 -5 20 -50 -24 34
"""
_BY_NIGHT = """
    -20 -25 37 -36 52 31 32 18 -26 -7 -45 40 -7 28 15 49 -47 -11 -78 -4 24 -16 32 -14 -6 -19 -1
    -51 31 -48 -1 -15 28 -8 1 8 8 -27 12 -12 42 -26 19 -7 63 -25 32 37 -25 -10 13 -42 19 -3 0
    -17 35 -40 -28 22 40 5 -27 -64 44 -24 37 6 20 20 7 -6 4 -12 -9 -3 -33 -35 -55 -42 -19 -21
    -21 9 -30 -20 29 -42 -26 -15 1 -8 41 44 -40 -12 2 54 -31 29 -3 -12 1 -36 -5 -14 -23 31 46
    -46 19 8 -12 -23 6 -11 -82 -9 -10 2 -27 1 11 -12 39 -40 -58 42
"""

SFACE_NUISANCE = np.linalg.qr(np.array([_BY_DAY.split(), _BY_NIGHT.split()], np.float32).T)[0].T
"""(2, 128), orthonormal."""
