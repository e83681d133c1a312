"""The cloak's promise, counted on the files that it writes, and its rules for real traces."""

import csv
import re
import warnings
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest

import arff
import weka_ppdm as ppdm
from tests.support import assert_refused, run_cli
from weka_ppdm import TrajectoryCloak
from weka_ppdm.data.header import Kind
from weka_ppdm.methods.location.cloak import grouping, optimised
from weka_ppdm.privacy.trajectories import crowd_sizes

PLANE, GLOBE = ("user", "time", "x", "y"), ("user", "time", "lon", "lat")
ALGORITHMS = ["optimised", "paper", "classic"]


def table_of(rows, names=PLANE):
    return ppdm.Table.from_numpy(np.array(rows, float), names)


def walks(users=30, times=6, seed=0):
    random = np.random.default_rng(seed)
    starts = random.uniform(-3000, 3000, (users, 1, 2))
    paths = starts + random.normal(0, 100, (users, times, 2)).cumsum(axis=1)
    return np.column_stack([*np.divmod(np.arange(users * times), times), paths.reshape(-1, 2)])


def boxes_of(release):
    return release.table.to_numpy("x_min,x_max,y_min,y_max")


def mean_area(release):
    west, east, south, north = boxes_of(release).T
    return np.mean((east - west) * (north - south))


def noticed(method, table):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        release = method.protect(table, shuffle=False)
    return release, " ".join(str(one.message) for one in caught)


def written_rows(release, path):
    """As another reader finds them."""
    ppdm.write(release, path)
    with path.open(newline="") as stream:
        rows = arff.load(stream)["data"] if path.suffix == ".arff" else [*csv.reader(stream)][1:]
    return [(name, *map(float, numbers)) for name, *numbers in rows]


def holds(box, x, y):
    west, east, south, north = box
    return south < y < north and (west < x < east if west < east else x > west or x < east)


def assert_cloaked(rows, source, k, interval=1):
    """`rows` end with the number of their source row."""
    trajectories, owners = defaultdict(list), set()
    for name, start, *box, number in rows:
        user = source[int(number), 0]
        trajectories[name].append((start, *box))
        owners.add((name, user))
        assert start <= source[int(number), 1] < start + interval
        times = source[:, 1]
        own = source[(source[:, 0] == user) & (start <= times) & (times < start + interval)]
        assert all(holds(box, x, y) for x, y in own[:, 2:4])
    assert len(owners) == len(trajectories) == len({user for _, user in owners})
    assert all(len({row[0] for row in one}) == len(one) for one in trajectories.values())
    assert min(Counter(tuple(sorted(one)) for one in trajectories.values()).values()) >= k


def numbered(rows, names):
    return table_of(np.column_stack([rows, np.arange(len(rows))]), (*names, "number"))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("seed", range(16))
def test_written_trajectories_are_shared_and_hold_their_positions(algorithm, seed, tmp_path):
    random = np.random.default_rng(seed)
    k, degrees, uneven = int(random.integers(2, 7)), seed & 2, seed & 4
    rows = walks(int(random.integers(3 * k, 50)), 8, seed)
    if seed & 8:  # on the grid's lines
        rows[:, 2:] = rows[:, 2:].round(-2)
    if degrees:  # astride the 180th meridian
        rows[:, 2:] = np.round(rows[:, 2:] / 1e5 + [180, random.integers(-80, 80)], 7)
        rows[:, 2] = np.round(np.where(rows[:, 2] > 180, rows[:, 2] - 360, rows[:, 2]), 7)
    if uneven:
        rows[:, 1] += random.uniform(-1, 1, len(rows))
    rows = random.permutation(rows[random.random(len(rows)) < random.choice([0.8, 1])])
    interval = 2 if uneven else None
    method = TrajectoryCloak(k=k, algorithm=algorithm, interval=interval, keep="number", seed=seed)
    release = method.protect(numbered(rows, GLOBE if degrees else PLANE))
    written = written_rows(release, tmp_path / ("out.csv" if seed & 1 else "out.arff"))
    assert_cloaked(written, rows, k, 2 if uneven else 1)
    assert [row[-1] for row in written] == list(release.source_rows) != sorted(release.source_rows)
    west, east, south, north = boxes_of(release).T
    metres = 111_195.08 if degrees else 1
    narrowing = np.cos(np.radians(np.maximum(-south, north))) if degrees else 1
    assert ((east - west + 360 * (west > east)) * metres * narrowing >= 100).all()
    assert ((north - south) * metres >= 100).all()
    if degrees:
        assert np.abs([west, east]).max() <= 180 and ((east - west) % 360 < 1).all()


