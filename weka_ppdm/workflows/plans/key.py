"""A plan's secret key, and the pseudonyms and shifts that follow from it by HMAC-SHA-256."""

import base64
import hmac
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from weka_ppdm.data.columns import DAY, Column, Floats
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError, FileError
from weka_ppdm.support.readers import OWNER

LONGEST_SHIFT = 365
_KEY_BYTES = 32
# Among ten million pseudonyms, two are the same with a chance under 1e-10.
_PSEUDONYM_BYTES = 10


@dataclass(frozen=True)
class PlanKey:
    secret: bytes = field(default_factory=lambda: secrets.token_bytes(_KEY_BYTES), repr=False)

    @classmethod
    def load(cls, path: Path) -> "PlanKey":
        try:
            secret = bytes.fromhex(files.read_bytes(path).decode("utf-8-sig"))
        except ValueError:
            secret = b""
        if len(secret) != _KEY_BYTES:
            raise DataError(f"The key {path} is damaged. Put its backup in its place.")
        if files.readers_of(path) != OWNER:
            command = files.how_to_close(path)
            raise FileError(f"Others can read the key {path}. Close it with {command}.")
        return cls(secret)

    def to_bytes(self) -> bytes:
        return f"{self.secret.hex()}\n".encode()

    @property
    def fingerprint(self) -> str:
        return next(self._digests("fingerprint", [""])).hex()

    def pseudonyms(self, domain: str, keys: Sequence[str]) -> Column:
        """Each starts with a letter, so that no spreadsheet takes it for a number."""
        digests = (one[:_PSEUDONYM_BYTES] for one in self._digests(f"pseudonym {domain}", keys))
        letters = base64.b32encode(b"".join(digests)).decode().lower()
        length = 8 * _PSEUDONYM_BYTES // 5
        codes = [f"p{letters[at : at + length]}" for at in range(0, len(letters), length)]
        return np.array(codes, object)

    def offsets(self, people: Sequence[str]) -> Floats:
        """Whole days either way, and never none, in milliseconds."""
        draws = [
            int.from_bytes(one) % (2 * LONGEST_SHIFT) for one in self._digests("shift", people)
        ]
        days = np.array(draws, float) - LONGEST_SHIFT
        return np.asarray((days + (days >= 0)) * DAY)

    def _digests(self, purpose: str, texts: Sequence[str]) -> Iterator[bytes]:
        own = hmac.digest(self.secret, purpose.encode(errors="replace"), "sha256")
        return (hmac.digest(own, text.encode(errors="replace"), "sha256") for text in texts)
