"""Every example in the README and the docs runs as it is printed."""

import re
import sys
from pathlib import Path

import pytest

from scripts.make_export import export
from tests.docs.inputs import INPUTS
from tests.docs.pages import PAGES, RUNNABLE, blocks, follow, lay_out_a_clone
from tests.engines.clusters import ONE_CLUSTER, require_spark
from tests.support import ROOT
from tests.weka.test_explorer import display, driver  # noqa: F401

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the examples use bash and X11")

# Its parties need a folder each, and must run at once. The cooperative tree's own tests play them.
TREE_GUIDE = "tree-guide.md"
# tests/docs/test_releases.py follows these, and recounts what they write.
RECOUNTED = ("surveys.md", "hospital.md")
# What a page says that its examples print.
PRINTS = {
    "choosing.md": ["dp-synthetic --epsilon 5", "microaggregate --k 10"],
    "learning.md": ["Guarantee of dp-tree", "J48 scores 0.9"],
    "scripting-weka.md": ["Guarantee of guarded-rd", r"\nwine.*\d\.\d\d"],
    "spark.md": ["Guarantee of local-dp", "Guarantee of microaggregate"],
    "tutorial.md": [
        r"(?s)No group has just one.*t: +0\.[4-9].*t: +0\.[0-3]",
        # The run has no seed, and scores about 75%. The commonest diagnosis alone gives 49%.
        r"(?s)Stratified.*Correctly Classified\D+\d+ +(5[5-9]|[6-9]\d)",
    ],
    "tree.md": [r"(?s)\npetal.*: setosa\n.*protects nothing"],
    "weka.md": ["Correctly Classified"],
}


def pages_with_examples():
    for page in PAGES:
        if page not in (TREE_GUIDE, *RECOUNTED) and any(
            block.language in RUNNABLE for block in blocks(page)
        ):
            yield pytest.param(page, marks=[ONE_CLUSTER] if needs_spark(page) else [])


def needs_spark(page):
    return any(re.search("--spark|pyspark", block.text) for block in blocks(page))


@pytest.mark.slow
@pytest.mark.parametrize("page", list(pages_with_examples()))
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    def for_a_window():
        Path("only-open").touch()
        agent = f'"-javaagent:{request.getfixturevalue("driver")}={tmp_path}"'
        return {"DISPLAY": request.getfixturevalue("display"), "JAVA_TOOL_OPTIONS": agent}

    if needs_spark(page):
        require_spark()
    monkeypatch.chdir(tmp_path)
    for name, value in lay_out_a_clone().items():
        monkeypatch.setenv(name, value)
    if page in INPUTS:
        INPUTS[page]()
    printed = follow(page, for_a_window)
    for pattern in PRINTS.get(page, ()):
        assert re.search(pattern, printed), printed
    if any("weka explorer" in block.text for block in blocks(page)):
        assert re.fullmatch(r"iris 150|clinic-\S+ 600", Path("opened.txt").read_text())


@pytest.mark.parametrize("page", PAGES)
def test_no_example_escapes_the_run(page):
    run = ["sh"] if page == TREE_GUIDE else RUNNABLE
    for block in blocks(page):
        if block.language not in run:
            assert block.language in ("", "arff", "json", "text", "toml"), "Mark it sh or python."
            code = r"^(\$ |\S*(weka-ppdm|python3?|java|pip) [-a-z]|import |from \S+ import )"
            assert not re.search(code, block.text, re.MULTILINE), "Mark it sh or python."


def test_the_tutorials_export_is_random():
    assert (ROOT / "docs" / "clinic.csv").read_text(encoding="utf-8-sig") == export(600, 0)
