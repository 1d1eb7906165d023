"""Our MQTT topics, and the discovery messages that describe them to Home Assistant."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from vidrec.records import Verdict


def slug(name: str) -> str:
    """Safe in a topic and an id. A name that is not safe as it is gets a tag to keep it apart."""
    ascii_name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub(r"[^a-z0-9]+", "_", ascii_name.lower()).strip("_")[:40]
    if plain.replace("_", " ") == name.lower():
        return plain
    return f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}".lstrip("-")


@dataclass(frozen=True, slots=True)
class Topics:
    base: str
    discovery_prefix: str

    @property
    def status(self) -> str:
        return f"{self.base}/status"

    def of(self, kind: str, name: str, leaf: str) -> str:
        return f"{self.base}/{kind}/{slug(name)}/{leaf}"

    def device_id(self, kind: str, name: str) -> str:
        return f"{slug(self.base)}_{kind}_{slug(name)}"

    def config(self, device_id: str) -> str:
        return f"{self.discovery_prefix}/device/{device_id}/config"

    def is_of_a_person(self, topic: str) -> bool:
        configs = f"{self.discovery_prefix}/device/{self.device_id('person', '')}"
        return topic.startswith((configs, f"{self.base}/person/"))

    def describe_person(self, name: str) -> dict[str, object]:
        last_seen = self.of("person", name, "last_seen")
        sensor = {
            "platform": "sensor",
            "name": "Last seen",
            "device_class": "timestamp",
            "state_topic": last_seen,
            "value_template": "{{ value_json.time }}",
            "json_attributes_topic": last_seen,
        }
        return self._device("person", name, {"last_seen": sensor})

    def describe_camera(self, name: str) -> dict[str, object]:
        event = {
            "platform": "event",
            "name": "Sighting",
            "state_topic": self.of("camera", name, "event"),
            "event_types": [verdict.value for verdict in Verdict],
        }
        face = {
            "platform": "image",
            "name": "Last face",
            "image_topic": self.of("camera", name, "face"),
        }
        health = {
            "platform": "binary_sensor",
            "name": "Video",
            "device_class": "connectivity",
            "entity_category": "diagnostic",
            "state_topic": self.of("camera", name, "health"),
            "payload_on": "online",
            "payload_off": "offline",
        }
        return self._device("camera", name, {"event": event, "face": face, "health": health})

    def _device(
        self, kind: str, name: str, parts: Mapping[str, Mapping[str, object]]
    ) -> dict[str, object]:
        device_id = self.device_id(kind, name)
        return {
            "device": {"identifiers": [device_id], "name": name, "model": f"vidrec {kind}"},
            "origin": {"name": "vidrec"},
            "availability_topic": self.status,
            "components": {
                key: {**part, "unique_id": f"{device_id}_{key}"} for key, part in parts.items()
            },
        }
