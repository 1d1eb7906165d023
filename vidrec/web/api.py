"""The JSON API for the history, the people and corrections. docs/web.md lists it."""

import asyncio
import io
from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import Field, ValidationError

from vidrec.errors import NotFoundError, UsageError
from vidrec.jobs.candidates import Upload
from vidrec.library import Vidrec
from vidrec.outputs import tables, words
from vidrec.settings_file import Section, mistakes
from vidrec.video.photos import portrait

MAX_JSON_BYTES = 4 << 10
MAX_PHOTO_BYTES = 40 << 20
UPLOAD_PATIENCE_S = 60
MAX_ROWS = 1000
FACE_PX = 160
ID = r"{id:\d{1,18}}"

S = TypeVar("S", bound=Section)


class HistoryQuery(Section):
    name: str | None = None
    verdict: str | None = None
    source: str | None = None
    since: str | None = None
    until: str | None = None
    limit: int = Field(50, ge=1, le=MAX_ROWS)
    skip: int = Field(0, ge=0, le=10**9)


class Named(Section):
    name: str
    force: bool = False


class NamedPhoto(Named):
    file: str = Field("upload", max_length=255)


class Renaming(Section):
    old: str
    new: str


class Api:
    """Each method runs in a thread, since the store and the networks would block the loop."""

    def __init__(self, app: Vidrec) -> None:
        self._app = app
        self._changing = asyncio.Lock()  # one at a time, which bounds their memory too

    def routes(self) -> list[web.RouteDef]:
        app, read, change = self._app, self._reading, self._change
        return [
            web.get("/api/sightings", read(self._history)),
            web.get(f"/api/sightings/{ID}", read(lambda r: tables.fields(app.sighting(_id(r))))),
            web.get(f"/api/sightings/{ID}/face", read(self._sighting_face)),
            web.get(f"/api/sightings/{ID}/why", read(self._why)),
            web.post(f"/api/sightings/{ID}/name", change(self._name)),
            web.post(f"/api/sightings/{ID}/reject", change(lambda r, _: app.reject(_id(r)))),
            web.post(f"/api/sightings/{ID}/ignore", change(lambda r, _: app.ignore(_id(r)))),
            web.get(
                "/api/strangers", read(lambda _: [*map(tables.regular_fields, app.strangers())])
            ),
            web.get("/api/people", read(lambda _: [*map(asdict, app.people())])),
            web.post("/api/people/rename", change(self._rename)),
            web.delete("/api/people", change(lambda r, _: app.forget(_query(r, Named).name))),
            web.get("/api/photos", read(self._photos)),
            web.post("/api/photos", change(self._upload, MAX_PHOTO_BYTES)),
            web.get(f"/api/photos/{ID}/face", read(self._photo_face)),
            web.delete(f"/api/photos/{ID}", change(lambda r, _: app.remove_photo(_id(r)))),
            web.get("/api/corrections", read(self._corrections)),
            web.delete(f"/api/corrections/{ID}", change(lambda r, _: app.undo(_id(r)))),
        ]

    def _reading(self, work: Callable[[web.Request], object]) -> Handler:
        async def handler(request: web.Request) -> web.Response:
            result = await asyncio.to_thread(work, request)
            if isinstance(result, bytes):
                return web.Response(body=result, content_type="image/jpeg")
            return web.json_response(result)

        return handler

    def _change(
        self, work: Callable[[web.Request, bytes], object], max_bytes: int = MAX_JSON_BYTES
    ) -> Handler:
        async def handler(request: web.Request) -> web.Response:
            async with self._changing:
                async with asyncio.timeout(UPLOAD_PATIENCE_S):
                    body = await request.clone(client_max_size=max_bytes).read()
                result = await asyncio.to_thread(work, request, body)
            return web.json_response(result if isinstance(result, dict) else {})

        return handler

    def _history(self, request: web.Request) -> object:
        query = _query(request, HistoryQuery)
        search = self._app.history(**query.model_dump(exclude={"limit", "skip"}))
        sightings = [tables.fields(one) for one in search.page(query.limit, query.skip)]
        return {"sightings": sightings, "notes": words.gap_notes(search.gaps)}

    def _sighting_face(self, request: web.Request) -> bytes:
        if face := self._app.sighting(_id(request)).face:
            return portrait(face, FACE_PX)
        raise NotFoundError("that face has been erased")

    def _why(self, request: web.Request) -> object:
        return [
            {
                "photo": one.photo.id,
                "origin": one.photo.origin,
                "similarity": round(one.similarity, 3),
            }
            for one in self._app.why(_id(request))
        ]

    def _name(self, request: web.Request, body: bytes) -> object:
        named = _checked(lambda: Named.model_validate_json(body))
        return asdict(self._app.enroll_sighting(named.name, _id(request), named.force))

    def _rename(self, _request: web.Request, body: bytes) -> None:
        renaming = _checked(lambda: Renaming.model_validate_json(body))
        self._app.rename(renaming.old, renaming.new)

    def _photos(self, request: web.Request) -> object:
        photos = self._app.photos(_query(request, Named).name)
        return [{"id": photo.id, "origin": photo.origin} for photo in photos]

    def _upload(self, request: web.Request, body: bytes) -> object:
        named = _query(request, NamedPhoto)
        upload = Upload(named.file, io.BytesIO(body))
        return asdict(self._app.enroll(named.name, upload, force=named.force)[0])

    def _photo_face(self, request: web.Request) -> bytes:
        return portrait(self._app.workspace.people.photo(_id(request)).face, FACE_PX)

    def _corrections(self, _request: web.Request) -> object:
        return [
            {"id": one.id, "is_not": one.is_not, "photo": one.photo.id}
            for one in self._app.corrections()
        ]


def _id(request: web.Request) -> int:
    return int(request.match_info["id"])


def _query(request: web.Request, model: type[S]) -> S:
    return _checked(lambda: model.model_validate({k: v for k, v in request.query.items() if v}))


def _checked(parse: Callable[[], S]) -> S:
    try:
        return parse()
    except ValidationError as error:
        raise UsageError(mistakes(error)) from None
