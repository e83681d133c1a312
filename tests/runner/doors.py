"""Each door to the runner, as a real process or a script uses it.

A door takes a method, a file and a folder, and gives the release with the text of its Guarantee.
It raises a PPDMError for a refusal.
"""

import os
import subprocess
import sys
from contextlib import contextmanager

import tomlkit

import weka_ppdm as ppdm
from tests.support import ROOT
from tests.weka.filters import flags
from weka_ppdm.data.options import options_of
from weka_ppdm.jvm import wire
from weka_ppdm.worker.server import GREETING

_ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}
_PLANTING = "from tests.runner.planted import plant; plant(); "


def _python(code, method):
    planted = not type(method).__module__.startswith("weka_ppdm")
    return [sys.executable, "-c", _PLANTING * planted + code]


def _command(method, output, *words):
    command = [*_python("from weka_ppdm.cli.main import main; main()", method), *map(str, words)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=_ENVIRONMENT)
    if done.returncode:
        assert not output.exists()
        raise ppdm.PPDMError(done.stderr)
    return _stamped(ppdm.read(output))


def _stamped(table):
    return table, str(table.guarantees[-1])


def given(method):
    values = {one.flag: getattr(method, name) for name, one in options_of(type(method)).items()}
    defaults = {one.flag: one.default for one in options_of(type(method)).values()}
    return {flag: value for flag, value in values.items() if value != defaults[flag]}


def script(method, file, folder, shuffle=None):
    return _stamped(method.protect(ppdm.read(file), shuffle=shuffle).table)


def command_line(method, file, folder, shuffle=None):
    order = {None: [], True: ["--shuffle"], False: ["--keep-order"]}[shuffle]
    output = folder / f"command{shuffle}.arff"
    words = "protect", method.name, file, "-o", output, *flags(method), *order
    return _command(method, output, *words)


def batch(method, file, folder):
    words = "protect", method.name, file, "--out-dir", folder / "batch", "--to", "arff", "--jobs", 1
    return _command(method, folder / "batch" / f"{file.stem}.arff", *words, *flags(method))


def plan(method, file, folder, roles):
    step = {"method": method.name, **given(method)}
    document = {"version": 1, "input": str(file), "output": "plan.arff", "roles": roles}
    (folder / "plan.toml").write_text(tomlkit.dumps(document | {"steps": [step]}))
    return _command(method, folder / "plan.arff", "release", folder / "plan.toml")


@contextmanager
def worker_for(method):
    """A function that sends the worker one request, as WEKA does."""
    command = _python("from weka_ppdm.worker.server import serve; serve(0, 1)", method)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": _ENVIRONMENT}
    with subprocess.Popen(command, **pipes) as process:
        reader, writer = wire.Reader(process.stdout), wire.Writer(process.stdin)
        assert process.stdout.read(len(GREETING)) == GREETING
        reader.read_int(), reader.read_text()

        def ask(operation, table, state=b""):
            writer.write_text(operation)
            writer.write_text(method.name)
            writer.write_int(len(given(method)))
            for flag, value in given(method).items():
                writer.write_text(flag)
                writer.write_text(",".join(value) if isinstance(value, tuple) else str(value))
            writer.write_blob(state)
            writer.write_blob(b"")
            writer.write_text("0")
            writer.write_table(table)
            process.stdin.flush()
            if reader.read_int():
                raise ppdm.PPDMError(reader.read_text())
            *_, guarantee = (reader.read_text() for _ in range(reader.read_int() + 1))
            state, _ = reader.read_blob(), reader.read_blob()
            released = reader.read_table()
            for _ in range(reader.read_int()):
                reader.read_text(), reader.read_blob()
            return released, guarantee, state

        yield ask


def worker(method, file, folder):
    with worker_for(method) as ask:
        return ask("first", ppdm.read(file))[:2]
