"""generalise against a search of every choice, which shares no code with it."""

import itertools
import math
import warnings
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from weka_ppdm.methods.anonymity.generalise import lattice, search
from weka_ppdm.support.errors import Notice
from weka_ppdm.workflows.plans import release as releasing
from weka_ppdm.workflows.plans.parsing import read_plan

LINES = {
    "a": [[f"a{n}", f"pair{n // 2}", f"four{n // 4}", "*"] for n in range(8)],
    "b": [[f"b{n}", f"three{n // 3}", "*"] for n in range(5)],
    "c": [[f"c{n}", "*"] for n in range(3)],
}
BLANK = (None,) * 3
PLAN = """
version = 1
input = "in.csv"
output = "out.csv"
[roles]
age = "quasi-identifier"
[[steps]]
method = "generalise"
max-suppressed = 0
levels = "age=3:"
"""


@pytest.fixture
def trees(tmp_path):
    for name, lines in LINES.items():
        (tmp_path / f"{name}.csv").write_text("".join(";".join(x) + "\n" for x in lines))
    return tmp_path


def table(**columns):
    frame = pd.DataFrame(columns)
    texts = [name for name in frame if frame[name].dtype.kind == "O"]
    return ppdm.Table.from_pandas(frame.astype(dict.fromkeys(texts, "category"))).with_class(None)


def run(rows, **options):
    """The release in the input's order, and its notices."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        release = ppdm.Generalisation(**options).protect(rows, shuffle=False)
    return release, "\n".join(str(one.message) for one in caught)


def shown(release, name):
    return [None if pd.isna(x) else x for x in release.table.to_pandas()[name]]


def sample(seed):
    """Skewed rows, as each attribute's line or None, and a secret for each."""
    random = np.random.default_rng(seed)
    count, gaps = random.integers(30, 90), 0.04 * (seed % 2)

    def line(lines):
        return None if random.random() < gaps else lines[int(random.random() ** 3 * len(lines))]

    rows = [[*BLANK]] * (seed % 3) + [list(map(line, LINES.values())) for _ in range(count)]
    return rows, random.choice(["x", "y", "z"], len(rows), p=[0.4, 0.35, 0.25]).tolist()


def passes(own, secrets, k, demand):
    counts, whole = Counter(own), Counter(secrets)
    distance = sum(abs(counts[x] / len(own) - whole[x] / len(secrets)) for x in whole) / 2
    usual = 2 * whole[own[0]] > len(secrets)
    return (
        len(own) >= k
        and len(counts) >= demand.get("l", 1)
        and distance <= demand.get("t", 1) + 1e-10
        and bool(demand or len(counts) > 1 or usual)
    )


def loss_of(rows, secrets, choice, k, limit, demand, weights):
    def label(line, level, lines):
        return "*" if level == len(lines[0]) - 1 else line and line[level]

    def cell_loss(name, level, lines):
        return name is not None and (sum(x[level] == name for x in lines) - 1) / (len(lines) - 1)

    classes = defaultdict(list)
    for row, secret in zip(rows, secrets, strict=True):
        classes[tuple(map(label, row, choice, LINES.values()))].append(secret)
    kept = {
        key: np.average(list(map(cell_loss, key, choice, LINES.values())), weights=weights)
        for key in classes
    }
    blank = classes.pop(BLANK, [])
    failing = {key for key, own in classes.items() if not passes(own, secrets, k, demand)}
    least = math.inf
    for hidden in [failing, *(failing | {key} for key in classes)]:
        pool = [secret for key in hidden for secret in classes[key]]
        if len(pool) <= limit and (not pool + blank or passes(pool + blank, secrets, k, demand)):
            lost = sum(len(own) * (key in hidden or kept[key]) for key, own in classes.items())
            least = min(least, lost / len(rows))
    return least


