"""What every registered method must do, as far as its declared traits go."""

import dataclasses
import inspect
import json
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.sparse import csr_array

import weka_ppdm as ppdm
from tests.engines.clusters import ONE_CLUSTER, spark_source
from tests.support import assert_same_table
from tests.tables import people, suiting
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.options import options_of
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Engine
from weka_ppdm.methods.differential.base import PrivateScheme
from weka_ppdm.methods.registry import METHODS
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.scheme import Later
from weka_ppdm.runner.settings import from_text

SEED = 918273645
# What a method needs to run on `people`.
SAMPLE_OPTIONS = {
    "cloak": {"k": 3, "x": "age", "y": "pay", "interval": 1.5, "grid": 0.01, "min_size": 0.1},
    "dp-kmeans": {"bounds": (-5, 30), "epsilon": 10},
    "dp-synthetic": {
        "bounds": (-5, 30),
        "attributes": "age,pay,group",
        "rows": 90,
        "later": "pass",
    },
    "geo-noise": {"x": "age", "y": "pay", "coordinates": "plane"},
    "local-dp": {"bounds": (-5, 30), "attributes": "age,pay,debt"},
    "swap": {"window": 0.5},
}


def maker(method):
    return partial(method, **SAMPLE_OPTIONS.get(method.name, {}))


def methods(keep=lambda method: True):
    chosen = list(filter(keep, METHODS))
    return pytest.mark.parametrize(
        "method", [*map(maker, chosen)], ids=[one.name for one in chosen]
    )


def on_each_engine(keep=lambda method: True):
    """For the tests that rows take part in. The others never reach an engine."""
    cases = [
        pytest.param(
            maker(method),
            engine,
            id=f"{method.name}-{engine}",
            marks=[ONE_CLUSTER] if engine is Engine.SPARK else [],
        )
        for method in filter(keep, METHODS)
        for engine in method.engines
    ]
    return pytest.mark.parametrize(("method", "protect"), cases, indirect=["protect"])


@pytest.fixture
def protect(request):
    """`Method.protect` on an engine, with the release in memory."""

    def run(method, table, *, shuffle=None, state=None, chunk_rows=64):
        if request.param is Engine.SPARK:
            rows = spark_source(request.getfixturevalue("spark"), table, chunk_rows)
        else:
            rows = nullcontext(LocalSource.of(table, chunk_rows=chunk_rows))
        with rows as source:
            return (
                Runner(method, shuffle=shuffle, state=state)
                .release(source, table.guarantees)
                .whole()
            )

    run.engine = request.param
    return run


def is_private(method):
    return issubclass(method, PrivateScheme)


def is_row_for_row(method):
    return method.pairs_rows


def has_fresh_noise(method):
    return method.later_rows in (Later.FRESH_NOISE, Later.SAME)


every_method = methods()


def covered_values(release):
    covered = release.guarantees[-1].protected
    return release.table.to_numpy([name for name in covered if name not in ("user", "time")])


def share_equal(one, other):
    return np.mean((one == other)[~np.isnan(one)])


def most_equal(method):
    """The share of values on which two runs may agree. PRAM leaves most labels alone."""
    return 0.9 if method.func is ppdm.PRAM else 0.1


def rows_for(method, *size, **seed):
    return suiting(method.func, people(*size, **seed))


@every_method
def test_it_is_declared_in_full(method):
    assert getattr(ppdm, method.func.__name__) is method.func
    assert inspect.getdoc(method.func).splitlines()[0].endswith(".")
    assert all(option.help.endswith(".") for option in options_of(method.func).values())
    assert method().seed is None
    with pytest.raises(dataclasses.FrozenInstanceError):
        method().seed = 1


@every_method
def test_typed_options_give_the_same_method(method):
    made = method(seed=SEED)
    values = {option.flag: getattr(made, name) for name, option in options_of(method.func).items()}
    texts = {flag: str(value) for flag, value in values.items() if value is not None}
    assert from_text(method.func, texts) == made


@every_method
def test_a_bad_option_is_refused_by_name(method):
    for name, option in options_of(method.func).items():
        with pytest.raises(ppdm.UsageError, match=f"^{option.flag} must be"):
            method(**{name: object()})


@every_method
def test_the_input_is_untouched(method):
    table = rows_for(method)
    method().protect(table)
    assert_same_table(table, rows_for(method))


@every_method
def test_a_header_that_is_announced_is_the_releases(method):
    table = rows_for(method).drop("name")
    header = method().protect(table).table.header
    # Labels that no released row has may leave it.
    announced = None if method.func.makes_labels else method().output_header(table.header)
    for one, other in zip((announced or header).attributes, header.attributes, strict=True):
        assert replace(one, labels=other.labels) == other and set(other.labels) <= set(one.labels)
    assert header.relation == f"people-{method.func.name}"


@on_each_engine(is_row_for_row)
def test_the_guarantee_names_exactly_what_was_left(method, protect):
    table = rows_for(method)
    release = protect(method(), table)
    (guarantee,) = release.guarantees
    old, new = (
        x.to_pandas().astype(object) for x in (table.take(release.source_rows), release.table)
    )
    names = release.table.header.names
    same = [name for name in names if name in old and old[name].equals(new[name])]
    assert list(guarantee.unchanged) == same
    assert sorted(guarantee.unchanged + guarantee.protected) == sorted(names)
    assert not guarantee.seeded


