"""Where the data and the models are kept."""

import os
from os import PathLike
from pathlib import Path

import platformdirs

CHECKOUT_MODELS = Path(__file__).parent.parent / "models"


def home(given: str | PathLike[str] | None = None) -> Path:
    chosen = given or os.environ.get("VIDREC_HOME") or platformdirs.user_data_path("vidrec", False)
    return Path(chosen).expanduser()


def models(given: str | PathLike[str] | None = None) -> Path:
    if chosen := given or os.environ.get("VIDREC_MODELS"):
        return Path(chosen).expanduser().absolute()
    if (CHECKOUT_MODELS.parent / "Makefile").is_file() and CHECKOUT_MODELS.is_dir():
        return CHECKOUT_MODELS
    return platformdirs.user_data_path("vidrec", False) / "models"
