from dataclasses import replace
from pathlib import Path

import pytest

import weka_ppdm as ppdm
from weka_ppdm.evaluation.frontier import Axes, Trial, frontiers
from weka_ppdm.workflows.compare import contenders

BLANK = ppdm.Evaluation(
    clusters=2, restarts=1, rows=9, attributes=(), not_compared=(), left_out=(), why_unpaired=None
)


def outcome(clusters=2, **figures):
    return Trial(Path("a"), "method", clusters, [replace(BLANK, **figures)])


def marks(frontier):
    return [place.on_frontier for place in frontier.places]


@pytest.mark.parametrize(
    ("utility", "expected"),
    [
        ("agreement", [True, True, True, False, False, None]),
        ("nicv_ratio", [False, False, True, False, False, None]),
    ],
)
def test_the_frontier_holds_the_settings_that_none_beats(utility, expected):
    pairs = [(0.9, 0.5), (0.9, 0.5), (0.5, 0.1), (0.9, 0.6), (0.6, 0.5), (1, None)]
    outcomes = [outcome(agreement=x, nicv_ratio=x, linkage=risk) for x, risk in pairs]
    with pytest.warns(ppdm.Notice, match="cannot be placed"):
        (frontier,) = frontiers(outcomes, Axes(utility, "linkage"))
    assert marks(frontier) == expected


def test_each_k_has_its_own_frontier_on_axes_that_were_measured():
    found = frontiers([outcome(k, centre_agreement=1 / k, membership=k / 9) for k in (2, 3)])
    assert list(map(marks, found)) == [[True], [True]]
    assert (found[0].utility.name, found[0].risk.name) == ("centre_agreement", "membership")


def test_lists_of_scalars_form_a_grid_and_other_commas_stay():
    settings = contenders("microaggregate --k 2,5 --quasi a,b --effort=quick,normal")
    assert [tuple(one.swept.values()) for one in settings] == [
        (k, effort) for k in "25" for effort in ("quick", "normal")
    ]
    assert settings[2].label == "microaggregate --k 5 --quasi a,b --effort quick"
    assert settings[2].method(3, None, 0) == ppdm.Microaggregation(k=5, quasi="a,b", effort="quick")


def test_a_switch_is_swept_and_each_label_can_be_typed_again():
    settings = contenders("rd --scale=true,false")
    again = contenders(*(one.label for one in settings))
    assert [one.method(2, None, 0).scale for one in again] == [True, False]


def test_too_large_a_grid_is_refused():
    with pytest.raises(ppdm.UsageError, match="201 settings"):
        contenders(f"noise --variance {','.join(map(str, range(201)))}")
