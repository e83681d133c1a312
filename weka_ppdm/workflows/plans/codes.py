"""Post codes and their like, which people type in several ways."""

from collections import Counter

import numpy as np

from weka_ppdm.data.columns import Column
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import Typed, texts_of
from weka_ppdm.privacy.anonymity import ranks
from weka_ppdm.support.errors import DataError, notify, quoted


def codes_as_text(attribute: Attribute, column: Column, *, apart: bool = False) -> list[str | None]:
    """In capitals and without spaces, since people type a post code either way."""
    if attribute.kind is Kind.NUMERIC:
        texts = [None if np.isnan(value) else f"{value:.0f}" for value in column]
    elif attribute.kind in (Kind.NOMINAL, Kind.STRING):
        texts = list(column if attribute.kind is Kind.STRING else texts_of(attribute, column))
    else:
        raise DataError(f"{quoted(attribute.name)} is {attribute.kind}, so it has no characters.")
    codes = ["".join((text or "").upper().split()) for text in texts]
    # A code that was ever stored as a number has lost its leading zeros, which the others show.
    lengths = Counter(len(code) for code in codes if code.isdigit())
    width = max(
        (n for n, count in lengths.items() if n <= 6 and 20 * count > len(codes)), default=0
    )
    if apart and min(lengths, default=width) < width:
        notify(
            f"Some codes in {quoted(attribute.name)} may have lost their leading zeros. Before a "
            "differentially private step they are cut as they stand: store them as text."
        )
        width = 0
    return [code.zfill(width) if code.isdigit() else code or None for code in codes]


def as_nominal(attribute: Attribute, texts: Column) -> Typed:
    labels, places = tuple(sorted(set(texts) - {None})), ranks(texts)
    nominal = Attribute(attribute.name, Kind.NOMINAL, labels, True, weight=attribute.weight)
    return nominal, np.where(places < 0, np.nan, places)
