"""The learners as classifiers, regressors and clusterers."""

# ruff: noqa: N803

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, ClusterMixin, RegressorMixin

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.learner import Learner
from weka_ppdm.sklearn.adapter import Adapter, without_rows
from weka_ppdm.support.errors import UsageError


def as_estimator(learner: Learner[Any], *, regression: bool = False) -> "LearnerEstimator":
    """A classifier or a clusterer, or with `regression` one that predicts numbers.

    Each fit spends the learner's epsilon again, as each fold of a cross-validation does.
    """
    _check(learner)
    if regression and not learner.takes_numeric_class:
        raise UsageError(f"{learner.name} cannot predict numbers. Use DPBoost.")
    if learner.is_clusterer():
        return LearnerClusterer(learner)
    return LearnerRegressor(learner) if regression else LearnerClassifier(learner)


def _check(learner: object) -> None:
    if not isinstance(learner, Learner):
        raise UsageError(
            f"as_estimator takes a learner, such as DPTree(epsilon=1), not {learner!r}. A method "
            "that releases rows goes in Protected."
        )


class LearnerEstimator(Adapter):
    """`model_` is the learner's own model, and `guarantee_` says what that gives away."""

    kind: ClassVar[str]

    def __init__(self, method: Learner[Any]) -> None:
        self.method = method

    def fit(self, X: Any, y: Any = None) -> Self:
        _check(self.method)
        model = self.method.fit(self.training_table(X, y, self.kind))
        self.model_ = without_rows(model, self.method)
        self.guarantee_ = self.model_.guarantee
        return self


class LearnerClassifier(ClassifierMixin, LearnerEstimator):  # type: ignore[misc]
    kind = "classifier"

    @property
    def classes_(self) -> NDArray[Any]:
        """Those of the model. One that was too rare to be shown is not among them."""
        return self._classes()[0]

    def predict_proba(self, X: Any) -> Floats:
        rows = self.later_table(X)
        chances = self.model_.probabilities(rows)[:, self._classes()[1]]
        chances[chances.sum(axis=1) == 0] = 1
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _classes(self) -> tuple[NDArray[Any], Integers]:
        assert self.target_ is not None
        return self.target_.classes(self.model_.classes)


class LearnerRegressor(RegressorMixin, LearnerEstimator):  # type: ignore[misc]
    kind = "regressor"

    def predict(self, X: Any) -> Floats:
        rows = self.later_table(X)
        return np.asarray(self.model_.values(rows))


class LearnerClusterer(ClusterMixin, LearnerEstimator):  # type: ignore[misc]
    """It keeps no `labels_`, since the cluster of a given row is not private."""

    kind = "clusterer"

    @property
    def cluster_centers_(self) -> Floats:
        return np.asarray(self.model_.centroids)

    def predict(self, X: Any) -> Integers:
        rows = self.later_table(X)
        return np.asarray(self.model_.likeliest(rows), np.int64)

    def fit_predict(self, X: Any, y: Any = None) -> Integers:
        return self.fit(X).predict(X)
