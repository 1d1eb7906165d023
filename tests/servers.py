"""Real servers and senders on loopback, for the tests and the live benchmark."""

import base64
import hashlib
import json
import socket
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import av

from vidrec.web.certificate import self_signed


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Daemon:
    def __init__(self, command, port):
        self._command, self.port = command, port

    def start(self):
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen(self._command, stdout=quiet, stderr=quiet)
        for _ in range(400):
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return self
            time.sleep(0.025)
        raise RuntimeError(f"{self._command[0]} did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


class MediaMtx(Daemon):
    """Anyone may publish. With a password, reading takes that and the user `admin`."""

    def __init__(self, program, folder, password=None):
        self.ports = {kind: free_port() for kind in ("rtsp", "rtsps", "whep", "http", "ice")}
        address = {kind: f"127.0.0.1:{port}" for kind, port in self.ports.items()}
        self.certificate = folder / "certificate.pem"
        self.certificate.write_bytes(self_signed("127.0.0.1"))
        reader = {"user": "any"}
        if password:
            digest = base64.b64encode(hashlib.sha256(password.encode()).digest()).decode()
            reader = {"user": "admin", "pass": f"sha256:{digest}"}
        settings = {
            "rtspAddress": address["rtsp"],
            "rtspsAddress": address["rtsps"],
            "rtspTransports": ["tcp"],
            "rtspEncryption": "optional",
            "rtspServerKey": str(self.certificate),
            "rtspServerCert": str(self.certificate),
            "hlsAddress": address["http"],
            "hlsVariant": "mpegts",
            "rtmp": False,
            "srt": False,
            "webrtcAddress": address["whep"],
            "webrtcLocalUDPAddress": address["ice"],
            "webrtcIPsFromInterfaces": False,
            "webrtcAdditionalHosts": ["127.0.0.1"],
            "webrtcICEServers2": [],
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {**reader, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        (folder / "mediamtx.yml").write_text(json.dumps(settings))
        super().__init__([program, folder / "mediamtx.yml"], self.ports["whep"])

    def url(self, scheme, path, login=""):
        leaf = {"whep": "/whep", "http": "/index.m3u8"}.get(scheme, "")
        return f"{scheme}://{login}127.0.0.1:{self.ports[scheme]}/{path}{leaf}"


class Mosquitto(Daemon):
    def __init__(self, program, folder):
        port, settings = free_port(), folder / "mosquitto.conf"
        settings.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
        super().__init__([program, "-c", settings], port)


class Publisher(threading.Thread):
    """Sends a clip round and round at its own pace, as a camera would, and reconnects."""

    def __init__(self, clip, url, kind="rtsp", from_s=0.0, **options):
        super().__init__(daemon=True)
        self._clip, self._url, self._kind, self._from_s = clip, url, kind, from_s
        self._options = options or {"rtsp_transport": "tcp"}
        self._over, self.connections = threading.Event(), 0
        self.origin = None
        """When, by `time.time`, the clip's first frame was or would have been sent."""

    def run(self):
        while not self._over.wait(0.1):
            with (
                suppress(av.FFmpegError),
                av.open(self._url, "w", self._kind, self._options) as out,
            ):
                self._send(out)

    def _send(self, out):
        with av.open(str(self._clip)) as source:
            template = source.streams.video[0]
            stream, tick_s = out.add_stream_from_template(template), float(template.time_base)
            out.start_encoding()
            self.connections += 1
            source.seek(round(self._from_s / tick_s), stream=template)
            self.origin = None
            for lap in count():
                for packet in filter(lambda packet: packet.size, source.demux(template)):
                    packet.pts = packet.dts = packet.pts + lap * template.duration
                    self.origin = self.origin or time.time() - packet.pts * tick_s
                    if self._over.wait(max(self.origin + packet.pts * tick_s - time.time(), 0)):
                        return
                    packet.stream = stream
                    out.mux(packet)
                source.seek(0)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._over.set()
        self.join(10)


class HttpServer(ThreadingHTTPServer):
    """`respond` gets each request's handler."""

    def __init__(self, respond, port=0):
        def handle(request):
            with suppress(ConnectionError):
                respond(request)

        methods = {f"do_{method}": handle for method in ("GET", "HEAD", "POST")}
        handler = type(
            "Handler", (BaseHTTPRequestHandler,), methods | {"log_message": lambda *_: 0}
        )
        super().__init__(("127.0.0.1", port), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def reply(request, status=200, body=b"", **headers):
    request.send_response(status)
    for key, value in {"Content-Length": len(body), **headers}.items():
        request.send_header(key.replace("_", "-"), str(value))
    request.end_headers()
    if request.command != "HEAD":
        request.wfile.write(body)
