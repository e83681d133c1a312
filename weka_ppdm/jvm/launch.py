"""WEKA in a process of its own."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from weka_ppdm.jvm import package, runtime
from weka_ppdm.support.errors import PPDMError, UsageError, notify, printable, quoted
from weka_ppdm.support.files import naming_failures

SAMPLE_FLOW = Path(__file__).with_name("sample-flow.kf")
STACK_FRAME = re.compile(r"^\s+((at )?\S+\.\S+\(.*\)|\.\.\. \d+ more)$")

_FATAL = re.compile(r'(?:Exception in thread "main" |(?=java\.awt\.HeadlessException))(.+)')
_EXPLORER_FORMATS = (
    *(".arff", ".arff.gz", ".bsi", ".csv", ".dat", ".data", ".json", ".json.gz"),
    *(".libsvm", ".m", ".names", ".xrff", ".xrff.gz"),
)


def weka_jar() -> Path:
    return Path(str(files("weka") / "lib" / "weka.jar"))


@contextmanager
def java(
    arguments: Sequence[str], *, jar: Path | None, **streams: Any
) -> Iterator[subprocess.Popen[str]]:
    """Java with WEKA and `jar` on its class path. It and its temporary files end with the block."""
    program, home = runtime.java_program(), package.weka_home()
    with naming_failures("make WEKA's folder", home):
        home.mkdir(parents=True, exist_ok=True)
    # In a file or a pipe, Java would write "?" for each letter that the system's code page lacks.
    redirected = ["stdout"] if "stdout" in streams or not os.isatty(1) else []
    with tempfile.TemporaryDirectory(prefix="weka-ppdm-") as private:
        command = [
            str(program),
            *runtime.COMMON_OPTIONS,
            f"-Djava.io.tmpdir={private}",
            *(f"-D{name}.encoding=UTF-8" for name in ("file", "stderr", *redirected)),
            *("-cp", os.pathsep.join(str(path) for path in (jar, weka_jar()) if path)),
            *arguments,
        ]
        _check_code_page(command[1:])
        with naming_failures("start", program):
            process = subprocess.Popen(
                command,
                env=os.environ | {"WEKA_HOME": str(home)},
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                **streams,
            )
        with process:
            try:
                yield process
            finally:
                process.terminate()
                process.wait()


def _check_code_page(arguments: Sequence[str]) -> None:
    """Java on Windows turns other letters into "?", and then opens any file that matches."""
    if sys.platform == "win32":
        try:
            for argument in arguments:
                argument.encode("mbcs")
        except UnicodeEncodeError as error:
            raise UsageError(
                f"Java cannot be given {printable(error.object)}: your system's code page lacks "
                f"{quoted(error.object[error.start])}. Rename it, or turn on UTF-8 in Windows's "
                "settings for the system locale."
            ) from error


def with_our_methods(arguments: Sequence[str]) -> AbstractContextManager[subprocess.Popen[str]]:
    """This version's jar and this Python, whatever is installed in WEKA's folder."""
    return java([f"-Dweka.ppdm.python={sys.executable}", *arguments], jar=runtime.JAR)


def explorer(file: Path | None) -> None:
    """Show the Explorer until the user closes it."""
    if file:
        _check_loadable(file)
    _check_display("Explorer")
    notify(
        "The Explorer's Undo keeps the raw data in a temporary file. "
        "That file is in a folder that only you can read, which goes when the Explorer closes."
    )
    _show("Explorer", ["weka.ppdm.gui.ExplorerWithPrivacy", *([str(file)] if file else [])])


def experimenter() -> None:
    _check_display("Experimenter")
    _show("Experimenter", ["weka.gui.experiment.Experimenter"])


def knowledgeflow(flow: Path | None) -> None:
    if flow:
        with naming_failures("read", flow):
            flow.open("rb").close()
    _check_display("KnowledgeFlow")
    with tempfile.TemporaryDirectory(prefix="weka-ppdm-") as folder:
        # A copy, since the KnowledgeFlow saves a flow where it found it.
        opened = flow or shutil.copy(SAMPLE_FLOW, folder)
        _show("KnowledgeFlow", ["weka.gui.knowledgeflow.KnowledgeFlowApp", str(opened)])


def _check_display(window: str) -> None:
    if sys.platform not in ("win32", "darwin") and not os.environ.get("DISPLAY"):
        raise PPDMError(
            f"The {window} needs a display, and DISPLAY is not set. "
            "Start it from a desktop, or use 'weka-ppdm weka run'."
        )


def _show(window: str, arguments: Sequence[str]) -> None:
    with with_our_methods(arguments) as weka:
        for line in weka.stderr or ():
            if fatal := _FATAL.match(line):
                raise PPDMError(
                    f"The {window} could not open ({printable(fatal[1].strip(': '))}). It needs a "
                    "working display, no headless Java in JAVA_HOME and, on Linux, libXext, libXi, "
                    "libXrender, libXtst, fontconfig and a font."
                )
            if not STACK_FRAME.match(line):
                sys.stderr.write(line)
        code = weka.wait()
    if code:
        raise PPDMError(f"The {window} ended with exit code {code}.")


def _check_loadable(file: Path) -> None:
    with naming_failures("read", file):
        file.open("rb").close()
    if not file.name.endswith(_EXPLORER_FORMATS):
        raise UsageError(
            f"The Explorer cannot open {file}. Make it ARFF with weka-ppdm convert, or give it "
            f"the ending of its format: {', '.join(_EXPLORER_FORMATS)}."
        )
