import csv
import io
import shutil

import pytest

from tests.helpers import EILEEN, cli, lines, who
from vidrec import VidrecError
from vidrec.store import history


@pytest.fixture
def scanned(app, comings, both):
    list(app.scan(comings, both, timezone="UTC"))
    return app


@pytest.mark.parametrize("common", [1, history.COMMON])
def test_filters(scanned, monkeypatch, common):
    monkeypatch.setattr(history, "COMMON", common)
    assert len(who(scanned.history(name=EILEEN.lower()))) == 5
    assert who(scanned.history(verdict="Strangers", source="ch2")) == ["stranger"] * 4
    assert who(scanned.history(source="both.mp4")) == [EILEEN, "stranger"]
    during = scanned.history(
        since="2026-03-14 09:30:09", until="2026-03-14 09:30:14", timezone="UTC"
    )
    assert who(during) == ["stranger", EILEEN]
    with pytest.raises(VidrecError, match="nobody called"):
        list(scanned.history(name="Elaine"))


def test_a_filter_by_time_says_what_it_left_out(scanned):
    done = cli("history", "--since", "13 March 2026", "--json")
    assert len(lines(done)) == 8
    assert "2 sightings with no time left out" in done.stderr
    assert "could be" in cli("history", "--since", "3/4/2026", status=2).stderr


def test_no_screen_shows_the_nearest_as_a_name(scanned, tmp_path):
    cli("history", "--verdict", "stranger", "--html", tmp_path / "r.html")
    shown = [cli("history", "--verdict", "stranger", *how).stdout for how in ([], ["--csv"])]
    for text in (*shown, (tmp_path / "r.html").read_text()):
        assert "stranger" in text
        assert EILEEN not in text


@pytest.mark.parametrize(
    "name", ["<script>alert(1)</script>", "[bold]x[/]", "=1+1", "../x", "a/#'\";--"]
)
def test_names_stay_text(app, both, tmp_path, name):
    app.rename(EILEEN, name)
    list(app.scan(shutil.copy(both, tmp_path / "<i>\x1b[2J.mp4")))
    table = cli("history", "--name", name).stdout
    assert name in table
    assert "\x1b" not in table
    (row,) = csv.DictReader(io.StringIO(cli("history", "--name", name, "--csv").stdout))
    assert row["name"] == ("'=1+1" if name == "=1+1" else name)
    cli("history", "--html", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert "<script" not in page
    assert "<i>" not in page


def test_the_report_stands_alone(scanned, tmp_path):
    cli("history", "--html", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert page.count('src="data:image/jpeg') == page.count("src=") == 10
    assert "Sat 2026-03-14<td>09:30:01<td>09:30:40" in page
    assert (tmp_path / "r.html").stat().st_mode & 0o077 == 0


def test_a_report_replaces_only_a_report(app, home, tmp_path):
    for _ in range(2):
        cli("history", "--html", tmp_path / "r.html")
    assert "exists" in cli("history", "--html", home / "vidrec.sqlite", status=1).stderr
