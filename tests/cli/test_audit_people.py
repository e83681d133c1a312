"""audit --person, recounted with pandas alone."""

import json
from collections import Counter

import pytest

import weka_ppdm as ppdm
from tests.methods.anonymity.test_people import (
    QUASI,
    STEADY,
    classes,
    has_values_of_different_people,
    table_of,
    visits,
)
from tests.support import assert_refused, run_cli
from weka_ppdm.evaluation.figures import NotMeasuredError
from weka_ppdm.evaluation.risk.reidentification import reidentification

VISITS = "id,ward,finding\n7,a,x\n007,a,y\n7,b,z\n8,b,x\n9,b,x\n"


@pytest.mark.parametrize("seed", range(8))
def test_the_figures_count_people(seed):
    frame = visits(seed, gaps=0.05 * (seed % 2))
    quasi = [QUASI, STEADY, ["sex", "ward"], ["month"]][seed // 2]
    found = ppdm.audit(table_of(frame), quasi, "finding", person="patient")
    groups = classes(frame, quasi)
    sizes = groups.patient.transform("nunique")
    smallest = sizes.groupby(frame.patient).min()
    assert (found.k, found.unique_rows) == (sizes.min(), (sizes == 1).sum())
    assert found.rows_by_group_size == sizes.value_counts().to_dict()
    assert found.mean_risk == pytest.approx((1 / smallest).mean())
    assert (found.people.count, found.people.unique) == (60, (smallest == 1).sum())

    of_each = [own for _, own in groups.ngroup().groupby(frame.patient)]
    joined = list(Counter(map(frozenset, of_each)).values())
    with_counts = list(Counter(tuple(sorted(own)) for own in of_each).values())
    assert (found.people.joined_k, found.people.joined_unique) == (min(joined), joined.count(1))
    assert found.people.joined_unique_with_counts == with_counts.count(1)
    assert all(has_values_of_different_people(x, "finding", found.l) for _, x in groups)
    assert not all(has_values_of_different_people(x, "finding", found.l + 1) for _, x in groups)


@pytest.mark.slow
def test_the_command_requires_k_of_people(tmp_path):
    (path := tmp_path / "visits.csv").write_text(VISITS)
    command = "audit", path, "--quasi", "ward", "--require-k", "2"
    assert run_cli(*command).returncode == 0
    result = run_cli(*command, "--person", "id", "--json")
    assert result.returncode == 1
    assert json.loads(result.stdout)["people"] == {
        "person": "id",
        "count": 3,
        "unique": 1,
        "joined_k": 1,
        "joined_unique": 1,
        "joined_unique_with_counts": 1,
        "is_key_shown": True,
    }
    assert "1 people in the smallest group" in run_cli(*command, "--person", "id").stdout


@pytest.mark.parametrize(
    ("options", "said", "code"),
    [
        (["--quasi", "ward"], "missing in row 6", 1),
        (["--quasi", "id,ward"], "Leave it out of quasi", 2),
        (["--quasi", "ward", "--blanks", "any"], "leave person out", 2),
    ],
)
def test_what_cannot_count_people_is_refused(tmp_path, options, said, code):
    (path := tmp_path / "visits.csv").write_text(VISITS + ",b,x\n")
    assert_refused(run_cli("audit", path, "--person", "id", *options), said, code=code)


@pytest.mark.filterwarnings("ignore::weka_ppdm.support.errors.Notice")
def test_an_evaluation_never_counts_rows_as_people():
    table, options = table_of(visits(0)), {"k": 3, "person": "patient", "quasi": STEADY}
    keyed = ppdm.Mondrian(keep="patient", **options).protect(table).table
    people = classes(keyed.to_pandas(), STEADY).patient.nunique()
    found = reidentification(table, keyed, keyed.guarantees)
    assert (found.k, found.mean_risk) == (people.min(), pytest.approx(len(people) / 60))
    keyless = ppdm.Mondrian(**options).protect(table).table
    with pytest.raises(NotMeasuredError, match="counts people"):
        reidentification(table, keyless, keyless.guarantees)
