import asyncio
import json
import re
from urllib.parse import quote

import aioice.ice
import pytest

from samples.render import Walk, render
from tests.helpers import EILEEN, HOPPER, Background, running, until, who
from tests.servers import Publisher
from tests.site import Site, serving
from vidrec import Camera, Vidrec
from vidrec.rtc import receiving
from vidrec.rtc.peers import description, new_peer
from vidrec.web import media

SDP = "application/sdp"


@pytest.fixture
def site(app):
    with serving(app) as site:
        yield site


@pytest.fixture(scope="module")
def offer():
    async def make():
        peer = new_peer("127.0.0.1", None)
        peer.addTransceiver("video", "sendonly")
        await peer.setLocalDescription(await peer.createOffer())
        await peer.close()
        return peer.localDescription.sdp.encode()

    return asyncio.run(make())


def whip(site, clip, name="door"):
    return Publisher(clip, f"{site.url}/whip/{name}", "whip", authorization=site.token)


def test_everything_but_the_page_and_healthz_needs_the_token(site):
    assert site.url.startswith("http://127.0.0.1:")
    for path in ("/", "/healthz", "/static/main.js"):
        assert site.status("GET", path, token="wrong") == 200
    closed = ["GET /api/status", "GET /api/events", "GET /api/sightings/1/face", "GET /api/people"]
    closed += ["DELETE /api/people", "POST /api/photos", "POST /whip/a", "POST /whep/a"]
    for request in (*closed, "DELETE /sessions/a", "GET /elsewhere"):
        assert site.status(*request.split(), token="wrong") == 401


def test_the_token_is_kept_or_chosen(app, monkeypatch):
    with serving(app) as first, serving(app) as second:
        assert first.token == second.token
    monkeypatch.setenv("VIDREC_TOKEN", "chosen")
    with Background("watch", "--web", "127.0.0.1:0") as watching:
        site = Site(until(lambda: watching.messages)[0].split()[-1].rstrip("/"), None, [])
        assert site.status("GET", "/api/status", token="chosen") == 200
        assert site.status("GET", "/api/status", token=first.token) == 401
    assert "chosen" not in "".join(watching.messages)


def test_https_with_a_certificate_made_here(app):
    with serving(app, https=True) as site:
        assert site.url.startswith("https://")
        assert site.json("GET", "/api/status")["people"] == 1


def test_the_api_reads_and_corrects(app, site, both):
    named, stranger = app.scan(both)
    (found,) = site.json("GET", f"/api/sightings?name={quote(EILEEN)}")["sightings"]
    assert found == site.json("GET", f"/api/sightings/{named.id}")
    assert site.open("GET", f"/api/sightings/{named.id}/face").read(2) == b"\xff\xd8"
    assert site.json("GET", f"/api/sightings/{named.id}/why")[0]["similarity"] > 0.8
    assert site.json("POST", f"/api/sightings/{stranger.id}/name", {"name": "../a/#"})["faces"]
    assert site.json("POST", "/api/photos?name=../a/%23", HOPPER.read_bytes())["faces"] == 1
    site.json("POST", "/api/people/rename", {"old": "../a/#", "new": "Grace"})
    assert who(app.history()) == [EILEEN, "Grace"]
    site.json("DELETE", "/api/people?name=grace")
    assert [person["name"] for person in site.json("GET", "/api/people")] == [EILEEN]


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "/api/sightings?since=3/4/2026", None, 400),
        ("GET", "/api/sightings?limit=99999", None, 400),
        ("GET", "/api/sightings/7", None, 404),
        ("POST", "/api/people/rename", b"[" * 3000, 400),
        ("POST", "/api/people/rename", b" " * 5000, 413),
        ("POST", "/api/photos?name=%00", b"x", 400),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_requests_get_a_reason(site, method, path, body, status):
    with site.open(method, path, body) as response:
        assert response.status == status
        assert json.load(response)["error"]


