import os
import resource
import shutil
import signal
import subprocess
from datetime import datetime

import av
import pytest

from samples.render import Walk, render
from tests.helpers import EILEEN, HOPPER, PEOPLE, VIDREC, cli, lines, until, who
from vidrec import Vidrec
from vidrec.jobs import scanning
from vidrec.jobs.cluster import Cluster

TURNS = [EILEEN, "stranger"] * 4


def gist(sightings):
    return [(s.start, s.end, s.at, s.verdict, s.name, round(s.score, 2)) for s in sightings]


@pytest.fixture(scope="module")
def reference(models, comings):
    with Vidrec(stored=False, workers=1) as app:
        app.enroll_people(PEOPLE)
        return gist(app.scan(comings))


def test_any_number_of_workers_finds_the_same(app, comings, reference):
    with Vidrec(workers=5) as many:
        sightings = list(many.scan(comings))
    assert who(sightings) == TURNS
    assert gist(sightings) == reference


def test_a_moved_file_answers_from_the_store(app, comings, tmp_path, monkeypatch):
    first = shutil.copy(comings, tmp_path)
    ids = [one.id for one in app.scan(first)]
    moved = shutil.move(first, tmp_path / "renamed.mp4")
    with monkeypatch.context() as patch:
        patch.delattr(scanning, "Recording")
        assert [one.id for one in app.scan(moved)] == ids
    assert {(one.source, one.time.year) for one in app.history()} == {(str(moved), 2026)}
    assert who(app.scan(moved, rescan=True)) == who(app.history()) == TURNS


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_scan_goes_on_and_stores_nothing_twice(app, comings, reference, blow):
    command = [*VIDREC, "scan", comings, "--json", "--workers", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        process.send_signal(blow)
    stored = [one.id for one in app.history()]
    assert 0 < len(stored) < 8
    resumed = list(app.scan(comings))
    assert [one.id for one in resumed[: len(stored)]] == stored
    assert gist(resumed) == gist(app.history()) == reference


def test_a_full_disk_is_a_clear_error_and_loses_nothing(app, comings, reference):
    app.close()

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    done = cli("scan", comings, "--json", status=1, preexec_fn=small_disk)
    assert "run the same command again" in done.stderr
    assert len(list(app.history())) == len(lines(done)) < 8
    assert gist(app.scan(comings)) == reference


def test_folders_are_searched_and_side_files_counted(app, both, tmp_path):
    (tmp_path / "disk" / "yard" / "2026-03-14").mkdir(parents=True)
    shutil.copy(both, tmp_path / "disk" / "yard" / "2026-03-14" / "0001.BIN")
    for name in ("index.xml", "player.exe", "yard/thumb.jpg"):
        (tmp_path / "disk" / name).write_text("side")
    done = cli("scan", tmp_path / "disk", "--json")
    assert {one["camera"] for one in lines(done)} == {"yard"}
    assert "3 other files passed over" in done.stderr


def test_where_the_time_comes_from(app, tmp_path):
    def scanned(name, **options):
        scan = app.scan(shutil.copy(clip, tmp_path / name), timezone="Europe/Berlin", **options)
        (sighting,) = scan
        return sighting.time and sighting.time.isoformat(timespec="minutes"), scan.reports[0].clock

    clip = render(tmp_path / "source.mp4", [Walk("collins", 0, 1)], 1)
    assert scanned("a.mp4") == (None, "no sure time in it or its name; give --start")
    assert scanned("20251026023000.mp4")[0] is None  # that hour came twice
    corrected = ("2026-07-01T10:55+02:00", "time from the file name")
    assert scanned("20260701_120000.mp4", clock_offset="-1h5m") == corrected
    assert scanned("20260701_120000.mp4") == corrected
    given = ("2026-03-14T09:30+01:00", "time from --start")
    assert scanned("a.mp4", start="14 March 2026 9:30") == scanned("a.mp4", rescan=True) == given


def test_a_clip_of_reordered_frames_keeps_their_times(app, tmp_path):
    (sighting,) = app.scan(render(tmp_path / "b.mkv", [Walk("collins", 0, 2)], 2, bf="3"))
    with av.open(str(app.clip(sighting.id, tmp_path / "cut.mp4"))) as container:
        times = [frame.time for frame in container.decode()]
    assert times == pytest.approx([index / 12 for index in range(24)], abs=0.002)


def test_the_repeated_hour_is_settled_by_when_the_file_was_written(app, tmp_path):
    clip = render(tmp_path / "20251026023000.mp4", [Walk("collins", 0, 1)], 1)
    written = datetime.fromisoformat("2025-10-26T02:30:01+01:00")
    os.utime(clip, (written.timestamp(),) * 2)
    (sighting,) = app.scan(clip, timezone="Europe/Berlin")
    assert sighting.time.isoformat() == "2025-10-26T02:30:00+01:00"


def test_a_photo_is_scanned_when_it_is_named(app):
    assert who(app.scan(HOPPER)) == ["stranger"]


def test_a_clip_is_cut_without_encoding(app, comings, tmp_path):
    def packets(path):
        with av.open(str(path)) as container:
            return [bytes(packet) for packet in container.demux() if packet.size]

    third = list(app.scan(comings))[2]
    cli("clip", third.id, "-o", tmp_path / "cut.mp4", "--margin", 1)
    cut = packets(tmp_path / "cut.mp4")
    assert set(cut) <= set(packets(comings))
    assert 5 <= len(cut) / 12 <= 7
    assert "exists" in cli("clip", third.id, "-o", comings, status=1).stderr


def test_annotate_draws_on_every_face(app, both, tmp_path):
    cli("scan", both, "--annotate", tmp_path / "drawn.mp4")
    with av.open(str(tmp_path / "drawn.mp4")) as container:
        images = [frame.to_ndarray(format="bgr24").astype(int) for frame in container.decode()]
    assert len(images) == 48
    for colour, half in (((90, 150, 20), slice(320)), ((50, 50, 210), slice(320, None))):
        painted = [(abs(image[:, half] - colour).max(axis=2) < 25).sum() for image in images]
        assert painted[0] == 0
        assert min(painted[12:36]) > 500


def test_a_cluster_that_loses_a_worker_finds_the_same(app, comings, reference, monkeypatch):
    from distributed import LocalCluster

    submit = Cluster.submit
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:

        def submit_and_kill(self, piece):
            if piece.index == 5:
                until(
                    lambda: any(worker.processing for worker in cluster.scheduler.workers.values())
                )
                os.kill(cluster.workers[0].pid, signal.SIGKILL)
            return submit(self, piece)

        monkeypatch.setattr(Cluster, "submit", submit_and_kill)
        assert gist(app.scan(comings, cluster=cluster.scheduler_address)) == reference
