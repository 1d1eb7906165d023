import os
import subprocess
import sys
import uuid

import pytest

from samples.render import Walk, render
from tests.helpers import (
    EILEEN,
    HALLWAY,
    PEOPLE,
    VIDREC,
    Background,
    cli,
    lines,
    program,
    until,
    who,
)

FIELDS = {
    "id",
    "source",
    "start",
    "end",
    "time",
    "at",
    "box",
    "verdict",
    "name",
    "nearest",
    "score",
    "final",
}


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "vidrec", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "watch" in done.stdout
    assert not {"numpy", "av", "cv2"} & {
        line.split("|")[-1].strip() for line in done.stderr.splitlines()
    }


def test_shell_completion():
    asking = {"_VIDREC_COMPLETE": "complete_bash", "COMP_WORDS": "vidrec hi", "COMP_CWORD": "1"}
    assert cli(env=os.environ | asking).stdout.split() == ["history"]


def test_a_trial_stores_nothing(models, home):
    named, stranger = lines(cli("scan", HALLWAY, "--people", PEOPLE, "--json"))
    assert named.keys() >= FIELDS
    assert (named["name"], stranger["name"], stranger["nearest"]) == (EILEEN, None, EILEEN)
    assert not home.exists()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["watch", "--camera", "97"], 1, "camera 97"),
        (["watch", "gone.mp4"], 1, "No such file"),
        (["scan", "gone.mp4"], 1, "No such file"),
        (["scan", __file__], 1, "not a video"),
        (["scan", "rtsp://a:SECRET@127.0.0.1/x"], 2, "vidrec watch"),
        (["scan", HALLWAY, "--device", "tpu"], 2, "present: cpu"),
        (["scan", HALLWAY, "--hwaccel", "abacus"], 2, "present: "),
        (["scan", HALLWAY, "--timezone", "Mars"], 2, "unknown time zone"),
        (["enroll", "A"], 2, "give NAME with"),
        (["enroll", "A", "--camera", "rtsp://a:SECRET@127.0.0.1:9/x"], 1, "refused"),
        (["forget", "Nobody", "--yes"], 1, "vidrec people"),
        (["clip", "7"], 1, "no sighting 7"),
        (["watch", HALLWAY, "--web", "nowhere"], 2, "127.0.0.1:8080"),
    ],
)
def test_a_failure_is_one_line_with_its_cause(app, arguments, status, cause):
    done = cli(*arguments, status=status)
    assert cause in done.stderr.splitlines()[-1]
    assert len(done.stderr.splitlines()) == 1 + ("--camera" in arguments and "enroll" in arguments)
    assert "SECRET" not in done.stderr
    assert not done.stdout


def test_ctrl_c_stores_the_open_tracks(app):
    with Background("watch", HALLWAY, "--json") as watching:
        until(lambda: watching.output)
    first, *_ = watching.sightings
    assert (first["name"], first["final"], watching.process.returncode) == (EILEEN, False, 0)
    assert [one["id"] for one in watching.sightings if one["final"]][:1] == [first["id"]]
    assert who(app.history())[0] == EILEEN


def test_the_dashboard_fits_follows_resizes_and_gives_the_terminal_back(app, tmp_path):
    def tmux(*arguments):
        command = [program("tmux"), "-u", "-L", server, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True).stdout

    def screen():
        return tmux("capture-pane", "-p")

    server, name = uuid.uuid4().hex, "[bold]E[/]"
    app.rename(EILEEN, name)
    clip = render(tmp_path / "long.mp4", [Walk("collins", 0, 60)], 60, fps=6)
    tmux(
        "new",
        "-d",
        "-x",
        80,
        "-y",
        24,
        f"unset COLUMNS LINES; {' '.join(VIDREC)} watch {clip}; echo status $?; sleep 99",
    )
    try:
        until(lambda: screen().count(name) == 2 and "▀" in screen())
        assert "neural engine" in screen().splitlines()[0]
        assert screen().splitlines()[23].startswith("╰")
        tmux("resize-window", "-x", 100, "-y", 35)
        until(lambda: f"╰{'─' * 98}╯" in screen().splitlines()[34:])
        tmux("send-keys", "C-c")
        until(lambda: "status 0" in screen())
        assert tmux("display", "-p", "#{alternate_on}#{cursor_flag}") == "01\n"
    finally:
        tmux("kill-server")


@pytest.mark.parametrize(
    ("face_px", "status", "words"),
    [(90, 0, "camera can recognise people:"), (30, 0, "move the camera closer")],
)
def test_doctor_says_whether_a_camera_will_do(models, tmp_path, face_px, status, words):
    clip = render(
        tmp_path / "clip.mp4", [Walk("collins", 0, 2, 0.5, 0.52, face_px - 1, face_px)], 2
    )
    assert words in cli("doctor", clip, status=status).stdout


def test_the_example_of_the_library_runs(models, pytestconfig):
    root = pytestconfig.rootpath
    example = (root / "docs" / "library.md").read_text().split("```python\n")[1].split("```")[0]
    done = subprocess.run([sys.executable, "-c", example], cwd=root, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "Eileen is at hall"
    assert (done.returncode, done.stderr) == (0, "")
