import math
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from fractions import Fraction

import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, ROOT, run_cli
from tests.tables import people
from weka_ppdm.data.models import DifferentialPrivacy
from weka_ppdm.privacy import ledger as storage

TABLE = people()
BOUNDS = (-5, 25)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "budget #1 %20é.ledger"


def pay(ledger, epsilon, delta, neighbours="add-remove"):
    model = DifferentialPrivacy(epsilon=epsilon, delta=delta, neighbours=neighbours)
    return ledger.charge(model, "a test", {})


def first_version(path):
    """It has 0.9 left of 3."""
    return shutil.copy(ROOT / "tests/fixtures/ledger/1/people.ledger", path)


def count(ledger, epsilon):
    return ledger.query(TABLE, "count", epsilon=epsilon)


def execute(path, command):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(command).fetchall()


def test_decimals_add_up_exactly_and_an_overdraft_says_what_is_left(path):
    ledger = ppdm.Ledger.create(path, 0.3)
    assert count(ledger, 0.1).left == Fraction(2, 10)
    with pytest.raises(ppdm.DataError, match=r"asks for 0\.201, .* has 0\.2 left of .* 0\.3\. "):
        count(ledger, 0.201)
    count(ledger, 0.1), count(ledger, 0.1)
    statement = ppdm.Ledger(path).statement()
    assert statement.left == 0
    assert [one.cost for one in statement.history] == [Fraction(1, 10)] * 3


def test_deltas_add_up_exactly_and_an_overdraft_of_either_charges_neither(path):
    for delta in (-1e-9, 1, float("nan"), "0", True, None):
        with pytest.raises(ppdm.UsageError, match="delta"):
            ppdm.Ledger.create(path, 1, delta=delta)
    ledger = ppdm.Ledger.create(path, 1, delta=3e-6)
    before = pay(ledger, 0.1, 1e-6)
    with pytest.raises(ppdm.DataError, match=r"of 0\.0000021, .* 0\.000002 left of .* 0\.000003"):
        pay(ledger, 0.1, 2.1e-6)
    with pytest.raises(ppdm.DataError, match=r"0\.9 left"):
        pay(ledger, 1, 1e-6)
    assert ledger.statement() == before
    pay(ledger, 0.1, 1e-6), pay(ledger, 0.1, 1e-6)
    assert count(ledger, 0.1).delta_left == 0
    shown = ledger.statement().to_dict()
    assert (shown["delta_budget"], shown["delta_left"]) == (3e-6, 0)
    assert [one["delta"] for one in shown["history"]] == [1e-6, 1e-6, 1e-6, 0]


@pytest.mark.parametrize("epsilon", [1e-40, 0.001, 0.5, 1, 7.3])
def test_to_replace_a_row_costs_the_delta_of_two_rows_rounded_up(path, epsilon):
    ledger = ppdm.Ledger.create(path, 100, neighbours="replace-one", delta=0.5)
    paid, exact = pay(ledger, epsilon, 1e-6).history[-1], Fraction(str(epsilon))
    power = sum(exact**n / math.factorial(n) for n in range(80))
    assert paid.cost == 2 * exact and 1 < paid.delta * 10**6 / (1 + power) < 1.00001
    assert pay(ledger, epsilon, 1e-6, "replace-one").history[-1].delta * 10**6 == 1


def test_a_huge_epsilon_costs_all_of_delta_or_none(path):
    ledger = ppdm.Ledger.create(path, 1e300, neighbours="replace-one", delta=0.999)
    with pytest.raises(ppdm.DataError, match="a delta of 1,"):
        pay(ledger, 1e200, 5e-324)
    assert pay(ledger, 1e200, 0).history[-1].delta == 0


@pytest.mark.slow
def test_the_command_starts_and_shows_a_delta(path):
    assert "--delta goes with" in run_cli("query", "--ledger", path, "--delta", 1e-5).stderr
    started = run_cli("query", "--ledger", path, "--budget", 2, "--delta", 1e-5)
    assert "2 and a delta of 0.00001" in started.stdout
    pay(ppdm.Ledger(path), 0.5, 4e-6)
    asked = run_cli("query", IRIS, "count", "--epsilon", 1, "--ledger", path)
    assert "Charged 1 to the ledger, which has 0.5 and a delta of 0.000006 left." in asked.stdout
    assert "0.5 and a delta of 0.000004" in run_cli("query", "--ledger", path).stdout


