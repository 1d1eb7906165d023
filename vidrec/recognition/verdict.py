"""Saying "nobody", which neither paper can."""

import math
from dataclasses import dataclass

from vidrec.records import Verdict

CLEAR = 0.45  # the clarity from which a face scores as well as any
FEW_PHOTOS = 3
GOOD_PHOTO = 0.75  # the clarity of an ordinary portrait
SMALL_GALLERY = 5  # people; a smaller one gets no lower threshold, because relatives look alike


@dataclass(frozen=True, slots=True)
class Limits:
    """An engine's thresholds, in its own units of similarity. docs/accuracy.md measures them."""

    known: float
    """The similarity that names someone in a small gallery."""
    per_tenfold: float
    """Added to both thresholds for each tenfold of people: each is a chance for a stranger."""
    per_tenfold_photos: float
    """Added to `known` for each tenfold of a person's photos, which a stranger fits better too."""
    poor_photos: float
    """Added to `known` for the poorest or darkest photos, since such faces are like each other."""
    same_light: float
    """Added to `known` where the face is lit as in one of the person's photos."""
    stranger: float
    """A face that is seen well and scores less than this matches nobody."""
    vague: float
    """Taken off `stranger` for the poorest face, which scores low whoever it is."""
    step: float
    """The rise in `known` that makes false names about three times rarer."""
    same: float
    """Two faces at least this alike are one person."""
    different: float
    """Two good faces less alike than this are two people."""
    enrolled_apart: float
    """The same for photos, which may be years apart."""
    min_width_px: float
    """No narrower face gets a name, or is called a stranger."""
    min_quality: float
    """Nor does a poorer one."""

    def naming(self, n_people: int, strictness: float) -> float:
        return self.known + self._crowding(n_people) + self.step * strictness

    def surcharge(self, n_photos: int, clarity: float, shared_light: float) -> float:
        """What naming one person takes above `naming`. `clarity` is that of their photos."""
        return (
            self.per_tenfold_photos * math.log10(max(n_photos / FEW_PHOTOS, 1))
            + self.poor_photos * max(1 - clarity / GOOD_PHOTO, 0)
            + self.same_light * shared_light
        )

    def nobody(self, n_people: int, clarity: float) -> float:
        """`clarity` is a face's quality, less what darkness takes from it."""
        return self.stranger + self._crowding(n_people) - self.vague * max(1 - clarity / CLEAR, 0)

    def usable(self, width_px: float, quality: float) -> bool:
        return width_px >= self.min_width_px and quality >= self.min_quality

    def decide(self, best: float, runner_up: float, needed: float, nobody: float) -> Verdict:
        """The verdict on a usable face, from the scores of its two nearest people."""
        if best >= needed:
            return Verdict.KNOWN if best - runner_up >= self.step else Verdict.UNCLEAR
        return Verdict.STRANGER if best < nobody else Verdict.UNCLEAR

    def _crowding(self, n_people: int) -> float:
        return self.per_tenfold * math.log10(max(n_people / SMALL_GALLERY, 1))
