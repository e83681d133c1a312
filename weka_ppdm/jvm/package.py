"""The WEKA package: its ZIP, and its place among a user's WEKA files."""

import io
import os
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from weka_ppdm.jvm.runtime import JAR
from weka_ppdm.support.errors import FileError
from weka_ppdm.support.files import naming_failures, read_bytes, whole_file

NAME = "weka-ppdm"


def weka_home() -> Path:
    return Path(os.environ.get("WEKA_HOME") or _javas_home() / "wekafiles").absolute()


def _javas_home() -> Path:
    """Java asks the system's list of users, whatever HOME says."""
    if sys.platform != "win32":
        import pwd

        with suppress(KeyError):
            if (listed := Path(pwd.getpwuid(os.getuid()).pw_dir)).is_dir():
                return listed
    return Path.home()


def folder() -> Path:
    return weka_home() / "packages" / NAME


def python_record() -> Path:
    """Where the Java side reads which Python to run."""
    return weka_home() / "props" / "weka-ppdm-python.txt"


def contents() -> dict[str, bytes]:
    return {
        "Description.props": _description().encode("latin-1"),
        "Explorer.props": b"Tabs=weka.ppdm.gui.PrivacyPanel\nTabsPolicy=append\n",
        JAR.name: read_bytes(JAR),
    }


def archive() -> bytes:
    """The ZIP for WEKA's package manager. Its bytes depend on no clock, system or compressor."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as zipped:
        for name, content in contents().items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0
            zipped.writestr(entry, content)
    return packed.getvalue()


def install() -> None:
    """Put this version in place of any other. WEKA never sees half a package."""
    with naming_failures("install into", weka_home()):
        folder().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{NAME}-", dir=weka_home()) as scratch:
            new = Path(scratch, "new")
            new.mkdir()
            for name, content in contents().items():
                (new / name).write_bytes(content)
            record_python()
            _move_aside(scratch)
            new.rename(folder())


def record_python() -> None:
    with naming_failures("write", python_record()):
        python_record().parent.mkdir(parents=True, exist_ok=True)
    with whole_file(python_record(), force=True) as stream:
        # Not resolved: a virtual environment's Python is a link to one that lacks weka-ppdm.
        stream.write(f"{sys.executable}\n".encode(errors="surrogateescape"))


def uninstall() -> bool:
    """Whether there was anything to remove."""
    if not (os.path.lexists(folder()) or os.path.lexists(python_record())):
        return False
    with naming_failures("uninstall from", weka_home()):
        with tempfile.TemporaryDirectory(prefix=f".{NAME}-", dir=weka_home()) as scratch:
            _move_aside(scratch)
        python_record().unlink(missing_ok=True)
    return True


def _move_aside(scratch: str) -> None:
    try:
        if os.path.lexists(folder()):
            folder().rename(Path(scratch, "old"))
    except PermissionError as error:
        # Windows refuses while a WEKA has the jar open.
        raise FileError(
            f"Cannot remove {folder()}: {error.strerror}. Close WEKA, and try again."
        ) from error


def _description() -> str:
    from importlib.metadata import metadata

    project = metadata(NAME)
    fields = {
        "PackageName": NAME,
        "Version": project["Version"],
        "Title": project["Summary"],
        "Category": "Preprocessing, Clustering, Classification",
        "Author": f"The {NAME} project",
        "Maintainer": f"The {NAME} project",
        "License": project["License-Expression"],
        "Description": f"Methods that protect a table before it is mined. They run in Python, "
        f"which needs {NAME} installed.",
        # The first with WeightedAttributesHandler, without which our classes do not load.
        "Depends": "weka (>=3.8.2)",
        # 3.9.0 and 3.9.1 count as later, and lack it.
        "DoNotLoadIfClassNotPresent": "weka.core.WeightedAttributesHandler",
        "DoNotLoadIfClassNotPresentMessage": f"{NAME} needs WEKA 3.8.2 or 3.9.2, or a later one.",
    }
    return "".join(f"{key}={value}\n" for key, value in fields.items())
