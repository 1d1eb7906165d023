"""A camera behind go2rtc or MediaMTX, pulled by WHEP."""

import asyncio
import socket
import ssl
import threading
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import aiohttp
from aiortc import RTCPeerConnection
from yarl import URL

from vidrec.errors import LoginError, SourceError
from vidrec.rtc.peers import as_baseline, description, new_peer
from vidrec.rtc.receiving import receive
from vidrec.video.addresses import Address
from vidrec.video.inbox import Inbox
from vidrec.video.sources import TIMEOUT_S

MAX_ANSWER_BYTES = 64 << 10
STOP_CHECK_S = 0.2


class WhepStream:
    def __init__(self, address: Address, ca_file: Path | None, stun: str | None) -> None:
        self._address, self._ca_file, self._stun = address, ca_file, stun
        self._url = f"{address.scheme.replace('whep', 'http')}://{address.rest}"
        self._logins = cycle(address.logins or [None])
        self._login = next(self._logins)

    def read(self, inbox: Inbox, stopped: threading.Event) -> None:
        try:
            asyncio.run(self._read(inbox, stopped))
        except LoginError:
            self._login = next(self._logins)
            raise
        except aiohttp.ClientSSLError:
            raise SourceError("its certificate is not trusted; set ca_file") from None
        except (aiohttp.ClientError, OSError):
            raise SourceError("no answer; check the host and port") from None
        except ValueError:
            raise SourceError("its answer is not WHEP; check the path") from None

    async def _read(self, inbox: Inbox, stopped: threading.Event) -> None:
        local = _own_address_towards(self._address.host)
        peer, session_url = new_peer(local, self._stun), None
        async with self._client() as client:
            try:
                session_url = await self._negotiate(client, peer, local)
                receiving = asyncio.create_task(receive(peer, inbox))
                while not stopped.is_set() and not receiving.done():
                    await asyncio.wait([receiving], timeout=STOP_CHECK_S)
                if not receiving.cancel():
                    receiving.result()
            finally:
                await peer.close()
                if session_url:
                    with suppress(aiohttp.ClientError, TimeoutError):
                        await client.delete(session_url, timeout=aiohttp.ClientTimeout(1))

    def _client(self) -> aiohttp.ClientSession:
        headers = {}
        if self._login and self._login[0]:
            headers["Authorization"] = aiohttp.encode_basic_auth(*self._login)
        elif self._login:  # whep://:TOKEN@host, which is how one vidrec reads another
            headers["Authorization"] = f"Bearer {self._login[1]}"
        trust: ssl.SSLContext | bool = not self._address.is_local
        if self._ca_file:
            trust = ssl.create_default_context(cafile=self._ca_file)
        return aiohttp.ClientSession(
            headers=headers,
            timeout=aiohttp.ClientTimeout(TIMEOUT_S),
            connector=aiohttp.TCPConnector(ssl=trust),
        )

    async def _negotiate(
        self, client: aiohttp.ClientSession, peer: RTCPeerConnection, local: str
    ) -> URL | None:
        """Returns where to end the session. go2rtc does not say."""
        peer.addTransceiver("video", "recvonly")
        await peer.setLocalDescription(await peer.createOffer())
        offer, headers = peer.localDescription.sdp, {"Content-Type": "application/sdp"}
        async with client.post(self._url, data=offer, headers=headers) as response:
            if response.status in (401, 403):
                raise LoginError
            if response.status not in (200, 201):
                raise SourceError(f"status {response.status}; check the path and the codec")
            try:
                await response.content.readexactly(MAX_ANSWER_BYTES)
                raise ValueError
            except asyncio.IncompleteReadError as whole:
                answer = as_baseline(whole.partial.decode())
        await peer.setRemoteDescription(description(answer, "answer", local))
        session_url = response.url.join(URL(response.headers.get("Location", "//")))
        is_ours = "Location" in response.headers and session_url.host == response.url.host
        return session_url if is_ours else None


def _own_address_towards(host: str) -> str:
    """Connecting a UDP socket picks a route and sends nothing."""
    family, kind, _, _, target = min(socket.getaddrinfo(host, 9, type=socket.SOCK_DGRAM))
    with socket.socket(family, kind) as probe:
        probe.connect(target)
        return probe.getsockname()[0]
