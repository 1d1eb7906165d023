"""The two engines: a detector, features, and the settings measured for them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vidrec.faces.detectors import Detector, Haar, YuNet
from vidrec.features.extractors import Embeddings, Extractor, TenFeatures
from vidrec.features.nuisance import SFACE_NUISANCE
from vidrec.networks import files, runtime
from vidrec.recognition.chain import Recipe
from vidrec.recognition.verdict import Limits

NEURAL_RECIPE = Recipe(fusion=((1, 1),), ridge=10, n_atoms=2, evenness=1)
NEURAL_LIMITS = Limits(
    known=0.395,
    per_tenfold=0.042,
    per_tenfold_photos=0.04,
    poor_photos=0.1,
    same_light=0.07,
    stranger=0.285,
    vague=0.1,
    step=0.025,
    same=0.48,
    different=0.2,
    enrolled_apart=0.2,
    min_width_px=18,
    min_quality=0.08,
)
CLASSIC_RECIPE = Recipe(
    fusion=(
        (0, 1, 0, 0, 0, 0, 0, 0, 0, 0),  # shading
        (0, 0, 0, 0, 1, 1, 0, 0, 0, 1),  # Sobel edges
        (0, 0, 0, 0, 0, 0, 1, 1, 1, 0),  # Canny edges
    ),
    ridge=2,
    n_atoms=5,
    evenness=0.1,
)
CLASSIC_LIMITS = Limits(
    known=0.855,
    per_tenfold=0.01,
    per_tenfold_photos=0,
    poor_photos=0,
    same_light=0,  # it knows people in no other
    stranger=0.72,
    vague=0.06,
    step=0.015,
    same=0.8,
    different=0.6,
    enrolled_apart=0.3,
    min_width_px=40,
    min_quality=0.2,
)


@dataclass(frozen=True, slots=True)
class EngineChoice:
    """What it takes to make the same engine on another machine."""

    name: str
    models: Path
    device: str = "cpu"


@dataclass(frozen=True, slots=True)
class Engine:
    choice: EngineChoice
    key: str
    """Equal for engines whose features can be compared."""
    detector: Detector
    extractor: Extractor
    recipe: Recipe
    limits: Limits

    @property
    def name(self) -> str:
        return self.choice.name


@cache
def load_engine(choice: EngineChoice) -> Engine:
    if choice.name == "classic":
        return Engine(choice, "classic", Haar(), TenFeatures(), CLASSIC_RECIPE, CLASSIC_LIMITS)
    detector = YuNet(runtime.published(files.DETECTOR, choice.models, choice.device, any_size=True))
    if (choice.models / files.CUSTOM_EMBEDDER_FILE).exists():
        from vidrec.gallery.custom import load_embedder

        key, custom, limits = load_embedder(
            choice.models / files.CUSTOM_EMBEDDER_FILE, choice.device, detector, NEURAL_LIMITS
        )
        return Engine(choice, key, detector, custom, NEURAL_RECIPE, limits)
    embedder = runtime.published(files.EMBEDDER, choice.models, choice.device)
    sface = Embeddings(embedder, detector, nuisance=SFACE_NUISANCE)
    return Engine(choice, "sface", detector, sface, NEURAL_RECIPE, NEURAL_LIMITS)