def test_whip_follows_the_rfc_and_keeps_media_on_loopback(site, offer):
    with site.open("OPTIONS", "/whip/a", token="none") as preflight:
        assert preflight.headers["Accept-Post"] == SDP
    with site.open("POST", "/whip/a", offer, kind=SDP) as response:
        answer, session = response.read().decode(), response.headers["Location"]
        assert (response.status, response.headers["Content-Type"]) == (201, SDP)
    assert "a=recvonly" in answer
    assert set(re.findall(r"a=candidate:\S+ \d udp \d+ (\S+)", answer)) == {"127.0.0.1"}
    assert list(site.watch.lookouts) == ["a"]
    assert [site.status("DELETE", session) for _ in range(2)] == [200, 404]
    assert not site.watch.lookouts


def test_bad_offers_and_too_many_are_refused(site, offer, monkeypatch):
    assert site.status("POST", "/whip/a", offer) == 415
    assert site.status("POST", "/whip/a", b"garbage", kind=SDP) == 400
    assert site.status("POST", "/whip/a", offer + bytes(70_000), kind=SDP) == 413
    assert site.status("POST", "/whip/a", re.sub(rb"VP8|H264", b"AV1", offer), kind=SDP) == 422
    assert site.status("POST", "/whep/a", offer, kind=SDP) == 404
    monkeypatch.setattr(media, "MAX_PEERS", 2)
    assert [site.status("POST", f"/whip/{n}", offer, kind=SDP) for n in "abc"] == [201, 201, 503]


def test_a_sender_that_never_connects_is_dropped(site, offer, monkeypatch):
    monkeypatch.setattr(receiving, "FIRST_FRAME_S", 0.5)
    assert site.status("POST", "/whip/a", offer, kind=SDP) == 201
    until(lambda: not site.watch.lookouts)


def test_no_candidate_is_looked_up_by_multicast_or_tried_beyond_loopback():
    hosts = ("abc.local", "192.0.2.1", "127.0.0.1")
    sdp = "\n".join(f"a=candidate:1 1 udp 9 {host} 9 typ host" for host in hosts)
    assert [host in description(sdp, "offer", "127.0.0.1").sdp for host in hosts] == [0, 0, 1]


def test_ffmpeg_publishes_high_profile_and_outlasts_the_consent_checks(site, both, monkeypatch):
    monkeypatch.setattr(aioice.ice, "CONSENT_INTERVAL", 0.05)  # they would fail within 4 s
    with whip(site, both) as sender, site.open("GET", "/api/events") as events:
        data = (json.loads(line[5:]) for line in events if line.startswith(b"data:"))
        assert next(one for one in data if one.get("name"))["source"] == "door"
        until(lambda: site.watch.lookouts["door"].inbox.now() > 10)
        assert site.watch.lookouts["door"].inbox.health.is_up
        assert sender.connections == 1
    until(lambda: not site.watch.lookouts and site.seen[-1].final)
    assert set(who(site.seen)) == {EILEEN, "stranger"}


def test_whep_sends_a_camera_only_while_someone_looks(app, tmp_path):
    clip = render(tmp_path / "long.mp4", [Walk("collins", 0, 60)], 60)
    with serving(app, Camera(clip, "hall")) as site, Vidrec(stored=False) as viewer:
        lookout = site.watch.lookouts["hall"]
        assert not lookout.viewers
        url = site.url.replace("http://", f"whep://:{site.token}@") + "/whep/hall"
        with running(viewer.watch(url)) as seen:
            until(lambda: seen)
            assert len(lookout.viewers) == 1
        until(lambda: not lookout.viewers)


@pytest.mark.parametrize(("seconds_a_frame", "behind_s"), [(0.04, 0), (0.08, 39)])
def test_a_decoder_that_falls_behind_shows_in_the_timestamps(seconds_a_frame, behind_s):
    backlog = receiving.Backlog()
    seen = [backlog.after(3600 * i + (i // 3 << 32), seconds_a_frame * i) for i in range(1000)]
    assert seen[-1] == pytest.approx(behind_s, abs=1)
