"""The estimators, as scikit-learn and its users call them."""

# ruff: noqa: N803, N806

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier, is_regressor
from sklearn.cluster import KMeans
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import weka_ppdm as ppdm
from tests.frames import patients
from weka_ppdm.methods.registry import LEARNERS, METHODS
from weka_ppdm.sklearn import Protected, as_estimator

BOUNDS = {"age": (18, 90), "bmi": (10, 45), "seen": ("2020-01-01", "2023-01-01")}
LABELS = {"town": ["Ely", "Bath", "York"], "grade": ["low", "high"], "outcome": ["ill", "well"]}
OPTIONS = {
    "dp-synthetic": {"epsilon": 10, "later": "pass"},
    "local-dp": {"epsilon": 50, "bounds": BOUNDS, "labels": LABELS},
    "generalise": {"quasi": "age,town"},
    "suppress": {"quasi": "town,grade,smoker"},
    "cloak": {"k": 3},
    "geo-noise": {"epsilon": 0.05},
    "noisy-bayes": {"filter": "AdditiveNoise -seed 0"},
    **{name: {"epsilon": 20} for name in ("dp-bayes", "dp-tree", "dp-boost", "dp-kmeans")},
}
RELEASING = [one for one in METHODS if one not in LEARNERS]


def made(declaration):
    scheme = declaration(**OPTIONS.get(declaration.name, {}))
    return replace(scheme, seed=0) if hasattr(scheme, "seed") else scheme


def rows_for(declaration=None):
    if declaration in (ppdm.TrajectoryCloak, ppdm.GeoNoise):
        random, numbers = np.random.default_rng(0), np.arange(600)
        users, east = [f"Smith {x % 30}" for x in numbers], numbers % 2
        x, y = random.normal(5000 + 9000 * east, 300), random.normal(5000, 300, 600)
        return pd.DataFrame({"user": users, "time": numbers // 30, "x": x, "y": y}), east
    frame = patients()
    return frame.drop(columns="outcome"), frame.outcome


def encoded(estimator):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    labels = make_column_selector("^(?!user)", dtype_exclude=["number", "datetime"])
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), labels),
    )
    return make_pipeline(columns, estimator)


class Recorder(ClassifierMixin, BaseEstimator):
    """It keeps its rows, and predicts the rows that it is given."""

    def fit(self, X, y):
        self.X_, self.y_ = X, y
        return self

    def predict(self, X):
        return X


@pytest.mark.parametrize("declaration", RELEASING)
def test_every_method_learns_from_a_dataframe_and_pickles_no_row(declaration):
    X, y = rows_for(declaration)
    rows = 397
    fitted = Protected(made(declaration), encoded(LogisticRegression())).fit(X[:rows], y[:rows])
    stored = pickle.dumps(fitted)
    opened = pickle.loads(stored)
    assert opened.score(X[rows:], y[rows:]) > (0.35 if declaration is ppdm.TrajectoryCloak else 0.6)
    assert opened.predict(X[-1:])[0] in set(y)
    assert opened.predict_proba(X[rows:]).tolist() == fitted.predict_proba(X[rows:]).tolist()
    assert b"Smith" not in stored
    # These hold each attribute's values apart from the others', in rising order within a cell.
    by_rank = {"ranked", "bin_lows", "bin_widths"}
    by_row = {name for name, one in opened.state_.arrays.items() if rows in one.shape}
    assert by_row <= by_rank
    if declaration in (ppdm.TrajectoryCloak, ppdm.GeoNoise):
        assert not any(value.tobytes() in stored for value in X.x.to_numpy())


@pytest.mark.parametrize("declaration", LEARNERS)
def test_every_learner_takes_a_dataframe(declaration):
    X, y = rows_for()
    stored = pickle.dumps(clone(as_estimator(made(declaration))).fit(X[:400], y[:400]))
    opened = pickle.loads(stored)
    assert b"Smith" not in stored and opened.guarantee_.method == declaration.name
    assert len(opened.predict(X[:1].assign(town=None))) == 1
    if is_classifier(opened):
        assert opened.score(X[400:], y[400:]) > 0.7
    else:
        assert opened.cluster_centers_.shape == (2, 2) and set(opened.predict(X)) == {0, 1}


def test_y_follows_its_row_through_a_shuffle():
    X, y = rows_for()
    seen = Protected(ppdm.AdditiveNoise(attributes="bmi"), Recorder()).fit(X, y).estimator_
    assert ((seen.X_.age > 54) == (seen.y_ == "ill")).all()
    assert seen.X_.age.tolist() != X.age.tolist() and sorted(seen.X_.age) == sorted(X.age)
    assert seen.X_.index.tolist() == list(range(len(X)))


