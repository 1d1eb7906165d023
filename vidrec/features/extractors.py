"""Faces to arrays of shape (n_faces, n_features, n_dims)."""

from collections.abc import Sequence
from typing import Protocol

import cv2
import numpy as np

from vidrec.faces.alignment import align, mirrored
from vidrec.faces.detectors import Detector
from vidrec.faces.levelling import levelled
from vidrec.features.ten import standardised, ten_features
from vidrec.networks.runtime import Network
from vidrec.records import Face, Floats, Image


class Extractor(Protocol):
    def glance(self, faces: Sequence[Face]) -> Floats:
        """The features at their cheapest."""

    def complete(self, faces: Sequence[Face], glanced: Floats) -> Floats:
        """The features at their best, given those of a glance."""


def full_features(extractor: Extractor, faces: Sequence[Face]) -> Floats:
    return extractor.complete(faces, extractor.glance(faces))


class Embeddings:
    """A network's embeddings of two views: the face as seen, and mirrored."""

    def __init__(
        self,
        network: Network,
        detector: Detector,
        mean: float = 0,
        scale: float = 1,
        rgb: bool = True,
        batch: int = 6,
        nuisance: Floats | None = None,
    ) -> None:
        """`nuisance` holds orthonormal rows: directions that say nothing of who it is."""
        self._network, self._detector, self._nuisance = network, detector, nuisance
        self._mean, self._scale, self._rgb, self._batch = mean, scale, rgb, batch

    def glance(self, faces: Sequence[Face]) -> Floats:
        """The first view stands in for the second."""
        seen = self._embed([self._aligned(face.crop, face.points) for face in faces])
        return np.stack((seen, seen), axis=1)

    def complete(self, faces: Sequence[Face], glanced: Floats) -> Floats:
        views = [self._aligned(*mirrored(face.crop, face.points)) for face in faces]
        return np.stack((glanced[:, 0], self._embed(views)), axis=1)

    def _aligned(self, crop: Image, points: Floats) -> Image:
        return align(crop, levelled(self._detector, crop, points))

    def _embed(self, images: Sequence[Image]) -> Floats:
        planes = np.stack(images)[..., :: -1 if self._rgb else 1].transpose(0, 3, 1, 2)
        pixels = (np.ascontiguousarray(planes, np.float32) - self._mean) / self._scale
        starts = range(0, len(pixels), self._batch)
        vectors = np.concatenate([self._network(pixels[i : i + self._batch])[0] for i in starts])
        if self._nuisance is not None:
            vectors -= vectors @ self._nuisance.T @ self._nuisance
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class TenFeatures:
    """Kong et al.'s features of the middle of the face, clear of hair and background."""

    WINDOW = np.s_[22:108, 20:92]
    WIDTH, HEIGHT = 36, 42

    def glance(self, faces: Sequence[Face]) -> Floats:
        aligned = (align(face.crop, face.points)[self.WINDOW] for face in faces)
        return np.stack(
            [self.of_grey(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)) for image in aligned]
        )

    def complete(self, faces: Sequence[Face], glanced: Floats) -> Floats:
        return glanced

    def of_grey(self, grey: np.ndarray) -> Floats:
        small = cv2.resize(grey, (self.WIDTH, self.HEIGHT), interpolation=cv2.INTER_AREA)
        maps = ten_features(np.asarray(small, np.uint8)).astype(np.float32)
        # The maps are smooth, so halving them loses little and makes learning 64 times cheaper.
        return standardised(
            maps.reshape(10, self.HEIGHT // 2, 2, self.WIDTH // 2, 2).sum(axis=(2, 4))
        )
