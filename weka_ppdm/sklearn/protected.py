"""An estimator that learns from a release of its training rows."""

# ruff: noqa: N803

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import sklearn.utils
from sklearn.base import clone
from sklearn.utils.metaestimators import available_if

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.table import Table, column_for
from weka_ppdm.methods.learner import Learner
from weka_ppdm.methods.method import Method
from weka_ppdm.runner.scheme import Later
from weka_ppdm.runner.tables import typed_for
from weka_ppdm.sklearn.adapter import Adapter, without_rows
from weka_ppdm.support.errors import DataError, UsageError


def _if_it_has(name: str) -> Callable[[Any], Any]:
    def has(own: Any) -> bool:
        return hasattr(getattr(own, "estimator_", own.estimator), name)

    return available_if(has)  # type: ignore[no-any-return]


class Protected(Adapter):
    """Protects X and y together, and fits a copy of `estimator` on the release, as `estimator_`.

    Rows to predict for are the method's later rows. Each fit is a new release, so each fold of a
    cross-validation spends epsilon again. Unless the method is differentially private, what is
    fitted is as secret as the raw data.
    """

    def __init__(self, method: Method[Any], estimator: Any) -> None:
        self.method = method
        self.estimator = estimator

    def fit(self, X: Any, y: Any = None) -> Self:
        method = _usable(self.method)
        table = self.training_table(X, y, self._estimator_type)
        # An estimator may keep its rows, whose order would be the map to the raw ones.
        release = method.protect(table, shuffle=not getattr(method, "keep_order", False))
        rows, y = self.target_.split(release.table) if self.target_ else (release.table, None)
        self.estimator_ = clone(self.estimator).fit(self.features_.like_given(rows), y)
        self.method_, self.state_ = method, without_rows(release.state, method)
        self.released_ = rows.header
        self.guarantee_ = release.guarantees[-1]
        return self

    @_if_it_has("predict")
    def predict(self, X: Any) -> Any:
        return self._asked("predict", X)

    @_if_it_has("predict_proba")
    def predict_proba(self, X: Any) -> Any:
        return self._asked("predict_proba", X)

    @_if_it_has("predict_log_proba")
    def predict_log_proba(self, X: Any) -> Any:
        return self._asked("predict_log_proba", X)

    @_if_it_has("decision_function")
    def decision_function(self, X: Any) -> Any:
        return self._asked("decision_function", X)

    @_if_it_has("score")
    def score(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Against the raw y, so it is not private."""
        return self._asked("score", X, y, **params)

    @property
    def classes_(self) -> Any:
        return self.estimator_.classes_

    def _asked(self, name: str, given: Any, *arguments: Any, **params: Any) -> Any:
        rows = self._as_later_rows(self.later_table(given))
        answer = getattr(self.estimator_, name)
        return answer(self.features_.like_given(rows), *arguments, **params)

    def _as_later_rows(self, table: Table) -> Table:
        """Without their y, which would otherwise show through the group that they get."""
        table = typed_for(self.target_.blank_in(table) if self.target_ else table, self.state_)
        unused = [name for name in table.header.names if name not in self.state_.header.positions]
        rows = self.method_.protect(
            table, drop=unused or None, shuffle=False, state=self.state_
        ).table
        if len(rows) != len(table):
            raise DataError("Rows over max_rows would get no prediction. Set train_only.")
        columns = [column_for(one, rows) for one in self.released_.attributes]
        return Table(self.released_, Columns.of(columns))

    @property
    def _estimator_type(self) -> Any:
        """scikit-learn 1.5 has no tags to tell it by, and asks for this."""
        if not hasattr(sklearn.utils, "get_tags"):
            return getattr(self.estimator, "_estimator_type", None)
        return sklearn.utils.get_tags(self.estimator).estimator_type

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), sklearn.utils.get_tags(self.estimator)
        tags.estimator_type = inner.estimator_type
        tags.classifier_tags = inner.classifier_tags and replace(
            inner.classifier_tags, multi_label=False
        )
        tags.regressor_tags = inner.regressor_tags and replace(inner.regressor_tags)
        tags.target_tags.required = inner.target_tags.required
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        return tags


def _usable(method: object) -> Method[Any]:
    """It refuses before anything is spent."""
    if isinstance(method, Learner):
        raise UsageError(f"{method.name} gives a model, and no rows to fit. Use as_estimator.")
    if not isinstance(method, Method):
        raise UsageError(f"Protected takes a method first, such as Mondrian(k=5), not {method!r}.")
    if method.later_rows is Later.REFUSED and getattr(method, "later", None) != "pass":
        raise UsageError(
            f'{method.name} cannot protect rows to predict for. Give it later="pass" to use them '
            "as they are."
        )
    return method.for_mining()
