from pathlib import Path

import pytest

import weka_ppdm as ppdm
from weka_ppdm.workflows.plans.parsing import read_plan

PLAN = """version = 1
input = "in/a.csv"
output = "out.arff"
shared = ["name"]

[roles]
name = "identifier"
born = "quasi-identifier"
illness = "sensitive"

[coarsen]
born = "year"

[[steps]]
method = "mondrian"
k = 5
l = 2
hierarchies = "trees"

[reading]
header-row = 2
types = {born = "date"}
"""


def read(text, encoding="utf-8"):
    Path("plans").mkdir(exist_ok=True)
    Path("plans/p.toml").write_bytes(text.encode(encoding))
    return read_plan(Path("plans/p.toml"))


def test_paths_are_relative_to_the_plan_and_roles_fill_the_options():
    plan = read(PLAN)
    assert (plan.input, plan.report) == (Path("plans/in/a.csv"), Path("plans/out-report.html"))
    expected = {"quasi": ["born"], "hierarchies": Path("plans/trees")}
    assert plan.steps == [ppdm.Mondrian(k=5, l=2, **expected)]
    assert plan.reading.header_row == 2


def test_as_notepad_saves_it():
    assert read(PLAN.replace("\n", "\r\n"), "utf-8-sig") == read(PLAN)
    with pytest.raises(ppdm.DataError, match="UTF-8"):
        read(PLAN, "utf-16")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("output", "ouptut", "'ouptut'. Did you mean 'output'"),
        ("version", "verison", "'verison'. Did you mean 'version'"),
        ("[roles]", "[rolse]", "'rolse'. Did you mean 'roles'"),
        ('= "sensitive"', '= "sensitve"', "'illness' has no role.*Did you mean 'sensitive'"),
        ("method", "mehtod", "step 1: .*'mehtod'. Did you mean 'method'"),
        ("mondrian", "mondrain", "step 1: .*Did you mean 'mondrian'"),
        ("hierarchies", "hierachies", "step 1: .*Did you mean 'hierarchies'"),
        ("k = 5", "K = 5", "Did you mean 'k'"),
        ("k = 5", 'k = "five"', "step 1: k must be a whole number"),
        ("k = 5", "k = 1", "at least 2"),
        ("header-row", "header_row", r"\[reading\]: .*Did you mean 'header-row'"),
        ('"date"', '"dtae"', "types.born: .*Did you mean 'date'"),
        ("{born", "{bron", "Did you mean 'born'"),
        ('"year"', '"yaer"', r"\[coarsen\]: .*Did you mean 'year'"),
        ('born = "year"', 'bron = "year"', "Did you mean 'born'"),
        ('["name"]', '["nmae"]', "shared: .*Did you mean 'name'"),
        ('["name"]', '"name"', "'shared' must be a list"),
        ("shared", 'class = "ilness"\nshared', "Did you mean 'illness'"),
        ("[[steps]]", "[steps]", r"\[\[steps\]\]"),
        ('"out.arff"', "“out.arff”", "line 3.*straight quotes"),
        ("in/a.csv", r"in\new.csv", "backslash"),
        ("version = 1", "version = 3\nnovelty = 1", "newer weka-ppdm"),
        ("version = 1", "", "starts with version = 2"),
        ('"quasi-identifier"', '"other"', "needs an attribute whose role is quasi-identifier"),
        ("[reading]", '[[steps]]\nmethod = "dp-synthetic"\n[reading]', "step 2: .*first step"),
        ('["name"]', "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_mend(right, wrong, message):
    assert right in PLAN
    with pytest.raises(ppdm.PPDMError, match=f"p.toml: .*{message}"):
        read(PLAN.replace(right, wrong, 1))


def test_a_version_in_quotes_is_told_to_lose_them():
    with pytest.raises(ppdm.UsageError, match=r"'version'.*remove the quotes"):
        read(PLAN.replace("version = 1", 'version = "1"'))


def test_a_missing_role_is_not_taken_for_a_misspelling():
    with pytest.raises(ppdm.UsageError, match=r"'name'.*role") as refusal:
        read(PLAN.replace('name = "identifier"', 'income = "other"'))
    assert "Did you mean" not in str(refusal.value)
