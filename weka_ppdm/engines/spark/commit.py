"""Released rows on their way out. They are worked out once, and a DataFrame reads the result."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

import pyarrow as pa
from pyspark.sql import DataFrame, types

from weka_ppdm.data.parts import batched
from weka_ppdm.engines.source import Source
from weka_ppdm.engines.spark import columns
from weka_ppdm.engines.spark.chunk import SparkChunk
from weka_ppdm.engines.spark.cluster import Cluster
from weka_ppdm.engines.spark.folder import Folder
from weka_ppdm.engines.spark.frame import Batches, mapped
from weka_ppdm.engines.spark.source import SparkSource
from weka_ppdm.formats.parquet.columns import weight_name
from weka_ppdm.support.errors import DataError, quoted

# A partition of the DataFrame, and so a Parquet file, has up to this many chunks.
CHUNKS_IN_A_PARTITION = 64


def committed(
    rows: Source,
    cluster: Cluster,
    folder: Folder,
    before: Mapping[str, types.StructField],
    unchanged: Collection[str],
) -> DataFrame:
    """A DataFrame that lasts as long as `folder`, and holds no row number and no key to noise.

    `before` has the input's columns, of which the `unchanged` ones were carried along.
    """
    if not isinstance(rows, SparkSource):
        rows = SparkSource.of_parts(cluster, rows.parts("Writing rows"))
    attributes = rows.header.attributes
    kinds = [
        before[one.name].dataType if one.name in unchanged else columns.type_of(one, before)
        for one in attributes
    ]
    fields = [types.StructField(str(index), kind) for index, kind in enumerate(kinds)]

    def arrays(load: SparkChunk) -> pa.Table:
        table = load.chunk.table
        values = [
            load.original(one.name)
            if one.name in unchanged
            else columns.array_of(one, table.columns[index], kind)
            for index, (one, kind) in enumerate(zip(attributes, kinds, strict=True))
        ]
        values += [] if table.weights is None else [table.weights]
        return pa.table(values, names=list(map(str, range(len(values)))))

    blocks = rows.written_to(folder, "Protecting rows", arrays) if rows.row_count else []
    names = list(rows.header.names)
    if blocks and folder.read(blocks[0]).num_columns > len(names):
        fields.append(types.StructField(str(len(names)), types.DoubleType()))
        names.append(weight_name(rows.header))
    each = min(CHUNKS_IN_A_PARTITION, math.ceil(len(blocks) / cluster.cores))
    shares = list(batched(blocks, lambda _: 1, each))

    def read(batches: Batches) -> Batches:
        for batch in batches:
            for share in batch["id"].to_pylist():
                for block in shares[share]:
                    yield from folder.read(block).to_batches()

    numbers = cluster.session.range(len(shares), numPartitions=len(shares) or 1)
    return mapped(numbers, read, types.StructType(fields)).toDF(*names)


def for_a_file(rows: Source, unchanged: Collection[str]) -> Source:
    """The rows, worked out once. Refuses a column that only a DataFrame would leave as it was."""
    if not isinstance(rows, SparkSource):
        return rows
    prepare, header = rows.prepare, rows.header

    def checked(piece: object) -> SparkChunk:
        load = prepare(piece)
        for name in unchanged if len(load) else ():
            index = header.positions[name]
            column = load.chunk.table.columns[index]
            if not columns.fits_a_table(header.attributes[index], column, load.original(name)):
                raise DataError(
                    f"Column {quoted(name)} has nested values, or more digits than WEKA's numbers "
                    "and dates keep. Leave it out, or write a Parquet folder, as with -o OUT/."
                )
        return SparkChunk(load.chunk)

    return replace(rows, prepare=checked).stored("Protecting rows")
