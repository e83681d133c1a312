"""The rules of [coarsen], hierarchies to edit, and generalise before suppress."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.support import assert_refused, run_cli
from tests.workflows.plans.test_release import protected
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import texts_of
from weka_ppdm.workflows.plans import coarsening
from weka_ppdm.workflows.plans.parsing import read_plan

AGES = [3, 17, 18, 19, 20, 29, 89, 90, 104, np.nan]


def coarsened(rule, values, attribute=None, apart=False):
    rule = coarsening.parsed("x", rule, Path())
    shown, column = rule.applied(attribute or Attribute("x"), np.array(values, float), apart=apart)
    return list(texts_of(shown, column) if shown.labels else column)


def test_bands_end_at_the_top_and_the_bottom():
    assert coarsened("Top 90,bottom 18,  bands of 10", AGES) == [
        *["<18"] * 2,
        *["[18..19]"] * 2,
        *["[20..29]"] * 2,
        "[80..89]",
        *["90+"] * 2,
        None,
    ]


def test_without_bands_numbers_stay_numbers():
    np.testing.assert_array_equal(coarsened("top 90, bottom 18", AGES), np.clip(AGES, 18, 90))


@pytest.mark.parametrize("width", ["0.1", "0.25", "2.5", "3", "1000"])
def test_each_value_is_in_its_band(width):
    values = np.random.default_rng(0).normal(0, 20 * float(width), 500).round(2)
    for value, label in zip(values, coarsened(f"bands {width}", values), strict=True):
        low, high = map(float, label[1:-1].split(".."))
        assert low <= value < high and high - low == pytest.approx(float(width))


def test_before_a_private_step_no_row_decides_on_a_label():
    whole, mixed = (coarsened("bands of 10", [21, other], apart=True) for other in (35, 35.5))
    assert whole == mixed == ["[20..30)", "[30..40)"]
    with pytest.raises(ppdm.UsageError, match="epsilon would not cover"):
        coarsened("level 1", AGES, apart=True)


def test_a_level_of_a_file_or_of_the_automatic_hierarchy():
    Path("Towns.csv").write_text("Lyon;France;*\nParis;France;*\nLima;Peru;*\nOslo;Norway;*\n")
    towns = Attribute("x", Kind.NOMINAL, ("Lima", "Lyon", "Paris"))
    assert coarsened("level 1 of Towns.csv", [2, 0, np.nan], towns) == ["France", "Peru", None]
    assert coarsened("level 2", range(100))[37] == "[30..39]"
    with pytest.raises(ppdm.UsageError, match="the levels 1 to 2"):
        coarsened("level 3 of Towns.csv", [0], towns)


@pytest.mark.parametrize(
    "rule", ["bands of 0", "top 1, bottom 2", "top 1, top 2", "bands", "top 1,5"]
)
def test_a_rule_that_makes_no_sense(rule):
    with pytest.raises(ppdm.UsageError, match="'x'"):
        coarsening.parsed("x", rule, Path())


def people(rows=400):
    random = np.random.default_rng(0)
    jobs = ["clerk; junior", "=nurse", "smith", "pilot", "vétérinaire"]
    return pd.DataFrame(
        {
            "age": random.integers(18, 80, rows),
            "job/title": random.choice(jobs, rows, p=[0.5, 0.3, 0.14, 0.03, 0.03]),
            "admitted": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) % 60, "D"),
            "sex": random.choice(["f", "m"], rows),
        }
    )


@pytest.mark.slow
def test_written_hierarchies_are_the_automatic_ones_until_they_are_edited():
    people().to_csv("a.csv", index=False)
    assert run_cli("plan", "a.csv", "--hierarchies", "levels").returncode == 0
    assert "'=nurse" in Path("levels/job_title.csv").read_text(encoding="utf-8")
    text = Path("plan.toml").read_text().split("# suppress blanks")[0]

    def rows(plan):
        Path("plan.toml").write_text(plan)
        made = protected(read_plan(Path("plan.toml")))[1]
        return made.table.take(np.argsort(made.source_rows)).to_pandas().astype(str)

    pd.testing.assert_frame_equal(rows(text), rows(text.replace('hierarchies = "levels"', "")))
    lines = (f"{age};{'young' if age < 40 else 'old'};*\n" for age in range(18, 80))
    Path("levels/age.csv").write_text("".join(lines))
    assert {"young", "old"} <= set(rows(text)["age"])


@pytest.mark.slow
def test_suppress_blanks_cells_where_generalise_alone_blanks_rows():
    people().to_csv("a.csv", index=False)
    assert run_cli("plan", "a.csv").returncode == 0
    text = Path("plan.toml").read_text()
    both = protected(read_plan(Path("plan.toml")))[1].table.to_pandas()
    Path("plan.toml").write_text(re.sub(r'"suppress"\nk = 5', '"suppress"\nk = 4', text))
    alone = protected(read_plan(Path("plan.toml")))[1].table.to_pandas()
    for rows in both, alone:
        assert rows.groupby(list(rows), dropna=False, observed=True).size().min() >= 5
    assert 0 < both.isna().sum().sum() < 0.7 * alone.isna().sum().sum()


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ('sensitive = "x"', ""),
        ('also-sensitive = "x"', ""),
        ('sensitive = "x"\nl = 2', ""),
        ('sensitive = "x"', "l = 1"),
        ('sensitive = "x"', 'blanks = "any"'),
    ],
)
def test_what_generalise_asks_holds_after_suppress(first, then):
    rows = {"age": [30] * 40 + [31] * 40 + [50] * 5 + [70] * 5, "x": [*"pqrs" * 20, *"pppppqqqqq"]}
    pd.DataFrame(rows).to_csv("a.csv", index=False)
    Path("plan.toml").write_text(
        'version = 1\ninput = "a.csv"\noutput = "b.csv"\n[roles]\nage = "quasi-identifier"\n'
        f'x = "other"\n[[steps]]\nmethod = "generalise"\nmax-suppressed = 0.25\n{first}\n'
        f'[[steps]]\nmethod = "suppress"\n{then}'
    )
    made = protected(read_plan(Path("plan.toml")))[1]
    assert made.table.to_pandas().groupby("age", dropna=False, observed=True).x.nunique().min() > 1
    assert then or "'x'" in made.guarantees[-1].model


@pytest.mark.parametrize("value", [1e17, np.inf, -np.inf])
def test_a_value_that_no_band_can_hold(value):
    with pytest.raises(ppdm.DataError, match="too large for bands of 1"):
        coarsened("bands of 1", [value, 3])
    assert coarsened("bands of 1, bottom 0, top 9", [value])[0] in ("9+", "<0")


@pytest.mark.slow
def test_two_attributes_cannot_share_a_hierarchys_file():
    people().assign(**{"age>40": "y", "age<40": "n"}).to_csv("a.csv", index=False)
    assert_refused(
        run_cli("plan", "a.csv", "--hierarchies", "levels"), "no file of its own", code=2
    )
    assert not Path("plan.toml").exists()
