"""What all the anonymity methods promise, counted on the written file's own text."""

import csv
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.privacy.test_anonymity import distance
from tests.support import IRIS, assert_refused, run_cli
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.interchange.values import texts_of

METHODS = {
    "mdav": lambda **options: ppdm.Microaggregation(algorithm="mdav", **options),
    "search": lambda **options: ppdm.Microaggregation(effort="quick", **options),
    "mondrian": lambda **options: ppdm.Mondrian(**options),
    "generalise": lambda **options: ppdm.Generalisation(max_suppressed=0.3, **options),
    "elm": lambda **options: ppdm.ELMAnonymity(**options),
}
QUASI = (
    Attribute("pay"),
    Attribute("born", Kind.DATE, date_pattern="yyyy-MM-dd"),
    Attribute("job", Kind.NOMINAL, ("a", "b, c", "?", "d|e")),
)
POOLS = (
    [0.0, -0.0, 0.1, 0.1 + 2**-55, 1 / 3, -7.0, 1e-300, 1e15, np.nan],
    [0.0, 86_400_000.0, -86_400_000.0 * 9000, np.nan],
    [0.0, 1.0, 2.0, 3.0, np.nan],
    [0.0, 1.0, 2.0, 3.0, np.nan],
)


@st.composite
def awkward(draw, kind=Kind.NOMINAL):
    """k, and a table of so few values that there are duplicates and constant attributes."""
    k = draw(st.integers(2, 5))
    rows = draw(st.sampled_from([k, k + 1, 2 * k - 1, 2 * k, 3 * k + 1, 40]))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    columns = [
        random.choice(draw(st.lists(st.sampled_from(pool), min_size=1, max_size=8)), rows)
        for pool in POOLS
    ]
    secret = Attribute("secret", kind, tuple("wxyz") if kind is Kind.NOMINAL else ())
    return k, ppdm.Table(Header("r", (*QUASI, secret)), Columns.of(columns))


def written_groups(release, folder):
    ppdm.write(release, folder / "out.csv", force=True)
    _, *rows = csv.reader((folder / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    groups = defaultdict(list)
    for *quasi, secret in rows:
        # A row with no value at all starts with a question mark.
        groups[quasi[0].strip("?"), *quasi[1:]].append(None if secret in ("", "?") else secret)
    ppdm.write(release, folder / "out.arff", force=True)
    return list(groups.values()), ppdm.read(folder / "out.arff")


@pytest.mark.parametrize("name", METHODS)
@given(awkward())
def test_k_holds_in_the_file(name, tmp_path, case):
    k, table = case
    release = METHODS[name](k=k, quasi="1-3", seed=1).protect(table)
    groups, read = written_groups(release, tmp_path)
    assert min(map(len, groups)) >= k and sum(map(len, groups)) == len(table)
    assert ppdm.audit(read, "1-3").k >= k
    secrets = (texts_of(one.header.attributes[3], one.columns[3]) for one in (read, table))
    assert list(next(secrets)) == list(next(secrets)[release.source_rows])


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("kind", [Kind.NOMINAL, Kind.NUMERIC])
@settings(max_examples=40)
@given(data=st.data(), diversity=st.sampled_from([None, 2, 3]), t=st.sampled_from([None, 0, 0.2]))
def test_l_and_t_hold_in_the_file(name, kind, tmp_path, data, diversity, t):
    k, table = data.draw(awkward(kind))
    method = METHODS[name](k=k, sensitive="secret", l=diversity, t=t, seed=1)
    if len(np.unique(table.columns[3][~np.isnan(table.columns[3])])) < (diversity or 0):
        with pytest.raises(ppdm.DataError, match=r"l can be at most|leave l out"):
            method.protect(table)
        return
    groups, _ = written_groups(method.protect(table), tmp_path)
    if kind is Kind.NUMERIC:
        groups = [[value and float(value) for value in group] for group in groups]
    else:
        groups = [[value and ord(value) for value in group] for group in groups]
    whole = [value for group in groups for value in group]
    for group in groups:
        assert len(group) >= k and len(set(group) - {None}) >= (diversity or 0)
        assert t is None or distance(group, whole, kind) <= t + 1e-8


@pytest.mark.slow
@pytest.mark.parametrize("name", ["microaggregate", "mondrian", "elm-anonymity"])
def test_from_a_refusal_to_an_audited_release(name, tmp_path):
    protecting = ["protect", name, IRIS, "-o", tmp_path / "out.arff"]
    assert_refused(run_cli(*protecting, "--k", 151), "k can be at most 150")
    assert not list(tmp_path.iterdir())
    printed = run_cli(*protecting, "--k", 7).stdout
    assert "7-anonymous on 'sepal_length'" in printed and "not kept" in printed
    assert (
        run_cli("audit", tmp_path / "out.arff", "--quasi", "1-4", "--require-k", 7).returncode == 0
    )


def test_a_search_that_fails_releases_nothing(monkeypatch):
    monkeypatch.setattr(ppdm.Microaggregation, "grouping", lambda *_: np.arange(150))
    with pytest.raises(ppdm.DataError, match="nothing is released"):
        ppdm.Microaggregation().protect(ppdm.read(IRIS))
