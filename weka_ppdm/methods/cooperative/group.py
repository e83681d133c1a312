"""The public files of a run: each party's card, and the group that all of them share."""

import base64
import json
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from ipaddress import IPv6Address
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from weka_ppdm.methods.cooperative.identity import fingerprint, is_certificate
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.methods.cooperative.settings import Settings
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError, UsageError, quoted

FORMAT_VERSION = 1
MOST_NAME_LETTERS = 40
# Plain letters, so that no name can pass for another and each is a file's name anywhere.
_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_-]{{0,{MOST_NAME_LETTERS - 1}}}")
_ADDRESS = re.compile(r"(?:\[([^]]+)\]|((?:[\w-]{1,63}\.)*[\w-]{1,63})):(\d{1,5})", re.ASCII)

Stored = TypeVar("Stored")


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        if (match := _ADDRESS.fullmatch(text)) and 0 < int(match[3]) < 2**16:
            with suppress(ValueError):
                return cls((match[2] or str(IPv6Address(match[1]))).lower(), int(match[3]))
        raise UsageError(f"An address is HOST:PORT, such as 192.0.2.1:7401, not {quoted(text)}.")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"A party's name has up to {MOST_NAME_LETTERS} of a-z, A-Z, 0-9, - and _, and starts "
            f"with a letter or a digit. {quoted(name)} does not fit."
        )
    return name


@dataclass(frozen=True)
class Card:
    name: str
    # Where the others reach it.
    address: Address
    certificate: bytes

    def to_dict(self) -> dict[str, str]:
        certificate = base64.b64encode(self.certificate).decode()
        return {"name": self.name, "address": str(self.address), "certificate": certificate}

    @classmethod
    def from_dict(cls, stored: Any) -> "Card":
        match stored:
            case {"name": str(name), "address": str(address), "certificate": str(text)}:
                certificate = b""
                with suppress(ValueError):
                    certificate = base64.b64decode(text, validate=True)
                if is_certificate(certificate):
                    return cls(checked_name(name), Address.parse(address), certificate)
        raise DataError("A party needs a name, an address and a whole certificate.")

    def to_bytes(self) -> bytes:
        return _stored("card", self.to_dict())

    @classmethod
    def load(cls, path: Path) -> "Card":
        return _loaded("card", path, cls.from_dict)


@dataclass(frozen=True)
class Group:
    schema: Schema
    settings: Settings
    parties: tuple[Card, ...]

    def __post_init__(self) -> None:
        self.settings.check_parties(len(self.parties))
        for what in ("name", "address", "certificate"):
            values = [card.to_dict()[what].casefold() for card in self.parties]
            [(value, count)] = Counter(values).most_common(1)
            if count > 1:
                name = quoted(self.parties[values.index(value)].name)
                raise UsageError(f"{name} and another party have the same {what}.")

    @property
    def fingerprint(self) -> str:
        """Of the meaning, so a mail program that changes the line ends does not change it."""
        return fingerprint(self.to_bytes())

    def to_bytes(self) -> bytes:
        parts = {
            "parties": [card.to_dict() for card in self.parties],
            "settings": asdict(self.settings),
            "header": self.schema.to_dict(),
        }
        return _stored("group", parts)

    @classmethod
    def from_dict(cls, stored: Any) -> "Group":
        match stored:
            case {"parties": [*parties], "settings": dict(given), "header": header} if (
                given.keys() == asdict(Settings()).keys()
            ):
                cards = tuple(map(Card.from_dict, parties))
                return cls(Schema.from_dict(header), Settings(**given), cards)
        raise DataError("A group needs its parties, its settings and its header.")

    @classmethod
    def load(cls, path: Path) -> "Group":
        return _loaded("group", path, cls.from_dict)


def kind_of(path: Path) -> str | None:
    """Whether the file says that it is a "card" or a "group"."""
    kinds = (kind for kind in ("card", "group") if _parsed(path).get("format") == _format(kind))
    return next(kinds, None)


def _format(kind: str) -> str:
    return f"weka-ppdm tree {kind}"


def _stored(kind: str, parts: dict[str, Any]) -> bytes:
    stored = {"format": _format(kind), "version": FORMAT_VERSION, **parts}
    return f"{json.dumps(stored, indent=2)}\n".encode()


def _parsed(path: Path) -> dict[str, Any]:
    content = files.read_bytes(path)
    with suppress(ValueError, RecursionError):
        if isinstance(stored := json.loads(content), dict):
            return stored
    return {}


def _loaded(kind: str, path: Path, build: Callable[[Any], Stored]) -> Stored:
    stored = _parsed(path)
    version = stored.get("version") if stored.get("format") == _format(kind) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise DataError(f"{path} comes from a newer weka-ppdm. Upgrade to read it.")
    if version != FORMAT_VERSION:
        raise DataError(f"{path} is not a whole {kind} that tree init made.")
    try:
        return build(stored)
    except (DataError, UsageError) as error:
        raise DataError(f"{path}: {error}") from error
