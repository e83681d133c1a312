"""A group's values are ones that a person could have."""

import datetime
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import run_cli
from tests.tables import suiting
from tests.weka import filters
from weka_ppdm.data.columns import DAY
from weka_ppdm.data.header import Kind
from weka_ppdm.methods.registry import METHODS

pytestmark = pytest.mark.usefixtures("in_empty_folder")
PLACES = [("Norway", "Oslo"), ("Norway", "Bergen"), ("Norway", "Bodø"), ("Peru", "Lima")]
AGGREGATING = [ppdm.Microaggregation(), ppdm.ELMAnonymity()]


@pytest.fixture
def census():
    random = np.random.default_rng(0)
    lines = ["birth_date,race,smoker,country,city,income"]
    for _ in range(120):
        born = datetime.date(1940, 1, 1) + datetime.timedelta(int(random.integers(20_000)))
        place = ",".join(PLACES[random.choice(4, p=[0.2, 0.2, 0.2, 0.4])])
        codes = f"{random.choice([1, 2, 5, 9])},{random.integers(2)}"
        lines.append(f"{born:%Y%m%d},{codes},{place},{random.integers(9_000, 60_000)}")
    Path("a.csv").write_text("\n".join(lines), "utf-8")
    return "a.csv"


@pytest.mark.parametrize("method", AGGREGATING, ids=lambda method: method.name)
def test_a_group_gets_a_real_date_and_one_members_codes_and_labels(census, method):
    raw = ppdm.read(census)
    release, groups = method.protect(raw), defaultdict(list)
    before = raw.take(release.source_rows).to_pandas().itertuples(index=False)
    for old, new in zip(before, release.table.to_pandas().itertuples(index=False), strict=True):
        groups[new].append(old)
    for new, members in groups.items():
        assert new[1:5] in {old[1:5] for old in members}
        days = [
            datetime.date.fromisoformat(f"{x.birth_date:.0f}").toordinal() for x in (new, *members)
        ]
        assert abs(days[0] - np.mean(days[1:])) <= 0.5
        assert new.income == pytest.approx(np.mean([old.income for old in members]))


def test_types_decide(census):
    release = ppdm.Microaggregation().protect(ppdm.read(census, types="race,birth_date=numeric"))
    assert all((column % 1 > 0).any() for column in release.table.columns[:2])


def test_a_plan_proposes_the_types(census):
    assert run_cli("plan", census).returncode == 0
    types = Path("plan.toml").read_text("utf-8").partition("[reading.types]")[2]
    for line in ('birth_date = "date:yyyyMMdd"', 'race = "nominal"', 'income = "numeric"'):
        assert line in types


@pytest.mark.parametrize("method", [ppdm.Microaggregation, ppdm.Mondrian, ppdm.ELMAnonymity])
@pytest.mark.parametrize("rule", [{}, {"l": 2}, {"t": 0.2}])
def test_spellings_of_one_value_make_no_group_diverse(method, rule):
    spellings = ["flu", "Flu", "FLU.", "\uff46lu", "unknown"], ["gout", "Gout.", "n/a."]
    rows = (f"{age},{spellings[age >= 50][age % (5 - 2 * (age >= 50))]}" for age in range(20, 80))
    Path("a.csv").write_text("age,illness\n" + "\n".join(rows), "utf-8")
    raw = ppdm.read("a.csv")
    release = method(k=3, sensitive="illness", seed=0, **rule).protect(raw)
    ages, groups = raw.columns[0][release.source_rows], release.table.columns[0]
    known = np.where(ages < 50, ages % 5 != 4, ages % 3 != 2)
    # By default a group may show no value at all, since that gives nothing away.
    for group in np.unique(groups if rule else groups[known]):
        assert ages[groups == group].min() < 50 <= ages[groups == group].max()


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
@pytest.mark.parametrize("suffix", ["csv", "arff"])
def test_a_date_without_a_time_stays_one(method, suffix):
    ppdm.write(suiting(method, filters.numbers(60)), "rest.csv")
    names, *rows = Path("rest.csv").read_text("utf-8").splitlines()
    dated = (f"2020-{1 + n % 12:02}-{1 + n % 27:02},{row}" for n, row in enumerate(rows))
    Path("a.csv").write_text("\n".join([f"seen,{names}", *dated]), "utf-8")
    if suffix == "arff":
        ppdm.write(ppdm.read("a.csv"), "a.arff")
    sample = filters.sample(method)
    if sample.cost and method is not ppdm.DPKMeans:
        bounds = "seen=2020-01-01:2020-12-31,age=-5:25"
        sample = replace(sample, attributes="seen,age", bounds=bounds)
    released = sample.protect(ppdm.read(f"a.{suffix}")).table
    for index in released.header.of_kind(Kind.DATE):
        assert not (released.columns[index] % DAY > 0).any()
