"""What WEKA asks of any filter, and what its own schemes do with one."""

import itertools
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.support import assert_same_table
from tests.tables import people, suiting
from tests.weka.filters import (
    FILTERS,
    SEED,
    WITHOUT_STRINGS,
    distributions,
    each,
    every_filter,
    every_scheme,
    filtered,
    first_batch,
    in_python,
    java,
    java_scheme,
    next_batch,
    numbers,
    numbers_for,
    rows_of,
    sample,
    saved,
    table_of,
    weighted,
)
from weka_ppdm import PRAM, AdditiveNoise, Attribute, GuardedRD, Header, RankSwapping, Table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Kind
from weka_ppdm.data.options import options_of
from weka_ppdm.jvm import runtime
from weka_ppdm.methods.differential.base import PrivateScheme
from weka_ppdm.runner.scheme import Later

J48 = "weka.classifiers.trees.J48"


def every_kind(method):
    """`numbers()` with weights, and with a column of each other kind that the method accepts."""
    table = weighted(numbers())
    visits = [people().take(rows).keep([0, 1]) for rows in (slice(2), slice(7, 4, -1))]
    nested = replace(visits[0].header, relation="visits")
    visits = [replace(visit, header=nested) for visit in visits]
    extras = [
        (Attribute("note", Kind.STRING, weight=0.5), ["Zoë 😀", None, "", "it's\n?"], object),
        (Attribute("seen", Kind.DATE, date_pattern="yyyy-MM-dd"), [864e5, np.nan, 0], float),
        (Attribute("visits", Kind.RELATIONAL, nested=nested), [*visits, None], object),
    ]
    extras = [extra for extra in extras if extra[0].kind in method.accepts]
    columns = [np.fromiter(itertools.cycle(cells), kind, len(table)) for _, cells, kind in extras]
    header = Header("kinds", (*(extra[0] for extra in extras), *table.header.attributes))
    return suiting(method, Table(header, Columns.of([*columns, *table.columns]), table.weights))


@every_scheme
def test_wekas_checks_of_options_and_tooltips_pass(method):
    options = java("weka.core.CheckOptionHandler")
    options.setOptionHandler(java_scheme(method))
    options.setUserOptions(java_scheme(method).getOptions())
    editor = java("weka.core.CheckGOE")
    editor.setObject(java_scheme(method))
    for check in (options, editor):
        check.doTests()
        assert check.getSuccess()
    serialization = runtime.java_class("weka.core.SerializationHelper")
    assert serialization.hasUID(java_scheme(method).getClass())


@every_scheme
def test_options_are_listed_and_reset(method):
    scheme = java_scheme(method)
    options = runtime.java_class("java.util.Collections").list(scheme.listOptions())
    listed = {option.name() for option in options}
    assert listed >= {option.flag for option in options_of(method).values()}
    scheme.setOptions([])
    assert list(scheme.getOptions()) == list(type(scheme)().getOptions())
    assert "-seed" not in list(scheme.getOptions())


@every_filter
def test_the_input_is_untouched_and_a_filter_can_be_used_again(method):
    table, scheme = every_kind(method), java_scheme(method)
    rows = rows_of(table)
    at_once = scheme.setInputFormat(rows)
    assert at_once == scheme.isOutputFormatDefined()
    announced = scheme.getOutputFormat() if at_once else None
    once = runtime.java_class("weka.filters.Filter").useFilter(rows, scheme)
    announced = announced if at_once else scheme.getOutputFormat()
    assert_same_table(table_of(rows), table)
    assert once.equalHeaders(announced) and once.classAttribute() == rows.classAttribute()
    assert once.relationName() == announced.relationName() == f"kinds-{method.name}"
    assert_same_table(first_batch(scheme, table), table_of(once))


@every_filter
def test_every_kind_of_value_gets_what_python_gives_it(method):
    table, scheme = every_kind(method), java_scheme(method)
    release, output = in_python(sample(method), table), first_batch(scheme, table)
    assert_same_table(output, release.table)
    assert scheme.guarantee() == str(release.guarantees[-1])


@every_filter
def test_what_is_not_covered_is_unharmed_or_left_out_in_every_batch(method):
    table, scheme = every_kind(method), java_scheme(method)
    release = in_python(sample(method), table)
    guarantee = release.guarantees[-1]
    covered = guarantee.protected
    for batch, rows in [(first_batch, table), (next_batch, table.take(np.arange(11, 0, -1)))]:
        output = batch(scheme, rows)
        if issubclass(method, PrivateScheme):
            assert output.header.names == covered
            continue
        if batch is first_batch:
            rows = rows.take(release.source_rows)
        assert_same_table(output.drop(covered), rows.keep(rows.header.find(guarantee.unchanged)))


@every_filter
def test_sparse_rows_get_what_dense_ones_do(method):
    dense = weighted(numbers_for(method))
    sparse = replace(dense, columns=Columns({}, csr_array(dense.to_numpy())))
    assert isinstance(rows_of(sparse).get(0), runtime.java_class("weka.core.SparseInstance"))
    one, other = java_scheme(method), java_scheme(method)
    assert_same_table(first_batch(one, sparse), first_batch(other, dense))
    assert_same_table(next_batch(one, sparse), next_batch(other, dense))


