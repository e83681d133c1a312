"""The numbers that stand for labels. Users of SPSS and Stata compute with them."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

_WHOLE = re.compile("0|-?[1-9][0-9]{0,8}")
_TRUTHS = {"no": 0, "yes": 1, "false": 0, "true": 1}


def own_codes(labels: Sequence[str], inputs: Mapping[str, float]) -> list[int] | None:
    """The input's, or those that the labels spell. None if neither serves them all."""
    kept = [f"{inputs[label]:.17g}" if label in inputs else "" for label in labels]
    # Labels whose order gave a row away were sorted, and their codes would undo that.
    if (codes := _whole(kept)) and all(low < high for low, high in pairwise(codes)):
        return codes
    return _whole(labels) or _whole([str(_TRUTHS.get(label.casefold())) for label in labels])


def _whole(texts: Sequence[str]) -> list[int] | None:
    fitting = len(set(texts)) == len(texts) and all(map(_WHOLE.fullmatch, texts))
    return list(map(int, texts)) if fitting else None
