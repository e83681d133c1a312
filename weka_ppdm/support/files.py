"""Files are written whole or not at all, and a failure names the file."""

import getpass
import hashlib
import os
import secrets
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from weka_ppdm.support.errors import FileError, PPDMError, UsageError
from weka_ppdm.support.readers import EVERYONE, OWNER, Readers

if sys.platform == "win32":
    from weka_ppdm.support import windows

PathLike = str | os.PathLike[str]


@contextmanager
def naming_failures(action: str, path: PathLike) -> Iterator[None]:
    try:
        yield
    except PPDMError:
        raise
    except OSError as error:
        if isinstance(error, PermissionError):
            _check_not_held_open(action, path)
        raise FileError(f"Cannot {action} {path}: {error.strerror or error}.") from error


def _check_not_held_open(action: str, path: PathLike) -> None:
    if sys.platform == "win32" and windows.is_held_open(Path(path)):
        raise FileError(
            f"Cannot {action} {path}: another program, such as Excel, has it open. Close it there, "
            "and try again."
        )


def read_bytes(path: PathLike) -> bytes:
    with naming_failures("read", path):
        return Path(path).read_bytes()


def digest(path: PathLike) -> str:
    """Its SHA-256."""
    with naming_failures("read", path), Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def readers_of(*paths: PathLike) -> Readers:
    """Of inputs. One that cannot be looked at any more counts as private."""
    try:
        return Readers.of(*paths)
    except OSError:
        return OWNER


def how_to_close(path: PathLike) -> str:
    """The command that leaves a file to its owner alone."""
    if sys.platform == "win32":
        user = getpass.getuser()
        return f'icacls "{path}" /reset, and then icacls "{path}" /inheritance:r /grant "{user}:F"'
    return "chmod 600"


def name_as_text(path: PathLike) -> str:
    """A name from another system's encoding may hold bytes that no file of ours can."""
    return os.fsencode(Path(path).name).decode(errors="replace")


def same_file(one: PathLike, other: PathLike) -> bool:
    try:
        return Path(one).samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def check_writable(path: PathLike, *, force: bool, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse an output early, before any work is spent on it."""
    path = Path(path)
    if any(same_file(path, source) for source in inputs):
        raise UsageError(f"{path} is already used by this command. Choose another output name.")
    with naming_failures("write", path):
        if not path.parent.is_dir():
            raise FileError(f"Cannot write {path}: the folder {path.parent} does not exist.")
        if path.exists() and not path.is_file():
            raise FileError(f"Cannot write {path}: it is a folder or a device. Name a file.")
        if path.exists() and not force:
            raise FileError(f"{path} exists. Replace it with --force (force=True in Python).")
        _check_not_held_open("write", path)
        check_folder(Path(os.path.realpath(path)).parent)


def check_folder(folder: Path) -> None:
    if not os.access(folder, os.W_OK | os.X_OK):
        raise FileError(f"Cannot write in {folder}: the folder is read-only. Choose another.")


def check_takes_files(path: Path) -> None:
    """Try its folder, where a later failure would cost more than time."""
    with naming_failures("write", path):
        tempfile.TemporaryFile(dir=path.resolve().parent).close()


@contextmanager
def whole_file(
    path: PathLike, *, force: bool = False, secret: bool = False, readers: Readers = EVERYONE
) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its name only once the block has succeeded.

    Nest these to write several files together: a failure inside the innermost leaves none.
    A `secret` file is readable by its owner alone, and any other by `readers` at most.
    """
    check_writable(path, force=force)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(6)}.part")
    with naming_failures("write", path):
        mode, readers = 0o666, OWNER if secret else readers
        if target.exists() and not secret:
            # Replacing a file must not open it to more readers than it had.
            mode, readers = target.stat().st_mode & 0o777, readers & Readers.of(target)
        try:
            with open(draft, "xb", opener=lambda *_: readers.make_file(draft, mode)) as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            check_writable(path, force=force)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class Output:
    path: Path
    content: bytes = field(repr=False)
    force: bool = False
    secret: bool = False
    readers: Readers = EVERYONE

    def opened(self) -> AbstractContextManager[BinaryIO]:
        return whole_file(self.path, force=self.force, secret=self.secret, readers=self.readers)


def write_together(outputs: Sequence[Output]) -> None:
    """They take their names in this order. If one cannot, the earlier ones are put back."""
    old = {one.path: read_bytes(one.path) for one in outputs if one.force and one.path.is_file()}
    named: list[Output] = []

    @contextmanager
    def written(output: Output) -> Iterator[None]:
        with output.opened() as stream:
            stream.write(output.content)
            stream.flush()
            yield
        named.append(output)

    try:
        with ExitStack() as together:
            for output in reversed(outputs):
                together.enter_context(written(output))
    except BaseException:
        for output in reversed(named):
            if output.path not in old:
                output.path.unlink()
                continue
            with replace(output, force=True).opened() as stream:
                stream.write(old[output.path])
        raise


def remove_drafts(outputs: Iterable[Path]) -> None:
    """What `whole_file` would have removed, had its process not been killed."""
    starts = defaultdict(list)
    for output in map(Path, map(os.path.realpath, outputs)):
        starts[output.parent].append(f".{output.name[:40]}")
    for folder, names in starts.items():
        for draft in folder.glob(f".*.{'[0-9a-f]' * 12}.part"):
            if draft.name.startswith(tuple(names)):
                draft.unlink(missing_ok=True)