@every_filter
@pytest.mark.parametrize("size", [5, 30, 45])
def test_a_second_batch_of_any_size_gets_what_python_gives_it(method, size):
    first, second, scheme = (
        numbers_for(method, 30),
        numbers_for(method, size, seed=1),
        java_scheme(method),
    )
    first_batch(scheme, first)
    state = in_python(sample(method), first).state
    assert_same_table(next_batch(scheme, second), in_python(sample(method), second, state).table)


@every_filter
def test_first_rows_wait_for_their_batch_and_later_ones_do_not(method):
    rows, scheme = rows_of(numbers_for(method)), java_scheme(method)
    scheme.setInputFormat(rows)
    assert not any(scheme.input(row) for row in rows)
    assert not scheme.isOutputFormatDefined() or scheme.output() is None
    released = in_python(sample(method), numbers_for(method)).table
    assert scheme.batchFinished() and scheme.numPendingOutput() == len(released)
    assert scheme.input(rows.get(0)) and scheme.numPendingOutput() == 1


@each([method for method in FILTERS if method.later_rows is not Later.GENERALISED])
def test_without_a_seed_no_two_runs_agree(method):
    runs = [first_batch(java_scheme(method, seed=None), numbers_for(method)) for _ in range(2)]
    one, other = (run.to_numpy("group" if method is PRAM else "age")[:50] for run in runs)
    # Noise on a grid can fall on the same point twice, and so can a value that is top-coded.
    by_chance = 5 if issubclass(method, PrivateScheme | GuardedRD) else 0
    # These two choose among the values that there are.
    assert (one == other).sum() <= {PRAM: 45, RankSwapping: 15}.get(method, by_chance)


@every_filter
@pytest.mark.parametrize("seed", [SEED, None])
def test_multifilter_neither_sets_nor_replaces_the_seed(method, seed):
    chain = java("weka.filters.MultiFilter")
    chain.setFilters([java("weka.filters.AllFilter"), java_scheme(method, seed=seed)])
    output = first_batch(chain, numbers_for(method))
    assert ("seeded" in chain.getFilter(1).guarantee()) == (seed is not None)
    if seed is not None:
        assert_same_table(output, in_python(sample(method), numbers_for(method)).table)


@each(WITHOUT_STRINGS)
def test_filteredclusterer_runs_simplekmeans_on_the_release(method):
    table = numbers_for(method)
    table = replace(table, header=table.header.with_class(None))
    direct, model = java("weka.clusterers.SimpleKMeans"), java("weka.clusterers.FilteredClusterer")
    model.setFilter(java_scheme(method))
    model.setClusterer(java("weka.clusterers.SimpleKMeans"))
    model.buildClusterer(rows_of(table))
    release = in_python(sample(method), table)
    direct.buildClusterer(rows_of(release.table))
    later = in_python(sample(method), table, release.state).table
    assert model.getClusterer().getSquaredError() == direct.getSquaredError()
    np.testing.assert_array_equal(distributions(model, table), distributions(direct, later))


@each(WITHOUT_STRINGS)
def test_cross_validation_protects_each_fold_as_python_would(method):
    rows, folds = rows_of(weighted(numbers_for(method))), 3
    ours, by_hand = (java("weka.classifiers.Evaluation", rows) for _ in range(2))
    model = filtered(java_scheme(method), J48)
    ours.crossValidateModel(model, rows, folds, java("java.util.Random", 1))
    random = java("java.util.Random", 1)
    rows.randomize(random)
    rows.stratify(folds)
    for fold in range(folds):
        release = in_python(sample(method), table_of(rows.trainCV(folds, fold, random)))
        test = table_of(rows.testCV(folds, fold))
        # WEKA hides a test row's class from the model, and scores it by the true one.
        hidden = test.with_columns({test.header.class_index: np.full(len(test), np.nan)})
        later = in_python(sample(method), hidden, release.state).table
        later = later.with_columns({later.header.class_index: test.columns[-1]})
        tree = java(J48)
        tree.buildClassifier(rows_of(release.table))
        by_hand.evaluateModel(tree, rows_of(replace(later, weights=test.weights)))
    assert ours.rootMeanSquaredError() == by_hand.rootMeanSquaredError()
    assert ours.pctCorrect() == by_hand.pctCorrect()


@every_filter
@pytest.mark.parametrize("tested", [False, True])
def test_a_saved_model_holds_no_seed_and_no_string(method, tested):
    table = suiting(method, people() if Kind.STRING in method.accepts else numbers())
    model = filtered(java_scheme(method), "weka.classifiers.rules.ZeroR")
    assert str(SEED).encode() in saved(model)
    model.buildClassifier(rows_of(table))
    if tested:
        distributions(model, table.take(slice(3)))
    content = saved(model)
    assert str(SEED).encode() not in content and not re.search(rb"person \d", content)


@pytest.mark.slow
def test_threads_share_the_worker_and_get_their_own_rows():
    def run(number):
        method = FILTERS[number % len(FILTERS)]
        table = numbers_for(method, seed=number)
        assert_same_table(
            first_batch(java_scheme(method), table), in_python(sample(method), table).table
        )

    children = runtime.java_class("java.lang.ProcessHandle").current().children
    run(0)
    before = children().count()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(16)))
    assert children().count() == before


@each([AdditiveNoise, GuardedRD])
def test_the_header_of_a_table_without_suspects_is_known_at_once(method):
    assert java_scheme(method).setInputFormat(rows_of(numbers()))