def test_a_first_version_changes_only_with_its_first_charge(path):
    content = first_version(path).read_bytes()
    ledger = ppdm.Ledger(path)
    before = ledger.statement()
    assert before.delta_budget == before.delta_left == 0
    for epsilon, delta, words in [(1, 0, r"0\.9 left"), (0.1, 1e-9, "delta budget of 0")]:
        with pytest.raises(ppdm.DataError, match=words):
            pay(ledger, epsilon, delta)
    assert path.read_bytes() == content
    after = pay(ledger, 0.4, 0)
    assert (after.history[:-1], after.left, after.delta_budget) == (before.history, 0.5, 0)
    assert execute(path, "PRAGMA user_version") == [(2,)]


def test_a_first_version_that_is_read_only_is_read(path):
    content = first_version(path).read_bytes()
    # SQLite takes a file of a later write version as read-only, even for the superuser.
    path.write_bytes(content := content[:18] + b"\3" + content[19:])
    path.chmod(0o444)
    assert ppdm.Ledger(path).statement().left == Fraction(9, 10)
    with pytest.raises(ppdm.FileError, match="read-only"):
        count(ppdm.Ledger(path), 0.1)
    assert path.read_bytes() == content


def test_a_charge_that_fails_after_the_upgrade_undoes_it(path):
    trigger = "CREATE TRIGGER no BEFORE UPDATE ON ledger BEGIN SELECT RAISE(ABORT, 'no'); END"
    execute(first_version(path), trigger)
    content = path.read_bytes()
    with pytest.raises(ppdm.PPDMError):
        count(ppdm.Ledger(path), 0.1)
    assert path.read_bytes() == content


def test_a_budget_is_never_started_by_accident_or_set_again(path):
    with pytest.raises(ppdm.FileError, match="no ledger"):
        ppdm.Ledger(path)
    for budget in (0, -1, float("nan"), float("inf"), "1", True):
        with pytest.raises(ppdm.UsageError, match="budget"):
            ppdm.Ledger.create(path, budget)
    with pytest.raises(ppdm.UsageError, match="neighbours"):
        ppdm.Ledger.create(path, 1, neighbours="swap")
    assert not path.exists()
    ledger = ppdm.Ledger.create(path, 1)
    with pytest.raises(ppdm.FileError, match="cannot be set again"):
        ppdm.Ledger.create(path, 2)
    assert ledger.statement().budget == 1
    path.unlink()
    with pytest.raises(ppdm.FileError, match="no ledger"):
        count(ledger, 0.1)
    assert not path.exists()


def test_what_each_relation_charges(tmp_path):
    local = ppdm.LocalDPNoise(epsilon=0.5, bounds=BOUNDS)
    central = ppdm.DPKMeans(epsilon=0.25, bounds=BOUNDS)
    replacing = ppdm.Ledger.create(tmp_path / "a", 2.5, neighbours="replace-one")
    state = replacing.protect(local, TABLE, drop="name").state
    replacing.protect(local, TABLE, drop="name", state=state)
    replacing.protect(central, TABLE)
    count(replacing, 0.3)
    costs = [float(one.cost) for one in replacing.statement().history]
    assert costs == [0.5, 0.5, 0.5, 0.6]
    with pytest.raises(ppdm.DataError, match=r"0\.6 \(twice its epsilon\).* 0\.4 left"):
        count(replacing, 0.3)

    adding = ppdm.Ledger.create(tmp_path / "b", 1)
    with pytest.raises(ppdm.UsageError, match="exact number of rows"):
        adding.protect(local, TABLE, drop="name")
    adding.protect(central, TABLE)
    assert adding.statement().left == 0.75


