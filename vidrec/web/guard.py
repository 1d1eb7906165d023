"""What stands between a request and its handler: the token, the errors, the headers."""

import hmac
import os
import secrets

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from vidrec.errors import NotFoundError, StoreError, UsageError, VidrecError
from vidrec.store.database import Database

MEDIA_PATHS = ("/whip/", "/whep/", "/sessions/")
STATUSES = ((UsageError, 400), (NotFoundError, 404), (StoreError, 503))
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
# Any origin may ask, because a browser adds no bearer token by itself.
CORS_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "OPTIONS, GET, POST, DELETE",  # with PATCH, MediaMTX trickles
    "Access-Control-Allow-Headers": "Authorization, Content-Type, If-Match",
    "Access-Control-Expose-Headers": "Location",
}


def token_for(database: Database) -> str:
    if chosen := os.environ.get("VIDREC_TOKEN"):
        if not (chosen.isascii() and chosen.isprintable()) or " " in chosen:
            raise UsageError("VIDREC_TOKEN may hold only ASCII letters, digits and punctuation")
        return chosen
    with database.transaction():
        if not database.fact("token"):
            database.set_fact("token", secrets.token_urlsafe(18))
        return database.fact("token")


def require(token: str) -> Middleware:
    @web.middleware
    async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.method == "OPTIONS" and request.path.startswith(MEDIA_PATHS):
            return web.Response(headers={"Accept-Post": "application/sdp"})
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        valid = hmac.compare_digest(given.encode(errors="replace"), token.encode())
        is_open = (request.match_info.route.name or "").startswith("open")
        if not is_open and not (valid and scheme.lower() == "bearer"):
            message = "the token is missing or wrong; use the link that `vidrec watch` printed"
            raise web.HTTPUnauthorized(text=message, headers={"WWW-Authenticate": "Bearer"})
        return await handler(request)

    return middleware


@web.middleware
async def errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPError as error:
        headers = {key: value for key, value in error.headers.items() if key != "Content-Type"}
        return web.json_response({"error": error.text}, status=error.status, headers=headers)
    except VidrecError as error:
        status = next((code for kind, code in STATUSES if isinstance(error, kind)), 409)
        return web.json_response({"error": str(error)}, status=status)


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
    if request.path.startswith(MEDIA_PATHS):
        response.headers.update(CORS_HEADERS)
