"""The verdict says what holds, and no more."""

import re
from dataclasses import replace

import pytest

import weka_ppdm as ppdm
from tests.evaluation.report.reports import arguments, report, text
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.models import Coarsened
from weka_ppdm.evaluation.report import release_report
from weka_ppdm.evaluation.report.page import decimal, percent
from weka_ppdm.evaluation.risk.audit import audit

SIZES = "1-4"


def verdict(table, release, **changes):
    said = text(report(table, release, **changes), "verdict")
    assert not re.search(r"\b(safe|anonymous|secure)\b", said, re.IGNORECASE)
    return said


@pytest.fixture(scope="module")
def grouped(iris):
    return ppdm.Microaggregation(k=5).protect(iris)


def test_a_heuristic_promises_nothing(iris):
    given = arguments(iris, ppdm.GuardedRD(clusters=3).protect(iris))
    said = text(release_report(**given), "verdict")
    assert said.startswith("Values were disguised, but no level of privacy is promised.")
    assert "Warning: Left as they were: class." in said
    assert "Warning: The rows kept their order" in said
    evaluation = given["evaluation"]
    assert f"released row of {percent(evaluation.linkage)}" in said
    assert f"rightly for {percent(evaluation.classification.accuracies['J48'].release)}" in said


def test_a_seeded_run_is_not_for_publishing(iris):
    said = verdict(iris, ppdm.Microaggregation(k=5, seed=271828).protect(iris))
    assert said.startswith("Do not publish: this is a seeded run")
    assert "271828" not in said


def test_a_file_without_a_guarantee(iris):
    assert verdict(iris, iris).startswith("This file has no Guarantee, so nothing is promised.")


def test_groups_that_share_a_sensitive_value(iris, grouped):
    counted = audit(grouped.table, SIZES, "class")
    assert (counted.k, counted.l) == (5, 1)
    said = verdict(iris, grouped, audit=counted)
    assert said.startswith(
        "Every row looks like at least 4 others on 4 attributes. The promise does not cover 1 "
        "other attribute. At least one group gives its sensitive value away."
    )
    assert "all known values of class in their group are the same" in said
    assert "leaves at least 5 rows to choose from" in said


def test_diversity_is_claimed_only_where_it_holds(iris, grouped):
    assert "may share a sensitive value" in verdict(iris, grouped)
    diverse = ppdm.Microaggregation(k=5, sensitive="class", l=2).protect(iris)
    said = verdict(iris, diverse, audit=audit(diverse.table, SIZES, "class"))
    assert "at least 2 different values of class" in said
    assert "l = 1" not in said


def test_an_unchanged_attribute_that_stands_in_for_a_protected_one(iris):
    def said(quasi):
        return verdict(iris, ppdm.Microaggregation(k=5, quasi=quasi).protect(iris))

    warning = "petal_width was left as it was and goes closely with petal_length"
    assert warning in said("petal_length")
    assert "goes closely" not in said("sepal_width")


def test_a_file_that_breaks_its_promise(iris, grouped):
    said = verdict(iris, replace(iris, guarantees=grouped.table.guarantees))
    assert said.startswith("Do not publish: this file does not match its Guarantee.")
    assert "Groups of 5 were promised, and the smallest has 1." in said


def test_a_file_that_lost_rows(iris, grouped):
    longer = [replace(grouped.guarantees[0], rows=160)]
    assert "It has 150 rows, and its Guarantee is for 160." in verdict(
        iris, grouped, guarantees=longer
    )


def test_a_k_that_a_later_method_undid(iris, grouped):
    said = verdict(iris, ppdm.AdditiveNoise().protect(grouped.table).table)
    assert "looks like" not in said
    assert "microaggregate promises nothing for this file" in said


def test_an_epsilon_is_claimed_only_for_what_it_covers(iris):
    release = ppdm.DPSynthetic(epsilon=8, bounds=(0, 8)).protect(iris)
    said = verdict(iris, release, audit=audit(release.table, SIZES))
    assert said.startswith("What the release can tell about any one row is limited")
    assert "That epsilon is large" in said
    assert "single out" not in said
    part = replace(release.guarantees[0], protected=("sepal_length", "sepal_width"))
    said = verdict(iris, release, guarantees=[part])
    assert said.startswith("What 2 attributes can tell")
    assert "does not cover 3 other attributes" in said