def test_y_is_protected_with_x():
    X, y = rows_for()
    method = ppdm.PRAM(attributes="outcome", retain=0.6, seed=0)
    fitted = Protected(method, Recorder()).fit(X, y)
    assert 0.5 < np.mean((fitted.estimator_.X_.age > 54) == (fitted.estimator_.y_ == "ill")) < 0.95
    assert fitted.guarantee_.protected == ("outcome",)


@pytest.mark.parametrize("given", [pd.DataFrame, pl.from_pandas], ids=["pandas", "polars"])
def test_the_estimator_gets_the_kind_of_x_that_was_given(given):
    X, y = rows_for()
    X = given(X.drop(columns="name"))
    fitted = Protected(ppdm.AdditiveNoise(train_only=True), Recorder()).fit(X, y)
    later = fitted.predict(X[list(X.columns)[::-1]])
    assert type(later) is type(X) and list(later.columns) == list(X.columns)
    for name in ("town", "smoker"):
        assert later[name].dtype == fitted.estimator_.X_[name].dtype == X[name].dtype
    for name in X.columns:
        pairs = zip(later[name], X[name], strict=True)
        assert all(a == b or (pd.isna(a) and pd.isna(b)) for a, b in pairs), name


@pytest.mark.parametrize("rare", ["rare-and-long", 77])
def test_a_private_estimator_does_not_hold_a_rare_class(rare):
    X, y = rows_for()
    y = np.array([rare, *(y[1:] if isinstance(rare, str) else (y[1:] == "ill") * 8 + 2)])
    synthetic = Protected(made(ppdm.DPSynthetic), encoded(LogisticRegression()))
    for estimator in (as_estimator(made(ppdm.DPNaiveBayes)), synthetic):
        estimator.fit(X, y)
        assert set(estimator.classes_) - {"other"} == set(y[1:])
        assert estimator.predict_proba(X).shape[1] == len(estimator.classes_)
        assert b"rare-and-long" not in pickle.dumps(estimator)


def test_the_names_of_people_with_several_rows_are_not_kept():
    X, y = rows_for()
    X["name"] = [f"Person {number // 3} Smith" for number in range(len(X))]
    for method in (
        ppdm.AdditiveNoise(),
        ppdm.AdditiveNoise(person="name"),
        ppdm.Mondrian(person="name"),
    ):
        fitted = Protected(method, encoded(LogisticRegression())).fit(X, y)
        assert b"Smith" not in pickle.dumps(fitted) and len(fitted.predict(X)) == len(X)


