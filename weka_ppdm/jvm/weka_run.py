"""weka.Run, made fit for scripts. By itself it exits 0 on failure, and leaves an empty file."""

import os
import re
import sys
import zipfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from weka_ppdm.jvm import launch, runtime
from weka_ppdm.support.errors import PPDMError, UsageError, printable, quoted, suggestion
from weka_ppdm.support.files import check_writable, naming_failures, readers_of, whole_file

# The most that Java prints of a double. It stops sooner, once the number is exact.
_ALL_DECIMALS = "340"
_HELP = {"-h", "-help"}
_THROWN = re.compile(
    r'^(?:Exception in thread "main" |Caused by: )?'
    r"(?:weka-ppdm|(?:[\w$]+\.)+(?P<kind>[\w$]*(?:Exception|Error)))(?:: (?P<reason>.*))?$",
    re.MULTILINE,
)
_KIND = re.compile(r"^(?:Weka exception|java\.[\w.]+): ")
_OPTION_LIST = re.compile(r"^(?:\w+ options|Options|Usage)\b.*:\s*$", re.MULTILINE)
# All that WEKA says of a nested scheme that it cannot find.
_BARE_CLASS = re.compile(r"(?:weka)?(?:[./]\w+)+")
_NO_SCHEME = re.compile(r"^Can't find scheme |^No scheme name given| is not runnable!$", re.M)


def run(scheme: str, arguments: Sequence[str]) -> None:
    """Run a scheme on this process's own standard input and output."""
    arguments = list(arguments)
    wants_help = not _HELP.isdisjoint(_own(arguments))
    outputs = [Path(arguments[at]) for at in _values(arguments, "-o", "-d")]
    with ExitStack() as cleanup:
        for path in outputs:
            if not os.path.lexists(path):
                cleanup.callback(_remove_if_empty, path)
        if _is_filter(scheme) and not wants_help:
            _write_to_drafts(arguments, cleanup)
            if not _values(arguments, "-decimal"):
                arguments[:0] = ["-decimal", _ALL_DECIMALS]
        command = ["-Djava.awt.headless=true", "weka.Run", scheme, *arguments]
        with launch.with_our_methods(command) as weka:
            _, messages = weka.communicate()
        if not wants_help or _NO_SCHEME.search(messages):
            raise_failure(scheme, messages, weka.returncode)
        sys.stderr.write(_without_frames(messages))


def raise_failure(scheme: str, messages: str, exit_code: int) -> None:
    """weka.Run reports a failure on standard error alone: as an exception, or with its options."""
    messages = _without_frames(messages)
    if _NO_SCHEME.search(messages):
        raise UsageError(f"WEKA cannot run {quoted(scheme)}. {_how_to_name(scheme)}")
    if options := _OPTION_LIST.search(messages):
        before = messages[: options.start()].strip().rpartition("\n\n")[2]
        reason = _KIND.sub("", before)
        if _BARE_CLASS.fullmatch(reason):
            name = reason.replace("/", ".")
            raise UsageError(f"{scheme}: WEKA has no class {quoted(name)}. {_how_to_name(name)}")
        reason = _sentence(reason) or "Its options are wrong."
        raise UsageError(f"{scheme}: {reason} Add -h to see its options.")
    if thrown := list(_THROWN.finditer(messages)):
        raise PPDMError(f"{scheme}: {_sentence(thrown[-1]['reason'] or thrown[-1]['kind'] or '')}")
    if exit_code:
        last_words = _sentence(messages.strip().rpartition("\n")[2])
        raise PPDMError(f"WEKA ended with exit code {exit_code}. {last_words}".strip())


def _how_to_name(scheme: str) -> str:
    known = {name.rpartition(".")[2] for name in _classes() if not name.startswith("weka.gui")}
    if (word := scheme.rpartition(".")[2]) in known:
        return f"Write it as .{word}, if it is a filter, classifier or clusterer."
    return suggestion(word, sorted(known))


def _write_to_drafts(arguments: list[str], drafts: ExitStack) -> None:
    """A filter empties its output files before it reads a row, even if one is its input."""
    batch = "-b" in _own(arguments)
    inputs, outputs = (("-i", "-r"), ("-o", "-s")) if batch else (("-i",), ("-o",))
    sources = [arguments[at] for at in _values(arguments, *inputs)]
    used = [Path(source) for source in sources if "://" not in source]
    for path in used:
        # WEKA's own word for a missing file is "No source has been specified".
        with naming_failures("read", path):
            path.stat()
    readers = readers_of(*used)
    for at in _values(arguments, *outputs):
        path = Path(arguments[at])
        with naming_failures("write", path):
            if path.is_char_device() or path.is_fifo() or path.parent == Path("/dev"):
                continue
        check_writable(path, force=True, inputs=used)
        used.append(path)
        arguments[at] = str(
            drafts.enter_context(whole_file(path, force=True, readers=readers)).name
        )


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        if path.is_file() and not path.stat().st_size:
            path.unlink()


def _own(arguments: list[str]) -> list[str]:
    """What follows "--" belongs to a nested scheme."""
    return arguments[: arguments.index("--")] if "--" in arguments else arguments


def _values(arguments: list[str], *flags: str) -> list[int]:
    """Where the values of these flags stand."""
    own = _own(arguments)
    return [own.index(flag) + 1 for flag in flags if flag in own[:-1]]


def _is_filter(scheme: str) -> bool:
    """weka.Run takes any ending of a class's name."""
    matches = [name for name in _classes() if name.endswith(scheme)] or [scheme]
    return any(name.startswith("weka.filters.") for name in matches)


def _classes() -> list[str]:
    names = []
    for path in (runtime.JAR, launch.weka_jar()):
        with zipfile.ZipFile(path) as jar:
            names += [name for name in jar.namelist() if re.fullmatch(r"weka/[\w/]+\.class", name)]
    return [name.removesuffix(".class").replace("/", ".") for name in names]


def _without_frames(messages: str) -> str:
    lines = messages.splitlines(keepends=True)
    return "".join(line for line in lines if not launch.STACK_FRAME.match(line))


def _sentence(text: str) -> str:
    line = printable(" ".join(text.split()))
    return line if line.endswith((".", "?", "!")) or not line else f"{line}."
