"""How much a face is worth to the recogniser, from the face alone."""

import math

import cv2
import numpy as np

from vidrec.faces.alignment import align
from vidrec.records import Floats, Image

THUMBNAIL_PX = 56
HALF_WORTH_PX = 30  # the width at which a sharp, frontal face has half the quality of a large one
SHARP = 0.48  # `sharpness` of a well-focused face
PROFILE_TURN = 0.55  # `turn` at which a face has lost most of its worth


def thumbnail(crop: Image, points: Floats) -> Floats:
    """The middle of the aligned face in grey, with mean 0 and length 1."""
    grey = cv2.cvtColor(align(crop, points, THUMBNAIL_PX), cv2.COLOR_BGR2GRAY)
    middle = grey[16:52, 12:44].astype(np.float32)
    middle -= middle.mean()
    return middle / (np.linalg.norm(middle) + 1e-6)


def sharpness(thumb: Floats) -> float:
    """Detail as a share of contrast. Motion blurs one direction, so both must have some."""
    down, across = thumb[1:] - thumb[:-1], thumb[:, 1:] - thumb[:, :-1]
    return float(np.linalg.norm(down) ** 0.75 * np.linalg.norm(across) ** 0.25)


def turn(points: Floats) -> float:
    """How far the nose is off the middle of the face, in distances between the eyes."""
    eye, other_eye, nose, corner, other_corner = (complex(*point) for point in points.tolist())
    middle = (eye + other_eye + corner + other_corner) / 4
    return abs(((nose - middle) / (other_eye - eye or 1)).real)


def quality(width_px: float, points: Floats, thumb: Floats, confidence: float) -> float:
    size = width_px**2 / (width_px**2 + HALF_WORTH_PX**2)
    focus = min(sharpness(thumb) / SHARP, 1) ** 1.2
    pose = math.exp(-((turn(points) / PROFILE_TURN) ** 2))
    # The detector doubts faces that are covered, cut off or badly lit.
    return size * focus * pose * min(confidence / 0.94, 1) ** 4
