"""k, l and t for people with several rows, recounted with pandas alone."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.privacy.counts import RowCounts
from weka_ppdm.support.errors import DataError, UsageError
from weka_ppdm.workflows.plans.recoding import paired_up

pytestmark = pytest.mark.filterwarnings("ignore::weka_ppdm.support.errors.Notice")

METHODS = [
    ppdm.Microaggregation,
    ppdm.Mondrian,
    ppdm.Generalisation,
    ppdm.LocalSuppression,
    ppdm.ELMAnonymity,
]
STEADY, VARYING = ["age", "sex"], ["ward", "month"]
QUASI = STEADY + VARYING
every_method = pytest.mark.parametrize("method", METHODS, ids=lambda one: one.name)


def visits(seed, people=60, gaps=0.0):
    random = np.random.default_rng(seed)
    counts = random.geometric(0.3, people)
    counts[0] = 25
    who = random.permutation(np.repeat(np.arange(people), counts))
    rows = len(who)
    frame = pd.DataFrame(
        {
            "patient": [f"P{one}" for one in who],
            "age": random.integers(2, 8, people)[who] * 10.0,
            "sex": pd.Categorical(random.choice(["f", "m"], people)[who]),
            "ward": pd.Categorical(random.choice(list("ABCD"), rows, p=[0.5, 0.3, 0.15, 0.05])),
            "month": random.integers(1, 7, rows).astype(float),
            "plan": pd.Categorical(random.choice(list("uvwx"), people)[who]),
            "finding": pd.Categorical(random.choice(list("pqrst"), rows)),
        }
    )
    for name in [*QUASI, "finding"]:
        frame[name] = frame[name].mask(random.random(rows) < gaps)
    return frame


def table_of(frame):
    return ppdm.Table.from_pandas(frame.astype({"patient": "string"}))


def released(method, frame, quasi=QUASI, **options):
    """With the key put back, by the owner's map to the source rows."""
    release = method(person="patient", quasi=quasi, seed=1, **options).protect(table_of(frame))
    shown = release.table.to_pandas()
    assert "patient" not in shown
    return shown.assign(patient=frame.patient.to_numpy()[release.source_rows]), release


def classes(frame, quasi):
    return frame.groupby([frame[x].astype(object).map(str) for x in quasi])


def has_values_of_different_people(rows, name, count):
    holders = [set(own.patient) for _, own in rows.groupby(name, observed=True)]
    choices = (one for some in combinations(holders, count) for one in product(*some))
    return any(len(set(one)) == count for one in choices)