def test_blocks_keep_the_promise(monkeypatch, tmp_path):
    monkeypatch.setattr(optimised, "BLOCK_USERS", 20)
    rows = walks(71)[np.random.default_rng(0).random(71 * 6) < 0.9]
    release = TrajectoryCloak(k=4, keep="number", seed=0).protect(numbered(rows, PLANE))
    assert_cloaked(written_rows(release, tmp_path / "out.csv"), rows, 4)


@pytest.mark.slow
def test_optimised_beats_the_baseline_and_the_paper(public_data):
    trips = ppdm.read(public_data / "roads" / "trips.arff")
    ours, *others = (TrajectoryCloak(algorithm=one, seed=0).protect(trips) for one in ALGORITHMS)
    assert len(ours.table) == len(trips)
    assert mean_area(ours) <= min(0.85 * 0.0041e8, *map(mean_area, others))


@pytest.mark.parametrize(
    ("position", "names", "options", "box"),
    [
        ((31, 47), PLANE, {}, (0, 100, 0, 100)),
        ((100, -100), PLANE, {}, (0, 200, -200, 0)),
        (
            (0.3, 0.65),
            PLANE,
            {"grid": 0.1, "min_size": 0, "coordinates": "plane"},
            (0.2, 0.4, 0.6, 0.7),
        ),
        ((180, 0.00005), GLOBE, {"min_size": 0}, (179.9999, -179.9999, 0, 0.0001)),
        ((179.99995, -0.00005), GLOBE, {"min_size": 0}, (179.9998, 180, -0.0001, 0)),
        ((13.4, 90), GLOBE, {}, (-180, 180, 89.9991, 90)),
    ],
)
def test_users_at_one_spot_get_a_box_that_follows_from_the_grid(position, names, options, box):
    table = table_of([(user, 0, *position) for user in range(2)], names)
    release, notices = noticed(TrajectoryCloak(k=2, **options), table)
    assert boxes_of(release).tolist() == [list(box)] * 2
    assert "Lower grid and min-size" in notices


