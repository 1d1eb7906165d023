import random
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

import pytest

from vidrec import UsageError
from vidrec.dates import parse_duration, parse_moment
from vidrec.names import name_key, tidy_name
from vidrec.outputs.home_assistant import slug
from vidrec.video.addresses import Address, is_address
from vidrec.video.filenames import camera_of, start_in_name

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 3, 18, 12, tzinfo=BERLIN)  # a Wednesday


def texts(alphabet, longest, count=400):
    rng = random.Random(0)
    return ["".join(rng.choices(alphabet, k=rng.randint(1, longest))) for _ in range(count)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2026-03-14 09:30", "2026-03-14 09:30"),
        ("2026/3/4", "2026-03-04 00:00"),
        ("14.03.2026 9.30", "2026-03-14 09:30"),
        ("3/14/2026 9:30 PM", "2026-03-14 21:30"),
        ("14 March", "2026-03-14 00:00"),
        ("Dec 24", "2025-12-24 00:00"),
        ("2026-03-14T08:30:00Z", "2026-03-14 09:30"),
        ("20260314", "2026-03-14 00:00"),
        (" Yesterday  18:00", "2026-03-17 18:00"),
        ("monday", "2026-03-16 00:00"),
        ("2h ago", "2026-03-18 10:00"),
        ("3 days", "2026-03-15 12:00"),
    ],
)
def test_dates_as_people_type_them(typed, meant):
    assert f"{parse_moment(typed, BERLIN, NOW).astimezone(BERLIN):%Y-%m-%d %H:%M}" == meant


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("03/04/2026", "could be 04 March or 03 April"),
        ("2025-10-26 02:30", "came twice"),
        ("2026-03-29 02:30", "never came"),
        ("soon", "cannot read"),
        ("14", "cannot read"),
    ],
)
def test_a_doubtful_date_is_refused_with_the_reason(typed, reason):
    with pytest.raises(UsageError, match=reason):
        parse_moment(typed, BERLIN, NOW)


def test_until_a_day_means_its_end():
    assert parse_moment("2026-03-14", BERLIN, NOW, closing=True) == NOW.replace(day=15, hour=0)
    assert parse_moment("30 March", BERLIN, NOW, closing=True) == NOW.replace(day=31, hour=0)


def test_any_text_is_a_date_or_a_clear_error():
    for text in texts(
        [*"0123456789/.-:+ ", "2026", "march", "pm", "z", "ago", "h", "today"], 9, 2000
    ):
        try:
            assert parse_moment(text, BERLIN, NOW).timestamp()
        except UsageError as error:
            assert ";" in str(error) or "hundred years" in str(error)


@pytest.mark.parametrize(
    ("typed", "seconds"), [("-1h30m", -5400), ("+01:02:03", 3723), ("2 days", 172800)]
)
def test_lengths_of_time(typed, seconds):
    assert parse_duration(typed) == timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("path", "camera"),
    [
        ("x/site_ch3_main_20260314093000_20260314100000.dav", "ch3"),
        ("x/192.168.1.64_02_20260314093000123.mp4", "ch2"),
        ("Porch/RecM01_20260314_093000_093100_6732830_1A2B.mp4", "Porch"),
        ("yard/2026-03-14 09.30.00.mkv", "yard"),
        ("yard/14.03.2026 09-30-00.avi", "yard"),
        ("gate/2026-03-14/001/dav/09/09.30.00-09.31.00[M][0@0][0].dav", "gate"),
        ("x/Camera 12 2026-03-14 at 9.30.00 AM.mov", "ch12"),
    ],
)
def test_recorders_file_names(path, camera):
    assert start_in_name(PurePosixPath(path)).isoformat() == "2026-03-14T09:30:00"
    assert camera_of(PurePosixPath(path)) == camera


@pytest.mark.parametrize("name", ["clip.mp4", "03-04-2026 09.30.00.mp4", "00010000123000000.mp4"])
def test_a_name_with_no_sure_time_gives_none(name):
    assert start_in_name(PurePosixPath(name)) is None


def test_any_password_is_sent_as_typed_and_never_shown():
    for password in texts("@:/#?%& +\\[]Zé419", 10):
        address = Address.parse(f"rtsp://admin:{password}@cam.lan:554/live?channel=2")
        assert password in [unquote(urlsplit(url).password) for url in address.urls()]
        assert address.label == "cam.lan:554/live?channel=2"
        assert "admin" not in repr(address)


@pytest.mark.parametrize(
    "url",
    [
        "http://cam/flv?port=1935&user=admin&password=SECRET",
        "rtsp://cam/user=admin_password=SECRET_channel=1_stream=0.sdp",
        "http://cam.lan:8080/video?user=admin&pwd=p@SECRET",
        "rtsp://cam/user=admin&password=SECRET&channel=1",
    ],
)
def test_a_password_in_the_path_is_not_shown(url):
    assert "SECRET" not in Address.parse(url).label


@pytest.mark.parametrize(
    "typo", ["rtsp:/a:SECRET@cam", "rstp://a:SECRET@cam", "admin:SECRET@cam/x", "rtsp://a:SECRET"]
)
def test_a_mistyped_address_is_refused_without_its_password(typo):
    assert is_address(typo)
    with pytest.raises(UsageError) as refusal:
        Address.parse(typo)
    assert "SECRET" not in str(refusal.value)


def test_names_that_differ_in_case_or_form_are_one():
    assert name_key("JOSÉ  Strauß") == name_key("jose\u0301 STRAUSS")


@pytest.mark.parametrize("name", ["", " ", "a" * 101, "a\x1b[2J", "a\u202eb"])
def test_names_that_are_refused(name):
    with pytest.raises(UsageError):
        tidy_name(name)


def test_any_name_is_safe_and_distinct_in_a_topic():
    names = {name_key(text): text for text in texts("ab /#+$_-é李", 4)}.values()
    slugs = {slug(name) for name in names}
    assert len(slugs) == len(names)
    assert set("".join(slugs)) <= set("abcdefghijklmnopqrstuvwxyz0123456789_-")
