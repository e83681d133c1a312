"""The main job runs from a fresh install, away from the checkout and with no java on the PATH."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.docs.pages import INSTALL, blocks
from tests.support import IRIS, ROOT, require

pytestmark = pytest.mark.slow

NEWEST_PYTHON = "WEKA_PPDM_NEWEST_PYTHON"
# Between them they load every dependency.
JOBS = [
    f"convert {IRIS.name} -o iris.csv",
    "convert iris.csv -o iris.xlsx",
    "convert iris.xlsx -o iris.parquet",
    "protect dp-kmeans iris.parquet -o centres.xrff --bounds 0:8 --attributes 1-4",
    "protect microaggregate iris.csv -o k5.csv --algorithm mdav",
    "evaluate iris.csv k5.csv --clusters 3 --html report.html",
    "plan iris.csv -o plan.toml",
    "tree simulate iris.arff --bounds 0:8",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    for environment in list(tmp_path.glob("**/pyvenv.cfg")):
        shutil.rmtree(environment.parent)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def built_wheel():
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", ROOT)
    return next(Path().glob("*.whl"))


def repository():
    require(shutil.which("git") and (ROOT / ".git").exists(), "this is not a git checkout")
    return ROOT.as_uri()


def oldest_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return ["==".join(re.match(r"(.+)>=([^,]+)", one).groups()) for one in project["dependencies"]]


def check_install(python, *requirements, jobs=()):
    scripts = Path("venv", "Scripts" if sys.platform == "win32" else "bin").resolve()
    run(python, "-m", "venv", scripts.parent)
    run(scripts / "pip", "install", "-q", "--no-compile", *requirements)
    shutil.copy(IRIS, ".")

    def weka_ppdm(line):
        return run(scripts / "weka-ppdm", *line.split(), env=os.environ | {"PATH": str(scripts)})

    main_job = f"protect guarded-rd {IRIS.name} -o iris-private.arff --clusters 3 --evaluate"
    assert "Agreement" in weka_ppdm(main_job) and Path("iris-private.arff").is_file()
    for job in jobs:
        weka_ppdm(job)


def test_the_readmes_first_command_in_a_fresh_clone(folder):
    run("git", "clone", "-q", repository(), "clone")
    (programs := folder / "bin").mkdir()
    (programs / "python3").symlink_to(Path(sys.executable).resolve())
    command = next(one.text for one in blocks("README.md") if one.text.startswith(INSTALL))
    bare = os.environ | {"PATH": str(programs)}
    printed = run(shutil.which("bash"), "-c", command, cwd="clone", env=bare)
    assert "Agreement" in printed and Path("clone/iris-private.arff").is_file()


def test_an_install_from_git():
    check_install(sys.executable, f"git+{repository()}")


def test_the_oldest_dependencies():
    if sys.version_info >= (3, 13):
        pytest.skip("the oldest numpy and scipy have no wheels for this Python")
    check_install(sys.executable, built_wheel(), *oldest_dependencies(), jobs=JOBS)


def test_the_newest_python():
    if not os.environ.get(NEWEST_PYTHON):
        pytest.skip(f"{NEWEST_PYTHON} names no interpreter: .ci/run gets one with micromamba")
    check_install(os.environ[NEWEST_PYTHON], built_wheel(), jobs=JOBS)
