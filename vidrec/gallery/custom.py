"""A user's own ArcFace-style embedder, described by a small file beside it."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from vidrec.errors import ModelError, UsageError
from vidrec.faces.detectors import Detector
from vidrec.features.extractors import Embeddings
from vidrec.networks.runtime import Network
from vidrec.recognition.verdict import Limits
from vidrec.settings_file import Section, read_settings

Similarity = Annotated[float, Field(gt=0, lt=1)]


class Description(Section):
    file: str
    mean: float
    scale: float = Field(gt=0)
    channels: Literal["rgb", "bgr"] = "rgb"
    known: Similarity
    stranger: Similarity


def load_embedder(
    path: Path, device: str, detector: Detector, defaults: Limits
) -> tuple[str, Embeddings, Limits]:
    """A key for its features, the extractor, and its limits."""
    described = read_settings(path, Description)
    if described.stranger >= described.known:
        raise UsageError(f"{path}: stranger: must be lower than known")
    graph = path.parent / described.file
    try:
        with graph.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
    except OSError as error:
        raise ModelError(f"{graph}: {error.strerror}; check `file` in {path}") from None
    digest.update(repr((described.mean, described.scale, described.channels)).encode())
    extractor = Embeddings(
        Network(lambda: graph, device),
        detector,
        described.mean,
        described.scale,
        rgb=described.channels == "rgb",
        batch=1,  # many published graphs take no other
    )
    same = defaults.same * described.known / defaults.known
    limits = replace(defaults, known=described.known, stranger=described.stranger, same=same)
    return f"custom-{digest.hexdigest()[:16]}", extractor, limits
