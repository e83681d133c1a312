"""Label a file's rows with a saved model."""

from dataclasses import dataclass
from pathlib import Path

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.origin import Origin
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.methods.learner import Model
from weka_ppdm.workflows.convert import Conversion
from weka_ppdm.workflows.models.rows import rows_for

_PREDICTED = "predicted"


@dataclass(frozen=True, kw_only=True)
class Labelling(Conversion):
    """A conversion whose rows are the model's answers, in the order of the file's."""

    model: Model

    def read(self, source: Path) -> Parts:
        rows = rows_for(self.model.inputs, source, self.reading)
        header = _header(self.model, rows.header)

        def answers(table: Table) -> Table:
            return Table(header, _answers(self.model, table))

        return Parts(header, rows.row_count, lambda: map(answers, rows))


def _has_chances(model: Model) -> bool:
    """A clusterer's would all be 0 or 1."""
    return model.target.kind is Kind.NOMINAL and not model.learner.is_clusterer()


def _header(model: Model, source: Header) -> Header:
    target = model.target
    predicted = Attribute(_PREDICTED, target.kind, target.labels, date_pattern=target.date_pattern)
    chances = [Attribute(f"probability_{x}") for x in model.classes if _has_chances(model)]
    origin = Origin(readers=source.origin.readers & model.header.origin.readers)
    return Header(f"{source.relation}-predicted", (predicted, *chances), origin=origin)


def _answers(model: Model, table: Table) -> Columns:
    if _has_chances(model):
        chances = model.probabilities(table)
        return Columns.of([chances.argmax(axis=1).astype(float), *chances.T])
    if (target := model.target).kind is Kind.NOMINAL:
        return Columns.of([model.likeliest(table).astype(float)])
    values = model.values(table)
    dated = target.kind is Kind.DATE
    return Columns.of([DatePattern(target.date_pattern).cut(values) if dated else values])
