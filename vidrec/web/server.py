"""The web server, in a thread of its own beside a watch."""

import asyncio
import ipaddress
import logging
import os
import re
import socket
import threading
from collections.abc import Coroutine
from pathlib import Path
from typing import Self, TypeVar
from urllib.parse import quote

from aiohttp import web

from vidrec.config import Config, WebSection
from vidrec.errors import UsageError, VidrecError
from vidrec.jobs.watching import Watch
from vidrec.library import Vidrec
from vidrec.web import guard
from vidrec.web.api import Api
from vidrec.web.certificate import tls_context
from vidrec.web.events import Events
from vidrec.web.media import Media

log = logging.getLogger("vidrec")

T = TypeVar("T")

STATIC = Path(__file__).parent / "static"


def host_and_port(address: str) -> tuple[str, int]:
    """From HOST:PORT, :PORT or PORT."""
    found = re.fullmatch(r"(?:https?://)?(?:\[?([\w.:-]*?)\]?:)?(\d{1,5})/?", address.strip())
    if not found or int(found[2]) > 65535:
        raise UsageError(f"cannot read {address!r} as a web address; write it like 127.0.0.1:8080")
    return found[1] or "127.0.0.1", int(found[2])


class WebServer:
    def __init__(self, app: Vidrec, watch: Watch, settings: Config) -> None:
        self._app, self._watch, self._settings = app, watch, settings
        section, database = settings.web or WebSection(), app.workspace.database
        self._host, self._port = host_and_port(section.address)
        self._token, self._tls = (
            guard.token_for(database),
            tls_context(section, self._host, database),
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(
            target=self._loop.run_forever, name="vidrec web", daemon=True
        )
        self.link = ""
        """To the page. It holds the token, unless that is the user's own."""
        watch.stay_open = True

    def __enter__(self) -> Self:
        self._thread.start()
        self._runner = self._call(self._start())
        return self

    def __exit__(self, *_: object) -> None:
        self._call(self._runner.cleanup())
        self._call(self._loop.shutdown_default_executor())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _call(self, work: Coroutine[None, None, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self) -> web.AppRunner:
        runner = web.AppRunner(self._application(), access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, self._host, self._port, ssl_context=self._tls).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            where = f"{self._host}:{self._port}"
            raise VidrecError(f"cannot serve at {where}: {cause}; choose another --web") from None
        bound, port = runner.addresses[0][:2]
        address = ipaddress.ip_address(bound)
        if not address.is_loopback and not self._tls:
            log.warning("Without --https, the token and the faces cross the network in the clear.")
        host = socket.gethostname() if address.is_unspecified else self._host
        # After the #, so that the token reaches no log and no other site.
        token = "" if os.environ.get("VIDREC_TOKEN") else f"#token={quote(self._token)}"
        scheme = "https" if self._tls else "http"
        self.link = f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}/{token}"
        return runner

    def _application(self) -> web.Application:
        media, events = Media(self._watch, self._settings), Events(self._watch)
        application = web.Application(
            middlewares=[guard.errors_as_json, guard.require(self._token)]
        )
        application.add_routes([*media.routes(), *events.routes(), *Api(self._app).routes()])
        application.router.add_get("/", _page, name="open_page")
        application.router.add_get("/healthz", _health, name="open_health")
        application.router.add_static("/static", STATIC, name="open_static")
        application.on_response_prepare.append(guard.add_headers)
        application.on_shutdown.extend((media.close, events.close))
        return application


async def _page(_request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


async def _health(_request: web.Request) -> web.Response:
    return web.json_response({"status": "ok"})