@pytest.mark.slow
@on_each_engine()
def test_unseeded_runs_differ(method, protect):
    # Many rows, since two shuffles of a few groups often put the same group in a place.
    one, other = (covered_values(protect(method(), rows_for(method, 900))) for _ in range(2))
    # New rows' labels, wide bands, and centres that were clipped to a bound, agree by chance.
    is_coarse = not method.func.pairs_rows or method.func is ppdm.Generalisation
    assert share_equal(one, other) < (0.7 if is_coarse else most_equal(method))


@on_each_engine()
def test_a_seed_repeats_a_run_under_any_chunk_size(method, protect):
    seeded = method(seed=SEED)
    expected = seeded.protect(rows_for(method))
    for chunk_rows in [7] if protect.engine is Engine.SPARK else [1, 7, 64]:
        chunked = protect(seeded, rows_for(method), chunk_rows=chunk_rows)
        assert_same_table(chunked.table, expected.table)
        assert chunked.guarantees == expected.guarantees


@every_method
def test_the_seed_is_never_written(method, tmp_path):
    seeded = method(seed=SEED)
    release = seeded.protect(rows_for(method))
    ppdm.write(release, tmp_path / "out.arff")
    written = (tmp_path / "out.arff").read_bytes()
    assert b"seeded: for experiments, do not publish" in written
    for content in (written, release.state.to_bytes(), repr(seeded).encode()):
        assert str(SEED).encode() not in content


@every_method
def test_the_guarantee_survives_json(method):
    (guarantee,) = method().protect(rows_for(method)).guarantees
    assert ppdm.Guarantee.from_dict(json.loads(json.dumps(guarantee.to_dict()))) == guarantee


@on_each_engine(is_row_for_row)
def test_shuffled_rows_stay_whole(method, protect):
    table, seeded = rows_for(method), method(seed=1)
    kept, shuffled = seeded.protect(table, shuffle=False), protect(seeded, table, shuffle=True)
    assert kept.guarantees[0].order_kept and not shuffled.guarantees[0].order_kept
    assert sorted(shuffled.source_rows) == list(kept.source_rows) != list(shuffled.source_rows)
    if not method.func.suppresses_rows:
        assert list(kept.source_rows) == list(range(len(table)))
    assert_same_table(shuffled.table.take(np.argsort(shuffled.source_rows)), kept.table)


@on_each_engine()
def test_sparse_rows_and_weights_give_the_same_release(method, protect):
    dense = dataclasses.replace(rows_for(method).drop("name"), weights=np.linspace(0.5, 1, 90))
    sparse = dataclasses.replace(dense, columns=Columns({}, csr_array(dense.to_numpy())))
    expected, actual = method(seed=1).protect(dense), protect(method(seed=1), sparse)
    assert_same_table(actual.table, expected.table)
    if is_private(method.func):
        assert any("Row weights are ignored" in one for one in actual.guarantees[0].caveats)
        assert actual.table.weights is None or method.func is ppdm.DPKMeans
        return
    np.testing.assert_array_equal(actual.table.weights, dense.weights[actual.source_rows])
    assert any("Row weights are left as they were" in one for one in actual.guarantees[0].caveats)


@on_each_engine(has_fresh_noise)
def test_later_rows_are_the_same_one_at_a_time(method, protect, tmp_path):
    seeded, later = method(seed=SEED), rows_for(method, 12, seed=1)
    seeded.protect(rows_for(method)).state.save(tmp_path / "state")
    state = ppdm.State.load(tmp_path / "state")
    together = protect(seeded, later, state=state, shuffle=False).table
    for row in range(len(later)):
        source = LocalSource.of(later.take([row]), first_row=row)
        alone = Runner(seeded, state=state).release(source)
        assert_same_table(alone.whole().table, together.take([row]))


@on_each_engine(has_fresh_noise)
def test_later_rows_never_get_the_first_rows_noise(method, protect):
    seeded = method(seed=SEED)
    first = seeded.protect(rows_for(method))
    again = protect(seeded, rows_for(method), state=first.state)
    assert share_equal(covered_values(first), covered_values(again)) < most_equal(method)


@every_method
def test_a_state_fits_only_its_own_method_and_header(method):
    state = method().fit(rows_for(method))
    swapped = suiting(method.func, people().keep([0, 2, 1, 3, 4]))
    with pytest.raises(ppdm.DataError, match="is 'pay', not 'age'"):
        method().protect(swapped, state=state)
    with pytest.raises(ppdm.UsageError, match="fitted by another"):
        method().protect(rows_for(method), state=dataclasses.replace(state, method="another"))


@every_method
def test_chained_methods_list_their_guarantees(method):
    first = ppdm.AdditiveNoise(attributes="age,pay,debt", keep="first-last").protect(
        rows_for(method)
    )
    chained = method().protect(first.table)
    # An earlier Guarantee would give the exact number of rows.
    earlier = [] if is_private(method.func) else ["noise"]
    assert [one.method for one in chained.guarantees] == [*earlier, method.func.name]
    assert chained.table.take(slice(5)).guarantees == ()


@methods(lambda method: method.is_formal and method.pairs_rows)
def test_rows_leave_a_formal_method_shuffled(method):
    table = rows_for(method)
    assert np.any(np.diff(method().protect(table).source_rows) < 0)
    kept = method(keep_order=True).protect(table)
    assert np.all(np.diff(kept.source_rows) > 0) and kept.guarantees[0].order_kept


@every_method
def test_rows_from_a_seeded_state_are_marked(method, tmp_path):
    table = rows_for(method)
    for seed in None, SEED:
        method(seed=seed).fit(table).save(tmp_path / "state", force=True)
        later = method().protect(table, state=ppdm.State.load(tmp_path / "state"))
        assert later.guarantees[0].seeded is (seed is not None)
