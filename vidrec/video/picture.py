"""An upright picture that stays in the decoder's planes until a part of it is needed in colour."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from vidrec.records import Box, Image


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """Limited-range YUV 4:2:0 with square pixels and even sides. Never draw on the planes."""

    time: float
    luma: Image
    blue: Image
    red: Image
    damaged: bool = False

    @classmethod
    def from_image(cls, image: Image, time: float = 0.0) -> Self:
        height, width = image.shape[0] & ~1, image.shape[1] & ~1
        planes = cv2.cvtColor(image[:height, :width], cv2.COLOR_BGR2YUV_I420).astype(np.uint8)
        blue, red = planes[height:].reshape(2, height // 2, width // 2)
        return cls(time, planes[:height], blue, red)

    @property
    def bounds(self) -> Box:
        return Box(0, 0, self.luma.shape[1], self.luma.shape[0])

    def cut(self, region: Box, scale: float = 1.0) -> tuple[Image, Box]:
        """A region in colour, and what it really covers once clipped to the picture."""
        rows, columns = self.blue.shape
        left = min(max(int(region.x / 2), 0), columns - 1)
        top = min(max(int(region.y / 2), 0), rows - 1)
        right = min(max(round((region.x + region.width) / 2), left + 1), columns)
        bottom = min(max(round((region.y + region.height) / 2), top + 1), rows)
        width, height = (max(round(side * scale), 1) for side in (right - left, bottom - top))

        luma = resize(self.luma[2 * top : 2 * bottom, 2 * left : 2 * right], 2 * width, 2 * height)
        blue = resize(self.blue[top:bottom, left:right], width, height)
        red = resize(self.red[top:bottom, left:right], width, height)
        planes = np.concatenate((luma, blue, red), axis=None).reshape(3 * height, 2 * width)
        image = np.asarray(cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420), np.uint8)
        return image, Box(2 * left, 2 * top, 2 * (right - left), 2 * (bottom - top))


def resize(image: Image, width: int, height: int) -> Image:
    """Resize without aliasing. Bilinear is much the fastest, and is sound down to half size."""
    if image.shape[:2] == (height, width):
        return image
    method = cv2.INTER_LINEAR if 2 * width >= image.shape[1] else cv2.INTER_AREA
    return np.asarray(cv2.resize(image, (width, height), interpolation=method), np.uint8)
