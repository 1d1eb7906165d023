import shutil
from dataclasses import replace

import cv2
import numpy as np
import onnx
import PIL.Image
import pytest

from tests.helpers import COLLINS, EILEEN, HALLWAY, HOPPER, PEOPLE, who
from vidrec import UsageError, Vidrec, VidrecError
from vidrec.gallery import training
from vidrec.networks import files, graphs


@pytest.mark.parametrize("engine", ["neural", "classic"])
def test_both_engines_name_one_and_flag_the_other(models, engine):
    with Vidrec(stored=False, engine=engine) as app:
        app.enroll_people(PEOPLE)
        assert who(app.scan(HALLWAY)) == [EILEEN, "stranger"]


def test_with_nobody_enrolled_everyone_is_a_stranger(empty, both):
    assert [(s.verdict, s.nearest, s.score) for s in empty.scan(both)] == [
        ("stranger", None, None)
    ] * 2


def test_one_photo_is_enough_and_names_the_past(empty, both):
    list(empty.scan(both))
    empty.enroll("Grace", HOPPER)
    assert who(empty.history()) == ["stranger", "Grace"]


def test_someone_enrolled_in_the_dark_needs_a_higher_score(app):
    list(app.scan(COLLINS))
    (past,) = next(app.workspace.sightings.past(app.workspace.engine.key))
    gallery = app.workspace.gallery()

    def needed(darker_by):
        members = [m._replace(lights=m.lights - [darker_by, 0, 0]) for m in gallery.members]
        return replace(gallery, members=members).judge(past.group).needed

    assert needed(darker_by=12) > needed(darker_by=-12) + gallery.limits.step


def test_classic_says_that_it_needs_several_frames(caplog):
    with Vidrec(engine="classic") as app:
        app.enroll(EILEEN, COLLINS)
    assert "several frames" in caplog.text


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda a, b: np.full_like(a, 90), "no face"),
        (lambda a, b: np.hstack((a, b)), "two faces of like size"),
        (lambda a, b: cv2.resize(b, (64, 64), interpolation=cv2.INTER_AREA), "too small"),
        (lambda a, b: a, f"looks like {EILEEN}"),
    ],
)
def test_a_photo_is_refused_with_its_reason(app, tmp_path, make, reason):
    cv2.imwrite(str(tmp_path / "x.png"), make(cv2.imread(str(COLLINS)), cv2.imread(str(HOPPER))))
    assert reason in app.enroll("Grace", tmp_path / "x.png")[0].refused
    assert [person.name for person in app.people()] == [EILEEN]


def test_the_wrong_face_is_not_learned_unless_forced(app, both):
    assert "unlike the other photos" in app.enroll(EILEEN, HOPPER)[0].refused
    assert "two faces" in app.enroll("Grace", both)[0].refused
    assert app.enroll(EILEEN, HOPPER, force=True)[0].faces == 1


def test_a_huge_photo_is_refused_before_it_is_decoded(empty, tmp_path):
    PIL.Image.new("1", (13_000, 13_000)).save(tmp_path / "bomb.png")
    assert "megapixels" in empty.enroll("A", tmp_path / "bomb.png")[0].refused


def test_a_folder_of_people_as_users_keep_it(empty, tmp_path):
    folder = tmp_path / "people"
    (folder / "José" / "2024").mkdir(parents=True)
    shutil.copy(COLLINS, folder / "José" / "2024" / "IMG_1.JPG")
    shutil.copy(COLLINS, folder / "jose\u0301.jpeg")
    shutil.copy(HOPPER, folder / "Grace H.jpg")
    for junk in (".DS_Store", "._Grace H.jpg", "José/Thumbs.db"):
        (folder / junk).write_bytes(b"junk")
    assert not any(result.refused for result in empty.enroll_people(folder))
    assert [(person.name, person.photos) for person in empty.people()] == [
        ("Grace H", 1),
        ("José", 1),
    ]


def test_rename_reaches_the_history_and_merges_nobody(app, both):
    list(app.scan(both))
    app.rename(EILEEN.upper(), "Eileen")
    assert who(app.history(name="eileen")) == ["Eileen"]
    app.enroll("Grace", HOPPER)
    with pytest.raises(VidrecError, match="already enrolled"):
        app.rename("Grace", "EILEEN")


def test_a_start_learns_nothing(app, both, monkeypatch):
    monkeypatch.delattr(training, "_learn")
    with Vidrec() as again:
        assert EILEEN in who(again.scan(both))


def test_strictness_trades_names_for_unclear(app, tmp_path):
    with Vidrec(engine="classic", strictness=10) as strict:
        assert who(strict.scan(HALLWAY))[0] == "unclear"
    with Vidrec(engine="classic") as usual:
        usual.enroll("Grace", HOPPER)
        assert who(usual.history())[0] == "unclear"
        assert who(usual.scan(HALLWAY))[0] == EILEEN
    with pytest.raises(UsageError, match="strictness"):
        Vidrec(strictness=float("nan"))


def test_another_embedder_is_swapped_in_without_new_photos(app, models, tmp_path, both):
    folder = tmp_path / "own"
    folder.mkdir()
    shutil.copy(models / files.DETECTOR.name, folder)
    onnx.save(
        onnx.load_from_string(graphs.prepare(files.EMBEDDER.read(models), False)), folder / "e.onnx"
    )
    settings = 'file = "e.onnx"\nmean = 0\nscale = 1\nknown = 0.5\nstranger = 0.3\n'
    (folder / "embedder.toml").write_text(settings)
    with Vidrec(models=folder) as own:
        assert own.workspace.engine.key.startswith("custom")
        assert who(own.scan(both)) == [EILEEN, "stranger"]
