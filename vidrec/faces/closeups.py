"""Finding faces in two steps: roughly in a region, then exactly in an enlarged crop."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vidrec.faces.alignment import warp
from vidrec.faces.detectors import Detection, Detector
from vidrec.faces.quality import quality, thumbnail
from vidrec.records import Box, Face, Floats, Image
from vidrec.video.picture import Picture

TILE_PX = 128
FACE_IN_TILE_PX = 58  # leaves room for a face to move by half its size
FACE_IN_CROP_PX = 104  # the recogniser sees no more detail than this
MIN_CONFIDENCE = 0.62
DAMAGED_WORTH = 0.3  # broken blocks would pass for sharp detail
STILL_SIZES_PX = (480, 1600, 160)  # a portrait, a face far away, a face that fills the photo


class CloseUp(NamedTuple):
    face: Face
    thumbnail: Floats
    confidence: float


def search(detector: Detector, picture: Picture, region: Box, scale: float) -> list[Box]:
    image, covered = picture.cut(region, scale)
    return [_in_picture(found.box, image, covered) for found in detector.detect([image])[0]]


def close_ups(detector: Detector, picture: Picture, guesses: Sequence[Box]) -> list[CloseUp]:
    """The distinct faces at or near the guesses."""
    if not guesses:
        return []
    cuts = [_cut(picture, guess) for guess in guesses]
    tiles = [warp(crop, to_tile, TILE_PX) for crop, _, to_tile in cuts]
    found = []
    for cut, detections in zip(cuts, detector.detect(tiles, FACE_IN_TILE_PX), strict=True):
        if sure := [d for d in detections if d.confidence >= MIN_CONFIDENCE]:
            found.append(_close_up(picture, *cut, min(sure, key=_off_centre)))
    return distinct(found)


def distinct(found: list[CloseUp]) -> list[CloseUp]:
    kept: list[CloseUp] = []
    for close_up in sorted(found, key=lambda close_up: -close_up.face.quality):
        if all(close_up.face.box.overlap(other.face.box) < 0.6 for other in kept):
            kept.append(close_up)
    return kept


def faces_in_still(detector: Detector, image: Image) -> list[Face]:
    """The faces in a photo, largest first."""
    picture = Picture.from_image(image)
    longest = max(image.shape[:2])
    for size_px in STILL_SIZES_PX:
        guesses = search(detector, picture, picture.bounds, min(size_px / longest, 1))
        if found := close_ups(detector, picture, guesses):
            return sorted((close_up.face for close_up in found), key=lambda face: -face.box.size)
    return []


def _cut(picture: Picture, guess: Box) -> tuple[Image, Box, Floats]:
    """A crop around a guess, what it covers, and the matrix that centres the guess in a tile."""
    side = guess.size * TILE_PX / FACE_IN_TILE_PX
    region = Box.around(*guess.centre, side, side)
    crop, covered = picture.cut(region, min(FACE_IN_CROP_PX / guess.size, 1))
    zoom = TILE_PX / side
    to_tile = np.array(
        [
            (zoom * covered.width / crop.shape[1], 0, zoom * (covered.x - region.x)),
            (0, zoom * covered.height / crop.shape[0], zoom * (covered.y - region.y)),
        ]
    )
    return crop, covered, to_tile


def _off_centre(detection: Detection) -> float:
    x, y = detection.box.centre
    return abs(complex(x, y) - complex(TILE_PX, TILE_PX) / 2) / detection.box.size


def _close_up(
    picture: Picture, crop: Image, covered: Box, to_tile: Floats, found: Detection
) -> CloseUp:
    zoom, shift = to_tile.diagonal(), to_tile[:, 2]
    points = ((found.points - shift) / zoom).astype(np.float32)
    in_crop = Box(*((found.box[:2] - shift) / zoom).tolist(), *(found.box[2:] / zoom).tolist())
    box = _in_picture(in_crop, crop, covered)
    thumb = thumbnail(crop, points)
    worth = quality(box.width, points, thumb, found.confidence) * box.overlap(picture.bounds) ** 4
    worth *= DAMAGED_WORTH if picture.damaged else 1
    return CloseUp(Face(picture.time, box, crop, points, worth), thumb, found.confidence)


def _in_picture(box: Box, image: Image, covered: Box) -> Box:
    across, down = covered.width / image.shape[1], covered.height / image.shape[0]
    return Box(
        covered.x + box.x * across, covered.y + box.y * down, box.width * across, box.height * down
    )
