"""Finding a probe's five points once more, from closer up.

In a tile small enough for tracking, YuNet reports a third of a head's tilt or less, and a face
that is left tilted matches nobody.
"""

import cmath
import math

import cv2
import numpy as np

from vidrec.faces.alignment import TEMPLATE, similarity, warp
from vidrec.faces.detectors import Detector
from vidrec.records import Floats, Image

TILE_PX = 160
POINTS_IN_TILE = (TEMPLATE - (56, 62)) * 1.4 + TILE_PX / 2
MAX_PASSES = 3
LEVEL_RADIANS = math.radians(4)  # a pass that turns the face by less is the last
MAX_SHIFT_PX = 30  # points further off than this are a neighbour's


def levelled(detector: Detector, crop: Image, points: Floats) -> Floats:
    """Better points in the crop, or the same if the face is not found again."""
    for _ in range(MAX_PASSES):
        to_tile = similarity(points, POINTS_IN_TILE)
        found = [face.points for face in detector.detect([warp(crop, to_tile, TILE_PX)])[0]]
        nearest = min(found, key=_shift_px, default=None)
        if nearest is None or _shift_px(nearest) > MAX_SHIFT_PX:
            break
        points = np.asarray(cv2.transform(nearest[None], cv2.invertAffineTransform(to_tile))[0])
        turn = complex(*similarity(nearest, POINTS_IN_TILE)[:, 0])
        if abs(cmath.phase(turn)) < LEVEL_RADIANS:
            break
    return points


def _shift_px(points: Floats) -> float:
    return float(np.linalg.norm(points - POINTS_IN_TILE, axis=1).mean())
