"""Rows that are set aside for a later pass. On a disk they are never legible."""

import pickle
import secrets
import tempfile
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from weka_ppdm.support.errors import FileError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

Item = TypeVar("Item")

BYTES_IN_MEMORY = 32 << 20
_NONCE_BYTES = 12


@dataclass(frozen=True)
class Seal:
    """A key that dies with its run. Only what it sealed can be opened, so pickle is safe here."""

    key: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)

    def sealed(self, item: object, place: bytes = b"") -> bytes:
        """It opens only with the same `place`."""
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher().encrypt(nonce, pickle.dumps(item, protocol=5), place)

    def opened(self, content: bytes, place: bytes = b"") -> Any:
        view = memoryview(content)
        return pickle.loads(self._cipher().decrypt(view[:_NONCE_BYTES], view[_NONCE_BYTES:], place))

    def _cipher(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        return AESGCM(self.key)


class Store(Protocol[Item]):
    """What a list and a Spool have in common."""

    def append(self, item: Item, /) -> None: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Item: ...
    def __iter__(self) -> Iterator[Item]: ...


class Substore(Generic[Item]):
    """A list of its own inside a store that many share, so that they share one budget too."""

    def __init__(self, store: Store[Any]) -> None:
        self._store = store
        self._places: list[int] = []

    def append(self, item: Item) -> None:
        self._places.append(len(self._store))
        self._store.append(item)

    def __iter__(self) -> Iterator[Item]:
        return map(self._store.__getitem__, self._places)


class Spool(Generic[Item]):
    """A list that outgrows memory into a temporary file, which the system removes in any case."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115
        self._ends, self._seal, self._lock = [0], Seal(), threading.Lock()
        weakref.finalize(self, self._file.close)

    def append(self, item: Item) -> None:
        content = self._seal.sealed(item)
        with self._lock:
            try:
                self._file.seek(self._ends[-1])
                self._file.write(content)
                self._file.flush()
            except OSError as error:
                raise FileError(
                    f"Cannot set rows aside in {tempfile.gettempdir()}: {error.strerror}. Name a "
                    "folder with more room in TMPDIR."
                ) from error
            self._ends.append(self._ends[-1] + len(content))

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, index: int) -> Item:
        start, end = self._ends[index : index + 2]
        with self._lock:
            self._file.seek(start)
            content = self._file.read(end - start)
        return self._seal.opened(content)  # type: ignore[no-any-return]

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))
