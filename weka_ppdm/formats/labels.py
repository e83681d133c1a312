"""The different texts of a column that comes in blocks."""

from collections.abc import Iterable

import polars as pl

from weka_ppdm.data.interchange.values import is_nearly_unique
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.support.spool import Substore

# About what a short text takes in a set.
_BYTES_OF_A_TEXT = 16


def sorted_labels(blocks: Iterable[pl.Series]) -> pl.Series:
    found: list[pl.Series] = []
    for texts in blocks:
        found.append(texts.drop_nulls().unique())
        # Merging only when the number has doubled keeps many labels from taking quadratic time.
        if sum(map(len, found)) > 2 * len(found[0]):
            found = [pl.concat(found).unique()]
    return pl.concat(found).unique().sort()


def indices_among(labels: pl.Series, texts: pl.Series) -> pl.Series:
    """As doubles. `labels` are sorted texts, and include all of `texts`."""
    distinct = texts.drop_nulls().unique()
    indices = labels.search_sorted(distinct).cast(pl.Float64)
    return indices.gather(texts.cast(pl.Enum(distinct)).to_physical())


def are_nearly_unique(blocks: Iterable[pl.Series], present: int, buffering: Buffering) -> bool:
    """`blocks` are gone through twice, and stand for `present` rows."""
    sizes = [texts.drop_nulls().n_unique() for texts in blocks]
    return is_nearly_unique(sum(sizes), present) and (
        len(sizes) == 1 or is_nearly_unique(count_distinct(blocks, sum(sizes), buffering), present)
    )


def count_distinct(blocks: Iterable[pl.Series], most: int, buffering: Buffering) -> int:
    """Exactly, among `most` texts or fewer. Equal texts share a bucket, which fits in memory."""
    count = 1 + most * _BYTES_OF_A_TEXT // buffering.block_bytes
    if count == 1:
        return pl.concat(texts.drop_nulls() for texts in blocks).n_unique()
    store = buffering.store()
    buckets = [Substore[pl.Series](store) for _ in range(count)]
    for texts in blocks:
        distinct = texts.drop_nulls().unique()
        frame = pl.DataFrame({"text": distinct, "bucket": distinct.hash() % count})
        for rows in frame.partition_by("bucket"):
            buckets[rows["bucket"][0]].append(rows["text"])
    return sum(pl.concat(bucket).n_unique() for bucket in map(list, buckets) if bucket)
