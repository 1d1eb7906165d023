"""WHIP in (RFC 9725) and WHEP out."""

import asyncio
import logging
import secrets
import time
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial

from aiohttp import web
from aiortc import RTCPeerConnection

from vidrec.config import Config
from vidrec.errors import NotFoundError, SourceError
from vidrec.faces.finder import Areas
from vidrec.jobs.lookout import Lookout
from vidrec.jobs.watching import Watch
from vidrec.names import tidy_name
from vidrec.outputs.drawing import Label, draw
from vidrec.outputs.words import who
from vidrec.records import Image
from vidrec.rtc.peers import as_baseline, description, new_peer, with_bit_rate
from vidrec.rtc.receiving import receive, video_track
from vidrec.rtc.sending import LatestPicture, while_watched
from vidrec.video.inbox import State
from vidrec.video.picture import Picture

log = logging.getLogger("vidrec")

MAX_PEERS = 16
MAX_OFFER_BYTES = 64 << 10
MAX_SECTIONS = 4
MAX_OFFERS_PER_S = 20
VIEW_PX = 960  # the longer side of a live view
NO_VIDEO = "the offer has no H.264 or VP8 video"
AWAITED = "waiting for a WHIP sender"


class Media:
    def __init__(self, watch: Watch, settings: Config) -> None:
        self._watch, self._stun = watch, settings.stun
        self._media_address = settings.web.media_address if settings.web else None
        self._sessions: dict[str, asyncio.Task[None]] = {}
        self._senders: dict[str, str] = {}
        """The session of each camera that is being sent."""
        self._negotiating = asyncio.Lock()
        self._offered: deque[float] = deque(maxlen=MAX_OFFERS_PER_S)
        self._standing = {name: one for name, one in settings.cameras.items() if one.is_pushed}
        for name, one in self._standing.items():
            watch.add(name, Areas.of(one.watch, one.ignore)).report(State.OFFLINE, AWAITED)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/whip/{name:.+}", self._whip),
            web.post("/whep/{name:.+}", self._whep),
            web.delete("/sessions/{key}", self._delete),
            web.get("/{kind:whip|whep|sessions}/{name:.+}", self._nothing),
        ]

    async def close(self, _app: web.Application) -> None:
        await asyncio.gather(*map(self._end, list(self._sessions)))

    async def _whip(self, request: web.Request) -> web.Response:
        name, offer = tidy_name(request.match_info["name"]), await self._offer(request)
        async with self._negotiating:
            is_ours = name in self._senders or name in self._standing
            if name in self._watch.lookouts and not is_ours:
                raise web.HTTPConflict(text="another camera has that name")
            peer = await self._answer(request, offer, None)
            if name in self._senders:  # most likely the same sender, back after a break
                await self._end(self._senders[name])
            try:
                inbox = (
                    self._watch.lookouts[name].inbox
                    if name in self._standing
                    else self._watch.add(name)
                )
            except BaseException:
                await peer.close()
                raise
            key = self._senders[name] = self._begin(
                peer, receive(peer, inbox), partial(self._sender_left, name)
            )
        return _created(key, with_bit_rate(peer.localDescription.sdp))

    def _sender_left(self, name: str) -> None:
        del self._senders[name]
        if name in self._standing:
            self._watch.lookouts[name].inbox.report(State.OFFLINE, AWAITED)
        else:
            self._watch.remove(name)

    async def _whep(self, request: web.Request) -> web.Response:
        offer, lookout = (
            await self._offer(request),
            self._watch.lookouts.get(request.match_info["name"]),
        )
        if lookout is None:
            raise NotFoundError("there is no camera of that name")
        track = LatestPicture(partial(_annotated, lookout))
        async with self._negotiating:
            peer = await self._answer(request, offer, track)
            lookout.viewers.append(track.offer)
            watching = while_watched(peer, lambda: not lookout.inbox.closed)
            key = self._begin(peer, watching, partial(lookout.viewers.remove, track.offer))
        return _created(key, peer.localDescription.sdp)

    async def _delete(self, request: web.Request) -> web.Response:
        if request.match_info["key"] not in self._sessions:
            raise NotFoundError("there is no such session")
        await self._end(request.match_info["key"])
        return web.Response()  # OBS and MediaMTX take anything but 200 for a failure

    async def _nothing(self, _request: web.Request) -> web.Response:
        return web.Response(status=204)

    async def _offer(self, request: web.Request) -> str:
        if request.content_type != "application/sdp":
            raise web.HTTPUnsupportedMediaType(text="send an offer as application/sdp")
        now = time.monotonic()
        if len(self._offered) == MAX_OFFERS_PER_S and now - self._offered[0] < 1:
            raise web.HTTPTooManyRequests(text="too many offers", headers={"Retry-After": "1"})
        self._offered.append(now)
        offer = (await request.clone(client_max_size=MAX_OFFER_BYTES).read()).decode(
            errors="replace"
        )
        if not offer.startswith("v=0"):
            raise web.HTTPBadRequest(text="that is not SDP")
        if offer.count("\nm=video") != 1 or offer.count("\nm=") > MAX_SECTIONS:
            raise web.HTTPUnprocessableEntity(text="an offer must have exactly one video track")
        return offer

    async def _answer(
        self, request: web.Request, offer: str, track: LatestPicture | None
    ) -> RTCPeerConnection:
        if len(self._sessions) >= MAX_PEERS:
            raise web.HTTPServiceUnavailable(text=f"there are {MAX_PEERS} peers already")
        # Media goes where the request came in: that is reachable, and loopback stays loopback.
        address = self._media_address or request.get_extra_info("sockname")[0]
        peer = new_peer(address, self._stun)
        try:
            if track:
                peer.addTrack(track)
            sdp = offer if track else as_baseline(offer)
            await peer.setRemoteDescription(description(sdp, "offer", address))
            for line in peer.getTransceivers() if track else ():  # nobody would read what came in
                line.direction = "sendonly" if line.sender.track else "inactive"
            if not track and not video_track(peer):
                raise web.HTTPUnprocessableEntity(text=NO_VIDEO)
            await peer.setLocalDescription(await peer.createAnswer())
            if "m=video 0 " in peer.localDescription.sdp:
                raise web.HTTPUnprocessableEntity(text=NO_VIDEO)
        except Exception as error:  # aiortc's parser raises whatever it runs into
            await peer.close()
            if isinstance(error, web.HTTPError):
                raise
            raise web.HTTPBadRequest(text=f"the offer cannot be used: {error}") from None
        return peer

    def _begin(
        self, peer: RTCPeerConnection, work: Coroutine[None, None, None], after: Callable[[], None]
    ) -> str:
        key = secrets.token_urlsafe(18)

        async def session() -> None:
            try:
                with suppress(asyncio.CancelledError):
                    await work
            except SourceError as error:
                log.warning("A WHIP sender was dropped: %s.", error)
            finally:
                del self._sessions[key]
                after()
                await peer.close()

        self._sessions[key] = asyncio.create_task(session())
        return key

    async def _end(self, key: str) -> None:
        await asyncio.sleep(0)  # a task that is cancelled before it starts would not clean up
        if session := self._sessions.get(key):
            session.cancel()
            await asyncio.wait([session])


def _created(key: str, answer: str) -> web.Response:
    headers = {"Location": f"/sessions/{key}", "Content-Type": "application/sdp"}
    return web.Response(body=answer.encode(), status=201, headers=headers)


def _annotated(lookout: Lookout, picture: Picture) -> Image:
    scale = min(VIEW_PX / max(picture.luma.shape), 1)
    labels = [
        Label(box, who(judgement.verdict, judgement.name, judgement.ignored), judgement.verdict)
        for box, _, judgement in lookout.in_view
    ]
    return draw(picture.cut(picture.bounds, scale)[0], labels, scale)
