import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import ROOT, require
from weka_ppdm.jvm.runtime import JAR


def build_jar(*arguments):
    command = [sys.executable, ROOT / "scripts" / "build_jar.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.mark.slow
def test_the_committed_jar_matches_its_sources():
    result = build_jar("--check")
    assert result.returncode == 0, result.stderr


def test_every_class_runs_on_java_8():
    with zipfile.ZipFile(JAR) as jar:
        classes = [jar.read(name) for name in jar.namelist() if name.endswith(".class")]
    assert {int.from_bytes(content[6:8]) for content in classes} == {52}


def test_the_check_notices_a_changed_source(tmp_path):
    sources = shutil.copytree(ROOT / "filters" / "src", tmp_path / "src")
    (sources / "weka" / "ppdm" / "Added.java").write_text("package weka.ppdm; class Added {}")
    assert "does not match" in build_jar("--check", "--sources", sources).stderr


@pytest.mark.slow
def test_the_check_notices_a_changed_class(tmp_path):
    require(shutil.which("javac"), "there is no javac")
    jar = tmp_path / "built.jar"
    assert build_jar("--jar", jar).returncode == 0
    with zipfile.ZipFile(jar, "a") as archive:
        archive.writestr("weka/ppdm/Added.class", b"")
    assert "does not match" in build_jar("--check", "--jar", jar).stderr
