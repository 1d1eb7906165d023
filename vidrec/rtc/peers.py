"""Making peers whose media stays on one address of this machine."""

import ipaddress
import re
from contextvars import ContextVar

import aioice.ice
from aiortc import RTCConfiguration, RTCIceServer, RTCPeerConnection, RTCSessionDescription

_media_address: ContextVar[str | None] = ContextVar("media_address", default=None)
_all_addresses = aioice.ice.get_host_addresses


def _addresses(use_ipv4: bool, use_ipv6: bool) -> list[str]:
    address = _media_address.get()
    return [address] if address else _all_addresses(use_ipv4, use_ipv6)


def new_peer(address: str, stun: str | None) -> RTCPeerConnection:
    """Negotiate it in the task that made it."""
    # aioice has no setting for this: it would take every address but loopback.
    aioice.ice.get_host_addresses = _addresses
    # FFmpeg does not answer consent checks (RFC 7675), and would be cut off after 30 s.
    # Our own watchdogs notice a peer that has vanished.
    aioice.ice.CONSENT_FAILURES = 1 << 62
    _media_address.set(address)
    servers = [RTCIceServer(f"stun:{stun.removeprefix('stun:')}")] if stun else []
    return RTCPeerConnection(RTCConfiguration(iceServers=servers))


def description(sdp: str, kind: str, address: str) -> RTCSessionDescription:
    """The other side's SDP, less the candidates that we will not try. It can still reach us."""
    loopback = ipaddress.ip_address(address).is_loopback
    lines = sdp.splitlines()
    kept = [line for line in lines if not _is_out_of_reach(line, loopback)]
    if kept != lines:
        kept = [line for line in kept if line != "a=end-of-candidates"]
    return RTCSessionDescription("\r\n".join(kept) + "\r\n", kind)


def _is_out_of_reach(line: str, from_loopback: bool) -> bool:
    if not line.startswith("a=candidate:"):
        return False
    try:
        return from_loopback and not ipaddress.ip_address(line.split()[4]).is_loopback
    except (ValueError, IndexError):  # a name, which would be looked up by multicast
        return True


def as_baseline(sdp: str) -> str:
    """aiortc's decoder takes every H.264 profile, but its negotiation only Baseline."""
    return re.sub(r"(?i)profile-level-id=(?!42)[0-9a-f]{6}", "profile-level-id=42e01f", sdp)


def with_bit_rate(sdp: str) -> str:
    """Ask Chromium to start at a rate that keeps 720p. By itself it sends faces too small."""
    wish = "x-google-start-bitrate=2500;x-google-min-bitrate=1500"
    sdp = re.sub(r"(?m)^(a=fmtp:\d+ .*profile-level-id.*?)\r$", rf"\1;{wish}\r", sdp)
    return re.sub(r"(?m)^a=rtpmap:(\d+) VP8/90000\r\n", rf"\g<0>a=fmtp:\1 {wish}\r\n", sdp)
