"""The different texts of a column that comes in blocks."""

from collections.abc import Iterable

import polars as pl

from weka_ppdm.data.interchange.values import is_nearly_unique
from weka_ppdm.formats.room import Room
from weka_ppdm.support.spool import Shelf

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


def are_nearly_unique(blocks: Iterable[pl.Series], present: int, room: Room) -> bool:
    """`blocks` are gone through twice, and stand for `present` rows."""
    sizes = [texts.drop_nulls().n_unique() for texts in blocks]
    return is_nearly_unique(sum(sizes), present) and (
        len(sizes) == 1 or is_nearly_unique(count_distinct(blocks, sum(sizes), room), present)
    )


def count_distinct(blocks: Iterable[pl.Series], most: int, room: Room) -> int:
    """Exactly, among `most` texts or fewer. Equal texts meet in one pile, which fits in memory."""
    count = 1 + most * _BYTES_OF_A_TEXT // room.block_bytes
    if count == 1:
        return pl.concat(texts.drop_nulls() for texts in blocks).n_unique()
    store = room.store()
    piles = [Shelf[pl.Series](store) for _ in range(count)]
    for texts in blocks:
        distinct = texts.drop_nulls().unique()
        frame = pl.DataFrame({"text": distinct, "pile": distinct.hash() % count})
        for rows in frame.partition_by("pile"):
            piles[rows["pile"][0]].append(rows["text"])
    return sum(pl.concat(pile).n_unique() for pile in map(list, piles) if pile)
