import os

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import assert_same_table, run_cli
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.methods import compiling

QUASI = {"quasi": "age,pay,town", "seed": 1, "k": 3}
DEMANDS = [
    {},
    {"sensitive": "illness"},
    {"sensitive": "illness", "l": 2},
    {"sensitive": "illness,cost", "t": 0.3},
]


def visits(seed, rows=90):
    random = np.random.default_rng(seed)
    labels = tuple("abcdefgh")
    columns = {
        Attribute("age"): random.integers(20, 50, rows),
        Attribute("pay"): np.where(random.random(rows) < 0.1, np.nan, random.lognormal(size=rows)),
        Attribute("town", Kind.NOMINAL, labels): random.binomial(7, 0.4, rows),
        Attribute("cost"): random.integers(9, size=rows),
        Attribute("who"): random.integers(rows // 2, size=rows),
        Attribute("illness", Kind.NOMINAL, labels): random.integers(4, size=rows),
    }
    header = Header("visits", tuple(columns))
    return ppdm.Table(header, Columns.of([one.astype(float) for one in columns.values()]))


@pytest.mark.parametrize("demands", DEMANDS)
@pytest.mark.parametrize("person", ["none", "who"])
@pytest.mark.parametrize("name", ["mdav", "mondrian", "mondrian on a hierarchy", "generalise"])
def test_python_and_numba_give_the_same_release(monkeypatch, tmp_path, name, person, demands):
    towns = tmp_path / "town.csv"
    towns.write_text("".join(f"{x};r{n // 2};s{n // 4};*\n" for n, x in enumerate("abcdefgh")))
    declaration, own = {
        "mdav": (ppdm.Microaggregation, {"algorithm": "mdav"}),
        "mondrian": (ppdm.Mondrian, {}),
        "mondrian on a hierarchy": (ppdm.Mondrian, {"hierarchies": {"town": towns}}),
        "generalise": (ppdm.Generalisation, {}),
    }[name]
    method = declaration(**QUASI, **own, **demands, person=person)
    for seed in range(2):
        releases = []
        for allowance in (np.inf, 0):
            monkeypatch.setattr(compiling, "INTERPRETED_MICROSECONDS", allowance)
            releases.append(method.protect(visits(seed)).table)
        assert_same_table(*releases)


def first_run(folder, *words):
    env = {**os.environ, "NUMBA_CACHE_DIR": str(folder), "PYTHONPROFILEIMPORTTIME": "1"}
    result = run_cli("protect", *words, "-o", folder / "out.arff", "--force", env=env)
    assert result.returncode == 0, result.stderr
    return result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "words", ["microaggregate", "mondrian", "generalise --sensitive class --l 2"]
)
def test_a_small_table_loads_no_numba(tmp_path, words):
    said = first_run(tmp_path, *words.split(), "arff/iris.arff")
    assert "numpy" in said and "numba" not in said


@pytest.mark.slow
def test_compiling_is_announced_and_loading_from_the_cache_is_not(tmp_path):
    ppdm.write(visits(0, 3000), source := tmp_path / "visits.arff")
    words = ["microaggregate", source, "--algorithm", "mdav", "--person", "none"]
    assert [first_run(tmp_path, *words).count("Compiling") for _ in range(2)] == [1, 0]
