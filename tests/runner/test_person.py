"""`person` through every door: the key stays in, epsilon counts people, and noise is shared."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.runner import doors
from tests.runner.exports import saved
from tests.support import assert_same_table, run_cli
from weka_ppdm.engines import source
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.runner.run import Runner
from weka_ppdm.worker.answers import answer as answer_of_worker
from weka_ppdm.worker.messages import Request

PEOPLE = 300
BOUNDS = (0, 100)


def visits(key=lambda person: 7000 + person):
    """One to five rows for each person, in no order. Age and ward are the person's own."""
    random = np.random.default_rng(1)
    person = random.permutation(np.repeat(np.arange(PEOPLE), 1 + np.arange(PEOPLE) % 5))
    return pd.DataFrame(
        {
            "c1": [key(one) for one in person],
            "age": random.uniform(18, 90, PEOPLE).round(1)[person],
            "cost": random.uniform(0, 100, len(person)).round(3),
            "ward": pd.Categorical(random.choice(["n", "s", "w"], PEOPLE)[person]),
        }
    )


def table_of(frame):
    return ppdm.Table.from_pandas(frame).with_class("ward")


KEYS = {
    "number": lambda person: 7000 + person,
    "text": lambda person: f"P{person:04}",
    "date": lambda person: pd.Timestamp("2000-01-01") + pd.Timedelta(days=int(person)),
}
LOCAL = ppdm.LocalDPNoise(epsilon=6, bounds=BOUNDS, labels="ward=n|s|w", max_rows=2)
METHODS = [
    ppdm.AdditiveNoise(),
    ppdm.RDPerturbation(clusters=2),
    ppdm.GuardedRD(clusters=2),
    ppdm.GeometricPerturbation(),
    ppdm.PRAM(),
    ppdm.RankSwapping(),
    ppdm.DPSynthetic(epsilon=10, bounds=BOUNDS, max_rows=2),
    ppdm.DPKMeans(bounds=BOUNDS),
    LOCAL,
]


def by_name(method):
    return method.name


@pytest.mark.parametrize("method", METHODS, ids=by_name)
def test_the_key_is_neither_released_nor_learned_from(method):
    method = replace(method, person="c1", seed=1)
    first = method.protect(table_of(visits()))
    assert "c1" not in (*first.table.header.names, *first.guarantees[-1].protected)
    others = [method.protect(table_of(visits(key))) for key in KEYS.values()]
    others.append(replace(method, person="1").protect(table_of(visits()), drop="1"))
    if not method.cost:
        others.append(replace(method, attributes="first-last").protect(table_of(visits())))
    for other in others:
        assert_same_table(first.table, other.table)
        assert first.guarantees == other.guarantees


@pytest.mark.parametrize("method", METHODS, ids=by_name)
def test_chunks_and_groups_do_not_show(method, monkeypatch):
    runner, table = Runner(replace(method, person="c1", seed=1)), table_of(visits())
    whole = runner.release(LocalSource.of(table)).whole()
    monkeypatch.setattr(source, "VALUES_IN_A_GROUP", 500)
    cut = runner.release(LocalSource.of(table, chunk_rows=37)).whole()
    assert_same_table(whole.table, cut.table)


@pytest.mark.parametrize("door", [doors.command_line, doors.batch, doors.worker])
@pytest.mark.parametrize("method", [ppdm.AdditiveNoise(), LOCAL], ids=by_name)
def test_each_door_gives_the_same(door, method, tmp_path):
    method, file = replace(method, person="1", seed=3), saved(visits(), tmp_path, "weka")
    expected, promise = doors.script(method, file, tmp_path)
    released, told = door(method, file, tmp_path)
    assert told == promise
    assert "'c1'" in told
    pd.testing.assert_frame_equal(released.to_pandas(), expected.to_pandas())


def test_keep_releases_the_key_as_it_was_unless_the_method_is_private():
    frame = visits()
    kept = ppdm.AdditiveNoise(person="c1", keep="c1").protect(table_of(frame))
    assert list(kept.table.to_pandas().c1) == list(frame.c1.astype(str))
    assert "c1" in kept.guarantees[-1].unchanged
    private = replace(LOCAL, person="c1", keep="first-last").protect(table_of(frame))
    assert private.table.header.names == ("age", "cost", "ward")
    assert "c1" not in private.state.header.names


