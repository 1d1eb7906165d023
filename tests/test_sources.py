"""One contract for every kind of live source, against real servers."""

import base64
import signal
import time
from contextlib import ExitStack

import cv2
import pytest

from samples.render import Walk, frames
from tests.helpers import EILEEN, HOPPER, PEOPLE, Background, cli, program, running, until, who
from tests.servers import HttpServer, MediaMtx, Publisher, free_port, reply
from vidrec import Camera
from vidrec.video import devices
from vidrec.video.codec import Packet
from vidrec.video.inbox import MAX_LAG_S, Coded, Inbox
from vidrec.web.certificate import self_signed

PASSWORD = "p@ss/w#o?r%41d"  # MediaMTX refuses a colon, so the MJPEG server asks for one more
KINDS = ("rtsp", "rtsps", "whep", "hls", "mjpeg", "device")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def relay(stack, both, tmp_path):
    server = stack.enter_context(MediaMtx(program("mediamtx"), tmp_path, PASSWORD))
    stack.enter_context(Publisher(both, server.url("rtsp", "door")))
    return server


class Mjpeg:
    def __init__(self):
        walks = [Walk("collins", 0.5, 3.5, 0.2, 0.3), Walk("hopper", 0.7, 3.5, 0.8, 0.7)]
        self._jpegs = [cv2.imencode(".jpg", image)[1].tobytes() for image in frames(walks, 4)]
        self.port = free_port()

    def start(self):
        self._server = HttpServer(self._respond, self.port).__enter__()

    def kill(self):
        self._server, server = None, self._server
        server.__exit__()

    def _respond(self, request):
        login = base64.b64encode(f"admin:{PASSWORD}:".encode()).decode()
        if request.path == "/video" and request.headers["Authorization"] != f"Basic {login}":
            reply(request, 401, WWW_Authenticate='Basic realm="camera"')
            return
        request.send_response(200)
        request.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        request.end_headers()
        for jpeg in self._jpegs * 99:
            if self._server is not request.server:
                return
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            request.wfile.write(head.encode() + jpeg + b"\r\n")
            time.sleep(1 / 12)


@pytest.fixture(params=KINDS)
def source(request, stack, monkeypatch):
    """What a user would type, and the server behind it."""
    if request.param in ("mjpeg", "device"):
        server = Mjpeg()
        server.start()
        stack.callback(server.kill)
        url = f"http://admin:{PASSWORD}:@127.0.0.1:{server.port}/video"
        if request.param == "mjpeg":
            return url, server
        # No build machine has a webcam, so another of FFmpeg's inputs stands in for its driver.
        location = devices.Location("mpjpeg", f"http://127.0.0.1:{server.port}")
        monkeypatch.setattr(devices, "locate", lambda number: location)
        return 0, server
    server = request.getfixturevalue("relay")
    return server.url(request.param.replace("hls", "http"), "door", f"admin:{PASSWORD}@"), server


def test_contract(app, home, source, caplog):
    typed, server = source
    watch = app.watch(typed)
    (lookout,) = watch.lookouts.values()
    with running(watch) as seen:
        until(lambda: {EILEEN, "stranger"} <= set(who(seen)))
        assert lookout.size == (640, 360)
        server.kill()
        until(lambda: not lookout.inbox.health.is_up and all(one.final for one in watch.recent))
        trouble, before = until(lambda: lookout.inbox.health.detail), len(seen)
        server.start()
        until(lambda: EILEEN in who(seen[before:]))
    assert {one.id for one in seen if one.final} == {one.id for one in seen}
    assert abs(seen[-1].time.timestamp() + seen[-1].end - seen[-1].start - time.time()) < 15
    stored = b"".join(path.read_bytes() for path in home.iterdir()).decode("latin-1")
    for text in (trouble, repr(seen), caplog.text, stored):
        assert "w#o" not in text
        assert "w%23o" not in text


def test_a_stalled_server_is_noticed_and_a_dead_camera_disturbs_no_other(app, relay):
    door = Camera(relay.url("rtsp", "door", f"admin:{PASSWORD}@"), "door")
    watch = app.watch(f"rtsp://127.0.0.1:{free_port()}/x", "gone.mp4", 97, door)
    inbox = watch.lookouts["door"].inbox
    with running(watch) as seen:
        until(lambda: EILEEN in who(seen))
        relay.process.send_signal(signal.SIGSTOP)
        until(lambda: inbox.health.state == "offline")
        relay.process.send_signal(signal.SIGCONT)
        until(lambda: inbox.health.is_up)
    assert watch.failed


@pytest.mark.parametrize("scheme", ["rtsp", "whep"])
def test_a_wrong_password_is_told_and_not_shown(app, relay, scheme):
    with Background("watch", relay.url(scheme, "door", "admin:SECRET@")) as watching:
        until(lambda: "login refused" in "".join(watching.messages))
    assert "SECRET" not in "".join(watching.messages)


def test_a_certificate_is_checked_against_ca_file(app, relay, tmp_path):
    (tmp_path / "other.pem").write_bytes(self_signed("127.0.0.1"))
    url = relay.url("rtsps", "door", f"admin:{PASSWORD}@")
    watch = app.watch(
        Camera(url, "wrong", ca_file=tmp_path / "other.pem"),
        Camera(url, "right", ca_file=relay.certificate),
    )
    with running(watch) as seen:
        until(lambda: len(seen) > 1)
    assert {one.camera for one in seen} == {"right"}


def test_a_config_file_and_changes_from_another_terminal(app, relay, tmp_path):
    url = relay.url("rtsp", "door", f"admin:{PASSWORD}@")
    (tmp_path / "c.toml").write_text(
        f'[cameras."Front door"]\nsource = "{url}"\nignore = [0, 0, 0.5, 1]'
    )
    with Background("watch", "--config", tmp_path / "c.toml", "--json") as watching:
        until(lambda: watching.output)
        cli("enroll", "Grace", HOPPER)
        until(lambda: watching.sightings[-1]["name"] == "Grace")
        cli("forget", "Grace", "--yes")
        until(lambda: watching.sightings[-1]["verdict"] == "stranger")
    assert {(one["source"], one["box"][0] > 320) for one in watching.sightings} == {
        ("Front door", True)
    }


def test_enrolling_from_a_camera(empty):
    assert empty.enroll_camera(EILEEN, next(PEOPLE.iterdir())).faces >= 5


def test_an_inbox_that_nobody_empties_drops_up_to_a_keyframe_and_says_so():
    inbox, clock = Inbox(), [0.0]
    inbox.now = lambda: clock[0]
    for index in range(1010):
        clock[0] = index / 25
        inbox.put(Coded(None, Packet(clock[0], b"x", index % 25 == 0)))
    oldest = inbox.take(0).packet
    assert oldest.is_keyframe
    assert clock[0] - oldest.time <= MAX_LAG_S
    assert (inbox.health.state, inbox.health.dropped) == ("slow", oldest.time * 25)


@pytest.mark.parametrize(
    ("platform", "location"),
    [("linux", ("v4l2", "/dev/video1")), ("darwin", ("avfoundation", "1:none"))],
)
def test_each_system_has_its_camera_driver(platform, location):
    assert devices.locate(1, platform) == location
