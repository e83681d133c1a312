import subprocess
import sys

import pytest

from scripts.generate import generated
from tests.support import IRIS, ROOT


def run_script(name, *arguments):
    command = [sys.executable, "-m", f"scripts.{name}", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout


def test_generated_files_match_the_declarations():
    for path, text in generated().items():
        assert path.read_text(encoding="utf-8") == text, "run python -m scripts.generate"


@pytest.mark.slow
def test_the_samples_are_what_their_script_writes(tmp_path):
    run_script("make_samples", tmp_path)
    for sample in IRIS.parent.iterdir():
        assert (tmp_path / sample.name).read_bytes() == sample.read_bytes()


@pytest.mark.slow
def test_the_rd_paper_script_gives_a_verdict_and_a_picture(tmp_path):
    for name in ("iris", "yeast", "glass"):
        (tmp_path / f"{name}.arff").write_bytes(IRIS.read_bytes())
    printed = run_script("rd_paper", tmp_path, "--draws", 2, "--plot", tmp_path / "iris.png")
    assert "| glass, k = 3 |" in printed and "in most settings" in printed
    assert (tmp_path / "iris.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_elm_paper_script_gives_verdicts(tmp_path):
    rows = [f"{row % 61},{row * row % 997},{row % 16},{'ab'[row % 61 > 40]}" for row in range(1000)]
    (tmp_path / "adult.csv").write_text("\n".join(["age,fnlwgt,education-num,salary", *rows]))
    printed = run_script("elm_paper", tmp_path / "adult.csv", "--draws", 2)
    assert "| 1,000 rows, k = 10 |" in printed and "| Loss rises with k | holds |" in printed
