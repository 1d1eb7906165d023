"""A watch with its web server, as `vidrec watch --web` runs them."""

import json
import ssl
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass

from tests.helpers import running
from vidrec.config import Config
from vidrec.jobs.watching import Watch
from vidrec.web.server import WebServer


@dataclass
class Site:
    link: str
    watch: Watch
    seen: list

    @property
    def url(self):
        return self.link.partition("/#")[0]

    @property
    def token(self):
        return self.link.partition("token=")[2]

    def open(self, method, path, body=None, token=None, kind="application/json"):
        headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": kind}
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        request = urllib.request.Request(self.url + path, body, headers, method=method)
        try:
            return urllib.request.urlopen(
                request, timeout=30, context=ssl._create_unverified_context()
            )
        except urllib.error.HTTPError as refusal:
            return refusal

    def status(self, *request, **options):
        with self.open(*request, **options) as response:
            return response.status

    def json(self, *request):
        with self.open(*request) as response:
            return json.load(response)


@contextmanager
def serving(app, *cameras, **web):
    watch = app.watch(*cameras)
    with (
        WebServer(app, watch, Config(web={"address": "0", **web})) as server,
        running(watch) as seen,
    ):
        yield Site(server.link, watch, seen)
