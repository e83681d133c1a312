"""A party's key, which stays with it, and the certificate by which the others know it."""

import hashlib
import os
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError, notify


@dataclass(frozen=True)
class Identity:
    # In PEM: the private key, then its certificate.
    key_file: Path
    # In DER.
    certificate: bytes

    @classmethod
    def create(cls, key_file: Path, *, force: bool = False) -> "Identity":
        key = Ed25519PrivateKey.generate()
        # Whoever connects sees the subject, so it names nobody. OpenSSL needs it to be unique.
        subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, secrets.token_hex(16))])
        certificate = (
            x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
            # It holds for as long as a group lists it, whatever a machine's clock says.
            .not_valid_before(datetime(2000, 1, 1, tzinfo=UTC))
            .not_valid_after(datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC))
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
            .sign(key, None)
        )
        with files.whole_file(key_file, force=force, secret=True) as stream:
            stream.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
            stream.write(certificate.public_bytes(Encoding.PEM))
        return cls(key_file, certificate.public_bytes(Encoding.DER))

    @classmethod
    def load(cls, key_file: Path) -> "Identity":
        content = files.read_bytes(key_file)
        try:
            certificate = x509.load_pem_x509_certificate(content)
            whole = load_pem_private_key(content, None).public_key() == certificate.public_key()
        except (ValueError, TypeError, UnsupportedAlgorithm):
            whole = False
        if not whole:
            raise DataError(f"{key_file} is not a key that tree init made.")
        if os.name == "posix" and key_file.stat().st_mode & 0o077:
            notify(f"Other users of this machine can open {key_file}. Use chmod 600 on it.")
        return cls(key_file, certificate.public_bytes(Encoding.DER))


def is_certificate(content: bytes) -> bool:
    try:
        x509.load_der_x509_certificate(content)
    except (ValueError, x509.InvalidVersion):
        return False
    return True


def fingerprint(content: bytes) -> str:
    """SHA-256, in groups that can be read aloud."""
    return hashlib.sha256(content).digest().hex(" ", 4)