def test_local_privacy_is_known_by_its_model(iris):
    said = verdict(iris, ppdm.LocalDPNoise(epsilon=1, bounds=(0, 8)).protect(iris))
    assert "This is differential privacy, with epsilon = 1." in said


def test_what_a_plan_only_coarsened_has_no_promise(iris, grouped):
    plan = Guarantee(
        method="plan",
        privacy_model=Coarsened(),
        protected=("class",),
        unchanged=(),
        order_kept=False,
    )
    said = verdict(iris, grouped, guarantees=[plan, *grouped.guarantees])
    assert said.startswith("Every row looks like")
    assert "Only made coarser, with no promise: class." in said
    assert "heuristic" not in said


def test_what_was_not_measured_has_its_reason(iris):
    labels = iris.keep([4]).with_class(None)
    given = arguments(labels, ppdm.Mondrian(k=5).protect(labels).table)
    page, reasons = release_report(**given), given["evaluation"].not_measured
    sections = {"classification": "classifiers", "membership": "risk", "inference": "risk"}
    assert {"inference", "classification", "associations", "membership"} <= set(reasons)
    for part, why in reasons.items():
        assert f"Not measured: {why}." in text(page, sections.get(part, part))


def test_rounding_never_turns_some_into_none():
    assert [percent(x) for x in (0, 1e-6, 0.99999, 1)] == ["0.0%", "<0.1%", ">99.9%", "100.0%"]
    assert [decimal(x) for x in (0, 1e-6, -1e-6)] == ["0.000", "<0.001", "0.000"]


@pytest.fixture(scope="module")
def by_person(iris):
    """Three rows for each of 50 people."""
    frame = iris.to_pandas().drop(columns="class")
    frame.insert(0, "who", frame.index // 3 + 0.0)
    return ppdm.Table.from_pandas(frame)


@pytest.mark.slow
def test_an_epsilon_is_claimed_for_its_own_unit(iris, by_person):
    people = {"epsilon": 1, "bounds": (0, 8), "person": "who", "max_rows": 3}
    said = verdict(by_person, ppdm.DPSynthetic(**people).protect(by_person))
    assert said.startswith("What the release can tell about any one person is limited")
    assert "one row" not in said
    said = verdict(by_person, ppdm.LocalDPNoise(**people).protect(by_person))
    assert "any one person is limited, with epsilon = 1. How many rows each has is not" in said
    rows = ppdm.DPSynthetic(epsilon=1, bounds=(0, 8)).protect(iris)
    earlier = ppdm.Microaggregation(k=5, person="who").protect(by_person).guarantees
    said = verdict(iris, rows, guarantees=[*earlier, *rows.guarantees])
    assert said.startswith("What the release can tell about any one row is limited")
    assert "The promise is for one row" in said


def test_rows_that_were_counted_are_not_called_people(by_person):
    release = ppdm.Microaggregation(k=5, person="who").protect(by_person)
    counted = audit(release.table, SIZES)
    said = verdict(by_person, release, audit=counted)
    assert said.startswith("One row at a time, every person looks like at least 4 others")
    assert f"leaves at least {counted.k} rows" in said and "picks the right row" in said


def test_people_are_called_alike_only_if_all_their_rows_together_are(by_person):
    release = ppdm.Microaggregation(k=5, person="who").protect(by_person)
    shown = release.table.to_pandas().assign(who=release.source_rows // 3 + 0.0)
    apart = audit(ppdm.Table.from_pandas(shown), SIZES, person="who")
    said = verdict(by_person, release, audit=apart)
    assert said.startswith("One row at a time, every person") and "people are unique" in said
    alike = audit(ppdm.Table.from_pandas(shown.assign(who=shown.index + 0.0)), SIZES, person="who")
    assert verdict(by_person, release, audit=alike).startswith("Every person looks like")
