"""Alerts, people and the cameras' health on an MQTT broker."""

import json
import logging
import threading
from contextlib import suppress
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import CallbackAPIVersion

from vidrec.config import MqttSection
from vidrec.errors import UsageError, VidrecError
from vidrec.jobs.watching import Watch
from vidrec.outputs.home_assistant import Topics
from vidrec.outputs.tables import fields
from vidrec.records import Sighting

log = logging.getLogger("vidrec")

ANNOUNCE_S = 0.5
PATIENCE_S = 5.0
MAX_PEOPLE_ANNOUNCED = 200  # each becomes a device in Home Assistant


class Broker:
    def __init__(self, settings: MqttSection, watch: Watch) -> None:
        self._watch, self._topics = watch, Topics(settings.topic, settings.discovery_prefix)
        port = settings.port or (8883 if settings.tls else 1883)
        self.key = f"mqtt {settings.host}:{port}/{settings.topic}"
        self.label = f"The MQTT broker at {settings.host}"
        self._announced: dict[str, str] = {}
        self._found: set[str] = set()
        """Topics of people on the broker, which may be from before someone was forgotten."""
        self._connected, self._closing = threading.Event(), threading.Event()
        self._client = client = paho.Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set(settings.username, settings.password)
        if settings.tls:
            try:
                client.tls_set(str(settings.ca_file) if settings.ca_file else None)
            except OSError as error:
                raise UsageError(f"mqtt.ca_file: {error.strerror}; check the file") from None
        client.will_set(self._topics.status, "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 5)
        client.on_connect, client.on_message = self._on_connect, self._on_message
        client.on_disconnect = lambda *_: self._connected.clear()
        client.on_connect_fail = lambda *_: self._complain("no connection; check host and port")
        self._trouble = ""
        client.connect_async(settings.host, port, keepalive=20)
        client.loop_start()
        self._announcer = threading.Thread(target=self._keep_announcing, daemon=True)
        self._announcer.start()

    def send(self, sighting: Sighting) -> None:
        if not self._connected.wait(PATIENCE_S):
            raise VidrecError("no connection")
        topics, body = self._topics, fields(sighting)
        del body["final"]
        if sighting.face:  # not retained, so that the broker keeps no face
            self._client.publish(topics.of("camera", sighting.camera, "face"), sighting.face)
        if sighting.name:
            last_seen = json.dumps({"time": body["time"], "camera": sighting.camera})
            self._client.publish(
                topics.of("person", sighting.name, "last_seen"), last_seen, 1, True
            )
        event = json.dumps({"event_type": sighting.verdict, **body})
        sent = self._client.publish(topics.of("camera", sighting.camera, "event"), event, qos=1)
        # From here the client sends it again by itself after a break, so it must only be awaited.
        try:
            while not sent.is_published():
                if self._closing.is_set():
                    raise VidrecError("no answer")
                sent.wait_for_publish(ANNOUNCE_S)
        except RuntimeError:
            raise VidrecError("no connection") from None

    def close(self) -> None:
        self._closing.set()
        self._announcer.join()
        with suppress(RuntimeError):  # not connected, so the broker has sent the will
            self._client.publish(self._topics.status, "offline", 1, True).wait_for_publish(1)
        self._client.disconnect()
        self._client.loop_stop()

    def _on_connect(
        self, client: paho.Client, _data: None, _flags: Any, reason: Any, _more: Any
    ) -> None:
        if reason.is_failure:
            self._complain(f"{reason}; check the user name and password")
            return
        topics, self._announced, self._trouble = self._topics, {}, ""
        client.publish(topics.status, "online", 1, True)
        for topic in (
            f"{topics.discovery_prefix}/status",
            topics.config("+"),
            f"{topics.base}/person/#",
        ):
            client.subscribe(topic)
        self._connected.set()

    def _on_message(self, _client: paho.Client, _data: None, message: paho.MQTTMessage) -> None:
        if message.topic == f"{self._topics.discovery_prefix}/status":
            self._announced = {}
        elif message.payload and self._topics.is_of_a_person(message.topic):
            self._found.add(message.topic)

    def _complain(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._trouble = trouble
            log.warning("%s: %s.", self.label, trouble)

    def _keep_announcing(self) -> None:
        while not self._closing.wait(ANNOUNCE_S):
            if self._connected.is_set():
                self._announce()

    def _announce(self) -> None:
        topics, announced = self._topics, self._announced
        names = self._watch.judge.gallery.names
        wanted = {topic: "offline" for topic in announced if topic.endswith("/health")}
        for name in names[:MAX_PEOPLE_ANNOUNCED]:
            config = topics.config(topics.device_id("person", name))
            wanted[config] = json.dumps(topics.describe_person(name))
        for name, lookout in self._watch.lookouts.items():
            config = topics.config(topics.device_id("camera", name))
            wanted[config] = json.dumps(topics.describe_camera(name))
            up = lookout.inbox.health.is_up
            wanted[topics.of("camera", name, "health")] = "online" if up else "offline"
        for topic, payload in wanted.items():
            if announced.get(topic) != payload:
                announced[topic] = payload
                self._client.publish(topic, payload, 1, True)
        current = {topics.of("person", name, "last_seen") for name in names}
        for topic in self._found.copy() - current - wanted.keys():
            self._found.discard(topic)
            announced.pop(topic, None)
            self._client.publish(topic, "", 1, True)
