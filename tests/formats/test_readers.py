"""An output is no more readable than its input."""

import os
import warnings
from pathlib import Path

import pytest

import weka_ppdm as ppdm
from scripts.make_export import export
from tests.compatibility.fixtures import SCORES, command
from tests.engines.test_spark_cli import command as on_spark  # noqa: F401
from tests.tables import suiting
from tests.weka import filters
from weka_ppdm.methods.registry import METHODS

pytestmark = pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
ROWS = SCORES + "".join(f"{n * 7 % 31},{'yes' if n % 3 else 'no'}\n" for n in range(40))


@pytest.fixture(autouse=True)
def usual_umask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = os.umask(0o022)
    with warnings.catch_warnings(action="ignore", category=ppdm.Notice):
        yield
    os.umask(before)


def made(name, mode, text=ROWS):
    Path(name).write_text(text, encoding="utf-8")
    Path(name).chmod(mode)
    return name


def mode_of(name):
    return Path(name).stat().st_mode & 0o777


@pytest.mark.parametrize(
    ("given", "expected"),
    [(0o600, 0o600), (0o400, 0o600), (0o640, 0o640), (0o604, 0o600), (0o444, 0o644)],
)
def test_a_release_and_its_sidecar_follow_the_input(given, expected):
    table = ppdm.read(made("in.arff", given))
    ppdm.write(ppdm.AdditiveNoise().protect(table.take(slice(30))), "out.csv")
    assert mode_of("out.csv") == mode_of("out.csv.guarantee.json") == expected


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_no_method_forgets_the_readers(method):
    ppdm.write(suiting(method, filters.numbers(60)), "in.arff")
    Path("in.arff").chmod(0o600)
    ppdm.write(filters.sample(method).protect(ppdm.read("in.arff")), "out.arff")
    assert mode_of("out.arff") == 0o600


def test_another_group_gains_nothing(monkeypatch):
    others = {1} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if others:
        os.chown(made("in.arff", 0o640), -1, min(others))
        ppdm.write(ppdm.read("in.arff"), "ours.arff")
        assert (mode_of("ours.arff"), Path("ours.arff").stat().st_gid) == (0o640, min(others))

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    ppdm.write(ppdm.read(made("in.arff", 0o640)), "theirs.arff")
    assert mode_of("theirs.arff") == 0o600


@pytest.mark.slow
def test_the_commands_keep_a_private_file_private():
    made("in.arff", 0o600), made("open.arff", 0o644), made("clinic.csv", 0o600, export(60, 0))
    command("convert", "in.arff", "-o", made("old.csv", 0o644), "--force")
    command("convert", "open.arff", "-o", "lent.arff", "--header-from", "in.arff")
    command("tree", "simulate", "in.arff", "--bounds", "0:31", "-o", "tree.json")
    command("plan", "clinic.csv")
    command("release", "plan.toml", "-o", "r.csv")
    outputs = "old.csv", "lent.arff", "tree.json", "plan.toml", "r.csv", "r.csv.guarantee.json"
    assert {name: mode_of(name) for name in outputs} == dict.fromkeys(outputs, 0o600)


@pytest.mark.slow
def test_a_batch_follows_each_file_and_folder():
    Path("in").mkdir(0o750), Path("in/inner").mkdir(0o700)
    made("in/a.arff", 0o644), made("in/inner/b.arff", 0o600)
    command("convert", "in", "--out-dir", "out")
    names = "out", "out/a.arff", "out/inner", "out/inner/b.arff"
    assert list(map(mode_of, names)) == [0o750, 0o644, 0o700, 0o600]
    command("convert", "in", "--out-dir", "alike", "--shared-header")
    assert mode_of("alike/a.arff") == 0o600


def test_sparks_folders_follow_too(spark, on_spark):  # noqa: F811
    on_spark("protect", "noise", made("in.arff", 0o600), "-o", "out/")
    assert mode_of("out") == 0o700 and {*map(mode_of, Path("out").iterdir())} == {0o600}
    on_spark("protect", "noise", "out", "-o", "again.csv")
    assert mode_of("again.csv") == 0o600
