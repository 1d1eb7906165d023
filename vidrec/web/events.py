"""What is happening now: the cameras' state, and a stream of server-sent events."""

import asyncio
import json
from contextlib import suppress

from aiohttp import web

from vidrec.jobs.watching import Watch
from vidrec.outputs.tables import fields
from vidrec.records import Sighting

MAX_LISTENERS = 32
MAX_WAITING = 200  # a listener that is further behind is cut off, and reads the history
STATUS_S = 1.0
WRITE_PATIENCE_S = 10.0


class Events:
    def __init__(self, watch: Watch) -> None:
        self._watch, self._loop = watch, asyncio.get_running_loop()
        self._listeners: set[asyncio.Queue[Sighting]] = set()
        watch.listeners.append(self._hear)

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/api/status", self._status), web.get("/api/events", self._stream)]

    async def close(self, _app: web.Application) -> None:
        self._watch.listeners.remove(self._hear)
        self._listeners.clear()

    def _hear(self, sighting: Sighting, changed: bool) -> None:
        if changed:
            self._loop.call_soon_threadsafe(self._pass_on, sighting)

    def _pass_on(self, sighting: Sighting) -> None:
        for listener in list(self._listeners):
            try:
                listener.put_nowait(sighting)
            except asyncio.QueueFull:
                self._listeners.remove(listener)

    def _state(self) -> dict[str, object]:
        judge, cameras = self._watch.judge, []
        for name, lookout in self._watch.lookouts.items():
            state, detail, fps, dropped = lookout.inbox.health
            in_view = [
                {"verdict": seen.verdict, "name": seen.name, "box": [round(side) for side in box]}
                for box, _, seen in lookout.in_view
            ]
            health = {"state": state, "detail": detail, "fps": round(fps, 1), "dropped": dropped}
            cameras.append({"name": name, **health, "size": lookout.size, "in_view": in_view})
        gallery = {"people": judge.gallery.size, "revision": judge.gallery.revision}
        return {"engine": judge.engine.name, **gallery, "cameras": cameras}

    async def _status(self, _request: web.Request) -> web.Response:
        return web.json_response(self._state())

    async def _stream(self, request: web.Request) -> web.StreamResponse:
        if len(self._listeners) >= MAX_LISTENERS:
            raise web.HTTPServiceUnavailable(text=f"there are {MAX_LISTENERS} listeners already")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        waiting: asyncio.Queue[Sighting] = asyncio.Queue(MAX_WAITING)
        self._listeners.add(waiting)
        try:
            await response.prepare(request)
            with suppress(ConnectionError, TimeoutError):
                while waiting in self._listeners:
                    await _send(response, "status", self._state())
                    with suppress(TimeoutError):
                        async with asyncio.timeout(STATUS_S):
                            while True:
                                await _send(response, "sighting", fields(await waiting.get()))
        finally:
            self._listeners.discard(waiting)
        return response


async def _send(response: web.StreamResponse, event: str, data: object) -> None:
    async with asyncio.timeout(WRITE_PATIENCE_S):
        await response.write(f"event: {event}\ndata: {json.dumps(data)}\n\n".encode())
