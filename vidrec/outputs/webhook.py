"""Alerts as HTTP POSTs."""

import asyncio
import base64
import hashlib
import logging

import aiohttp

from vidrec.config import WebhookSection
from vidrec.errors import VidrecError
from vidrec.outputs.tables import fields
from vidrec.records import Sighting
from vidrec.video.addresses import Address

log = logging.getLogger("vidrec")

TIMEOUT_S = 10
REFUSED_FOR_GOOD = (400, 413, 415, 422)  # this very body, so it would block all behind it


class Webhook:
    def __init__(self, settings: WebhookSection) -> None:
        self._settings, address = settings, Address.parse(settings.url)
        self._url = address.urls()[0]
        self.key = hashlib.sha256(settings.url.encode()).hexdigest()
        self.label = f"The webhook at {address.host}"  # its path is often its secret

    def send(self, sighting: Sighting) -> None:
        body = fields(sighting)
        del body["final"]
        if self._settings.face:
            body["face"] = sighting.face and base64.b64encode(sighting.face).decode()
        try:
            status = asyncio.run(self._post(body))
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise VidrecError(f"no answer ({type(error).__name__})") from None
        if status in REFUSED_FOR_GOOD:
            log.warning("%s refused sighting %s with status %d.", self.label, sighting.id, status)
        elif not 200 <= status < 300:
            raise VidrecError(f"status {status}")

    async def _post(self, body: dict[str, object]) -> int:
        timeout, headers = aiohttp.ClientTimeout(TIMEOUT_S), self._settings.headers
        async with (
            aiohttp.ClientSession(timeout=timeout, headers=headers) as session,
            session.post(self._url, json=body, allow_redirects=False) as response,
        ):
            return response.status