@pytest.mark.parametrize("method", [x for x in METHODS[:6] if x.name != "geometric"], ids=by_name)
def test_what_a_person_keeps_is_changed_once(method):
    frame, column = visits(), "ward" if method.name == "pram" else "age"
    method = replace(method, person="c1", seed=2)
    first = method.protect(table_of(frame))
    later = replace(method, person=None).protect(table_of(frame), state=first.state)
    for release in first, later:
        out = release.table.to_pandas()
        assert (out[column].groupby(frame.c1).nunique() == 1).all()
        assert (out[column].to_numpy() != frame[column].to_numpy()).mean() > 0.05
        assert out.cost.nunique() > 1.5 * PEOPLE


def test_geometric_shares_the_noise_before_it_turns():
    frame = visits()
    release = ppdm.GeometricPerturbation(person="c1", seed=2).protect(table_of(frame))
    state, out = release.state, release.table.to_pandas()[["age", "cost"]].to_numpy()
    noise = (out - state.translation) @ state.rotation - frame[["age", "cost"]] / state.units
    spread = noise.groupby(frame.c1).std().mean()
    assert spread.age < 1e-9 < 0.1 < spread.cost
    assert noise.age.std() == pytest.approx(noise.cost.std(), rel=0.2)


def test_rows_without_a_key_share_no_noise_and_give_no_epsilon():
    frame = visits().assign(c1=lambda x: x.c1.where(x.c1 % 2 == 0), age=50.0)
    noisy = ppdm.AdditiveNoise(person="c1", variance=1).protect(table_of(frame)).table.to_pandas()
    assert noisy.age[frame.c1.isna()].is_unique
    with pytest.warns(ppdm.Notice, match="any without one"):
        release = replace(LOCAL, person="c1").protect(table_of(frame))
    given = frame.c1.iloc[release.source_rows].value_counts(dropna=False).sort_index()
    assert given.equals(frame.c1.value_counts().clip(upper=2).sort_index())


@pytest.mark.parametrize("rows", [0, 20])
def test_a_table_of_nobody_is_not_refused(rows):
    table = table_of(visits().assign(c1=np.nan)).take(slice(rows))
    given = {"bounds": BOUNDS, "person": "c1", "labels": "ward=n|s|w"}
    assert len(ppdm.DPSynthetic(rows=7, **given).protect(table).table) == 7
    assert len(ppdm.LocalDPNoise(**given).protect(table).table) == 0


def test_later_rows_of_local_dp_are_capped_unless_they_must_all_come_back(tmp_path):
    table, method = table_of(visits()), replace(LOCAL, person="c1")
    state = method.fit(table)
    later = LOCAL.protect(table, state=state)
    assert (len(later.table), later.guarantees[-1].privacy_model.unit) == (540, "c1")
    with doors.worker_for(method) as ask:
        assert ask("header", table)[0].header.names == ("age", "cost", "ward")
        rows, promise, _ = ask("later", table, state.to_bytes())
    assert len(rows) == len(table)
    assert "3.0-local differential privacy (pure), for any row against any other" in promise


@pytest.mark.parametrize("learner", [ppdm.DPNaiveBayes, ppdm.DPTree, ppdm.DPBoost])
def test_a_saved_model_knows_its_unit_and_needs_no_key(learner):
    model = learner(epsilon=10, bounds=BOUNDS, person="1", max_rows=3).fit(table_of(visits()))
    model = learner.opened(model.to_bytes(), "model")
    assert "one added or removed person (each 'c1')" in model.guarantee.model
    assert model.guarantee.privacy_model.max_rows == 3
    assert len(model.predict(ppdm.Table.from_pandas(visits()[["age", "cost"]]))) == 900