@every_method
@pytest.mark.parametrize("seed", range(12))
def test_every_class_has_k_people_and_the_variety_asked(method, seed):
    frame, k = visits(seed, gaps=0.1 * (seed % 3 == 0)), 2 + seed % 4
    quasi = [QUASI, QUASI, STEADY, QUASI, VARYING][seed % 5]
    name = ["finding", "plan"][seed // 6]
    asked = [{"l": 1}, {}, {"l": 3}, {"t": 0.25}, {"l": 2, "t": 0.4}, {"l": 4}][seed % 6]
    shown, release = released(method, frame, quasi, k=k, sensitive=name, **asked)

    assert release.guarantees[-1].privacy_model.unit == "patient"
    assert len(shown) == len(frame)
    assert classes(shown, quasi).patient.nunique().min() >= k
    for steady in set(STEADY) & set(quasi):
        assert shown.groupby("patient")[steady].nunique(dropna=False).max() == 1
    whole = shown[name].astype(object).fillna("?").value_counts(normalize=True)
    for _, rows in classes(shown, quasi):
        if asked.get("l", 1) > 1 or (not asked and rows[name].notna().any()):
            assert has_values_of_different_people(rows, name, asked.get("l", 2))
        own = rows[name].astype(object).fillna("?").value_counts(normalize=True)
        assert own.sub(whole, fill_value=0).abs().sum() / 2 <= asked.get("t", 1) + 1e-9


@every_method
def test_what_varies_keeps_useful_values(method):
    frame = visits(0, people=400)
    shown, release = released(method, frame, k=3)
    true = frame.iloc[release.source_rows].reset_index(drop=True)
    for name in ("sex", "ward"):
        assert (shown[name].astype(str) == true[name].astype(str)).mean() > 0.6
    assert shown.month.nunique() > 1


def test_suppress_shows_only_true_values_and_fills_no_gap_of_a_single_visit():
    frame = visits(1)
    frame["died"] = np.where(frame.duplicated("patient"), np.nan, 1.0)
    quasi = [*QUASI, "died"]
    shown, release = released(ppdm.LocalSuppression, frame, quasi, k=3)
    true = frame.iloc[release.source_rows].reset_index(drop=True)
    for name in quasi:
        known = shown[name].notna()
        assert list(shown[name][known]) == list(true[name][known])


def test_mondrian_follows_a_hierarchy_for_what_is_steady_and_what_varies(tmp_path):
    (tmp_path / "ward.csv").write_text("A;AB;*\nB;AB;*\nC;CD;*\nD;CD;*\n")
    ages = (f"{age};{'young' if age < 50 else 'old'};*\n" for age in range(20, 80, 10))
    (tmp_path / "age.csv").write_text("".join(ages))
    frame = visits(2, people=150)
    shown, release = released(ppdm.Mondrian, frame, k=4, hierarchies=tmp_path)
    assert classes(shown, QUASI).patient.nunique().min() >= 4
    assert shown.groupby("patient").age.nunique().max() == 1
    wards = zip(frame.ward.iloc[release.source_rows], shown.ward, strict=True)
    assert all(true in label or label == "*" for true, label in wards)


@every_method
def test_a_numeric_key_is_no_default_quasi_identifier_even_as_the_class(method):
    frame = visits(3)[[*QUASI, "patient"]]
    frame["patient"] = frame.patient.str[1:].astype(float)
    release = method(k=3, person="patient").protect(ppdm.Table.from_pandas(frame))
    assert release.guarantees[-1].privacy_model.quasi == tuple(QUASI)
    assert list(release.table.header.names) == QUASI
    assert not any("k counts rows" in one for one in release.guarantees[-1].caveats)


@every_method
@pytest.mark.parametrize("dropped", [[], ["patient"]])
@pytest.mark.parametrize("person", [None, "patient"])
def test_later_rows_need_no_key(method, dropped, person):
    first = released(method, visits(4), k=3)[1]
    later = table_of(visits(5)).drop(dropped)
    state = ppdm.State.from_bytes(first.state.to_bytes())
    release = method(k=3, person=person).protect(later, state=state)
    assert release.table.header.names == first.table.header.names
    assert len(release.table) == len(later)
    assert not isinstance(release.guarantees[-1].privacy_model, KAnonymity)


def test_mondrian_leads_a_later_row_through_its_cohort_to_a_true_label():
    frame = visits(6, people=400)
    first = released(ppdm.Mondrian, frame, k=3)[1]
    later = ppdm.Mondrian(k=3).protect(table_of(frame), state=first.state, shuffle=False)
    shown = later.table.to_pandas()
    for name in ("sex", "ward"):
        assert (
            np.mean([x in label for x, label in zip(frame[name], shown[name], strict=True)]) > 0.9
        )
    assert shown.groupby(frame.patient).age.nunique().max() == 1


@every_method
def test_a_kept_key_needs_k_on_the_join(method):
    table = table_of(visits(7, people=200))
    release = method(k=3, person="patient", keep="patient", quasi=STEADY).protect(table)
    assert release.table.to_pandas().drop_duplicates("patient")[STEADY].value_counts().min() >= 3
    with pytest.raises(DataError, match=r"can be joined.*fewer than k = 3"):
        method(k=3, person="patient", keep="patient", quasi=QUASI).protect(table)


def test_a_kept_key_is_allowed_where_people_are_alike_in_all_their_rows():
    frame = pd.DataFrame({"patient": list("aabbcc"), "month": [1.0, 2.0] * 3})
    method = ppdm.LocalSuppression(k=3, person="patient", keep="patient")
    assert method.protect(table_of(frame)).table.to_pandas().month.sum() == 9


def test_generalise_pairs_with_suppress():
    frame, options = visits(8, people=200), {"k": 4, "person": "patient", "quasi": QUASI}
    first, then = paired_up([ppdm.Generalisation(**options), ppdm.LocalSuppression(**options)])
    recoded = first.protect(table_of(frame), shuffle=False).table
    shown = then.protect(recoded, shuffle=False).table.to_pandas()
    assert recoded.to_pandas()[QUASI].notna().all(axis=None)
    assert "patient" not in shown
    assert classes(shown.assign(patient=frame.patient), QUASI).patient.nunique().min() >= 4


@every_method
def test_refusals_name_their_cause(method):
    def refused(frame, match, error=DataError, **options):
        with pytest.raises(error, match=match):
            method(**{"k": 3, "person": "patient", **options}).protect(table_of(frame))

    frame = visits(9).sort_values("patient", ignore_index=True)
    refused(frame.assign(patient=frame.patient.mask(frame.index == 6)), "missing in row 7")
    refused(frame[frame.patient.isin(["P0", "P1"])], "k can be at most 2")
    born = frame.assign(birth_year=2020 - frame.age + (frame.index == 3))
    refused(born, r"Rows 1 and 4 .*birth_year")
    refused(frame, "no attribute", UsageError, person="nobody")
    lone = frame.assign(finding=frame.finding.where(frame.patient == "P0"))
    refused(lone, "leave l out", sensitive="finding", l=2)
    refused(lone, "those of one", sensitive="finding")


def test_the_members_of_households_may_differ_in_birth():
    frame = visits(10)
    frame["birth_year"] = 1950 + 10 * frame.month
    shown = released(ppdm.Mondrian, frame, ["sex", "birth_year"], k=3)[0]
    assert shown.groupby("patient").birth_year.nunique().max() > 1


def test_couples_of_one_decade_are_no_mistake():
    homes = np.arange(60) // 2
    decades = np.where((homes % 2 == 0) ^ (np.arange(60) == 7), "1950s", "1960s")
    table = ppdm.Table.from_pandas(pd.DataFrame({"home": homes, "born": decades}))
    assert len(ppdm.LocalSuppression(quasi="born", person="home").protect(table).table) == 60


def test_a_visits_key_does_not_pass_for_a_persons():
    rows = np.arange(120)
    keys = {"visit_id": [f"V{x:04}" for x in rows], "patient_id": [f"P{x:04}" for x in rows // 3]}
    table = ppdm.Table.from_pandas(pd.DataFrame(keys | {"age": 20 + rows // 3}))
    with pytest.raises(ppdm.DataError, match="Set person to 'patient_id'"):
        ppdm.Mondrian(quasi="age", person="visit_id").protect(table)


def test_blanks_that_match_anything_cannot_count_people():
    with pytest.raises(UsageError, match="people cannot be counted"):
        released(ppdm.LocalSuppression, visits(0), k=3, blanks="any")


@pytest.mark.parametrize(
    ("people", "findings", "asked", "holds"),
    [
        ("aaab", "pqrs", {"k": 3}, False),
        ("aabc", "pqrs", {"k": 3}, True),
        ("aaabc", "pqrpp", {"k": 3, "sensitive": ("finding",), "l": 3}, False),
        ("aaabc", "pqrpq", {"k": 3, "sensitive": ("finding",), "l": 3}, True),
        ("aabc", ["p", "q", None, None], {"k": 3, "mixed": ("finding",)}, False),
        ("aabc", ["p", None, "q", None], {"k": 3, "mixed": ("finding",)}, True),
    ],
)
def test_the_final_count_is_of_people(people, findings, asked, holds):
    frame = pd.DataFrame({"patient": list(people), "age": 1.0, "finding": list(findings)})
    counts = RowCounts(LocalSource.of(table_of(frame)))
    assert KAnonymity(quasi=("age",), **asked).holds(counts)
    assert KAnonymity(quasi=("age",), unit="patient", **asked).holds(counts) is holds


@pytest.mark.parametrize("method", [ppdm.LocalSuppression, ppdm.Generalisation])
def test_a_flag_of_some_visits_is_not_copied_to_the_others(method):
    frame = visits(1, people=100)
    frame["icu"] = pd.Categorical(np.where(frame.index % 3, None, "yes"))
    shown, release = released(method, frame, ["sex", "icu"], k=3)
    ticked = frame.icu.notna().to_numpy()[release.source_rows]
    assert shown.icu[~ticked].isna().all() and shown.icu[ticked].notna().mean() > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_priority_groups_people_so_that_what_varies_is_spared(seed):
    frame = visits(seed + 1, people=120)
    shown = released(ppdm.LocalSuppression, frame, k=4, priority="sex,ward")[0]
    assert classes(shown, QUASI).patient.nunique().min() >= 4
    assert shown.groupby("patient").age.nunique(dropna=False).max() == 1
    assert frame.groupby(["sex", "ward"], observed=True).patient.nunique().min() >= 4
    assert shown[["sex", "ward"]].notna().all(axis=None)
