"""The main job runs from an installed copy, away from the checkout and with no java on the PATH."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import IRIS, ROOT, require


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(_folder):
    require(shutil.which("git") and (ROOT / ".git").exists(), "this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [built_wheel, git_url])
def test_the_main_job_from_a_fresh_install(package, tmp_path):
    require(os.environ.get("CI") == "true", "this installs every dependency again: set CI=true")
    scripts = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    run(sys.executable, "-m", "venv", scripts.parent)
    run(scripts / "pip", "install", "-q", "--no-compile", package(tmp_path))
    bare = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"}
    printed = run(
        *(scripts / "weka-ppdm", "protect", "guarded-rd", IRIS, "-o", "iris-private.arff"),
        *("--clusters", 3, "--evaluate"),
        cwd=tmp_path,
        env=bare | {"PATH": str(scripts)},
    )
    assert "Agreement" in printed
    assert (tmp_path / "iris-private.arff").is_file()
    shutil.rmtree(scripts.parent)
