"""Checks each link from a user's own WEKA to Python, the way that WEKA would follow it."""

import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path

from weka_ppdm.jvm import launch, package, runtime, weka_run
from weka_ppdm.methods.perturbation.noise import AdditiveNoise
from weka_ppdm.support.errors import PPDMError
from weka_ppdm.support.files import read_bytes

_INSTALL = "Run 'weka-ppdm weka install'."
_ROWS = ["1", "2", "4", "8"]
_SAMPLE = "\n".join(["@relation sample", "@attribute x numeric", "@data", *_ROWS, ""])


def links() -> Iterator[tuple[str, str]]:
    """Each link's name and what was found. The first broken one raises, and says how to mend it."""
    yield "Java", _java()
    yield "WEKA", _weka()
    yield "Package", _package()
    yield "Python", _python()
    yield "Filter", _filter()


def _java() -> str:
    code, output, messages = _ask(["--version"])
    if code:
        raise PPDMError(f"{runtime.java_program()} does not start: {' '.join(messages.split())}")
    return f"{output.splitlines()[0]}, at {runtime.java_program()}"


def _weka() -> str:
    try:
        with zipfile.ZipFile(launch.weka_jar()) as jar:
            version = jar.read("weka/core/version.txt").decode().strip().replace("-", ".")
    except (OSError, zipfile.BadZipFile) as error:
        raise PPDMError(
            f"{launch.weka_jar()} is missing or damaged. Install python-weka-wrapper3 again."
        ) from error
    return f"{version}, at {launch.weka_jar()}"


def _package() -> str:
    folder = package.folder()
    if not folder.is_dir():
        raise PPDMError(f"The package is not installed in {package.weka_home()}. {_INSTALL}")
    for name, content in package.contents().items():
        if not (folder / name).is_file() or read_bytes(folder / name) != content:
            raise PPDMError(f"The package in {folder} is not this version's. {_INSTALL}")
    return f"this version's, at {folder}"


def _python() -> str:
    from importlib.metadata import version

    code, output, messages = _ask(["weka.ppdm.Worker"], jar=package.folder() / runtime.JAR.name)
    if code:
        raise PPDMError(messages.strip().rpartition("\n")[2])
    if version(package.NAME) not in output.split():
        raise PPDMError(
            f"WEKA would run another version, {output.strip()}. "
            f"{_INSTALL} Unset WEKA_PPDM_PYTHON, if it is set."
        )
    return output.strip()


def _filter() -> str:
    scheme = AdditiveNoise.java_name()
    code, output, messages = _ask(["weka.Run", "-no-scan", scheme], _SAMPLE)
    if "is not runnable" in messages:
        raise PPDMError(
            "WEKA does not load the package. Switch it on with 'Toggle load' in the package "
            "manager, and see that weka.packageManager.loadPackages is not false."
        )
    weka_run.raise_failure(scheme, messages, code)
    rows = output.partition("@data")[2].split()
    if len(rows) != len(_ROWS) or rows == _ROWS:
        raise PPDMError(f"{scheme} did not protect a sample. {_INSTALL}")
    return f"{AdditiveNoise.__name__} changed a sample of {len(rows)} rows, through weka.Run"


def _ask(arguments: list[str], text: str = "", jar: Path | None = None) -> tuple[int, str, str]:
    command = ["-Djava.awt.headless=true", *arguments]
    with launch.java(command, jar=jar, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        output, messages = process.communicate(text)
    return process.returncode, output, messages