def test_estimates_use_the_noise_of_one_row():
    frame = pd.DataFrame({"c1": np.arange(6000) // 3, "ward": pd.Categorical(["n"] * 6000)})
    method = ppdm.LocalDPNoise(epsilon=3, labels="ward=n|s", person="c1", max_rows=3, seed=1)
    released = method.protect(ppdm.Table.from_pandas(frame).with_class(None)).table
    assert (released.to_pandas().ward == "n").mean() == pytest.approx(np.e / (np.e + 2), abs=0.02)
    assert ppdm.estimate(released, "ward").results[0]["value"] == pytest.approx(6000, rel=0.06)


def test_a_label_of_one_person_is_rare_however_many_rows_have_it():
    frame = pd.DataFrame({"c1": [*range(400), *[999] * 50], "ill": ["flu"] * 400 + ["kuru"] * 50})
    table = ppdm.Table.from_pandas(frame).with_class(None)
    declared = tuple(replace(x, labels_inferred=False) for x in table.header.attributes)
    table = replace(table, header=replace(table.header, attributes=declared))
    method = ppdm.DPSynthetic(epsilon=50, max_rows=50, person="c1", seed=1)
    assert "kuru" not in method.protect(table).table.header.attributes[0].labels
    vouched = replace(method, labels="header").protect(table)
    assert "kuru" in vouched.table.header.attributes[0].labels


def test_for_positions_the_person_is_the_user():
    frame = visits().rename(columns={"age": "x", "cost": "y"})
    table, method = table_of(frame), ppdm.GeoNoise(coordinates="plane", seed=1)
    by_user = replace(method, user="c1").protect(table, drop=None).table.drop("c1")
    assert_same_table(replace(method, person="c1").protect(table, drop="c1").table, by_user)
    with pytest.raises(ppdm.UsageError, match="person is 'c1' and user is 'ward'"):
        replace(method, person="c1", user="ward").protect(table)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (ppdm.DPKMeans(max_rows=2), "max-rows needs person"),
        (ppdm.DPKMeans(max_rows=2, person="none"), "max-rows needs person"),
        (ppdm.AdditiveNoise(person="c2"), "no attribute 'c2'"),
        (ppdm.AdditiveNoise(person="1-2"), "Name exactly one"),
    ],
)
def test_mistakes_are_named(method, message):
    with pytest.raises(ppdm.UsageError, match=message):
        method.protect(table_of(visits()))


def test_keys_that_a_number_cannot_tell_apart_are_refused():
    with pytest.raises(ppdm.DataError, match="--types 'c1=string'"):
        ppdm.DPKMeans(person="c1").protect(table_of(visits(lambda person: 1e17 + person)))


def test_a_query_counts_what_the_cap_leaves_of_the_rows_that_it_asks_for(tmp_path):
    frame, ledger = visits(), ppdm.Ledger.create(tmp_path / "l", 1e7)
    asked = {"epsilon": 1e5, "where": "cost > 50"}
    for most in 1, 2:
        answer = ledger.query(table_of(frame), "count", **asked, person="c1", max_rows=most)
        rows = frame[frame.cost > 50].c1.value_counts().clip(upper=most).sum()
        assert answer.results[0]["value"] == rows
    noisy = ledger.query(table_of(frame), "count", epsilon=1, person="1", max_rows=10)
    assert noisy.results[0]["error"] == 30
    assert "person (each 'attribute 1')" in noisy.guarantee.model
    with pytest.raises(ppdm.UsageError, match="cannot make groups"):
        ledger.query(table_of(frame), "count", epsilon=1, person="c1", by="c1")


def test_a_ledger_adds_up_one_unit_only(tmp_path):
    table, method = table_of(visits().assign(c2=1)), ppdm.DPKMeans(bounds=BOUNDS, person="1")
    people, rows = (ppdm.Ledger.create(tmp_path / name, 9) for name in "pr")
    people.protect(method, table)
    people.query(table, "count", epsilon=1, person="c1", max_rows=4)
    rows.query(table, "count", epsilon=1, person="none")
    for ledger, person, message in [
        (people, "none", "counts people by 'c1', and this counts rows"),
        (people, "c2", "this counts people by 'c2'"),
        (rows, "c1", "counts rows, and this counts people"),
    ]:
        with pytest.raises(ppdm.UsageError, match=message):
            ledger.protect(replace(method, person=person), table)
    assert (people.statement().unit, people.statement().left) == ("c1", 7)
    assert (rows.statement().to_dict()["unit"], rows.statement().left) == (None, 8)


