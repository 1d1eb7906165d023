"""Enrolling people, without ever learning the wrong face silently."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

import numpy as np

from vidrec.errors import SourceError, UsageError
from vidrec.faces.light import light_on
from vidrec.features.extractors import full_features
from vidrec.jobs.candidates import MAX_CROWDED_SHARE, Upload, faces_of
from vidrec.jobs.folders import is_media, list_files
from vidrec.jobs.rejudging import rejudge
from vidrec.jobs.workspace import Workspace, one_thread_each
from vidrec.names import name_key, tidy_name
from vidrec.pipeline.visit import signature
from vidrec.records import Face, Floats, Group
from vidrec.store.learned import Learned

log = logging.getLogger("vidrec")

CLASSIC_MIN_FACES = 5
LOOKALIKE_STEPS = 4.0  # above the naming score: a likeness that chance does not explain


@dataclass(frozen=True, slots=True)
class Enrolled:
    """What became of one photo or clip."""

    name: str
    origin: str
    faces: int = 0
    """How many were added: none if it was refused, or was there already."""
    refused: str | None = None
    """The reason."""


@dataclass(slots=True)
class Offer:
    origin: str
    faces: list[Face] = field(default_factory=list)
    features: Floats = field(default_factory=lambda: np.empty(0))
    refused: str | None = None

    @property
    def signature(self) -> Floats:
        return signature(self.features.mean(axis=0))


class Enrolment:
    """One run, of one person or many. With `force`, the operator vouches for who is who."""

    def __init__(self, workspace: Workspace, force: bool = False) -> None:
        self._workspace, self._force = workspace, force
        self._engine, self._gallery = workspace.engine, workspace.gallery()
        self._learned = Learned(workspace.database, self._engine.key)
        self._new_names: list[str] = []
        self._new_signatures: Floats = np.empty((0, 0), np.float32)

    def people(self, sources: Mapping[str, Sequence[Path | Upload]]) -> Iterator[Enrolled]:
        """Each person is stored before the next is reported."""
        waiting: deque[tuple[str, Iterator[Offer]]] = deque()
        with one_thread_each():
            for name, own in sources.items():
                offers = self._workspace.pool.map(self._read, _expanded(own))
                waiting.append((name, offers))
                if len(waiting) > 2 * self._workspace.workers:
                    yield from self.store(*waiting.popleft())
            while waiting:
                yield from self.store(*waiting.popleft())
        self.finish()

    def offer(self, origin: str, find: Callable[[], list[Face]]) -> Offer:
        try:
            faces = find()
        except SourceError as error:
            return Offer(origin, refused=str(error))
        features = full_features(self._engine.extractor, faces)
        kept = self._one_person(signature(features))
        if (~kept).mean() > MAX_CROWDED_SHARE:
            return Offer(origin, refused="more than one person; use a clip of one person alone")
        return Offer(origin, list(compress(faces, kept)), features[kept])

    def store(self, name: str, pending: Iterable[Offer]) -> list[Enrolled]:
        offers = list(pending)
        try:
            name = tidy_name(name)
        except UsageError as error:
            return [Enrolled(name, offer.origin, refused=str(error)) for offer in offers]
        if not self._force:
            self._refuse_lookalikes(name, [offer for offer in offers if offer.faces])
            self._refuse_outliers(name, [o for o in offers if o.faces and not o.refused])
        with self._workspace.database.transaction():
            results = [
                Enrolled(
                    name,
                    offer.origin,
                    0 if offer.refused else self._add(name, offer),
                    offer.refused,
                )
                for offer in offers
            ]
        if accepted := [offer.signature for offer in offers if not offer.refused]:
            self._remember(name, signature(np.mean(accepted, axis=0)[None]))
            self._advise(name)
        return results

    def finish(self) -> None:
        """Learn from the new photos, and let the history profit."""
        rejudge(self._workspace)
        self._workspace.gallery().warm_up()  # the first time, this compiles it for all later runs

    def _read(self, source: Path | Upload | Offer) -> Offer:
        if isinstance(source, Offer):
            return source
        origin = source.origin if isinstance(source, Upload) else str(source)
        return self.offer(origin, lambda: faces_of(source, self._engine))

    def _add(self, name: str, offer: Offer) -> int:
        people, added = self._workspace.people, 0
        person = people.add(name)
        for face, features in zip(offer.faces, offer.features, strict=True):
            if photo := people.add_photo(person, face, offer.origin, self._engine.name):
                self._learned.set_sample(photo, features, light_on(face))
                added += 1
        return added

    def _refuse_lookalikes(self, name: str, offers: list[Offer]) -> None:
        limits = self._engine.limits
        too_alike = limits.naming(self._gallery.size + len(self._new_names), LOOKALIKE_STEPS)
        for offer in offers:
            stored = self._gallery.judge(Group(offer.features, np.inf, 1, light_on(offer.faces[0])))
            rivals = [(stored.score or 0, stored.nearest or name)]
            if self._new_names:
                likeness = self._new_signatures[: len(self._new_names)] @ offer.signature
                rivals.append((float(likeness.max()), self._new_names[likeness.argmax()]))
            score, rival = max(rivals)
            if score >= too_alike and name_key(rival) != name_key(name):
                offer.refused = f"looks like {rival}, who is already enrolled; if not, add --force"

    def _refuse_outliers(self, name: str, offers: list[Offer]) -> None:
        person = self._workspace.people.find(name)
        stored = [signature(own) for own in self._learned.samples(person or 0).features]
        if not offers:
            return
        signatures = np.stack([*stored, *(offer.signature for offer in offers)])
        kept = self._one_person(signatures, trusted=len(stored))
        for offer, same in zip(offers, kept[len(stored) :], strict=True):
            if not same:
                offer.refused = (
                    f"looks unlike the other photos of {name}; if it is them, add --force"
                )

    def _one_person(self, signatures: Floats, trusted: int = 0) -> np.ndarray:
        """The faces linked by a chain of likenesses to the first `trusted`, or the most typical."""
        linked = signatures @ signatures.T >= self._engine.limits.enrolled_apart
        kept = np.arange(len(linked)) < trusted if trusted else linked[linked.sum(axis=1).argmax()]
        while (grown := kept | linked[kept].any(axis=0)).sum() > kept.sum():
            kept = grown
        return kept

    def _remember(self, name: str, vector: Floats) -> None:
        count = len(self._new_names)
        if count == len(self._new_signatures):
            self._new_signatures = np.resize(self._new_signatures, (2 * count + 1, len(vector)))
        self._new_signatures[count] = vector
        self._new_names.append(name)

    def _advise(self, name: str) -> None:
        faces = len(self._learned.samples(self._workspace.people.id_of(name)).photos)
        if self._engine.name == "classic" and faces < CLASSIC_MIN_FACES:
            log.warning(
                "%s: the classic engine needs several frames of a person (%d or more, and has %d)."
                " Add a short clip from the camera that will watch.",
                *(name, CLASSIC_MIN_FACES, faces),
            )


def _expanded(sources: Sequence[Path | Upload]) -> Iterator[Path | Upload | Offer]:
    for source in sources:
        if isinstance(source, Upload):
            yield source
            continue
        listing = list_files([source], is_media)
        yield from listing.files
        yield from (Offer(str(path), refused=cause) for path, cause in listing.problems)
        if not listing.files and not listing.problems:
            yield Offer(str(source), refused="no photos or clips in it; add some")
