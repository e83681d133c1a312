"""What the estimators share: a method's options as parameters, and the reading of X and y."""

from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from weka_ppdm.data.options import option_named, options_of
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.scheme import Scheme
from weka_ppdm.sklearn.features import InputForm, repeating_index, table_of
from weka_ppdm.sklearn.target import Target
from weka_ppdm.support.errors import DataError

_PREFIX = "method__"

Kept = TypeVar("Kept", bound=State)


class Adapter(BaseEstimator):  # type: ignore[misc]
    """A method is frozen, so setting `method__epsilon` puts a new one in its place."""

    method: Any

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep)
        if deep and isinstance(self.method, Scheme):
            params |= {_PREFIX + x: getattr(self.method, x) for x in options_of(type(self.method))}
        return params

    def set_params(self, **params: Any) -> Self:
        options = {x: params.pop(x) for x in list(params) if x.startswith(_PREFIX)}
        super().set_params(**params)
        if options:
            declaration: type = type(self.method)
            names = (option_named(declaration, x.removeprefix(_PREFIX)).name for x in options)
            self.method = replace(self.method, **dict(zip(names, options.values(), strict=True)))
        return self

    def training_table(self, given: Any, y: Any, kind: str | None) -> Table:
        """X with y as its class. Only a classifier or a regressor has one."""
        for stale in {"guarantee_", "feature_names_in_"}.intersection(vars(self)):
            delattr(self, stale)
        table = table_of(given)
        self.features_, self.target_ = InputForm.of(given, table), None
        self.n_features_in_ = len(table.columns)
        if self.features_.named:
            self.feature_names_in_ = np.array(table.header.names, object)
        if kind in ("classifier", "regressor"):
            self.target_, table = Target.joined(table, y, classes=kind == "classifier")
        if (index := repeating_index(given, table)) is not None:
            self._check_people(table, index)
        return table

    def _check_people(self, table: Table, index: Table) -> None:
        """An index is no feature, but it can show that rows repeat people."""
        for attribute, column in zip(index.header.attributes, index.columns, strict=True):
            table = table.with_attribute(attribute, column)
        try:
            Runner(self.method).check_people(LocalSource.of(table))
        except DataError as error:
            raise DataError(f"{error} To name X's index, call its reset_index() first.") from None

    def later_table(self, given: Any) -> Table:
        check_is_fitted(self)
        return self.features_.later(given, type(self).__name__)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "guarantee_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.non_deterministic = getattr(self.method, "seed", None) is None
        return tags

    def _more_tags(self) -> dict[str, bool]:
        """For scikit-learn 1.5."""
        return {"allow_nan": True}


def without_rows(state: Kept, scheme: Scheme[Any]) -> Kept:
    """With no raw row, map to the raw rows or label of an identifier: estimators get passed on."""
    emptied = {name: state.arrays[name][..., :0].copy() for name in scheme.arrays_by_row}
    attributes = tuple(
        replace(one, labels=()) if one.name in state.withheld else one
        for one in state.header.attributes
    )
    labels = {name: own for name, own in state.labels.items() if name not in state.withheld}
    header = replace(state.header, attributes=attributes)
    return replace(state, header=header, arrays={**state.arrays, **emptied}, labels=labels)
