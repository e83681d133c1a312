"""The cooperative tree as a classifier, for Python and for WEKA."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats, is_known
from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind
from weka_ppdm.data.models import PrivacyModel, Withdrawn
from weka_ppdm.data.options import check_options, option, options_of
from weka_ppdm.data.table import Table, Tabular, require_table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.cooperative.rows import PartyRows
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.methods.cooperative.settings import MOST_PARTIES, Settings
from weka_ppdm.methods.cooperative.tree import Tree, as_dot, as_text
from weka_ppdm.methods.learner import Learner, Model
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import Binning
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner.tables import typed_like
from weka_ppdm.support.files import PathLike

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


@dataclass(frozen=True, eq=False)
class TreeFile:
    content: NDArray[np.uint8]

    @cached_property
    def tree(self) -> Tree:
        return Tree.from_bytes(self.content.tobytes())


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel(Model):
    """It is saved as the file that the `tree` option and the `tree` commands read."""

    @property
    def secret(self) -> bool:
        return False

    @property
    def caveat(self) -> str:
        """Where the tree came from, and what that means for privacy."""
        return "\n".join(self.guarantee.caveats)

    def aligned(self, table: Tabular) -> Table:
        """The tree's own schema finds its attributes, and tells of labels that it lacks."""
        rows = require_table(table, "A tree")
        # In a DataFrame, a column of gaps alone shows no type.
        columns = zip(rows.header.names, rows.columns, strict=True)
        blank = {name for name, column in columns if not is_known(column).any()}
        gaps = tuple(one for one in self.inputs if one.name in blank)
        return typed_like(rows, Header("", gaps, None)) if gaps and len(rows) else rows

    def to_bytes(self) -> bytes:
        return self.content.tobytes()

    def __str__(self) -> str:
        return f"{as_text(self.fitted.tree)}\n\n{self.caveat}"


@dataclass(frozen=True, kw_only=True)
class CooperativeID3(Binning, Settings, Learner[TreeFile]):
    """Simulate owners who learn one ID3 tree from their counts, or load a tree that real ones made.

    A simulation is for experiments. It protects nothing, since it has all the rows. It deals them
    out to the parties, who follow the real protocol (Liu, 2009) inside one process. The tree is
    that of the pooled rows, whatever the parties and the protocol. The outer bins take the values
    that lie beyond them. Without bounds, those of the rows are cut into bins.
    """

    name = "tree"
    weka_package = "weka.classifiers.trees"
    accepts = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE)
    fit_type = TreeFile

    parties: int = option(
        "The number of owners to simulate.", default=3, at_least=2, at_most=MOST_PARTIES
    )
    tree: PathLike | None = option(
        "A saved tree, to load in place of learning. The rows and the other options are not used.",
        default=None,
        canonical=os.fsdecode,
        takes="the path of a file",
        path="file",
    )

    def __post_init__(self) -> None:
        check_options(self)
        if self.tree is None:
            self.check_parties(self.parties)

    def fit(self, table: "Tabular | DataFrame | None" = None) -> TreeModel:
        """Learn from `table`, or load `tree`, which needs no table."""
        rows = Table.empty(Header("", ())) if self.tree is not None else table
        return TreeModel(**vars(super().fit(require_table(rows, "A tree"))))

    @classmethod
    def opened(cls, content: bytes, name: str) -> TreeModel:
        arrays = {"content": np.frombuffer(content, np.uint8)}
        return TreeModel(cls.name, {}, Header("", ()), arrays, learner=cls(tree=name))

    def covered(self, header: Header) -> list[int]:
        return header.find(header.names, self.accepts)

    def learn(self, source: Source, randomness: Randomness) -> TreeFile:
        if self.tree is None:
            tree = self._simulated(source.collect("Gathering rows").table)
        else:
            tree = Tree.load(self.tree)
        return TreeFile(np.frombuffer(tree.to_bytes(), np.uint8))

    def target(self, fit: TreeFile, header: Header) -> Attribute:
        target = fit.tree.schema.target
        return Attribute(target.name, Kind.NOMINAL, target.labels)

    def inputs(self, fit: TreeFile, header: Header) -> tuple[Attribute, ...]:
        return tuple(
            Attribute(one.name, one.kind, one.labels if one.kind is Kind.NOMINAL else ())
            for one in fit.tree.schema.features
        )

    def chances(self, fit: TreeFile, rows: Table) -> Floats:
        return fit.tree.distributions(rows)

    def described(self, fit: TreeFile, header: Header) -> str:
        return as_text(fit.tree)

    def graph(self, fit: TreeFile, header: Header) -> str:
        return as_dot(fit.tree)

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        return Withdrawn()

    def protected(self, fit: TreeFile, header: Header, later: bool) -> tuple[str, ...]:
        return ()

    def caveats(self, fit: TreeFile, header: Header, later: bool) -> Iterator[str]:
        if self.tree is None:
            yield f"A simulation of {self.parties} parties protects nothing: it has all the rows."
        else:
            yield "This tree was loaded from a file, and learned nothing from the rows here."
        yield "The tree holds exact counts, and is not differentially private."

    def _simulated(self, table: Table) -> Tree:
        from weka_ppdm.methods.cooperative.threads import learn_together

        rows = PartyRows.of(table, self._schema(table))
        shares = [rows.take(slice(party, None, self.parties)) for party in range(self.parties)]
        settings = Settings(**{name: getattr(self, name) for name in options_of(Settings)})
        return learn_together(rows.schema, settings, shares)[0].tree

    def _schema(self, table: Table) -> Schema:
        header, bounds = table.header, self.bounds
        if (bounds is None or bounds == public.DATA) and (ordered := header.of_kind(*ORDERED)):
            # A simulation has all the rows, so it has nothing to keep from itself.
            ranges = public.bounds_of_rows(LocalSource.of(table), ordered).T.tolist()
            bounds = dict(zip(header.names_at(ordered), ranges, strict=True))
        # Labels from a CSV file's rows stand in for agreed ones, as they do inside WEKA.
        agreed = tuple(replace(one, labels_inferred=False) for one in header.attributes)
        # An experiment gives one set of options to files with and without numbers.
        bins = self.bins if header.of_kind(*ORDERED) else None
        return Schema.of(replace(header, attributes=agreed), Binning(bins=bins, bounds=bounds))