@pytest.mark.parametrize(
    ("method", "options", "words"),
    [
        (ppdm.AdditiveNoise(), {}, "not differentially private"),
        (ppdm.DPKMeans(bounds=BOUNDS, seed=0), {}, "seeded"),
        (ppdm.DPKMeans(bounds="wage=0:1"), {}, "wage"),
        (ppdm.DPKMeans(bounds=BOUNDS, attributes="wage"), {}, "wage"),
        (ppdm.DPKMeans(bounds=BOUNDS), {"drop": "wage"}, "wage"),
        (ppdm.DPKMeans(bounds=BOUNDS), {"state": ppdm.DPKMeans(bounds=BOUNDS)}, "not private"),
        (ppdm.DPSynthetic(bounds=BOUNDS, keep="name"), {}, "'name'"),
        (ppdm.DPSynthetic(bounds=BOUNDS, labels="job=a"), {"drop": "name"}, "job"),
        (ppdm.LocalDPNoise(bounds="age=0:1"), {"drop": "name"}, "needs bounds"),
        (
            ppdm.LocalDPNoise(bounds=BOUNDS, attributes="age"),
            {"state": ppdm.LocalDPNoise(bounds=(0, 1), attributes="age")},
            "fitted with",
        ),
    ],
)
def test_a_refused_release_is_free(path, method, options, words):
    ledger = ppdm.Ledger.create(path, 9, neighbours="replace-one")
    if "state" in options:
        options = {"state": options["state"].fit(TABLE)}
    with pytest.raises(ppdm.UsageError, match=words):
        ledger.protect(method, TABLE, **options)
    assert ledger.statement().history == ()


def test_a_failure_that_depends_on_the_rows_stays_charged(path):
    ledger = ppdm.Ledger.create(path, 1)
    with pytest.raises(ppdm.DataError, match=r"too small to estimate.* charged 0\.001 all the"):
        ledger.protect(ppdm.DPKMeans(epsilon=0.001), TABLE)
    assert ledger.statement().left == Fraction(999, 1000)


def test_the_file_is_the_same_whatever_the_rows(tmp_path):
    contents = []
    for rows in (3, 500):
        ledger = ppdm.Ledger.create(tmp_path / str(rows), 5)
        ledger.query(
            people(rows, rows), "mean", "age", epsilon=1, bounds=BOUNDS, by="group", labels="header"
        )
        ledger.protect(ppdm.DPKMeans(bounds=BOUNDS), people(rows, rows))
        execute(tmp_path / str(rows), "UPDATE charges SET time = ''")
        with closing(sqlite3.connect(tmp_path / str(rows))) as database:
            contents.append(list(database.iterdump()))
    assert contents[0] == contents[1]


def test_the_first_format_still_opens(path):
    for command in (
        "PRAGMA application_id = 1347437645",
        "PRAGMA user_version = 1",
        "CREATE TABLE ledger AS SELECT 'add-remove' neighbours, '1' budget, '9/10' remaining",
        "CREATE TABLE charges (number INTEGER PRIMARY KEY, time, cost, purpose)",
        "INSERT INTO charges VALUES (1, '2026-01-01T00:00:00+00:00', '1/10', 'query count')",
    ):
        execute(path, command)
    assert count(ppdm.Ledger(path), 0.9).left == 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("PRAGMA application_id = 7", "not a weka-ppdm ledger"),
        ("PRAGMA user_version = 3", "newer"),
        ("PRAGMA user_version = 1", "damaged"),
        ("UPDATE ledger SET delta_remaining = '1/2'", "damaged"),
        ("UPDATE charges SET delta = '1/2'", "damaged"),
        ("DELETE FROM charges", "damaged"),
        ("DELETE FROM ledger", "damaged"),
        ("DROP TABLE charges", "damaged"),
        ("UPDATE ledger SET budget = '2'", "damaged"),
        ("UPDATE ledger SET neighbours = 'other'", "damaged"),
        ("UPDATE charges SET cost = '1e999999999'", "damaged"),
        ("UPDATE charges SET cost = x'ff'", "damaged"),
        ("UPDATE charges SET time = 'noon'", "damaged"),
        (lambda content: b"", "not a weka-ppdm ledger"),
        (lambda content: IRIS.read_bytes(), "not a weka-ppdm ledger"),
        (lambda content: content[:5000], "damaged"),
        # SQLite takes a file of a later write version as read-only, even for the superuser.
        (lambda content: content[:18] + b"\3" + content[19:], "read-only"),
    ],
)
def test_a_file_that_cannot_be_charged_is_refused_and_left_alone(path, change, words):
    count(ppdm.Ledger.create(path, 1), 0.5)
    if isinstance(change, str):
        execute(path, change)
    else:
        path.write_bytes(change(path.read_bytes()))
    before = path.read_bytes()
    with pytest.raises(ppdm.PPDMError, match=words) as refusal:
        count(ppdm.Ledger(path), 0.1)
    assert str(path) in str(refusal.value) and "\n" not in str(refusal.value)
    assert path.read_bytes() == before


