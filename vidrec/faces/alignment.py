"""Turning and scaling a face so that its five points lie where the recogniser expects them."""

import cv2
import numpy as np

from vidrec.records import Floats, Image

ALIGNED_PX = 112
TEMPLATE = np.array(
    [
        (38.2946, 51.6963),
        (73.5318, 51.5014),
        (56.0252, 71.7366),
        (41.5493, 92.3655),
        (70.7299, 92.2041),
    ]
)
"""ArcFace's five points in a square of `ALIGNED_PX`."""


def similarity(points: Floats, targets: Floats) -> Floats:
    """The (2, 3) rotation, scale and shift that brings points nearest to targets.

    With points as complex numbers this is a straight-line fit, z -> a z + b.
    """
    source, target = points @ (1, 1j), targets @ (1, 1j)
    centred = source - source.mean()
    a = np.vdot(centred, target) / np.vdot(centred, centred)
    b = target.mean() - a * source.mean()
    return np.array([(a.real, -a.imag, b.real), (a.imag, a.real, b.imag)])


def align(crop: Image, points: Floats, side_px: int = ALIGNED_PX) -> Image:
    matrix = similarity(points, TEMPLATE * (side_px / ALIGNED_PX))
    return warp(crop, matrix, side_px)


def mirrored(crop: Image, points: Floats) -> tuple[Image, Floats]:
    """The eyes change places, and so do the corners of the mouth."""
    return crop[:, ::-1].copy(), points[[1, 0, 2, 4, 3]] * (-1, 1) + (crop.shape[1] - 1, 0)


def warp(image: Image, matrix: Floats, side_px: int) -> Image:
    warped = cv2.warpAffine(image, matrix, (side_px, side_px), borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(warped, np.uint8)
