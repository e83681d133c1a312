"""Who may read a file, so that what is made from it is open to nobody else."""

import os
import secrets
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

if sys.platform == "win32":
    from weka_ppdm.support import windows


@dataclass(frozen=True)
class Readers:
    """Besides the owner: everyone, or else one group, or else nobody.

    On Windows a group is the set of accounts in an access list. A new file keeps the list that
    its folder gives it if that names the same set, and is otherwise its owner's alone.
    """

    everyone: bool = True
    group: int | frozenset[str] | None = None

    @classmethod
    def of(cls, *paths: str | os.PathLike[str]) -> "Readers":
        """Those who may read them all."""
        readers = cls()
        for path in map(Path, paths):
            if sys.platform == "win32":
                if (others := windows.other_readers(path)) is not None:
                    readers &= cls(False, others or None)
                continue
            status = path.stat()
            if not status.st_mode & stat.S_IRGRP:
                return OWNER
            if not status.st_mode & stat.S_IROTH:
                # With an access list, the group's bits only bound what its entries allow.
                readers &= OWNER if _has_access_list(path) else cls(False, status.st_gid)
        return readers

    def __and__(self, other: "Readers") -> "Readers":
        if self.everyone or other.everyone:
            return other if self.everyone else self
        return self if self == other else OWNER

    def at_first(self, mode: int) -> int:
        """What to create a file with. A group gets its share later, from `admit`."""
        return mode if self.everyone else mode & 0o700

    def admit(self, path: Path, mode: int) -> None:
        """Open a new file or folder to the group, if we may give it to that group."""
        if isinstance(self.group, int):
            os.umask(umask := os.umask(0o077))
            with suppress(OSError):
                os.chown(path, -1, self.group)
                inherited = path.stat().st_mode & stat.S_ISGID
                path.chmod(mode & 0o770 & ~umask | inherited)

    def make_file(self, path: Path, mode: int) -> int:
        """The descriptor of a new file, open for writing."""
        if sys.platform == "win32" and not self._may_inherit(path.parent):
            return windows.create_private_file(path)
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, self.at_first(mode))
        self.admit(path, mode)
        return descriptor

    def make_folder(self, folder: Path) -> None:
        """With its parents. One that exists stays as it is."""
        if folder.is_dir():
            return
        if sys.platform == "win32":
            folder.parent.mkdir(parents=True, exist_ok=True)
            if not self._may_inherit(folder.parent):
                with suppress(FileExistsError):
                    windows.create_private_folder(folder)
            folder.mkdir(exist_ok=True)
        else:
            folder.mkdir(self.at_first(0o777), parents=True, exist_ok=True)
            self.admit(folder, 0o777)

    def _may_inherit(self, folder: Path) -> bool:
        """Whether the access list that the folder gives a new file lets in nobody else."""
        if self.group is None:
            return self.everyone
        trial = folder / f".{secrets.token_hex(6)}.trial"
        trial.touch(exist_ok=False)
        try:
            return Readers.of(trial) == self
        finally:
            trial.unlink()


EVERYONE = Readers()
OWNER = Readers(everyone=False)


def _has_access_list(path: Path) -> bool:
    with suppress(OSError, AttributeError):  # only Linux has listxattr
        return "system.posix_acl_access" in os.listxattr(path)
    return False
