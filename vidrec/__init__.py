"""vidrec: who is in front of your cameras, or was in your recordings."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from vidrec.errors import ModelError, SourceError, StoreError, UsageError, VidrecError

if TYPE_CHECKING:
    from vidrec.jobs.cameras import Camera
    from vidrec.library import Vidrec
    from vidrec.records import Box, Sighting, Verdict

__all__ = [
    "Box",
    "Camera",
    "ModelError",
    "Sighting",
    "SourceError",
    "StoreError",
    "UsageError",
    "Verdict",
    "Vidrec",
    "VidrecError",
]

# Both libraries read these once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

_MODULES = {
    "Box": "records",
    "Camera": "jobs.cameras",
    "Sighting": "records",
    "Verdict": "records",
    "Vidrec": "library",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `vidrec --help` does not wait for numpy."""
    if name not in _MODULES:
        raise AttributeError(f"module 'vidrec' has no attribute {name!r}")
    return getattr(import_module(f"vidrec.{_MODULES[name]}"), name)