def test_users_who_are_seen_together_go_together():
    rows = walks(35, 10)
    rows = rows[rows[:, 1] // 2 == rows[:, 0] % 5]  # five shifts of seven
    assert len(TrajectoryCloak(k=5, seed=0).protect(table_of(rows)).table) == len(rows)


@pytest.mark.parametrize("users", [6, 11])
def test_a_passer_by_does_not_cost_a_group_its_rows(users):
    rows = walks(users)[:-5]
    release, notices = noticed(TrajectoryCloak(seed=0), table_of(rows))
    assert list(release.source_rows) == list(range(len(rows) - 1))
    assert f"Suppressed 1 of {len(rows)} rows" in notices and f"{users - 1} of {users}" in notices
    assert "uppressed" not in str(release.guarantees[0])


def test_repeated_and_incomplete_rows_have_a_rule():
    whole = [(0, 5, 5, 5), (0, 5, 905, 5), (0, 3, 5, 705), (1, 4, 15, 15)]
    holed = [np.where(np.arange(4) == hole, np.nan, (1, 4, 9e3, 9e3)) for hole in range(4)]
    release, notices = noticed(TrajectoryCloak(k=2, interval=10), table_of([*whole, *holed]))
    assert list(release.source_rows) == [2, 3]
    assert boxes_of(release).tolist() == [[0, 910, 0, 710]] * 2
    assert all(words in notices for words in ("4 rows that lack", "1 rows repeat", "Merged 2"))


def test_bins_start_at_decimal_multiples():
    table = table_of([(user, time, 0, 0) for user in (0, 1) for time in (-0.05, 0.3, 0.79)])
    release = TrajectoryCloak(k=2, interval=0.1).protect(table)
    assert set(release.table.columns[1]) == {-0.1, 0.3, 0.7}


def spoiled(column, value):
    rows = walks() / [1, 1, 1e3, 1e3]
    rows[7, column] = value
    return rows


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (table_of(spoiled(2, 180.5), GLOBE), {}, "row 8, 'lon' is 180.5, .* -180 to 180"),
        (table_of(spoiled(3, -91), GLOBE), {}, "row 8, 'lat' is -91"),
        (table_of(spoiled(2, np.inf)), {}, "row 8, 'x' is inf"),
        (table_of(spoiled(1, -np.inf)), {}, "row 8, 'time' is -inf"),
        (table_of(walks(4)), {}, "k can be at most 4"),
        (table_of(walks()[:0]), {}, "needs more users"),
        (table_of(walks() + np.linspace(0, [0, 0.5, 0, 0], 180)), {}, "100% .* Set interval"),
        (table_of([(n, n, 0, 0) for n in range(9)]), {"interval": 2}, "A longer interval"),
        (table_of(walks()), {"interval": "5m"}, "plain number"),
        (table_of(np.ones((9, 5)), (*PLANE, "x_min")), {}, "'x_min'. Rename"),
        (
            table_of([(n, n // 5, 0, 0) for n in range(10_005)]),
            {},
            "10,005 users x 2,001 bins .* limit",
        ),
    ],
)
def test_what_cannot_be_cloaked_is_refused(table, options, words):
    with pytest.raises(ppdm.PPDMError, match=words):
        TrajectoryCloak(**options).protect(table)


@pytest.mark.parametrize("interval", ["0", "-5", "soon", "5y", "1.2.3", "nan", "1e99"])
def test_a_bad_interval_is_refused(interval):
    with pytest.raises(ppdm.UsageError, match="interval must be"):
        TrajectoryCloak(interval=interval)


def test_epsilon_is_only_for_noisy_centres():
    with pytest.raises(ppdm.UsageError, match="paper and classic"):
        TrajectoryCloak(epsilon=1)


@pytest.mark.parametrize(
    ("size", "words"), [(4, "did not reach its guarantee"), (None, "every row would be suppressed")]
)
def test_a_failed_grouping_releases_nothing(monkeypatch, size, words):
    groups = np.arange(30) // size if size else np.full(30, -1)
    monkeypatch.setattr(grouping, "classic_groups", lambda *_: groups)
    with pytest.raises(ppdm.DataError, match=words):
        TrajectoryCloak(algorithm="classic").protect(table_of(walks()))


def test_the_checker_counts_whole_trajectories():
    paths = ["ab", "ba", "a", "abb", "cb", "cb", "cb"]
    rows = [(user, ord(box)) for user, path in enumerate(paths) for box in path]
    assert list(crowd_sizes(table_of(rows, ("user", "box")), 0, [1])) == [2, 2, 1, 1, 3, 3, 3]


def test_pseudonyms_are_fresh_and_follow_no_order():
    runs = [TrajectoryCloak().protect(table_of(walks(30, 1)), shuffle=False) for _ in range(2)]
    one, other = (list(run.table.columns[0]) for run in runs)
    assert len({*one, *other}) == 60 and one != sorted(one)


def test_later_rows_get_a_released_box_that_holds_them_or_none():
    rows, method = walks(), TrajectoryCloak(seed=0)
    first = method.protect(table_of(rows))
    rows = np.vstack([rows, (0, 0, 1e6, 0), (0, 0.5, *rows[0, 2:])])
    later = method.protect(table_of(rows), state=first.state, shuffle=False)
    assert set(later.table.columns[0]) == {None} and later.guarantees[0].model == "none"
    boxes = boxes_of(later)
    assert set(map(tuple, boxes[:-2])) <= set(map(tuple, boxes_of(first)))
    assert all(holds(box, *row[2:]) for box, row in zip(boxes[:-2], rows, strict=False))
    assert np.isnan(boxes[-2:]).all() and np.isnan(later.table.columns[1][-1])


def phones(path, names):
    lines = [
        f"{48.1 + user / 1e3},{11.5 + minute / 1e3},2024-03-01 08:{minute:02}:{7 * user:02},{name}"
        for user, name in enumerate(names)
        for minute in range(user % 2, 10, 2)
    ]
    path.write_text("\n".join(["Latitude,Longitude,timestamp,user_id", *lines]))
    return path


@pytest.mark.slow
def test_a_phone_trace_on_the_command_line(tmp_path):
    first = phones(tmp_path / "first.csv", ["Zoe", "Yan", "Xia", "Wim"])
    later = phones(tmp_path / "later.csv", ["Vic", "Uma"])
    command, state = ["protect", "cloak", "--k", 2], tmp_path / "state"
    out = ["-o", tmp_path / "out.arff"]
    assert_refused(run_cli(*command, first, *out), "Set interval")
    assert_refused(run_cli(*command, first, *out, "--interval", 5), "such as 30s", code=2)
    done = run_cli(*command, first, *out, "--interval", "5m", "--save-state", state)
    assert done.returncode == 0 and "Merged 12 rows" in done.stderr
    again = run_cli(*command, later, "-o", tmp_path / "again.arff", "--state", state)
    assert again.returncode == 0, again.stderr
    text = (tmp_path / "out.arff").read_text()
    assert not re.search("Zoe|Yan|Xia|Wim|Vic|Uma", text + (tmp_path / "again.arff").read_text())
    assert Counter(re.findall(r"08:\d\d:\d\d", text)) == {"08:00:00": 4, "08:05:00": 4}
    release = ppdm.read(tmp_path / "out.arff")
    assert release.header.names == ("y_min", "y_max", "x_min", "x_max", "timestamp", "user_id")
    (guarantee,) = release.guarantees
    assert guarantee.model.startswith("trajectory 2-anonymous")
    expected = {"interval": "5m", "coordinates": "degrees", "x": "Longitude", "user": "user_id"}
    assert expected.items() <= guarantee.parameters.items()


@pytest.mark.parametrize("name", ["out.arff", "out.csv"])
def test_a_bin_can_start_between_two_of_the_inputs_dates(tmp_path, name):
    table = table_of([(user, day * 864e5, 0, 0) for user in (0, 1) for day in range(6)])
    user, time, *position = table.header.attributes
    time = replace(time, kind=Kind.DATE, date_pattern="yyyy-MM-dd")
    table = replace(table, header=ppdm.Header("days", (user, time, *position)))
    release = TrajectoryCloak(k=2, interval="36h").protect(table)
    ppdm.write(release, tmp_path / name)
    assert set(ppdm.read(tmp_path / name).columns[1] / 864e5) == {0, 1.5, 3, 4.5}


@pytest.mark.parametrize("nominal", [False, True])
def test_two_spellings_of_a_name_do_not_make_a_group(nominal):
    names = ("Zo\u00e9", "Zoe\u0301", "Yan", "Yan ", " ")
    table = table_of([(user, 0, 5005 * (user // 2), 5) for user in range(5)])
    _, *others = table.header.attributes
    user = ppdm.Attribute("user", *((Kind.NOMINAL, names) if nominal else (Kind.STRING,)))
    columns = table.columns if nominal else table.columns.replaced({0: np.array(names, object)})
    table = ppdm.Table(ppdm.Header("spellings", (user, *others)), columns)
    assert boxes_of(TrajectoryCloak(k=2).protect(table)).tolist() == [[-10, 5010, 0, 100]] * 2


def test_the_search_is_bounded_where_every_swap_is_taken(monkeypatch):
    anneal, work = optimised.anneal, []

    def counted(search, k, temperatures, draws, *others):
        work.append((len(draws), anneal(search, k, temperatures, draws, *others)))
        return work[-1][1]

    monkeypatch.setattr(optimised, "anneal", counted)
    release = TrajectoryCloak(k=30, seed=0).protect(table_of(walks(60, 2) * [1, 1, 1e-3, 1e-3]))
    proposals, refreshed = np.sum(work, axis=0)
    assert len(release.table) == 120 and proposals < refreshed < 4 * proposals
