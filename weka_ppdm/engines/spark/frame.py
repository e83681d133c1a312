"""A DataFrame on its way in. It is evaluated once, and frozen."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import pyarrow as pa
from pyspark.sql import DataFrame, functions, types

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.parts import batched, spans
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import CHUNK_ROWS
from weka_ppdm.engines.source import VALUES_IN_A_GROUP, Chunk, Source
from weka_ppdm.engines.spark import columns
from weka_ppdm.engines.spark.chunk import SparkChunk
from weka_ppdm.engines.spark.cluster import Cluster
from weka_ppdm.engines.spark.failures import accepted, plain_errors, with_refusal
from weka_ppdm.engines.spark.folder import StoredChunk
from weka_ppdm.engines.spark.session import PANDAS_WARNING
from weka_ppdm.engines.spark.source import SparkSource
from weka_ppdm.support.errors import DataError, quoted

MOST_LABELS = 100_000
# What each released DataFrame carries. One that is derived from it carries nothing.
GUARANTEES: "WeakKeyDictionary[DataFrame, tuple[Guarantee, ...]]" = WeakKeyDictionary()

Batches = Iterator[pa.RecordBatch]


@dataclass(frozen=True, eq=False)
class Frame:
    """A column for each attribute and, if there is one more, the rows' weights."""

    dataframe: DataFrame
    header: Header
    guarantees: tuple[Guarantee, ...] = ()

    @classmethod
    def of(cls, dataframe: DataFrame, relation: str = "data") -> "Frame":
        if dataframe.isStreaming:
            raise DataError("A streaming DataFrame never ends. Protect a batch of it.")
        if not (attributes := tuple(map(columns.attribute_of, dataframe.schema.fields))):
            raise DataError("The DataFrame has no columns.")
        return cls(dataframe, Header(relation, attributes), GUARANTEES.get(dataframe, ()))

    @property
    def fields(self) -> dict[str, types.StructField]:
        return {field.name: field for field in self.dataframe.schema.fields}

    def with_attributes(self, attributes: Iterable[Attribute]) -> "Frame":
        new = {attribute.name: attribute for attribute in attributes}
        changed = tuple(new.get(one.name, one) for one in self.header.attributes)
        return replace(self, header=replace(self.header, attributes=changed))

    def with_texts(self, indices: Collection[int]) -> "Frame":
        """These columns as text, if doubles could make two of their values one."""
        fine = (types.LongType, types.DecimalType, types.TimestampType, types.TimestampNTZType)
        fields, rows = self.dataframe.schema.fields, _by_position(self.dataframe)
        indices = [index for index in indices if isinstance(fields[index].dataType, fine)]
        texts = {str(index): functions.col(str(index)).cast("string") for index in indices}
        frame = replace(self, dataframe=rows.withColumns(texts).toDF(*self.dataframe.columns))
        return frame.with_attributes(
            Attribute(x, Kind.STRING) for x in self.header.names_at(indices)
        )

    def frozen(
        self, cluster: Cluster, used: Collection[int], carried: Collection[int] = ()
    ) -> SparkSource:
        """The rows in the DataFrame's order. Attributes that are not `used` are all missing, and
        never leave Spark. The `carried` ones also keep their original values."""
        header, folder = self.header, cluster.folder
        weights = len(header.attributes)
        weighted = len(self.dataframe.columns) > weights
        chunk_rows = max(1, min(2 * CHUNK_ROWS, VALUES_IN_A_GROUP // len(header.attributes)))
        wanted = sorted({*used, *carried, *([weights] if weighted else [])})

        def load(rows: pa.Table) -> SparkChunk:
            values = [
                columns.column_of(attribute, rows[str(index)])
                if index in used
                else columns.missing(attribute, len(rows))
                for index, attribute in enumerate(header.attributes)
            ]
            row_weights = columns.column_of(Attribute(""), rows[str(weights)]) if weighted else None
            originals = {header.names[index]: rows[str(index)] for index in carried}
            # A slice would be pickled with all the rows that it was cut from.
            copies = {name: pa.concat_arrays(array.chunks) for name, array in originals.items()}
            table = Table(header, Columns.of(values), row_weights)
            return SparkChunk(Chunk.starting_at(0, table), pa.table(copies) if copies else None)

        def freeze(batches: Batches) -> Batches:
            for outcome in with_refusal(
                lambda: [folder.write(map(load, _cut(batches, chunk_rows)))]
            ):
                yield pa.record_batch({"blocks": [folder.seal.sealed(outcome)]})

        with cluster.step("Freezing rows"):
            rows = _by_position(self.dataframe).select(*map(str, wanted))
            shares = mapped(rows, freeze, "blocks binary").collect()
        blocks: list[StoredChunk] = []
        for (sealed,) in shares:
            blocks += accepted(folder.seal.opened(sealed))
        return SparkSource.of_blocks(cluster, blocks, header, weighted=weighted)


def labelled(source: Source, indices: Collection[int]) -> Source:
    """With these string attributes nominal. Their labels come from the rows, and are not public."""
    if not indices:
        return source
    names = source.header.names

    def merge(one: dict[int, set[str]], other: dict[int, set[str]]) -> dict[int, set[str]]:
        both = {index: one[index] | other.get(index, set()) for index in one}
        for index, labels in both.items():
            if len(labels) > MOST_LABELS:
                raise DataError(
                    f"{quoted(names[index])} has more than {MOST_LABELS:,} different texts, too "
                    "many for labels. Make it coarser, or drop it."
                )
        return both

    def texts(chunk: Chunk) -> dict[int, set[str]]:
        return {index: set(chunk.table.columns[index]) - {None} for index in indices}

    attributes = list(source.header.attributes)
    for index, labels in source.reduce(texts, merge, "Finding labels").items():
        attributes[index] = Attribute(names[index], Kind.NOMINAL, tuple(sorted(labels)), True)
    header = replace(source.header, attributes=tuple(attributes))

    def coded(chunk: Chunk) -> Table:
        table = chunk.table
        codes = {i: columns.label_indices(attributes[i], table.columns[i]) for i in indices}
        return table.with_columns(codes, header)

    return source.map(coded, header)


def mapped(
    rows: DataFrame, work: Callable[[Batches], Batches], schema: types.StructType | str
) -> DataFrame:
    with warnings.catch_warnings(), plain_errors("pass these columns to Python"):
        warnings.filterwarnings("ignore", PANDAS_WARNING)
        return rows.mapInArrow(work, schema)


def _by_position(dataframe: DataFrame) -> DataFrame:
    """Spark would read a dot in a name as a path, and take names that differ in case as one."""
    return dataframe.toDF(*map(str, range(len(dataframe.columns))))


def _cut(batches: Batches, chunk_rows: int) -> Iterator[pa.Table]:
    for rows in map(pa.Table.from_batches, batched(filter(len, batches), len, chunk_rows)):
        for span in spans(len(rows), 2 * chunk_rows):
            yield rows.slice(span.start, len(span))
