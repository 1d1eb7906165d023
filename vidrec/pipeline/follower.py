"""Pictures to stretches of tracks."""

from vidrec.faces.detectors import Detector
from vidrec.faces.finder import EVERYWHERE, Areas, Finder
from vidrec.faces.tracker import Stretch, Tracker
from vidrec.video.picture import Picture


class Follower:
    """Also the `Attention` that tells a skimmer when it may rest."""

    def __init__(self, detector: Detector, areas: Areas = EVERYWHERE) -> None:
        self._finder = Finder(detector, areas)
        self.tracker = Tracker()

    @property
    def idle(self) -> bool:
        return not self._finder.stirring and not self.tracker.stretches

    def would_wake(self, picture: Picture) -> bool:
        return self._finder.motion.shows_person(picture.luma)

    def look(self, picture: Picture) -> list[Stretch]:
        """The stretches that ended."""
        found = self._finder.find(picture, self.tracker.expected(picture.time))
        return self.tracker.update(picture.time, found)