@pytest.mark.parametrize(
    "demand", [{"l": 1}, {"l": 3}, {"t": 0.2}, {"l": 2, "t": 0.1}, {}], ids=str
)
@pytest.mark.parametrize("seed", range(24))
def test_it_equals_a_search_of_every_choice(trees, seed, demand):
    rows, secrets = sample(seed)
    k, percent, weight = 2 + seed % 5, (0, 5, 15, 40)[seed // 6], 1 + 2 * (seed % 4 == 0)
    columns = {name: [row[at] and row[at][0] for row in rows] for at, name in enumerate(LINES)}
    release, notices = run(
        table(**columns, secret=secrets),
        k=k,
        sensitive="secret",
        hierarchies=trees,
        max_suppressed=percent / 100,
        levels=f"b=x{weight}",
        **demand,
    )
    limit = percent * len(rows) // 100
    losses = {
        choice: loss_of(rows, secrets, choice, k, limit, demand, [1, weight, 1])
        for choice in itertools.product(range(4), range(3), range(2))
    }
    best, *others = sorted(x for x in losses.values() if x < math.inf)[:4]
    assert release.state.loss == pytest.approx(best)
    assert losses[tuple(release.state.levels)] == pytest.approx(best)
    next_best = [x for x in notices.splitlines() if x.startswith("Next best")]
    assert [float(x.split("loss ")[1][:6]) for x in next_best] == pytest.approx(others, abs=6e-5)
    assert "not proven" not in notices and release.state.suppressed.sum() <= limit

    classes = defaultdict(list)
    for *key, secret in zip(*(shown(release, x) for x in [*LINES, "secret"]), strict=True):
        classes[tuple(key)].append(secret)
    assert all(passes(own, secrets, k, demand) for own in classes.values())


AGES = [21] * 10 + [22] * 3 + [23] * 6 + [77]


def test_a_lone_suppressed_row_is_joined_by_the_cheapest_class():
    release, notices = run(table(age=AGES), k=3, max_suppressed=0.2)
    assert shown(release, "age") == [21] * 10 + [None] * 3 + [23] * 6 + [None]
    assert "Chose the levels age=0: loss 0.2000, 4 rows suppressed." in notices
    assert "0.2000" not in str(release.guarantees[0]) and "4 rows" not in str(release.guarantees[0])


def test_a_lone_row_is_not_suppressed_if_no_class_may_join_it():
    assert shown(run(table(age=AGES), k=3, max_suppressed=0.15)[0], "age") == ["*"] * 20


def test_rows_that_were_blank_hide_a_suppressed_one():
    release, _ = run(table(age=[*AGES, np.nan, np.nan]), k=3)
    assert shown(release, "age") == [*AGES[:-1], None, None, None]


def test_the_limit_is_the_share_as_it_was_typed():
    release, _ = run(table(age=[0] * 71 + [*range(1, 30)]), max_suppressed=0.29, levels="age=0")
    assert release.state.suppressed.sum() == 29


def test_a_label_of_suppressed_rows_is_in_no_header():
    ages, towns = [*range(20, 40), 71, 95], ["Oslo"] * 20 + ["Lima", "Pisa"]
    options = {"k": 2, "max_suppressed": 0.1, "levels": {"age": 2, "town": 0}}
    release, _ = run(table(age=ages, town=towns), **options)
    labels = [one.labels for one in release.table.header.attributes]
    assert labels == [("[20..29]", "[30..39]"), ("Oslo",)]


def test_minus_zero_is_written_as_zero():
    release, _ = run(table(change=[0.0, 0.0, -0.0, 1, 1, 1]), k=3)
    assert release.state.levels == [0] and not np.signbit(release.table.columns[0]).any()


def test_a_numeric_class_gets_midpoints():
    release, _ = run(table(age=range(20, 40, 2)).with_class("age"))
    assert shown(release, "age") == [24] * 5 + [34] * 5
    assert "need not be a row's own" in str(release.guarantees[0])


def test_a_numeric_class_gives_no_extreme_away():
    pay = [0, *range(1000, 9000, 1000), 987_654]
    release, _ = run(table(pay=pay).with_class("pay"), k=10)
    assert set(shown(release, "pay")) == {100_000}


def test_raw_test_rows_are_refused():
    with pytest.raises(ppdm.UsageError, match="Leave train-only out"):
        run(table(age=AGES), train_only=True)


def test_later_rows_get_the_fitted_levels(tmp_path):
    run(table(age=range(20, 60, 2)), k=5)[0].state.save(tmp_path / "state")
    state = ppdm.State.load(tmp_path / "state")
    later = ppdm.Generalisation().protect(
        table(age=[21, 59, 60, 19, np.nan]), state=state, shuffle=False
    )
    assert shown(later, "age") == ["[20..29]", "[50..59]", None, None, None]
    assert "not promised" in str(later.guarantees[0])


@pytest.mark.parametrize(
    ("levels", "chosen"), [("age=3", 3), ("age=:9", 2), ("age=3:", 3), ("age=1:2x2.5", 2)]
)
def test_levels_limits_the_search(levels, chosen):
    assert run(table(age=range(20, 60, 2)), levels=levels)[0].state.levels == [chosen]


@pytest.mark.parametrize(
    ("levels", "words"),
    [
        ("age=:1", "There is no choice within levels"),
        ("age=5", "whose levels are 0 to 4"),
        ("aeg=1", "Did you mean 'age'"),
        *(
            (x, "levels must be")
            for x in ["2", "age=", "age=3:1", "age=x0", "age=-1", "age=1,age=2"]
        ),
    ],
)
def test_levels_that_cannot_be_met_are_refused(levels, words):
    with pytest.raises(ppdm.PPDMError, match=words):
        run(table(age=range(20, 60, 2)), levels=levels)


@pytest.mark.parametrize("limit", ["MOST_STEPS", "MOST_CHOICES"])
def test_a_search_that_is_cut_short_says_so(monkeypatch, limit):
    rows = ppdm.Table.from_numpy(np.random.default_rng(0).integers(100, size=(400, 4)))
    whole, notices = run(rows)
    assert "not proven" not in notices
    monkeypatch.setattr(search, limit, 8)
    short, notices = run(rows)
    assert "not proven optimal" in notices and whole.state.loss <= short.state.loss < 1
    assert short.table.to_pandas().value_counts(dropna=False).loc[lambda x: x > 0].min() >= 5


def test_a_donor_that_was_not_tried_leaves_the_result_unproven(monkeypatch):
    monkeypatch.setattr(lattice, "MOST_DONORS", 0)
    assert "not proven optimal" in run(table(age=AGES), k=3, max_suppressed=0.2)[1]


def test_many_attributes_do_not_overflow_a_key():
    values = np.random.default_rng(0).integers(20, size=(30, 40)).repeat(2, axis=0)
    values[0, 0] += 1
    fixed = dict.fromkeys(ppdm.Table.from_numpy(values).header.names, 0)
    release, _ = run(ppdm.Table.from_numpy(values), k=2, levels=fixed)
    assert np.flatnonzero(release.state.suppressed).tolist() == [0, 1]


def test_a_file_may_place_missing_values_and_reach_the_top_early(tmp_path):
    (file := tmp_path / "town.csv").write_text("Oslo;North\nRiga;North\n?;North\nLima;*\nPisa;*\n")
    release, _ = run(table(town=["Oslo", "Riga", None, "Lima", "Pisa"]), k=2, hierarchies=file)
    assert shown(release, "town") == ["North"] * 3 + ["*"] * 2
    assert release.state.loss == pytest.approx((3 * 0.5 + 2) / 5)


def test_it_is_a_step_of_a_plan(tmp_path):
    (tmp_path / "in.csv").write_text("age\n" + "".join(f"{age}\n" for age in range(20, 60, 2)))
    (plan := tmp_path / "plan.toml").write_text(PLAN)
    releasing.release(read_plan(plan), force=False)
    counts = pd.read_csv(tmp_path / "out.csv")["age"].value_counts().to_dict()
    assert counts == {"[20..39]": 10, "[40..59]": 10}


def test_an_attribute_with_no_value_left_is_named():
    rows = table(age=[1, 1, 1, 90])
    assert "No value is left of 'age'" in run(rows, k=4, max_suppressed=0)[1]
    assert "No value is left" not in run(table(age=AGES), k=3, max_suppressed=0.2)[1]
