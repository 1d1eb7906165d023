"""The frozen types that cross the borders between folders."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vidrec.errors import UsageError

Image: TypeAlias = NDArray[np.uint8]
"""(height, width, 3) in BGR order, or (height, width) for grey."""

Floats: TypeAlias = NDArray[np.floating]
Integers: TypeAlias = NDArray[np.integer]


class Box(NamedTuple):
    """A rectangle in pixels of the picture as it is displayed."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> Self:
        return cls(x - width / 2, y - height / 2, width, height)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def size(self) -> float:
        """The side of a square of the same area: steadier than the width when a head turns."""
        return (self.width * self.height) ** 0.5

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that lies inside the other."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(width, 0) * max(height, 0) / min(self.size, other.size) ** 2


@dataclass(frozen=True, slots=True, eq=False)
class Face:
    """One face in one picture."""

    time: float
    box: Box
    crop: Image
    """The face with a margin, so that any engine can find it again."""
    points: Floats
    """(5, 2) in `crop`: the eyes, the nose and the corners of the mouth, left to right."""
    quality: float
    """From 0 to 1, by size, sharpness and pose. It never depends on who is enrolled."""


class Group(NamedTuple):
    """The features of one visit's probes, and what its best face was like."""

    features: Floats
    """(n_probes, n_features, n_dims)"""
    width_px: float
    quality: float
    light: Floats
    strictness: float = 0.0
    """It stays with the group, so that judging it again gives no name that was withheld."""


class Verdict(StrEnum):
    KNOWN = "known"
    STRANGER = "stranger"
    UNCLEAR = "unclear"

    @classmethod
    def named(cls, text: str) -> "Verdict":
        try:
            return cls(text.strip().lower().removesuffix("s"))
        except ValueError:
            raise UsageError("a verdict is known, stranger or unclear") from None


@dataclass(frozen=True, slots=True)
class Judgement:
    """What the gallery makes of a group of probes."""

    verdict: Verdict
    nearest: str | None = None
    score: float | None = None
    needed: float = 0.0
    """The score that would name the nearest person."""
    ignored: bool = False
    """A stranger whom the operator asked not to hear about."""

    @property
    def name(self) -> str | None:
        return self.nearest if self.verdict is Verdict.KNOWN else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting:
    """One person's one pass. docs/commands.md describes each field."""

    id: int | None = None
    source: str
    camera: str
    start: float
    end: float
    time: datetime | None
    at: float
    box: Box
    verdict: Verdict
    name: str | None
    nearest: str | None
    score: float | None
    ignored: bool = False
    final: bool = True
    face: bytes | None = field(default=None, repr=False)
    """The best face as a JPEG, until it is erased."""
    trail: Sequence[tuple[float, Box]] = field(default=(), repr=False)
    """Where the face was when, if the scan was asked to keep that."""
