"""The package, `weka install`, `uninstall` and `status`, judged by a plain weka.jar."""

import io
import os
import subprocess
import sys
import zipfile

import pytest

from tests.support import IRIS, assert_refused, run_cli
from weka_ppdm.jvm import package, runtime
from weka_ppdm.jvm.launch import weka_jar


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "not yet made" / "weka files"
    monkeypatch.setenv("WEKA_HOME", str(folder))
    monkeypatch.delenv("WEKA_PPDM_PYTHON", raising=False)
    return folder


def weka(*arguments):
    result = run_cli("weka", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def plain_weka(*arguments):
    command = [runtime.java_program(), *runtime.COMMON_OPTIONS, "-cp", weka_jar(), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_wekas_package_manager_installs_lists_and_removes_the_zip(tmp_path):
    weka("install", "--zip", tmp_path / "package.zip")
    assert not package.folder().exists()
    manager = ["weka.core.WekaPackageManager", "-offline"]
    installed = plain_weka(*manager, "-install-package", tmp_path / "package.zip")
    assert "Exception" not in installed.stderr
    assert "weka-ppdm" in plain_weka(*manager, "-list-packages", "installed").stdout
    assert "AdditiveNoise changed" in weka("status")
    plain_weka(*manager, "-uninstall-package", "weka-ppdm")
    assert not package.folder().exists()


def test_the_zip_is_the_same_every_time(tmp_path):
    target = tmp_path / "package.zip"
    weka("install", "--zip", target)
    assert target.read_bytes() == package.archive()
    entries = zipfile.ZipFile(io.BytesIO(package.archive())).infolist()
    assert {entry.date_time for entry in entries} == {(1980, 1, 1, 0, 0, 0)}
    assert_refused(run_cli("weka", "install", "--zip", target), "--force")


@pytest.mark.slow
def test_a_plain_weka_runs_the_installed_filter():
    weka("install")
    assert package.python_record().read_text("utf-8") == f"{sys.executable}\n"
    result = plain_weka("weka.Run", ".RDPerturbation", "-clusters", "3", "-i", IRIS)
    assert len(result.stdout.partition("@data")[2].split()) == 150, result.stderr


@pytest.mark.slow
def test_an_upgrade_and_a_removal_touch_nothing_else(home):
    for name in ("props/PackageManager.props", "packages/other/Description.props"):
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text("mine")
    before = files_in(home)
    weka("install")
    once = files_in(home)
    (package.folder() / "old.jar").write_text("old")
    (package.folder() / runtime.JAR.name).write_text("old")
    weka("install")
    assert files_in(home) == once
    assert before.items() < once.items()
    assert "Removed" in weka("uninstall")
    assert files_in(home) == before
    assert sorted(path.name for path in home.iterdir()) == ["packages", "props"]
    assert "no package" in weka("uninstall")


def test_the_default_folder_is_wekas(tmp_path, monkeypatch):
    monkeypatch.delenv("WEKA_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    settings = plain_weka("-XshowSettings:properties", "-version").stderr
    assert package.folder().parts[-3:] == ("wekafiles", "packages", "weka-ppdm")
    assert f"user.home = {package.weka_home().parent}\n" in settings


def test_a_home_that_is_a_file(home):
    home.parent.mkdir()
    home.write_text("mine")
    assert_refused(run_cli("weka", "install"), "Cannot install", home.name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("packages/weka-ppdm/weka-ppdm.jar", "old", ["not this version's", "weka install"]),
        ("props/weka-ppdm-python.txt", "moved-python", ["moved-python", "weka install"]),
        ("props/PackageManager.props", "weka.packageManager.loadPackages=false", ["not load"]),
    ],
)
def test_status_names_the_broken_link(home, name, content, words):
    weka("install")
    (home / name).write_text(content)
    assert_refused(run_cli("weka", "status"), *words)


def test_status_before_installing():
    result = run_cli("weka", "status")
    assert_refused(result, "not installed", "weka install")
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["Java", "WEKA"]


def test_status_with_a_wrong_java_home(tmp_path):
    result = run_cli("weka", "status", env=os.environ | {"JAVA_HOME": str(tmp_path)})
    assert_refused(result, "JAVA_HOME", "no Java runtime")