def keyed_file(folder, keys):
    path = folder / "keyed.csv"
    path.write_text("c1,days\n" + "".join(f"{key},3\n" for key in keys))
    return ppdm.read(path)


@pytest.mark.parametrize("spelling", ["{}.10", "+{}.1", "{}.1e0"])
def test_one_persons_key_cannot_change_how_the_others_are_told_apart(spelling, tmp_path):
    ledger = ppdm.Ledger.create(tmp_path / "l", 1e7)

    def people(keys):
        answer = ledger.query(keyed_file(tmp_path, keys), "count", epsilon=1e5, person="c1")
        return answer.results[0]["value"]

    fractions = [form.format(one) for one in range(1, 51) for form in ("{}.1", spelling)]
    assert people(fractions) == 50
    # 007 makes the column text, where these would be 100 people.
    with pytest.raises(ppdm.DataError, match="one row could decide its type"):
        people([*fractions, "007"])
    assert people([*range(-20, 30), "007", "0100"]) == 51


def test_the_key_of_a_visit_does_not_pass_for_a_persons(tmp_path):
    frame = visits(KEYS["text"]).rename(columns={"c1": "patient_id"})
    frame["visit_id"] = [f"V{row}" for row in range(len(frame))]
    frame["c2"] = [f"H{int(key[1:]) // 3}" for key in frame.patient_id]
    frame["c3"] = "x" + frame.patient_id
    frame["doctor_id"] = [f"D{int(key[1:]) % 40}" for key in frame.patient_id]
    frame["person_no"] = [int(key[1:]) % 3 + 1 for key in frame.patient_id]
    table, ledger = table_of(frame), ppdm.Ledger.create(tmp_path / "l", 9)
    message = "'patient_id' repeats under different 'visit_id'"
    with pytest.raises(ppdm.DataError, match=message):
        ledger.protect(ppdm.DPKMeans(bounds=BOUNDS, person="visit_id"), table)
    with pytest.raises(ppdm.DataError, match=message):
        ledger.query(table, "count", epsilon=1, person="visit_id")
    assert not ledger.statement().history
    for key in "patient_id", "c2", "c3":
        release = ppdm.DPKMeans(bounds=BOUNDS, person=key).protect(table)
        assert release.guarantees[-1].privacy_model.unit == key


def test_whoever_shares_a_key_is_told_that_they_are_promised_less():
    """Without one of two who share a key, the other's row may take the place: two changes."""
    release = ppdm.DPKMeans(bounds=BOUNDS, person="c1").protect(table_of(visits()))
    assert "shares one" in str(release.guarantees[-1])


def test_estimates_of_later_rows_that_were_not_capped():
    frame = pd.DataFrame({"c1": np.arange(6000) // 3, "ward": pd.Categorical(["n"] * 6000)})
    table = ppdm.Table.from_pandas(frame).with_class(None)
    method = ppdm.LocalDPNoise(epsilon=3, labels="ward=n|s", person="c1", max_rows=3, seed=1)
    later = replace(method, person="none").protect(table, state=method.fit(table)).table
    assert ppdm.estimate(later, "ward").results[0]["value"] == pytest.approx(6000, rel=0.06)


def test_a_ledger_that_replaces_people_does_not_claim_their_number_of_rows(tmp_path):
    ledger = ppdm.Ledger.create(tmp_path / "l", 9, neighbours="replace-one")
    ledger.protect(replace(LOCAL, person="c1"), table_of(visits()))
    assert "but not their number" in run_cli("query", "--ledger", tmp_path / "l").stdout


def test_weka_is_told_that_the_header_beside_its_model_lists_the_keys(recwarn):
    for kind, told in ("number", False), ("text", True):
        options, table = {"person": "c1", "bounds": "0:100"}, table_of(visits(KEYS[kind]))
        answer_of_worker(Request("first", "dp-bayes", options, b"", b"", 0, table))
        assert any("lists every 'c1'" in str(one.message) for one in recwarn) == told