def test_no_damaged_byte_gives_budget_back(path):
    count(ppdm.Ledger.create(path, 1), 0.75)
    sound, chance = path.read_bytes(), random.Random(0)
    for place in (place for place, byte in enumerate(sound) if byte):
        path.write_bytes(sound[:place] + chance.randbytes(1) + sound[place + 1 :])
        try:
            assert ppdm.Ledger(path).statement().left == 0.25
        except ppdm.PPDMError as error:
            assert str(path) in str(error)


def test_a_ledger_that_stays_locked(path, monkeypatch):
    ledger = ppdm.Ledger.create(path, 1)
    monkeypatch.setattr(storage, "SECONDS_TO_WAIT", 0.05)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(ppdm.FileError, match="locked"):
            count(ledger, 0.1)


def start(script, *arguments):
    opening = f"import os, sys, weka_ppdm as ppdm\ntable = ppdm.read({str(IRIS)!r})\n"
    command = [sys.executable, "-u", "-c", opening + script, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


RACER = """
for line in sys.stdin:
    try:
        if sys.argv[1] == "create":
            ppdm.Ledger.create(line.strip(), 1)
        else:
            ppdm.Ledger(line.strip()).query(table, "count", epsilon=0.6)
        print("won")
    except ppdm.PPDMError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.parametrize(("action", "loss"), [("query", "0.4 left"), ("create", "exists")])
def test_of_two_processes_that_race_only_one_wins(tmp_path, action, loss):
    with start(RACER, action) as one, start(RACER, action) as other:
        for number in range(100):
            path = tmp_path / str(number)
            if action == "query":
                ppdm.Ledger.create(path, 1)
            for racer in (one, other):
                print(path, file=racer.stdin, flush=True)
            outcomes = [racer.stdout.readline() for racer in (one, other)]
            outcomes.remove("won\n")
            assert loss in outcomes[0]
            assert len(ppdm.Ledger(path).statement().history) == (action == "query")


@pytest.mark.slow
def test_two_processes_upgrade_a_first_version_once(tmp_path):
    asking = RACER.replace("0.6", "0.4")
    with start(asking, "query") as one, start(asking, "query") as other:
        for number in range(50):
            path = first_version(tmp_path / str(number))
            for racer in (one, other):
                print(path, file=racer.stdin, flush=True)
            assert [racer.stdout.readline() for racer in (one, other)] == ["won\n"] * 2
            assert ppdm.Ledger(path).statement().left == Fraction(1, 10)


@pytest.mark.slow
def test_a_process_that_dies_at_its_first_statistic_has_paid(path):
    ledger = ppdm.Ledger.create(path, 3)
    dying = (
        "from weka_ppdm.engines.local import LocalSource\n"
        "each, admission = LocalSource._each, ('Sampling rows', 'Counting labels')\n"
        "LocalSource._each = lambda *x: each(*x) if x[-1] in admission else os._exit(9)\n"
        "ledger = ppdm.Ledger(sys.argv[1])\n"
    )
    for call in ("query(table, 'count', epsilon=1)", "protect(ppdm.DPKMeans(), table)"):
        with start(f"{dying}ledger.{call}", path) as process:
            assert process.wait() == 9
    assert ledger.statement().left == 1


@pytest.mark.slow
def test_a_killed_process_leaves_no_answer_uncharged(tmp_path):
    asking = "while True: print(ppdm.Ledger(sys.argv[1]).query(table, 'count', epsilon=1).results)"
    for number in range(5):
        ledger = ppdm.Ledger.create(tmp_path / str(number), 1e6)
        with start(asking, tmp_path / str(number)) as process:
            assert process.stdout.readline()
            time.sleep(0.017 * number)
            process.kill()
            answers = 1 + len(process.stdout.readlines())
        assert answers <= len(ledger.statement().history) <= answers + 1
        count(ledger, 1)
