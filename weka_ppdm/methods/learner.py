"""A learner, which releases a model in place of rows, and that model."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, Tabular, require_table, rows_under
from weka_ppdm.runner import settings, stamps, tables
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.scheme import Fit, Scheme
from weka_ppdm.support.errors import UsageError, quoted

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


@dataclass(frozen=True, kw_only=True)
class Learner(Scheme[Fit]):
    """Here `header` is the model's own, and `rows` have its attributes but the class."""

    # Whether its class may be a number or a date. `chances` then has one column, of values.
    takes_numeric_class: ClassVar[bool] = False

    def fit(self, table: "Tabular | DataFrame") -> "Model":
        """Learn a model from `table`, which may be a pandas, polars or Spark DataFrame."""
        return self.model_of(tables.fit(Runner(self), table))

    @classmethod
    def is_clusterer(cls) -> bool:
        return cls.weka_package == "weka.clusterers"

    @classmethod
    def model_of(cls, state: State) -> "Model":
        learner = settings.from_text(cls, {}, state)
        settings.check_fit(learner, state)
        learner.restored(state)
        return Model(**vars(state), learner=learner)

    @classmethod
    def opened(cls, content: bytes, name: str) -> "Model":
        """The model whose `to_bytes` gave `content`."""
        return cls.model_of(State.from_bytes(content, name))

    @abstractmethod
    def chances(self, fit: Fit, rows: Table) -> Floats:
        """Rows x classes."""

    def likeliest(self, fit: Fit, rows: Table) -> Integers:
        return np.asarray(self.chances(fit, rows).argmax(axis=1))

    def target(self, fit: Fit, header: Header) -> Attribute:
        """What is predicted."""
        assert header.class_index is not None
        return header.attributes[header.class_index]

    def inputs(self, fit: Fit, header: Header) -> tuple[Attribute, ...]:
        """What rows must have, with the labels that it knows."""
        return tuple(x for at, x in enumerate(header.attributes) if at != header.class_index)

    @abstractmethod
    def described(self, fit: Fit, header: Header) -> str:
        """The model, for people to read."""

    def graph(self, fit: Fit, header: Header) -> str:
        """The model as DOT, if it is a tree that the Explorer can draw."""
        return ""


@dataclass(frozen=True, eq=False, repr=False)
class Model(State):
    """A fitted learner. It finds attributes by name, and labels by their text."""

    learner: Learner[Any] = field(kw_only=True)

    @property
    def secret(self) -> bool:
        """A private model may be published."""
        return self.seeded or self.learner.cost is None or self.learner.is_experiment

    @cached_property
    def fitted(self) -> Any:
        return self.learner.restored(self)

    @property
    def guarantee(self) -> Guarantee:
        return stamps.of_fit(self.learner, self.fitted, self.header, self.seeded)

    @property
    def target(self) -> Attribute:
        return self.learner.target(self.fitted, self.header)

    @property
    def inputs(self) -> tuple[Attribute, ...]:
        return self.learner.inputs(self.fitted, self.header)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.labels

    def probabilities(self, table: Tabular) -> Floats:
        """Rows x `classes`. The table needs no class attribute."""
        if self.target.kind is not Kind.NOMINAL:
            raise UsageError(f"The class {quoted(self.target.name)} has values, and no labels.")
        return self.learner.chances(self.fitted, self.aligned(table))

    def likeliest(self, table: Tabular) -> Integers:
        """For each row, a place in `classes`."""
        return self.learner.likeliest(self.fitted, self.aligned(table))

    def values(self, table: Tabular) -> Floats:
        """For each row, the number that it predicts. A date is in milliseconds since 1970."""
        if self.target.kind is Kind.NOMINAL:
            raise UsageError(f"The class {quoted(self.target.name)} has labels, and no values.")
        return self.learner.chances(self.fitted, self.aligned(table))[:, 0]

    def predict(self, table: Tabular) -> list[str] | list[float]:
        if self.target.kind is not Kind.NOMINAL:
            return list(map(float, self.values(table)))
        return list(map(self.classes.__getitem__, self.likeliest(table)))

    def aligned(self, table: Tabular) -> Table:
        return rows_under(self.header.without_class(), require_table(table, "A model"))

    def __str__(self) -> str:
        return f"{self.learner.described(self.fitted, self.header)}\n\n{self.guarantee}"
