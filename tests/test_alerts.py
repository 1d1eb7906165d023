import json
from contextlib import contextmanager
from dataclasses import replace

import paho.mqtt.client as paho
import pytest

from tests.helpers import EILEEN, Background, cli, program, running, until
from tests.servers import HttpServer, Mosquitto, free_port, reply
from vidrec import Box, Camera, Sighting, Verdict
from vidrec.config import Config, Rules
from vidrec.outputs.alerts import Sieve
from vidrec.outputs.house import tell_the_house
from vidrec.store import outbox

STRANGER = Sighting(
    id=1,
    source="door",
    camera="door",
    start=0,
    end=2,
    time=None,
    at=1,
    box=Box(0, 0, 9, 9),
    verdict=Verdict.STRANGER,
    name=None,
    nearest=None,
    score=None,
)
ANN = replace(STRANGER, verdict=Verdict.KNOWN, name="Ann")


def test_no_stranger_alert_for_someone_named_a_moment_later():
    sieve = Sieve(Rules())
    course = (replace(STRANGER, final=False), replace(ANN, final=False), ANN)
    assert [sieve.passes(one, 0) for one in course] == [False, True, False]


def test_a_stranger_who_stays_is_reported_once_before_leaving():
    sieve = Sieve(Rules())
    course = [replace(STRANGER, end=end, final=end == 20) for end in (5, 10, 15, 20)]
    assert [sieve.passes(one, 0) for one in course] == [False, True, False, False]


@pytest.mark.parametrize(
    ("rules", "passed"),
    [
        ({"verdicts": "stranger"}, [True, False]),
        ({"people": "ANN"}, [False, True]),
        ({"people": "Bob", "verdicts": ["known", "stranger"]}, [True, False]),
        ({"cameras": "yard"}, [False, False]),
    ],
)
def test_rules(rules, passed):
    assert [Sieve(Rules(**rules)).passes(one, 0) for one in (STRANGER, ANN)] == passed


def test_cooldown_and_ignoring():
    sieve = Sieve(Rules(cooldown="1m"))
    assert [sieve.passes(replace(ANN, id=now), now) for now in (1, 50, 62)] == [True, False, True]
    assert not sieve.passes(replace(STRANGER, ignored=True), 0)


def test_the_outbox_is_bounded(app, both, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_WAITING", 1)
    box = outbox.Outbox(app.workspace.database, "x")
    for sighting in app.scan(both):
        box.add(sighting.id)
    assert box.oldest()[1] == sighting.id


def test_a_webhook_gets_what_it_missed_even_after_a_restart(app, both):
    port, bodies, statuses = free_port(), [], [503]
    settings = Config(webhooks={"url": f"http://127.0.0.1:{port}/x", "headers": {"X-Key": "k"}})

    def respond(request):
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        if not statuses:
            bodies.append((request.headers["X-Key"], body["verdict"], body["name"]))
        reply(request, statuses.pop() if statuses else 204)

    watch = app.watch(both)
    with tell_the_house(app.workspace, watch, settings):
        assert len([one for one in watch if one.final]) == 2
    with HttpServer(respond, port), tell_the_house(app.workspace, app.watch(), settings):
        until(lambda: len(bodies) == 2)
    assert bodies == [("k", "known", EILEEN), ("k", "stranger", None)]


@contextmanager
def listening(broker):
    messages = {}
    client = paho.Client(paho.CallbackAPIVersion.VERSION2)
    client.on_message = lambda _c, _d, message: messages.update({message.topic: message.payload})
    client.connect("127.0.0.1", broker.port)
    client.subscribe("#")
    client.loop_start()
    yield messages
    client.disconnect()
    client.loop_stop()


def test_home_assistant_discovers_everything_and_forgets_too(app, both, tmp_path):
    with Mosquitto(program("mosquitto"), tmp_path) as broker, listening(broker) as messages:
        app.rename(EILEEN, "a/#+")
        settings = f'[cameras."Tür/#"]\nsource = "{both}"\n[web]\naddress = "0"\n'
        (tmp_path / "c.toml").write_text(
            f'{settings}[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}'
        )
        with Background("watch", "--config", tmp_path / "c.toml") as watching:
            until(
                lambda: any(b'"stranger", "id"' in payload for payload in list(messages.values()))
            )
            devices = {t: json.loads(p) for t, p in messages.items() if t.endswith("/config")}
            parts = {
                key: part for one in devices.values() for key, part in one["components"].items()
            }
            assert {one["device"]["name"] for one in devices.values()} == {"a/#+", "Tür/#"}
            assert json.loads(messages[parts["last_seen"]["state_topic"]])["camera"] == "Tür/#"
            assert json.loads(messages[parts["event"]["state_topic"]])["event_type"] == "stranger"
            assert messages[parts["face"]["image_topic"]][:2] == b"\xff\xd8"
            until(lambda: messages[parts["health"]["state_topic"]] == b"offline")
            assert messages["vidrec/status"] == b"online"

            cli("forget", "a/#+", "--yes")
            until(lambda: not any(p for topic, p in list(messages.items()) if "person" in topic))
            watching.process.kill()
            until(lambda: messages["vidrec/status"] == b"offline")


def test_a_broker_that_was_down_gets_what_it_missed(app, both, tmp_path):
    broker, watch = Mosquitto(program("mosquitto"), tmp_path), app.watch(Camera(both, "door"))
    settings = Config(mqtt={"host": "127.0.0.1", "port": broker.port})
    with tell_the_house(app.workspace, watch, settings), running(watch) as seen:
        until(lambda: sum(one.final for one in seen) == 2)
        with broker, listening(broker) as messages:
            until(lambda: "vidrec/person/eileen_collins/last_seen" in messages)
            until(lambda: not app.workspace.database.value("SELECT count(*) FROM outbox"))
