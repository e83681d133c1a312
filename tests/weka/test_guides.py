"""The commands of the tutorial and of the page on choosing, as they are printed."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from scripts.make_export import export
from tests.support import ROOT, run_cli
from tests.weka.test_explorer import display, driver, pytestmark  # noqa: F401


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    for folder in ("arff", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WEKA_HOME", str(tmp_path / "wekafiles"))


def follow(page, explorer_environment=None):
    """What each command printed. A TOML block replaces the plan's step."""
    printed = []
    text = Path("docs", page).read_text(encoding="utf-8")
    for language, block in re.findall(r"```(sh|toml)\n(.*?)```", text, re.DOTALL):
        if language == "toml":
            plan = Path("plan.toml")
            plan.write_text(re.sub(r"\[\[steps\]\]\n(.+\n)+", block, plan.read_text()))
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            result = run_cli(
                *arguments, env=explorer_environment if "explorer" in arguments else None
            )
            assert program == "weka-ppdm" and result.returncode == 0, result.stderr
            printed.append(result.stdout)
    return printed


def test_the_tutorial(display, driver, tmp_path):  # noqa: F811
    Path("only-open").touch()
    agent = {"DISPLAY": display, "JAVA_TOOL_OPTIONS": f'"-javaagent:{driver}={tmp_path}"'}
    _, _, first, _, second, tree, _ = follow("tutorial.md", os.environ | agent)
    assert re.search(r"l: +1 ", first) and re.search(r"l: +2 ", second)
    assert float(re.findall(r"Correctly Classified Instances +\d+ +(\S+)", tree)[-1]) > 70
    assert Path("opened.txt").read_text() == "clinic-microaggregate 600"


def test_the_tutorials_export_is_random():
    assert Path("docs/clinic.csv").read_text(encoding="utf-8-sig") == export(600, 0)


def test_choosing():
    [table] = follow("choosing.md")
    assert "dp-synthetic --epsilon 5" in table and "mondrian" in table
    assert "frontier" in Path("choice.html").read_text(encoding="utf-8").lower()
