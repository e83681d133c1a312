"""Who may read a file, so that what is made from it is open to nobody else."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Readers:
    """Besides the owner: everyone, or else one group, or else nobody."""

    everyone: bool = True
    group: int | None = None

    @classmethod
    def of(cls, *paths: str | os.PathLike[str]) -> "Readers":
        """Those who may read them all."""
        readers = cls()
        for path in map(Path, paths):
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
        if self.group is not None:
            os.umask(umask := os.umask(0o077))
            with suppress(OSError):
                os.chown(path, -1, self.group)
                inherited = path.stat().st_mode & stat.S_ISGID
                path.chmod(mode & 0o770 & ~umask | inherited)

    def make_folder(self, folder: Path) -> None:
        """With its parents. One that exists stays as it is."""
        if not folder.is_dir():
            folder.mkdir(self.at_first(0o777), parents=True, exist_ok=True)
            self.admit(folder, 0o777)


EVERYONE = Readers()
OWNER = Readers(everyone=False)


def _has_access_list(path: Path) -> bool:
    with suppress(OSError, AttributeError):  # only Linux has listxattr
        return "system.posix_acl_access" in os.listxattr(path)
    return False