def test_a_persons_key_may_be_a_number():
    X, y = rows_for()
    X = X.assign(name=np.arange(len(X)) // 3, age=50)
    X.iloc[0, X.columns.get_loc("age")] = 20
    method = ppdm.AdditiveNoise(person="name", attributes="age")
    later = Protected(method, Recorder()).fit(X[:300], y[:300]).predict(X[300:306])
    assert "name" not in later and later.age.nunique() == 2


@pytest.mark.parametrize("levels", [["patient_id"], ["patient_id", "visit"]])
def test_an_index_that_repeats_people_is_not_passed_over(levels):
    X, y = rows_for()
    person, visit = np.divmod(np.arange(len(X)), 3)
    X = X.drop(columns="name").assign(patient_id=10_000 + 7 * person, visit=visit).set_index(levels)
    for formal in (Protected(ppdm.Mondrian(), Recorder()), as_estimator(made(ppdm.DPTree))):
        with pytest.raises(ppdm.PPDMError, match=r"several rows: 'patient_id'.*reset_index"):
            formal.fit(X, y)
        assert not set(levels) & set(formal.fit(X[::3], y[::3]).guarantee_.protected)
        formal.set_params(method__person="none").fit(X, y)
    seen = Protected(ppdm.AdditiveNoise(), Recorder()).fit(X, y).estimator_.X_
    assert list(seen) == list(X) and seen.index.tolist() == list(range(len(X)))


@pytest.mark.filterwarnings("ignore:A column-vector y")
def test_a_y_of_one_column_keeps_the_name_that_makes_it_sensitive():
    X, y = rows_for()
    fitted = Protected(ppdm.Mondrian(), Recorder()).fit(X, y.to_frame("diagnosis"))
    assert fitted.guarantee_.privacy_model.mixed == ("diagnosis",)


def test_a_search_sets_options_and_leaves_the_method_alone():
    X, y = load_iris(return_X_y=True)
    learner = ppdm.DPNaiveBayes(epsilon=1, bounds=(0, 8), labels={"target": list("012")}, seed=0)
    grid = {"learnerclassifier__method__epsilon": [0.01, 50]}
    search = GridSearchCV(make_pipeline(as_estimator(learner)), grid, cv=3).fit(X, y)
    assert search.best_estimator_[0].guarantee_.parameters["epsilon"] == 50
    assert search.best_score_ > 0.8 and learner.epsilon == 1
    model = Protected(ppdm.AdditiveNoise(seed=0), LogisticRegression(max_iter=999))
    grid = {"method__variance": [25, 0.01], "estimator__C": [10]}
    assert GridSearchCV(model, grid, cv=3).fit(X, y).best_params_["method__variance"] == 0.01


def test_regressors_and_clusterers():
    X, _ = rows_for()
    boost = as_estimator(made(ppdm.DPBoost), regression=True)
    for one in (boost, Protected(ppdm.AdditiveNoise(seed=0), encoded(Ridge()))):
        assert is_regressor(one) and cross_val_score(one, X, X.age * 2.5, cv=2).min() > 0.4
    points = load_iris().data
    clusterer = Protected(ppdm.AdditiveNoise(seed=0), KMeans(3, random_state=0)).fit(points)
    assert set(clusterer.predict(points)) == {0, 1, 2} and not hasattr(clusterer, "predict_proba")


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda X, y: Protected(ppdm.DPSynthetic(epsilon=1), Ridge()).fit(X, y), 'later="pass"'),
        (lambda X, y: Protected(made(ppdm.DPKMeans), Ridge()).fit(X, y), "Use as_estimator"),
        (lambda X, y: Protected(Ridge(), ppdm.PRAM()).set_params(method="k").fit(X, y), "first"),
        (lambda X, y: as_estimator(made(ppdm.DPTree)).fit(pa.table(X), y), "Make it a pandas"),
        (lambda X, y: as_estimator(ppdm.PRAM()), "goes in Protected"),
        (lambda X, y: as_estimator(made(ppdm.DPTree), regression=True), "Use DPBoost"),
        (lambda X, y: as_estimator(made(ppdm.DPTree)).set_params(method__epsilom=1), "'epsilon'"),
        (lambda X, y: as_estimator(made(ppdm.DPTree)).set_params(method__epsilon=-1), "must be"),
        (lambda X, y: as_estimator(made(ppdm.DPTree)).fit(X, y.mask(X.smoker)), "gaps"),
        (lambda X, y: Protected(ppdm.PRAM(), Recorder()).fit(X, y).predict(X[["age"]]), "lacks"),
    ],
)
def test_mistakes_are_named(attempt, words):
    with pytest.raises(ppdm.PPDMError, match=words):
        attempt(*rows_for())


FRESH_NOISE = dict.fromkeys(
    ["check_methods_sample_order_invariance", "check_methods_subset_invariance"],
    "Rows to predict for get fresh noise.",
)
GROUPS = {
    "check_estimators_nan_inf": "A gap in a later row gets its group's value.",
    "check_fit2d_1sample": "One row is refused, in words about k.",
}
NO_LABELS = {"check_clustering": "It keeps no labels_, since a row's cluster is not private."}
# The checks' tables have a few dozen rows, of any range.
LAX = {"epsilon": 100, "bounds": "data", "seed": 0}


@pytest.mark.slow
@pytest.mark.skipif(sklearn.__version__.startswith("1.5."), reason="1.5 takes no expected failures")
@pytest.mark.parametrize(
    ("estimator", "expected"),
    [
        (Protected(ppdm.AdditiveNoise(variance=0.001, seed=0), LogisticRegression()), FRESH_NOISE),
        (Protected(ppdm.AdditiveNoise(variance=0.001, seed=0), Ridge()), FRESH_NOISE),
        (Protected(ppdm.Mondrian(k=2, seed=0), LogisticRegression()), GROUPS),
        (as_estimator(ppdm.DPNaiveBayes(**LAX)), {}),
        (as_estimator(ppdm.DPBoost(**LAX), regression=True), {}),
        (as_estimator(ppdm.DPKMeans(**LAX)), NO_LABELS),
    ],
)
def test_scikit_learns_own_checks(estimator, expected):
    results = check_estimator(estimator, expected_failed_checks=expected, on_skip=None)
    assert {one["check_name"] for one in results if one["status"] == "xfail"} == set(expected)
