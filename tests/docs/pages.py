"""The fenced blocks of the README and the docs, and a reader who types them as they are printed."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path
from typing import NamedTuple

import tomlkit

from tests.support import ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
RUNNABLE = ("sh", "python")
# tests/test_install.py runs the README's first such command, and .ci/run the second.
INSTALL = "python3 -m venv .venv"
_FENCE = re.compile(r"^ *```(.*?)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
_WINDOW = re.compile(r"weka (explorer|experimenter)")
_REMOTE = re.compile(r"://|(--spark[ =]|\.master\()(?!['\"]?local)|--address")


class Block(NamedTuple):
    language: str
    text: str

    @property
    def commands(self):
        return self.text.replace("\\\n", "").splitlines()


def blocks(page):
    found = _FENCE.findall(PAGES[page].read_text(encoding="utf-8"))
    return [Block(language, textwrap.dedent(text)) for language, text in found]


def lay_out_a_clone():
    """In the working folder, as the README's first command leaves one. Gives its variables."""
    for folder in ("arff", "docs"):
        shutil.copytree(ROOT / folder, folder)
    Path("scripts").symlink_to(ROOT / "scripts")
    Path(".venv").symlink_to(sys.prefix)
    Path("wekafiles/props").mkdir(parents=True)
    # Or WEKA would fetch its list of packages.
    Path("wekafiles/props/PackageManager.props").write_text("weka.packageManager.offline=true\n")
    programs = [str(Path(folder).resolve()) for folder in ("bin", ".venv/bin")]
    return {
        "PATH": os.pathsep.join([*programs, os.environ["PATH"]]),
        "WEKA_HOME": str(Path("wekafiles").resolve()),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }


def follow(page, for_a_window):
    """All that the page's examples print. `for_a_window` gives the variables that one needs."""
    printed = []
    for block in blocks(page):
        if block.language in RUNNABLE:
            assert not _REMOTE.search(block.text), f"An example stays on this machine: {block.text}"
        if block.language == "python":
            printed.append(_output([sys.executable, "-c", block.text]))
        elif block.language == "sh":
            for command in block.commands:
                if not command.startswith(INSTALL):
                    variables = for_a_window() if _WINDOW.search(command) else {}
                    printed.append(_output(["bash", "-eo", "pipefail", "-c", command], **variables))
        elif block.language == "toml" and (plan := next(Path().glob("*.toml"), None)):
            plan.write_text(tomlkit.dumps(_edited(tomllib.loads(plan.read_text()), block.text)))
    return "".join(printed)


def _edited(plan, text):
    for key, value in tomllib.loads(text).items():
        plan[key] = plan.get(key, {}) | value if isinstance(value, dict) else value
    return plan


def _output(command, **variables):
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=600, env=os.environ | variables
    )
    assert done.returncode == 0, f"{command[-1]}\n{done.stdout}{done.stderr}"
    return done.stdout
