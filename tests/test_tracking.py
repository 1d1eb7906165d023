import math

import cv2
import pytest

from samples.render import Walk, frames, render
from tests.helpers import EILEEN, SAMPLES, who
from vidrec.faces.alignment import TEMPLATE, similarity
from vidrec.faces.closeups import faces_in_still
from vidrec.faces.finder import EVERYWHERE, Areas
from vidrec.faces.levelling import levelled
from vidrec.faces.tracker import Stretch
from vidrec.pipeline.live import LiveVisits
from vidrec.pipeline.visit import Visit
from vidrec.records import Box, Face
from vidrec.video.picture import Picture

SCENES = {
    "a crossing": (
        [Walk("collins", 0, 4, 0.1, 0.9), Walk("hopper", 0.2, 4, 0.9, 0.1)],
        [EILEEN, "stranger"],
    ),
    "a short gap": (
        [Walk("collins", 0, 2, 0.4, 0.5), Walk("collins", 3, 5, 0.55, 0.6, 100, 110)],
        [EILEEN],
    ),
    "a jump to someone else": (
        [Walk("collins", 0, 2, 0.5, 0.5, 80, 90), Walk("hopper", 2, 4, 0.5, 0.5, 90, 100)],
        [EILEEN, "stranger"],
    ),
    "standing still from the start": ([Walk("collins", 0, 5, 0.5, 0.5, 80, 80)], [EILEEN]),
    "too far to be a visit": ([Walk("collins", 0, 5, 0.5, 0.52, 14, 15)], []),
}


def watched(app, walks, seconds, areas=EVERYWHERE):
    """All the news, and the names in view at each look."""
    visits, news, in_view = LiveVisits(app.workspace.judge(), areas), [], []
    for index, image in enumerate(frames(walks, seconds, fps=6)):
        news += visits.look(Picture.from_image(image, index / 6))
        in_view.append([one.judgement.name for one in visits.in_view(index / 6)])
    return news + visits.finish(), in_view


def finals(news):
    return who(one.judged.judgement for one in news if one.final)


@pytest.mark.parametrize("scene", SCENES)
def test_scan_and_watch_agree_on_who_passed(app, tmp_path, scene):
    walks, expected = SCENES[scene]
    assert who(app.scan(render(tmp_path / "clip.mp4", walks, 5))) == expected
    assert finals(watched(app, walks, 5)[0]) == expected


def test_one_name_is_never_on_two_faces(app, tmp_path):
    twins = [Walk("collins", 0, 3, 0.2, 0.25), Walk("collins", 0.5, 3, 0.8, 0.75)]
    assert sorted(who(app.scan(render(tmp_path / "clip.mp4", twins, 3)))) == [EILEEN, "unclear"]
    news, in_view = watched(app, twins, 3)
    assert max(names.count(EILEEN) for names in in_view) == 1
    assert sorted(finals(news)) == [EILEEN, "unclear"]


def test_a_lingering_stranger_is_one_visit_and_is_judged_only_a_few_times(app):
    legs = [
        Walk("hopper", 4 * i, 4 * i + 4, 0.5, 0.5, 80 + i % 2 * 9, 89 - i % 2 * 9)
        for i in range(15)
    ]
    news, _ = watched(app, legs, 60)
    assert finals(news) == ["stranger"]
    assert len({one.judged.score for one in news}) <= 3


def test_a_stranger_who_keeps_returning_needs_a_higher_score_each_time(app):
    news, _ = watched(app, [Walk("hopper", 7 * i, 7 * i + 2) for i in range(3)], 16)
    first, second, third = (one.judged.judgement.needed for one in news if one.final)
    assert first < second < third


@pytest.mark.parametrize(
    "areas", [Areas.of([(0, 0, 0.5, 1)], []), Areas.of([], [(0.5, 0, 0.5, 1)])]
)
def test_areas(app, areas):
    walks = [Walk("collins", 0, 2, 0.2, 0.3), Walk("hopper", 0, 2, 0.8, 0.7)]
    assert finals(watched(app, walks, 2, areas)[0]) == [EILEEN]


@pytest.mark.parametrize("b_frames", ["0", "3"])
def test_every_visit_of_a_second_is_found_wherever_the_keyframes_fall(app, tmp_path, b_frames):
    walks = [Walk("collins", 2 + 6.27 * i, 3 + 6.27 * i) for i in range(8)]
    clip = render(tmp_path / "clip.mp4", walks, 48, fps=25, g="50", bf=b_frames, sc_threshold="0")
    found = list(app.scan(clip))
    assert [one.start for one in found] == pytest.approx([walk.start for walk in walks], abs=0.4)
    assert len(list(app.scan(clip, quick=True, rescan=True))) < len(found)


def test_a_visit_does_not_overlap_one_that_fills_its_gap():
    def visit(start, end):
        box = Box(0, 0, 50, 50)
        face = Face(start, box, None, None, 0.5)
        return Visit(Stretch((start, box), (end, box), [face]))

    interrupted = visit(0, 2)
    interrupted.absorb(visit(4, 6))
    assert not interrupted.overlaps(visit(2.2, 3.8))
    assert interrupted.overlaps(visit(2.2, 4)) and visit(1, 3).overlaps(interrupted)


@pytest.mark.parametrize("degrees", [-25, 25])
def test_a_tilted_head_is_levelled(app, degrees):
    detector = app.workspace.engine.detector
    photo = cv2.resize(cv2.imread(str(SAMPLES / "portraits" / "collins.jpg")), None, fx=0.5, fy=0.5)

    def tilt(image):
        (face,) = faces_in_still(detector, image)
        matrix = similarity(levelled(detector, face.crop, face.points), TEMPLATE)
        return math.degrees(math.atan2(matrix[1, 0], matrix[0, 0]))

    height, width = photo.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    tilted = cv2.warpAffine(photo, turn, (width, height))
    assert tilt(tilted) - tilt(photo) == pytest.approx(degrees, abs=8)
