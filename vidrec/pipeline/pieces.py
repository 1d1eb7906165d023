"""A piece of a file to the visits in it: the unit of work for cores and machines alike."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from vidrec.faces.closeups import faces_in_still
from vidrec.faces.tracker import LOST_AFTER_S, Stretch
from vidrec.pipeline.follower import Follower
from vidrec.pipeline.joiner import Joiner
from vidrec.pipeline.judge import Judge
from vidrec.pipeline.visit import MIN_LOOKS, Visit
from vidrec.records import Image
from vidrec.video.recording import Piece
from vidrec.video.skimmer import BLIND_S, Attention, Skimmer


@dataclass(frozen=True, slots=True)
class Decoding:
    quick: bool = False
    """While nothing moves, look at keyframes alone."""
    hwaccel: str | None = None
    trails: bool = False
    """Keep where each face was at every look, to draw it later."""


@dataclass(frozen=True, slots=True)
class Traced:
    visits: list[Visit]
    """In the order they began."""
    lost_s: float
    """Of damaged video."""


def trace(
    piece: Piece, judge: Judge, decoding: Decoding, stopped: Callable[[], bool] = bool
) -> Traced:
    """Ends early, with a result that is no use, once `stopped` says so."""
    follower = Follower(judge.engine.detector)
    skimmer = _skimmer(piece, follower, decoding)
    stretches = []
    packets = takewhile(lambda _: not stopped(), piece.packets)
    for picture in skimmer.pictures(packets, piece.next_keyframe):
        stretches += follower.look(picture)
    stretches += follower.tracker.finish()

    joiner, visits = Joiner(judge.engine), []
    for stretch in sorted(stretches, key=lambda stretch: stretch.first):
        visits += joiner.close(stretch.first[0])
        if not decoding.trails:
            stretch.trail.clear()
        joiner.add(Visit(stretch))
    visits = sorted(visits + joiner.open, key=lambda visit: visit.stretch.first)

    # Compute the features here, in parallel, unless the next or last piece may have better faces.
    for visit in visits:
        cut_at_start = piece.index > 0 and visit.start - piece.start < LOST_AFTER_S / 2
        cut_at_end = not piece.is_last and piece.end - visit.end < LOST_AFTER_S / 2
        if visit.worth_reporting and not (cut_at_start or cut_at_end or stopped()):
            judge(visit)
    frame_s = (piece.end - piece.start) / len(piece.packets)
    return Traced(visits, skimmer.damaged_packets * frame_s)


def trace_still(image: Image, judge: Judge) -> Traced:
    """A photo as a recording in which everyone is seen once."""
    visits = [
        Visit(Stretch((0.0, face.box), (0.0, face.box), [face], MIN_LOOKS, sure=True))
        for face in faces_in_still(judge.engine.detector, image)
    ]
    return Traced(visits, lost_s=0.0)


def _skimmer(piece: Piece, attention: Attention, decoding: Decoding) -> Skimmer:
    later_keyframes = (packet.time for packet in piece.packets[1:] if packet.is_keyframe)
    gap_s = next(later_keyframes, piece.end) - piece.start
    blind_s = math.inf if decoding.quick else BLIND_S
    return Skimmer(piece.codec, attention, blind_s, decoding.hwaccel, gap_s)
