"""Files on Windows, which have access lists in place of modes, and are locked while open."""

import msvcrt
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import ntsecuritycon as rights
import pywintypes
import win32api
import win32file
import win32security as security
import winerror

assert sys.platform == "win32"  # for mypy

# Everyone, Authenticated Users and Users.
_PUBLIC = {"S-1-1-0", "S-1-5-11", "S-1-5-32-545"}
# The system and Administrators, who can read anything as root can, and two names for the owner.
_TRUSTED = {"S-1-5-18", "S-1-5-32-544", "S-1-3-0", "S-1-3-4"}
_READING = rights.FILE_READ_DATA | rights.GENERIC_READ | rights.GENERIC_ALL
_SHARED = win32file.FILE_SHARE_READ | win32file.FILE_SHARE_WRITE


def other_readers(path: Path) -> frozenset[str] | None:
    """The accounts that may read it besides this user, or None for everyone.

    An account that is denied has a minus before it.
    """
    with _as_os_error():
        descriptor = security.GetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION)
    if (entries := descriptor.GetSecurityDescriptorDacl()) is None:  # as on FAT
        return None
    allowed, denied = set(), set()
    for index in range(entries.GetAceCount()):
        try:
            (kind, flags), mask, *_, account = entries.GetAce(index)
        except NotImplementedError:  # an entry with a condition, which no other list can match
            return frozenset([str(path)])
        if mask & _READING and not flags & security.INHERIT_ONLY_ACE:
            group = allowed if kind == security.ACCESS_ALLOWED_ACE_TYPE else denied
            group.add(security.ConvertSidToStringSid(account))
    if allowed & _PUBLIC and not denied:
        return None
    others = allowed - _TRUSTED - {_user()}
    return frozenset(others and others | {f"-{account}" for account in denied})


def create_private_file(path: Path) -> int:
    """It has its list from the start: whoever opened it before a change could go on reading."""
    with _as_os_error():
        handle = win32file.CreateFile(
            str(path),
            win32file.GENERIC_WRITE,
            _SHARED,
            _for_this_user(inheritance=""),
            win32file.CREATE_NEW,
            win32file.FILE_ATTRIBUTE_NORMAL,
            None,
        )
    return msvcrt.open_osfhandle(handle.Detach(), os.O_WRONLY | os.O_NOINHERIT)


def create_private_folder(path: Path) -> None:
    with _as_os_error():
        win32file.CreateDirectory(str(path), _for_this_user(inheritance="OICI"))


def is_held_open(path: Path) -> bool:
    """In a way that keeps it from being replaced."""
    sharing = _SHARED | win32file.FILE_SHARE_DELETE
    try:
        win32file.CreateFile(
            str(path), rights.DELETE, sharing, None, win32file.OPEN_EXISTING, 0, None
        ).Close()
    except pywintypes.error as error:
        return error.winerror == winerror.ERROR_SHARING_VIOLATION
    return False


def _for_this_user(inheritance: str) -> object:
    """Full access for one account. P keeps the folder's entries out."""
    attributes = security.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    attributes.SECURITY_DESCRIPTOR = security.ConvertStringSecurityDescriptorToSecurityDescriptor(
        f"D:P(A;{inheritance};FA;;;{_user()})", security.SDDL_REVISION_1
    )
    return attributes


@cache
def _user() -> str:
    token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
    account, _ = security.GetTokenInformation(token, security.TokenUser)
    return security.ConvertSidToStringSid(account)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror.rstrip("."), None, error.winerror) from error
