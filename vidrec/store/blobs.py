"""Arrays, faces and tracks as bytes. These layouts are part of the store's format."""

import struct
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from vidrec.faces.tracker import Stretch
from vidrec.records import Box, Face, Floats
from vidrec.video.photos import from_jpeg, to_jpeg

_LENGTH = struct.Struct("<I")
_SHAPE = struct.Struct("<3I")
_FACE = struct.Struct("<16d")  # time, quality, box, five points; then the crop as a picture file
_STRETCH = struct.Struct("<10dI?")  # time and box at each end, looks, sure; then the faces


def pack_array(array: Floats) -> bytes:
    """Up to three axes, in half precision, which is finer than any feature's noise."""
    return _SHAPE.pack(*array.shape, *[0] * (3 - array.ndim)) + array.astype("<f2").tobytes()


def unpack_array(blob: bytes) -> Floats:
    """Still in half precision: converting many arrays at once is faster."""
    shape = [side for side in _SHAPE.unpack_from(blob) if side]
    return np.frombuffer(blob, "<f2", offset=_SHAPE.size).reshape(shape)


def pack_faces(faces: Iterable[Face], lossless: bool = False) -> bytes:
    return _join(
        _FACE.pack(face.time, face.quality, *face.box, *face.points.ravel())
        + (cv2.imencode(".png", face.crop)[1].tobytes() if lossless else to_jpeg(face.crop))
        for face in faces
    )


def unpack_faces(blob: bytes) -> list[Face]:
    faces = []
    for part in _split(blob):
        time, quality, *numbers = _FACE.unpack_from(part)
        points = np.array(numbers[4:], np.float32).reshape(5, 2)
        faces.append(Face(time, Box(*numbers[:4]), from_jpeg(part[_FACE.size :]), points, quality))
    return faces


def first_jpeg(faces: bytes) -> bytes:
    return next(_split(faces))[_FACE.size :]


def pack_stretches(stretches: Iterable[Stretch]) -> bytes:
    """Lossless, so that a scan that resumes sees what it would have seen."""
    return _join(
        _STRETCH.pack(s.first[0], *s.first[1], s.last[0], *s.last[1], s.looks, s.sure)
        + pack_faces(s.probes, lossless=True)
        for s in stretches
    )


def unpack_stretches(blob: bytes) -> list[Stretch]:
    stretches = []
    for part in _split(blob):
        *ends, looks, sure = _STRETCH.unpack_from(part)
        first, last = (ends[0], Box(*ends[1:5])), (ends[5], Box(*ends[6:]))
        stretches.append(Stretch(first, last, unpack_faces(part[_STRETCH.size :]), looks, sure))
    return stretches


def _join(parts: Iterable[bytes]) -> bytes:
    return b"".join(_LENGTH.pack(len(part)) + part for part in parts)


def _split(blob: bytes) -> Iterator[bytes]:
    end = 0
    while end < len(blob):
        start = end + _LENGTH.size
        end = start + _LENGTH.unpack_from(blob, end)[0]
        yield blob[start:end]
