"""Guarantees in a file of their own, beside a format that has no place for them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from weka_ppdm.data.guarantee import DAMAGED, TOO_NEW, Guarantee
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError
from weka_ppdm.support.files import PathLike
from weka_ppdm.support.readers import EVERYONE, Readers

FORMAT_VERSION = 1


def path_beside(path: PathLike) -> Path:
    return Path(f"{Path(path)}.guarantee.json")


@contextmanager
def whole_file(
    path: PathLike, guarantees: Sequence[Guarantee], *, force: bool, readers: Readers = EVERYONE
) -> Iterator[BinaryIO]:
    """Like `files.whole_file`. The Guarantees beside `path` are replaced with it, or removed."""
    beside = path_beside(path)
    if not guarantees:
        with files.whole_file(path, force=force, readers=readers) as stream:
            yield stream
        with files.naming_failures("remove", beside):
            beside.unlink(missing_ok=True)
        return
    # The data takes its name first: that is the step that fails if Excel has the old file open.
    with (
        files.whole_file(beside, force=force, readers=readers) as sidecar,
        files.whole_file(path, force=force, readers=readers) as stream,
    ):
        yield stream
        stream.flush()
        stored = {
            "version": FORMAT_VERSION,
            "sha256": files.digest(stream.name),
            "guarantees": [guarantee.to_dict() for guarantee in guarantees],
        }
        sidecar.write(f"{json.dumps(stored, indent=2)}\n".encode())
        sidecar.flush()


def read_guarantees(path: PathLike) -> tuple[tuple[Guarantee, ...], bool]:
    """Those beside a file, and whether it still has the bytes that they were written with."""
    beside = path_beside(path)
    if not beside.is_file():
        return (), False
    try:
        digest, guarantees = _parse(files.read_bytes(beside))
    except DataError as error:
        raise DataError(f"{beside}: {error}") from error
    return guarantees, digest == files.digest(path)


def _parse(content: bytes) -> tuple[str, tuple[Guarantee, ...]]:
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError):
        stored = None
    match stored:
        case {"version": int(version)} if version > FORMAT_VERSION:
            raise DataError(TOO_NEW)
        case {"version": 1, "sha256": str(digest), "guarantees": [*guarantees]}:
            return digest, tuple(map(Guarantee.from_dict, guarantees))
    raise DataError(DAMAGED)
