"""Render the sample clips from two portraits: python -m samples.render. The tests use it too."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

SAMPLES = Path(__file__).parent
FACE_SHARE = 0.4  # of a portrait's width


class Walk(NamedTuple):
    """A portrait that comes nearer. Places are shares of the picture's width."""

    portrait: str
    start: float
    end: float
    from_x: float = 0.45
    to_x: float = 0.55
    from_px: float = 70
    to_px: float = 100


@cache
def portrait(name: str) -> tuple[np.ndarray, np.ndarray]:
    """The image, and a soft mask around the head."""
    image = cv2.imread(str(SAMPLES / "portraits" / f"{name}.jpg"))
    mask = cv2.ellipse(np.zeros((256, 256), np.float32), (128, 122), (82, 112), 0, 0, 360, 1, -1)
    return image, cv2.GaussianBlur(mask, (0, 0), 4)


def hallway(width: int, height: int) -> np.ndarray:
    image = np.empty((height, width, 3), np.uint8)
    image[:] = np.linspace((168, 176, 184), (104, 112, 124), height)[:, None]
    cv2.rectangle(
        image, (width * 3 // 8, height // 10), (width * 5 // 8, height), (70, 88, 112), -1
    )
    return image


def frames(walks: Sequence[Walk], seconds: float, size=(640, 360), fps=12) -> Iterator[np.ndarray]:
    backdrop = hallway(*size)
    for index in range(round(seconds * fps)):
        time, frame = index / fps, backdrop.copy()
        for walk in walks:
            if walk.start <= time < walk.end:
                frame = _with_walker(frame, walk, time)
        yield frame


def _with_walker(frame: np.ndarray, walk: Walk, time: float) -> np.ndarray:
    height, width = frame.shape[:2]
    x = width * np.interp(time, (walk.start, walk.end), (walk.from_x, walk.to_x))
    face_px = np.interp(time, (walk.start, walk.end), (walk.from_px, walk.to_px))
    sway = np.sin(4 * time) * (walk.from_px != walk.to_px)
    y = 0.42 * height + 3 * sway
    body = (round(1.2 * face_px), round(1.6 * face_px))
    cv2.ellipse(frame, (round(x), round(y + 2.4 * face_px)), body, 0, 0, 360, (70, 50, 40), -1)
    matrix = cv2.getRotationMatrix2D((128, 128), 2 * sway, face_px / (256 * FACE_SHARE))
    matrix[:, 2] += (x - 128, y - 128)
    head, mask = (cv2.warpAffine(part, matrix, (width, height)) for part in portrait(walk.portrait))
    return cv2.blendLinear(head, frame, mask, 1 - mask)


def render(
    path: Path, walks: Sequence[Walk], seconds: float, size=(640, 360), fps=12, **options
) -> Path:
    options = {"crf": "23", "g": str(fps), "bf": "0", "preset": "veryfast", **options}
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, options, width=size[0], height=size[1])
        for image in frames(walks, seconds, size, fps):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    return path


if __name__ == "__main__":
    render(
        SAMPLES / "people" / "Eileen Collins.mp4", [Walk("collins", 0, 2, 0.5, 0.52, 80, 110)], 2
    )
    visits = [Walk("collins", 1, 7, 0.15, 0.35), Walk("hopper", 4, 10, 0.85, 0.65)]
    render(SAMPLES / "hallway.mp4", visits, 11)
