"""A process has one JVM, so whatever depends on how it starts is tested in a new one."""

import os
import subprocess
import sys
import textwrap


def python_command(script):
    return [sys.executable, "-c", textwrap.dedent(script)]


def run_python(script, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    return subprocess.run(
        python_command(script), capture_output=True, encoding="utf-8", timeout=300, env=environment
    )
