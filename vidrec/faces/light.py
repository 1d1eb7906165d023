"""The light on a face. Two people filmed in the same light look more alike than in two photos."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vidrec.faces.alignment import align
from vidrec.records import Face, Floats

# How far the brightness, redness and blueness of faces in one spot of one camera lie apart.
SAME_LIGHT = np.array([0.15, 0.035, 0.02])
NEAREST = 3  # one photo among several may have that light by chance
BLACK_LEVEL, ENOUGH_LIGHT = 8, 80  # grey levels


def light_on(face: Face) -> Floats:
    """Three numbers, in units of `SAME_LIGHT`."""
    luma, red, blue, _ = _skin_colour(face)
    luma += BLACK_LEVEL
    return np.array([math.log(luma), (red - 128) / luma, (blue - 128) / luma]) / SAME_LIGHT


def lit_share(light: Floats) -> float:
    """From 0 in the dark to 1 in enough light."""
    luma = math.exp(float(light[0]) * SAME_LIGHT[0]) - BLACK_LEVEL
    return min(max(luma / ENOUGH_LIGHT, 0.0), 1.0)


def brightness(face: Face) -> float:
    """In grey levels."""
    return _skin_colour(face)[0]


def _skin_colour(face: Face) -> Sequence[float]:
    skin = align(face.crop, face.points, 28)[11:25, 8:20]
    return cv2.mean(cv2.cvtColor(skin, cv2.COLOR_BGR2YCrCb))


def shared_light(light: Floats, others: Floats) -> float:
    """1 if the nearest few of the others are the same light, and 0 at twice that distance."""
    distances = np.sort(np.linalg.norm(others - light, axis=1))[:NEAREST]
    return float(np.clip(2 - distances, 0, 1).mean())
