"""The noise of `pram`, read from its Guarantee."""

import numpy as np

from weka_ppdm.data.guarantee import DAMAGED, Guarantee
from weka_ppdm.data.header import TEXTS
from weka_ppdm.data.table import Table
from weka_ppdm.methods.estimation.noise import LabelNoise
from weka_ppdm.methods.perturbation.pram import transition_matrix
from weka_ppdm.support.errors import DataError, quoted


def pram_noise(guarantee: Guarantee, release: Table, index: int) -> LabelNoise:
    attribute = release.header.attributes[index]
    if attribute.kind not in TEXTS:
        raise DataError(
            f"{quoted(attribute.name)} was read as {attribute.kind}, but pram released labels "
            "there. Read it as nominal with --types, or use a release in ARFF or Parquet."
        )
    match guarantee.parameters:
        case {"retain": float(retain), "odds": dict(each)} if 0 < retain < 1:
            if (odds := each.get(attribute.name)) is None:
                raise DataError(
                    f"A later step changed {quoted(attribute.name)}, so its odds are gone."
                )
            if isinstance(odds, dict) and odds and all(map(_is_count, odds.values())):
                matrix = transition_matrix(retain, np.array(list(odds.values()), float))
                return LabelNoise(tuple(odds), matrix)
    raise DataError(DAMAGED)


def _is_count(value: object) -> bool:
    return isinstance(value, int) and 0 < value < 2**63
