"""Where Windows differs. Most of these hold everywhere; scripts/windows.sh runs them under Wine."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

import weka_ppdm as ppdm
from tests.docs.pages import INSTALL, blocks
from tests.support import COMMAND, IRIS, assert_refused, run_cli
from weka_ppdm.privacy.ledger import LedgerFile
from weka_ppdm.support import files
from weka_ppdm.support.errors import FileError
from weka_ppdm.support.readers import EVERYONE, OWNER, Readers
from weka_ppdm.workflows.plans.key import PlanKey

pytestmark = pytest.mark.usefixtures("in_an_accented_folder")
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this")
YEARS = "@relation r\n@attribute 年 numeric\n@attribute é numeric\n@data\n1,2\n3,5\n4,9\n"
REORDER = "weka", "run", "weka.filters.unsupervised.attribute.Reorder"


@pytest.fixture
def in_an_accented_folder(tmp_path, monkeypatch):
    (folder := tmp_path / "Données de Zoë").mkdir()
    monkeypatch.chdir(folder)
    for variable in ("WEKA_HOME", "TMPDIR"):
        (folder / variable).mkdir()
        monkeypatch.setenv(variable, str(folder / variable))
    Path("années 1.arff").write_text(YEARS, encoding="utf-8")


def printed(*arguments):
    result = run_cli(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_readmes_first_command():
    shutil.copy(IRIS, "l'été.arff")
    options = "-o", "privé.arff", "--clusters", 3, "--evaluate"
    output = printed("protect", "guarded-rd", "l'été.arff", *options)
    assert "Guarantee of guarded-rd" in output and "J48" in output
    assert len(ppdm.read("privé.arff")) == 150


def test_the_installed_package_finds_its_python():
    printed("weka", "install")
    status = printed("weka", "status")
    assert "Données de Zoë" in status and sys.executable in status and "changed a sample" in status
    printed("weka", "uninstall")
    assert not list(Path("WEKA_HOME/packages").iterdir())


def test_weka_reads_and_writes_accented_paths():
    printed(*REORDER, "-i", Path("années 1.arff").absolute(), "-o", "écrit 2.arff")
    assert [one.name for one in ppdm.read("écrit 2.arff").header.attributes] == ["年", "é"]


@on_windows
def test_weka_is_not_given_a_name_that_java_would_change():
    if "年".encode("mbcs", "replace") != b"?":
        pytest.skip("this system's code page has the letter")
    shutil.copy(IRIS, "年.arff")
    assert_refused(run_cli(*REORDER, "-i", "年.arff"), "年.arff", "code page", code=2)


@pytest.mark.parametrize("command", [("info",), (*REORDER, "-i")], ids=["ours", "WEKA's"])
def test_redirected_output_is_utf_8(command):
    output = printed(*command, "années 1.arff")
    assert "年" in output and "é" in output


def test_redirected_errors_are_utf_8():
    assert_refused(run_cli("info", "年.arff"), "年.arff")


def test_a_reader_may_leave_early():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        done = subprocess.run([*COMMAND, "info", IRIS], stdout=pipe, stderr=subprocess.PIPE)
    assert done.returncode == 0 and b"Error" not in done.stderr


def assert_keeps_a_ledger(path):
    LedgerFile.create(path, 2)
    assert LedgerFile(path).statement().left == 2 and path.stat().st_size


def test_a_ledgers_name_may_look_like_an_address():
    assert_keeps_a_ledger(Path("a %41 #é&mode=ro.ledger"))


@on_windows
def test_a_ledger_on_a_network_share():
    if not (share := os.environ.get("WEKA_PPDM_SHARE")):
        pytest.skip("WEKA_PPDM_SHARE names no folder on a network share")
    with tempfile.TemporaryDirectory(dir=share) as folder:
        assert_keeps_a_ledger(Path(folder, "année 1.ledger"))


@on_windows
def test_a_secret_files_list_names_its_owner_alone():
    import win32security as security

    with files.whole_file("secret", secret=True) as stream:
        stream.write(b"\n")
    assert Path("secret").read_bytes() == b"\n"
    found = security.GetFileSecurity("secret", security.DACL_SECURITY_INFORMATION)
    entries = found.GetSecurityDescriptorDacl()
    accounts = [entries.GetAce(index)[-1] for index in range(entries.GetAceCount())]
    names = {security.LookupAccountSid(None, account)[0] for account in accounts}
    # Wine adds the system to every list.
    assert names - {"SYSTEM"} == {os.environ["USERNAME"]}


def open_to_everyone(name):
    import win32security as security

    everyone = security.ConvertStringSecurityDescriptorToSecurityDescriptor("D:(A;;FA;;;WD)", 1)
    security.SetFileSecurity(name, security.DACL_SECURITY_INFORMATION, everyone)


@on_windows
def test_a_key_that_others_can_read_is_refused():
    key = PlanKey()
    files.write_together([files.Output(Path("plan.key"), key.to_bytes(), secret=True)])
    assert PlanKey.load(Path("plan.key")) == key
    open_to_everyone("plan.key")
    with pytest.raises(FileError, match=r"Others can read the key .* icacls"):
        PlanKey.load(Path("plan.key"))


@on_windows
def test_an_output_follows_a_private_input():
    with files.whole_file("private.arff", secret=True) as stream:
        stream.write(YEARS.encode())
    ppdm.write(ppdm.read("private.arff"), "copy.csv")
    files.readers_of("private.arff").make_folder(Path("outer/inner"))
    assert files.readers_of("copy.csv") == files.readers_of("outer/inner") == OWNER
    open_to_everyone("private.arff")
    assert files.readers_of("private.arff") == EVERYONE


@on_windows
def test_an_output_follows_an_input_that_a_team_can_read():
    team = Readers(everyone=False, group=frozenset(["S-1-5-32-551"]))
    with files.whole_file("copy.csv", readers=team):
        pass
    assert files.readers_of("copy.csv") == OWNER
    assert not list(Path().glob(".*"))


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@on_windows
def test_a_file_that_is_held_open_is_refused_and_kept():
    command = "protect", "noise", IRIS, "-o", "out.csv", "--force"
    printed(*command)
    before = contents()
    # Like Excel, Python lets others read a file that it has open, but not replace it.
    with Path("out.csv").open("r+b"):
        assert_refused(run_cli(*command), "out.csv", "such as Excel, has it open")
    assert contents() == before


@on_windows
def test_a_file_that_is_opened_meanwhile_is_kept():
    before = contents()
    with (
        ExitStack() as later,
        pytest.raises(FileError, match="has it open"),
        files.whole_file("années 1.arff", force=True),
    ):
        later.enter_context(Path("années 1.arff").open("rb"))
    assert contents() == before


def test_the_powershell_line_is_the_readmes_first_command():
    first = next(one.text for one in blocks("README.md") if one.text.startswith(INSTALL))
    for posix, windows in (
        ("python3", "py"),
        (" && ", "; "),
        (".venv/bin/", ".\\.venv\\Scripts\\"),
    ):
        first = first.replace(posix, windows)
    assert any(one.text.startswith(first) for one in blocks("README.md"))
