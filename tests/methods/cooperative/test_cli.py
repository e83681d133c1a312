import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.methods.cooperative.parties import HEADER, NAMES, Processes, ended, free_ports, patients
from tests.support import ROOT, assert_refused, run_cli
from weka_ppdm import read
from weka_ppdm.methods.cooperative.rows import PartyRows
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.methods.cooperative.settings import Settings
from weka_ppdm.methods.cooperative.threads import learn_together
from weka_ppdm.privacy.bins import Binning
from weka_ppdm.support.errors import DataError, Notice
from weka_ppdm.workflows.reading import Reading
from weka_ppdm.workflows.tree.inputs import read_under
from weka_ppdm.workflows.tree.prediction import predict

CODES = "@relation r\n@attribute code {01,1,NA}\n@attribute class {0,1}\n@data\n01,0\n1,1\nNA,1\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("codes.arff").write_text(CODES)


@pytest.fixture
def tree():
    table = read("codes.arff")
    schema = Schema.of(table.header)
    settings = Settings(protocol="paper", min_leaf=1)
    return learn_together(schema, settings, [PartyRows.of(table, schema)] * 2)[0].tree


@pytest.mark.slow
def test_the_guide():
    """Each organisation has a folder, and only cards and the group are passed between them."""
    text = (ROOT / "docs" / "tree-guide.md").read_text(encoding="utf-8")
    for seed, (name, port) in enumerate(zip(NAMES, free_ports(3), strict=True)):
        text = text.replace(f"{name}.example.org:7401", f"127.0.0.1:{port}")
        Path(name).mkdir()
        Path(name, "patients.csv").write_text(patients(200, seed))
    Path("north/header.arff").write_text(re.search(r"```arff\n(.*?)```", text, re.DOTALL)[1])
    printed = []
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        with Processes() as processes:
            lines = (line.removeprefix("weka-ppdm").split("# at ") for line in block.splitlines())
            started = [processes.start(*shlex.split(line), cwd=name) for line, name in lines]
            results = list(map(ended, started))
        assert not any(result.returncode for result in results), results
        printed.append([result.stdout for result in results])
        for public in [*Path().glob("*/*.card"), *Path().glob("*/group.json")]:
            for name in NAMES:
                if not Path(name, public.name).exists():
                    shutil.copy(public, name)
    cards, [made], [checked], accounts, [shown, dot, accuracy], [simulated] = printed
    assert made == checked and all(card[-72:] in checked for card in cards)
    assert accounts[0].startswith("Account of north") and "rows = 200" in accounts[0]
    assert len({Path(name, "tree.json").read_bytes() for name in NAMES}) == 1
    assert "ward = 3: readmitted" in shown and "ward = 3: readmitted" in simulated
    assert dot.startswith("digraph") and accuracy == "Accuracy: 100.00% (200 of 200 rows)\n"
    labelled = Path("east/labelled.csv").read_text(encoding="utf-8-sig").splitlines()
    assert [line.rpartition(",")[0] for line in labelled] == patients(200, 0).splitlines()


@pytest.mark.slow
def test_simulate_prints_the_tree_alone_and_leaves_nothing():
    # Longer than the path of a Unix socket may be.
    (temporary := Path("temporary" * 15)).mkdir()
    Path("rows.csv").write_text("sky,play\n" + "sun,yes\nrain,no\n" * 6)
    environment = os.environ | {"TMPDIR": str(temporary.resolve())}
    arguments = ("rows.csv", "--shares", "5,1,0", "-o", "tree.json")
    result = run_cli("tree", "simulate", *arguments, env=environment)
    assert result.stdout == "Id3\n\n\nsky = rain: no\nsky = sun: yes\n", result.stderr
    assert re.findall(r"rows = (\d+)", result.stderr) == ["10", "2", "0"]
    assert "protects nothing" in result.stderr and "come from the rows" in result.stderr
    assert run_cli("tree", "show", "tree.json").stdout == result.stdout
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(
    ("arguments", "words", "code"),
    [
        ("simulate codes.arff --parties 2", "needs three parties", 2),
        ("simulate codes.arff --shares 0,0,0", "--shares", 2),
        ("simulate codes.arff -o codes.arff --force", "already used", 2),
        ("simulate codes.arff -o tree.json", "fewer than 5 rows", 1),
        ("init --name a --address 127.0.0.1:1 --min-leaf 9", "Give either", 2),
        ("show codes.arff", "not a whole tree", 1),
    ],
)
def test_refusals(arguments, words, code):
    assert_refused(run_cli("tree", *arguments.split()), words, code=code)
    assert os.listdir() == ["codes.arff"]  # noqa: PTH208


def test_cells_are_read_as_the_trees_labels(tree):
    Path("new.csv").write_text("class,code\n0,01\n1,1\n0,NA\n,01\n")
    result = predict(tree, Path("new.csv"), Reading())
    assert result.table.columns[-1].tolist() == [0, 1, 1, 0]
    assert (result.right, result.known) == (2, 3)


def test_predicting_without_the_class_and_with_a_new_label(tree):
    Path("new.csv").write_text("id,code\n007,01\n008,2\n")
    with pytest.warns(Notice, match="'2', which the header lacks"):
        result = predict(tree, Path("new.csv"), Reading())
    assert result.table.header.names == ("id", "code", "predicted_class") and not result.known
    assert result.table.columns[0].tolist() == ["007", "008"]
    assert result.table.columns[-1].tolist() == [0, 1]


def test_a_party_refuses_a_label_that_the_header_lacks():
    Path("header.arff").write_text(HEADER)
    schema = Schema.of(read("header.arff").header, Binning(bounds="0:100"))
    Path("rows.csv").write_text("age,smoker,ward,outcome\n30,no,4,home\n")
    with pytest.raises(DataError, match="'ward' has '4'"):
        PartyRows.of(read_under(schema, Path("rows.csv"), Reading()), schema)
