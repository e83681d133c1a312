"""Files as the cooperative tree reads them: for a header, or under one that is agreed."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path

from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.formats.io import infers_types
from weka_ppdm.formats.sheets.declared import declared_types, type_entries
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import Binning
from weka_ppdm.support.errors import Notice, listed, notify
from weka_ppdm.workflows.reading import Reading, naming

DEFAULT_TIMEOUT = 300


@dataclass(frozen=True, kw_only=True)
class SchemaOptions(Binning):
    """From a file's attributes to the public header of a tree."""

    labels: str | None = public.labels_option("Public labels. By default, those that are declared.")
    drop: str | None = option("Attributes to leave out.", default=None, selects=tuple(Kind))

    def read(self, path: Path, reading: Reading) -> Table:
        if self._labels and infers_types(path) and reading.options.header is None:
            # A column with labels is nominal, even if they look like numbers.
            types = dict.fromkeys(self._labels, "nominal")
            reading = reading.typed(types | dict(type_entries(reading.options.types or {})))
        table = reading.read(path)
        if self.drop is None:
            return table
        with naming(path):
            kept = table.drop(self.drop)
        if reading.class_attribute is None:
            return replace(
                kept,
                header=Header(
                    kept.header.relation, kept.header.attributes, origin=table.header.origin
                ),
            )
        return kept

    def schema(self, header: Header) -> Schema:
        return Schema.of(header, self, self.labels)

    def trusting_rows(self, header: Header) -> Header:
        """For a simulation, where nobody is kept from the labels that the rows have."""
        names = [one.name for one in header.attributes if one.labels_inferred]
        if names := [name for name in names if name not in self._labels]:
            notify(
                f"The labels of {listed(names, 3)} come from the rows, and the tree shows them. "
                "Real parties must agree on public ones."
            )
        attributes = tuple(replace(one, labels_inferred=False) for one in header.attributes)
        return replace(header, attributes=attributes)

    @property
    def _labels(self) -> dict[str, tuple[str, ...]]:
        return public.parsed_labels(self.labels) if self.labels else {}


def read_under(schema: Schema, path: Path, reading: Reading) -> Table:
    """A sheet's cells are read as the schema's kinds and labels, and its other columns as text."""
    if not infers_types(path) or reading.options.header is not None:
        return reading.read(path)
    from weka_ppdm.formats.sheets.texts import as_declared

    with warnings.catch_warnings(action="ignore", category=Notice):
        seen = reading.typed({"first-last": "nominal"}).read(path).header
    features = {one.name: one for one in (*schema.features, schema.target)}
    given = {name: one.kind for name, one in declared_types(seen.names, reading.options).items()}
    attributes = []
    for name, column in zip(as_declared(seen.names, list(features)), seen.attributes, strict=True):
        feature = features.get(name)
        kind = feature.kind if feature else given.get(name, Kind.STRING)
        # Labels that the schema lacks are kept, for the schema to refuse or to pass over.
        known = feature.labels if feature else ()
        labels = dict.fromkeys([*known, *as_declared(column.labels, known)])
        attributes.append(Attribute(name, kind, tuple(labels) if kind is Kind.NOMINAL else ()))
    return reading.fitted_to(Header(seen.relation, tuple(attributes))).read(path)
