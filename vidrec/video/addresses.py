"""Addresses of cameras as people paste them, with the password kept out of sight."""

import ipaddress
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from vidrec.errors import UsageError

SCHEMES = ("rtsp", "rtsps", "http", "https", "whep", "wheps")
MAX_LENGTH = 2000
HARMLESS_KEYS = frozenset({"camera", "channel", "chn", "src", "stream", "subtype"})
_SECRET_KEY = "(pass(?:word|wd)?|pwd|token|key|auth)"
_SECRET_IN_PATH = re.compile(rf"(?i){_SECRET_KEY}=.*")
_SECRET_AFTER_HOST = re.compile(rf"(?is)/[^@]*?{_SECRET_KEY}=")
_WELL_ESCAPED = re.compile(r"(?:[^%@/?#\s]|%[0-9a-fA-F]{2})*")
_PLAINLY_A_HOST = re.compile(r"(?:[^:@/]+|(?:localhost|[\d.]{7,}|\[[\da-fA-F:]+\]):\d+)/")


def is_address(text: str) -> bool:
    """True for a mistyped one too, which may hold a password and must not be shown as a path."""
    return bool(re.match(r"(?is)\s*\w{3,}:/|.*://|[^/\\:]{2,}:.*@|.*(password|pwd)=", text))


@dataclass(frozen=True, slots=True)
class Address:
    scheme: str
    host: str
    label: str
    """What may be shown and stored."""
    rest: str = field(repr=False)
    """From the host on."""
    logins: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """The user and password. `%40` may be an escape or three characters, so there can be two."""

    @classmethod
    def parse(cls, text: str) -> Self:
        scheme, _, rest = text.strip().partition("://")
        if scheme.lower() not in SCHEMES or len(text) > MAX_LENGTH:
            schemes = ", ".join(f"{one}://" for one in SCHEMES)
            raise UsageError(f"an address starts with one of {schemes} and is under 2,000 long")
        login = ""
        secret = _SECRET_AFTER_HOST.search(rest)
        at = rest.rfind("@", 0, secret.start(1) if secret else len(rest))
        if at >= 0 and not _PLAINLY_A_HOST.match(rest):
            login, rest = rest[:at], rest[at + 1 :]
        try:
            parts = urlsplit(f"//{rest}")
            if not parts.hostname or parts.port == 0 or not rest.isprintable():
                raise ValueError
        except ValueError:
            example = f"{scheme}://USER:PASSWORD@HOST:PORT/PATH"
            raise UsageError(f"an address has no valid host; write it like {example}") from None
        path, secrets = _SECRET_IN_PATH.subn("", parts.path)
        shown = [pair for pair in parse_qsl(parts.query) if pair[0].lower() in HARMLESS_KEYS]
        query = f"?{urlencode(shown)}" if shown and not secrets else ""
        label = f"{parts.netloc}{path.rstrip('/_&')}{query}"
        return cls(scheme.lower(), parts.hostname, label, rest, _readings(login))

    def urls(self) -> list[str]:
        """To try in turn. Never show one."""
        logins = [f"{quote(user, '')}:{quote(password, '')}@" for user, password in self.logins]
        return [f"{self.scheme}://{login}{self.rest}" for login in logins or [""]]

    @property
    def is_local(self) -> bool:
        """No authority signs certificates for such a host, so cameras there sign their own."""
        try:
            return ipaddress.ip_address(self.host).is_private
        except ValueError:
            return "." not in self.host or self.host.endswith((".local", ".lan", ".home.arpa"))


def _readings(login: str) -> tuple[tuple[str, str], ...]:
    if not login:
        return ()
    user, _, password = login.partition(":")
    literal, unescaped = (user, password), (unquote(user), unquote(password))
    if unescaped != literal and _WELL_ESCAPED.fullmatch(login):
        return unescaped, literal
    return (literal,)
