"""What recorders, phones and scanners really write. benchmarks/awkward.py makes the files."""

import subprocess
import sys

import pytest

from benchmarks import awkward
from samples.render import Walk, render
from tests.helpers import EILEEN, cli, lines, program, who
from tests.servers import HttpServer
from vidrec.video.recording import Recording
from vidrec.video.skimmer import Skimmer

MADE_APART = ("clean.mp4", "recorder.dav", "phone_rotated.mov", "size_changes.ts")
PHOTOS = ("clean.jpg", "phone_upright.JPG", "huge.jpg", "phone.HEIC", "print.jpg", "alpha.png")
PHOTOS += ("palette.png", "scan_16bit.png", "José 사진.webp", "really_png.jpg")


@pytest.fixture(scope="module")
def made(tmp_path_factory, pytestconfig):
    program("ffmpeg")
    out = tmp_path_factory.mktemp("awkward")
    clip = render(out / "source.mp4", [Walk("collins", 0, 6, 0.3, 0.4, 90, 110)], 6, (640, 480))
    command = [sys.executable, "-m", "benchmarks.awkward", clip, out]
    subprocess.run(command, check=True, cwd=pytestconfig.rootpath)
    return out


@pytest.mark.parametrize("name", [*awkward.VIDEOS, *MADE_APART])
def test_a_recording_is_named_at_the_right_times_and_can_be_cut(
    app, made, tmp_path, name, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    scan = app.scan(made / "videos" / name, timezone="Europe/Berlin")
    (sighting,) = scan
    assert sighting.name == EILEEN
    assert (sighting.start, sighting.end) == pytest.approx((0, 5.8), abs=0.4)
    assert 0.65 < sighting.box.width / sighting.box.height < 0.95
    assert not scan.reports[0].damaged
    dated = name == "recorder.dav" or "2026" in name
    assert (sighting.time and sighting.time.isoformat(timespec="minutes")) == (
        "2026-03-14T09:30+01:00" if dated else None
    )
    assert who(app.scan(app.clip(sighting.id))) == [EILEEN]


def test_damage_is_read_past_and_reported(app, made):
    scan = app.scan(made / "videos" / "damaged_early.mp4")
    sightings = list(scan)
    assert set(who(sightings)) == {EILEEN}
    assert sightings[-1].end > 5.5
    assert 4 < scan.reports[0].read_s < 5.8


@pytest.mark.parametrize("name", PHOTOS)
def test_a_photo_enrols(empty, made, name):
    assert empty.enroll("A", made / "photos" / name)[0].refused is None
    assert who(empty.scan(made / "videos" / "clean.mp4")) == ["A"]


def test_each_broken_file_gets_a_line_and_the_rest_is_scanned(app, made):
    done = cli("scan", made / "broken", made / "videos" / "clean.mp4", "--json", status=1)
    assert [one["name"] for one in lines(done)] == [EILEEN]
    for name, cause in (("empty", "empty"), ("power_cut", "cut off"), ("sound_only", "no video")):
        (line,) = (line for line in done.stderr.splitlines() if f"{name}.mp4" in line)
        assert cause in line.split(": ", 1)[1]


def test_a_playlist_opens_no_other_file_and_no_url(app, both, tmp_path):
    requests = []
    (tmp_path / "inner.mp4").symlink_to(both)
    with HttpServer(requests.append) as server:
        playlists = {
            "concat.mp4": "ffconcat version 1.0\nfile inner.mp4\n",
            "near.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{both}\n#EXT-X-ENDLIST\n",
            "far.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{server.url}/a.ts\n",
        }
        for name, text in playlists.items():
            (tmp_path / name).write_text(text)
        scan = app.scan(*(tmp_path / name for name in playlists))
        assert not list(scan)
    assert all(report.error for report in scan.reports)
    assert not requests


def test_a_frame_above_the_limit_is_refused(app, tmp_path):
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 C420\nFRAME\n" + bytes(999))
    assert "larger than 8K" in cli("scan", tmp_path / "huge.y4m", status=1).stderr


def test_no_probe_comes_from_a_damaged_picture(app, made):
    (sighting,) = app.scan(made / "videos" / "damaged_early.mp4")
    with Recording(made / "videos" / "damaged_early.mp4") as recording:
        pictures = Skimmer(recording.codec).pictures(recording.packets())
        damaged = {picture.time for picture in pictures if picture.damaged}
    assert damaged
    assert not damaged & {face.time for face in app.workspace.sightings.probes(sighting.id)}
