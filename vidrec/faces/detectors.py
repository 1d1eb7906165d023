"""The two face detectors."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from vidrec.networks.runtime import Network
from vidrec.records import Box, Floats, Image


class Detection(NamedTuple):
    box: Box
    points: Floats
    """(5, 2), as in `Face`."""
    confidence: float


class Detector(Protocol):
    def detect(
        self, images: Sequence[Image], size_px: float | None = None
    ) -> list[list[Detection]]:
        """The faces in each of some images of one shape. `size_px` is the size to expect."""


class YuNet:
    """Wu, Peng and Yu's detector, which knows faces of about 10 to 300 px."""

    STRIDES = (8, 16, 32)
    MIN_CONFIDENCE = 0.5

    def __init__(self, network: Network) -> None:
        self._network = network

    def detect(
        self, images: Sequence[Image], size_px: float | None = None
    ) -> list[list[Detection]]:
        height, width = images[0].shape[:2]
        batch = np.zeros((len(images), 3, height + -height % 32, width + -width % 32), np.float32)
        for slot, image in zip(batch, images, strict=True):
            slot[:, :height, :width] = image.transpose(2, 0, 1)
        outputs = self._network(batch)
        anchors = np.concatenate(
            [
                self._decode(outputs[level::3], stride, batch.shape)
                for level, stride in enumerate(self.STRIDES)
            ]
        )
        return [_vote(anchors[anchors[:, 0] == index, 1:]) for index in range(len(images))]

    def _decode(self, outputs: list[Floats], stride: int, shape: tuple[int, ...]) -> Floats:
        """Rows of image index, confidence, centre, size and five points."""
        kind, presence, boxes, points = (output[0] for output in outputs)
        squared = (kind * presence).ravel()
        hits = np.flatnonzero(squared >= self.MIN_CONFIDENCE**2)
        rows = np.empty((len(hits), 16), np.float32)
        if len(hits):
            grid = (shape[0], shape[2] // stride, shape[3] // stride)
            rows[:, 0], row, column = np.unravel_index(hits, grid)
            rows[:, 1] = np.sqrt(squared[hits])
            rows[:, 2:6], rows[:, 6:] = boxes[hits], points[hits]
            rows[:, 2::2] += column[:, None]
            rows[:, 3::2] += row[:, None]
            rows[:, 4:6] = np.exp(boxes[hits, 2:])
            rows[:, 2:] *= stride
        return rows


def _vote(anchors: Floats) -> list[Detection]:
    """Average the anchors that see one face: steadier points than the best anchor alone gives."""
    detections = []
    while len(anchors):
        best = anchors[anchors[:, 0].argmax()]
        same = (np.abs(anchors[:, 1:3] - best[1:3]) <= 0.4 * best[3:5]).all(axis=1)
        weights = anchors[same, 0] ** 8
        mean = weights @ anchors[same] / weights.sum()
        box = Box.around(*mean[1:5].tolist())
        detections.append(Detection(box, mean[5:].reshape(5, 2), float(best[0])))
        anchors = anchors[~same]
    return detections


class Haar:
    """Viola and Jones's cascade. It finds no points, so it gives an average face's."""

    CASCADE = "haarcascade_frontalface_alt2.xml"
    FACE_IN_WINDOW = Box(0.11, 0.02, 0.78, 1.0)  # so that both detectors mean the same by width
    POINTS_IN_WINDOW = np.array(
        [(0.315, 0.39), (0.685, 0.39), (0.5, 0.60), (0.35, 0.80), (0.65, 0.80)], np.float32
    )
    SURE_VOTES = 12

    def __init__(self) -> None:
        self._local = threading.local()  # a cascade keeps state while it runs

    def detect(
        self, images: Sequence[Image], size_px: float | None = None
    ) -> list[list[Detection]]:
        if not hasattr(self._local, "cascade"):
            folder = Path(cv2.__file__).parent / "data"
            self._local.cascade = cv2.CascadeClassifier(str(folder / self.CASCADE))
        return [self._detect(image, size_px) for image in images]

    def _detect(self, image: Image, size_px: float | None) -> list[Detection]:
        # A known size leaves time for fine steps, and the mean of many votes is a steadier box.
        low, high, step = (0.85 * size_px, 1.55 * size_px, 1.04) if size_px else (24, 0, 1.2)
        windows, votes = self._local.cascade.detectMultiScale2(
            cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
            scaleFactor=step,
            minNeighbors=2,
            minSize=(round(low),) * 2,
            maxSize=(round(high),) * 2,
        )
        inset = self.FACE_IN_WINDOW
        return [
            Detection(
                Box(
                    x + inset.x * side, y + inset.y * side, inset.width * side, inset.height * side
                ),
                self.POINTS_IN_WINDOW * side + (x, y),
                0.5 + 0.45 * min(count / self.SURE_VOTES, 1),
            )
            for (x, y, side, _), count in zip(
                np.array(windows).tolist(), np.array(votes).tolist(), strict=True
            )
        ]
