"""What a method learned from a table, as versioned plain data."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.header import Header
from weka_ppdm.support.errors import DataError, UsageError
from weka_ppdm.support.files import PathLike, read_bytes, whole_file

FORMAT_VERSION = 2
_DESCRIPTION = "state.json"


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """A fitted method. Unless it is differentially private, it is as secret as the raw data.

    It is stored as a ZIP of one JSON description and NumPy arrays. It never holds the seed.
    """

    method: str
    options: Mapping[str, Any]
    header: Header
    arrays: Mapping[str, NDArray[Any]]
    seeded: bool = False
    # As in the first rows' release: the identifiers that it left out, and its labels.
    withheld: tuple[str, ...] = ()
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Why it can neither be saved nor serve later rows, if the fit was too large to keep.
    refusal: str | None = None

    @property
    def secret(self) -> bool:
        """Whether its file is for its owner alone to read."""
        return True

    def __repr__(self) -> str:
        return f"<State of {self.method}, fitted on {self.header.relation!r}>"

    def __getattr__(self, name: str) -> NDArray[Any]:
        """What was fitted, by name, such as `centroids`."""
        try:
            return vars(self)["arrays"][name]  # type: ignore[no-any-return]
        except KeyError:
            raise AttributeError(name) from None

    def check_kept(self) -> None:
        if self.refusal is not None:
            raise UsageError(self.refusal)

    def to_bytes(self) -> bytes:
        self.check_kept()
        description = {
            "version": FORMAT_VERSION,
            "method": self.method,
            "options": dict(self.options),
            "header": self.header.to_dict(),
            "seeded": self.seeded,
            "withheld": self.withheld,
            "labels": self.labels,
        }
        buffer = io.BytesIO()
        # A bare ZipInfo has a fixed date, so equal states have equal bytes.
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_DESCRIPTION), json.dumps(description))
            for name, array in self.arrays.items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as entry:
                    np.save(entry, array, allow_pickle=False)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, source: str = "The state") -> "State":
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > len(content):
                    raise ValueError("a state is never compressed")
                description = json.loads(archive.read(_DESCRIPTION))
                if description["version"] > FORMAT_VERSION:
                    raise DataError(f"{source} comes from a newer weka-ppdm. Upgrade to use it.")
                arrays = {
                    name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                    for name in archive.namelist()
                    if name != _DESCRIPTION
                }
            header = Header.from_dict(description["header"])
            method, options = description["method"], description["options"]
            if not (isinstance(method, str) and isinstance(options, dict)):
                raise TypeError(method, options)
            seeded, withheld = description.get("seeded") is True, description.get("withheld", ())
            labels = {name: _texts(x) for name, x in description.get("labels", {}).items()}
            return cls(method, options, header, arrays, seeded, _texts(withheld), labels)
        except DataError:
            raise
        except Exception as error:  # damage shows as almost any error of zipfile, json or numpy
            raise DataError(f"{source} is damaged, or is not a saved weka-ppdm state.") from error

    def save(self, path: PathLike, *, force: bool = False) -> None:
        readers = self.header.origin.readers
        with whole_file(path, force=force, secret=self.secret, readers=readers) as stream:
            stream.write(self.to_bytes())

    @classmethod
    def load(cls, path: PathLike) -> "State":
        return cls.from_bytes(read_bytes(path), str(path))


def _texts(stored: Sequence[Any]) -> tuple[str, ...]:
    if not all(isinstance(text, str) for text in stored):
        raise TypeError(stored)
    return tuple(stored)
