"""HTTPS, which a phone's browser needs before it lends its camera."""

import ipaddress
import socket
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from vidrec.config import WebSection
from vidrec.errors import UsageError
from vidrec.store.database import Database

LIFE = timedelta(days=825)  # Apple's devices refuse a longer one


def tls_context(settings: WebSection, host: str, database: Database) -> ssl.SSLContext | None:
    if not (settings.https or settings.cert or settings.key):
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    if settings.cert or settings.key:
        try:
            context.load_cert_chain(settings.cert or "", settings.key, password="")
        except OSError as error:
            remedy = "give --cert and --key, as PEM files with no password"
            raise UsageError(f"cannot use the certificate ({error.strerror}); {remedy}") from None
        return context
    with TemporaryDirectory() as folder:  # the ssl module reads only files
        path = Path(folder, "certificate.pem")
        path.write_bytes(_kept_or_new(host, database))
        context.load_cert_chain(path)
    return context


def _kept_or_new(host: str, database: Database) -> bytes:
    """Kept, so that a browser asks about it only once."""
    pem = database.fact(f"certificate {host}")
    if not pem or x509.load_pem_x509_certificate(pem).not_valid_after_utc < datetime.now(UTC):
        database.set_fact(f"certificate {host}", pem := self_signed(host))
    return pem


def self_signed(host: str) -> bytes:
    """The certificate and its key, as PEM."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "vidrec")])
    hosts = map(_general_name, sorted({host, "localhost", "127.0.0.1", socket.gethostname()}))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now - timedelta(days=1) + LIFE)
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return certificate.public_bytes(pem) + private


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host.encode("idna").decode())
