import gzip
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.helpers import EILEEN, HALLWAY, HOPPER, VIDREC, Background, cli, lines, need, who
from vidrec import StoreError, Vidrec
from vidrec.store import sightings

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("store-*.sqlite.gz"))


def everything_in(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def blobs(app, *queries):
    """A telling part of each."""
    rows = [row for sql in queries for row in app.workspace.database.rows(sql)]
    return [blob[at : at + 24] for (blob,) in rows for at in (len(blob) // 2, len(blob) - 40)]


def test_only_its_owner_can_read_it(app, home):
    assert {path.stat().st_mode & 0o077 for path in (home, *home.iterdir())} == {0}


def test_forget_leaves_no_trace_even_while_another_process_has_the_store_open(app, both, home):
    app.enroll("Grace", HOPPER)
    list(app.scan(both))
    traces = blobs(
        app,
        "SELECT face FROM photos WHERE person = 1",
        "SELECT features FROM samples JOIN photos ON id = photo WHERE person = 1",
        "SELECT template FROM templates",
        "SELECT projections FROM spaces",
        "SELECT faces FROM crops WHERE sighting = 1",
        "SELECT features FROM evidence WHERE sighting = 1",
    )
    traces = [trace for trace in (*traces, b"Eileen", b"eileen") if len(set(trace)) > 3]
    assert sum(trace in everything_in(home) for trace in traces) > 0.9 * len(traces)
    cli("forget", EILEEN, status=2, stdin=subprocess.DEVNULL)
    cli("forget", EILEEN, "--yes")
    left = everything_in(home)
    assert not [trace for trace in traces if trace in left]
    assert who(app.history()) == ["unclear", "Grace"]


def test_old_faces_of_strangers_are_erased_and_the_gap_is_told(app, both, home, monkeypatch):
    list(app.scan(both))
    traces = blobs(app, "SELECT faces FROM crops WHERE sighting = 2")
    now = time.time()
    for days, kept in ((29, [True, True]), (31, [True, False])):
        monkeypatch.setattr(sightings.time, "time", lambda days=days: now + days * 86_400)
        with Vidrec() as later:
            assert [bool(one.face) for one in later.history(faces=True)] == kept
    monkeypatch.setattr(sightings.time, "time", lambda: now)
    assert not any(trace in everything_in(home) for trace in traces)
    app.enroll("Grace", HOPPER)
    assert "1 unnamed sighting cannot be compared" in cli("history", "--name", "Grace").stderr
    assert who(app.scan(both)) == who(app.history()) == [EILEEN, "Grace"]


def test_the_time_that_faces_are_kept_can_be_set(app, both):
    list(app.scan(both))
    assert "after 0 days" in cli("retention", 0).stdout
    assert [bool(one.face) for one in app.history(faces=True)] == [True, False]


def test_backup_and_restore_keep_everything(app, both, home, tmp_path):
    def dump(folder):
        with closing(sqlite3.connect(folder / "vidrec.sqlite")) as connection:
            return [line for line in connection.iterdump() if "gallery_revision" not in line]

    app.ignore(list(app.scan(both))[1].id)
    cli("backup", tmp_path / "backup")
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0
    cli("restore", tmp_path / "backup", "--home", tmp_path / "new")
    assert dump(tmp_path / "new") == dump(home)
    assert "--yes" in cli("restore", tmp_path / "backup", status=1).stderr
    (tmp_path / "new" / "vidrec.sqlite").write_bytes(b"damaged" * 999)
    cli("restore", tmp_path / "backup", "--home", tmp_path / "new", "--yes")
    assert dump(tmp_path / "new") == dump(home)


@pytest.mark.parametrize(
    "spoil", [lambda b: b"", lambda b: b"text" * 99, lambda b: b[: len(b) // 2]]
)
def test_a_bad_backup_replaces_nothing(app, tmp_path, spoil):
    app.backup(tmp_path / "backup")
    (tmp_path / "backup").write_bytes(spoil((tmp_path / "backup").read_bytes()))
    with pytest.raises(StoreError, match="another"):
        app.restore(tmp_path / "backup", replace=True)
    assert app.people()[0].name == EILEEN


def test_a_newer_store_is_refused_untouched(app, home):
    app.workspace.database.run("PRAGMA user_version = 99")
    app.close()
    before = everything_in(home)
    assert "newer vidrec" in cli("people", status=1).stderr
    assert everything_in(home) == before


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_stores_of_every_released_format_open_whole(models, home, both, fixture, monkeypatch):
    home.mkdir()
    (home / "vidrec.sqlite").write_bytes(gzip.decompress(fixture.read_bytes()))
    monkeypatch.setattr(sightings.time, "time", lambda: 0)  # or its faces would be too old
    with Vidrec() as app:
        stored = list(app.history(faces=True))
        assert [(one.name, one.ignored, bool(one.face)) for one in stored] == [
            (EILEEN, False, True),
            (None, True, True),
        ]
        assert stored[0].time.isoformat() == "2026-03-14T09:30:01+01:00"
        assert [(one.name, one.ignored) for one in app.scan(both)] == [
            (EILEEN, False),
            (None, True),
        ]


def test_watch_scan_and_enroll_run_at_once_on_a_new_store(models, comings):
    with Background("watch", HALLWAY, "--json") as watching:
        with subprocess.Popen([*VIDREC, "scan", comings], stdout=subprocess.DEVNULL) as scanning:
            cli("enroll", "Grace", HOPPER)
        assert (scanning.returncode, watching.process.wait()) == (0, 0)
    assert len(lines(cli("history", "--json"))) == 10
    assert len(lines(cli("history", "--json", "--name", "Grace"))) == 5


def test_a_scan_opens_no_connection(app, both, tmp_path):
    strace = need("strace", shutil.which("strace"))
    log = tmp_path / "calls"
    command = [strace, "-f", "-qq", "-e", "trace=%network", "-o", log, *VIDREC, "scan", both]
    assert EILEEN in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "AF_INET" not in log.read_text()


def test_someone_forgotten_while_in_view_is_not_stored_again(app):
    for sighting in app.watch(HALLWAY):
        if sighting.name:
            app.forget(EILEEN)
        if sighting.final:
            break
    assert (app.sighting(1).verdict, app.sighting(1).face) == ("unclear", None)
