"""The cooperative tree as a classifier, for Python and for WEKA."""

import os
from dataclasses import dataclass, replace
from typing import ClassVar

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.header import ORDERED, Header, Kind
from weka_ppdm.data.options import check_options, option, options_of
from weka_ppdm.data.table import Table, require_table
from weka_ppdm.methods.cooperative.rows import Rows
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.methods.cooperative.settings import MOST_PARTIES, Settings
from weka_ppdm.methods.cooperative.showing import as_text
from weka_ppdm.methods.cooperative.tree import Tree
from weka_ppdm.methods.differential.queries import groups
from weka_ppdm.privacy import public
from weka_ppdm.runner.traits import Citation, SchemeKind
from weka_ppdm.support.files import PathLike, whole_file

_EXACT = "The tree holds exact counts, and is not differentially private."


@dataclass(frozen=True, repr=False)
class TreeModel:
    """What `CooperativeID3.fit` gives. It finds attributes by name, and labels by their text."""

    _tree: Tree
    # Where the tree came from, and what that means for privacy.
    caveat: str

    @property
    def classes(self) -> tuple[str, ...]:
        return self._tree.schema.target.labels

    def probabilities(self, table: Table) -> Floats:
        """Rows x `classes`. The table needs no class attribute."""
        return self._tree.distributions(require_table(table, "A tree"))

    def predict(self, table: Table) -> list[str]:
        return [self.classes[place] for place in self.probabilities(table).argmax(axis=1)]

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the file that the `tree` option and the `tree` commands read."""
        with whole_file(path, force=force) as stream:
            stream.write(self._tree.to_bytes())

    def __str__(self) -> str:
        return f"{as_text(self._tree)}\n\n{self.caveat}"


@dataclass(frozen=True, kw_only=True)
class CooperativeID3(Settings):
    """Simulate owners who learn one ID3 tree from their counts, or load a tree that real ones made.

    A simulation is for experiments. It protects nothing, since it has all the rows. It deals them
    out to the parties, who follow the real protocol (Liu, 2009) inside one process. The tree is
    that of the pooled rows, whatever the parties and the protocol.
    """

    name: ClassVar[str] = "tree"
    citation: ClassVar[Citation | None] = None
    role: ClassVar[SchemeKind] = SchemeKind.CLASSIFIER
    accepts: ClassVar[tuple[Kind, ...]] = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE)

    parties: int = option(
        "The number of owners to simulate.", default=3, at_least=2, at_most=MOST_PARTIES
    )
    bins: groups.Bins | None = groups.bins_option(
        f"The agreed bins of numbers and dates. Unset, bounds are cut into {groups.USUAL_BINS}."
    )
    bounds: public.Bounds | None = public.bounds_option(
        "The agreed bounds that are cut into equal bins. The outer bins take what lies beyond."
    )
    tree: PathLike | None = option(
        "A saved tree, to load in place of learning. The rows and the other options are not used.",
        default=None,
        canonical=os.fsdecode,
        takes="the path of a file",
    )

    def __post_init__(self) -> None:
        check_options(self)
        if self.tree is None:
            self.check_parties(self.parties)

    def fit(self, table: Table | None = None) -> TreeModel:
        """Learn from `table`, or load `tree`, which needs no table."""
        if self.tree is not None:
            origin = "This tree was loaded from a file, and learned nothing from the rows here."
            return TreeModel(Tree.load(self.tree), f"{origin}\n{_EXACT}")
        origin = f"A simulation of {self.parties} parties protects nothing: it has all the rows."
        return TreeModel(self._simulated(require_table(table, "A tree")), f"{origin}\n{_EXACT}")

    def _simulated(self, table: Table) -> Tree:
        from weka_ppdm.methods.cooperative.threads import learn_together

        rows = Rows.of(table, self._schema(table.header))
        shares = [rows.take(slice(party, None, self.parties)) for party in range(self.parties)]
        settings = Settings(**{name: getattr(self, name) for name in options_of(Settings)})
        return learn_together(rows.schema, settings, shares)[0].tree

    def _schema(self, header: Header) -> Schema:
        header.find(header.names, self.accepts)
        # Labels from a CSV file's rows stand in for agreed ones, as they do inside WEKA.
        agreed = tuple(replace(one, labels_inferred=False) for one in header.attributes)
        # An experiment gives one set of options to files with and without numbers.
        bins = self.bins if header.of_kind(*ORDERED) else None
        return Schema.of(replace(header, attributes=agreed), bins=bins, bounds=self.bounds)
