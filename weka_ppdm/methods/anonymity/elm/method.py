"""The options of elm-anonymity, and the reading of its label column."""

from collections.abc import Iterator
from dataclasses import dataclass

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Header, Kind, Selection
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.methods.anonymity.aggregation import Aggregates, Aggregation
from weka_ppdm.methods.anonymity.elm.seeds import STEP, UNLABELLED
from weka_ppdm.privacy.anonymity import ranks
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner.scheme import Citation
from weka_ppdm.support.errors import DataError, UsageError, quoted

# Moving one row looks at every row of a cluster.
LARGEST_K = 1000


@dataclass(frozen=True, kw_only=True)
class ELMAnonymity(Aggregation):
    """Make a table k-anonymous by ELM-Bagging and seeded k-means.

    Seven extreme learning machines vote labels for more rows, the labelled rows start clusters of
    at least k rows, and each row takes its cluster's means. Use it to study the paper:
    microaggregate loses less.
    """

    name = "elm-anonymity"
    citation = Citation(
        authors="Kunlun Li, Zhe Wang, Juan Zhang, Qian Wu and Song Song",
        year=2013,
        title="SNS privacy protection based on the ELM integration and semi-supervised clustering",
        venue="Journal of Hebei University (Natural Science Edition) 33(1)",
    )

    labels: Selection | None = option(
        "An attribute whose values mark rows that belong together, and is missing for the others. "
        "By default, a random tenth of the rows are grouped and labelled by their groups.",
        default=None,
        selects=(Kind.NUMERIC, Kind.NOMINAL, Kind.STRING),
    )
    label_rate: float = option(
        "The share of the rows that have a label once the learners have voted.",
        default=0.5,
        at_least=STEP,
        at_most=1,
    )

    def _label_column(self, header: Header) -> int | None:
        if self.labels is None:
            return None
        found = header.find(self.labels)
        if len(found) != 1:
            raise UsageError(
                f"labels names {len(found)} attributes. Name exactly one, and do not drop it."
            )
        return found[0]

    def needed(self, header: Header) -> list[int]:
        index = self._label_column(header)
        return super().needed(header) + ([] if index is None else [index])

    def covered(self, header: Header) -> list[int]:
        self._label_column(header)
        return super().covered(header)

    def grouping(self, table: Table, points: Floats, randomness: Randomness) -> Integers:
        if self.k > LARGEST_K:
            raise UsageError(
                f"k is {self.k:,}, but {self.name} takes at most {LARGEST_K:,}. Use microaggregate."
            )
        labels = self._marks(table)
        from weka_ppdm.methods.anonymity.elm.steps import elm_groups_in_blocks

        random = randomness.generator("chain")
        numbers = elm_groups_in_blocks(points, labels, self.k, self.label_rate, random)
        claim = self.claim(table.header)
        if not claim.sensitive and not claim.mixed:
            return numbers
        from weka_ppdm.methods.anonymity.constraints import Constraints
        from weka_ppdm.methods.anonymity.micro.merging import mended
        from weka_ppdm.methods.anonymity.micro.partition import renumbered

        return mended(points, *Constraints.on(table, claim), renumbered(numbers))

    def _marks(self, table: Table) -> Integers | None:
        if (index := self._label_column(table.header)) is None:
            return None
        labels = ranks(table.columns[index])
        if (labels == UNLABELLED).all():
            raise DataError(
                f"{quoted(table.header.names[index])} is missing in every row. Label some rows, "
                "or leave labels out."
            )
        return labels

    def caveats(self, fit: Aggregates, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        index = self._label_column(header)
        if index is not None and index not in (self.person_index(header), *self.covered(header)):
            yield (
                f"The labels in {quoted(header.names[index])} steered the grouping, and are "
                "released as they were."
            )
