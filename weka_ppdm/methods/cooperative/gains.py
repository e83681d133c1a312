"""The worth of a split, from counts."""

import math

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.cooperative.settings import Settings

# WEKA takes a smaller gain for none.
LEAST_GAIN = 1e-6


def scores(counts: Integers, settings: Settings) -> Floats:
    """For each node of nodes x branches x classes. 0 means that it should not split here.

    The arithmetic is that of WEKA's Id3, step for step, since its rounding settles ties.
    """
    # The classes of hidden rows must have no say, or a split that is there would give them away.
    shown = counts * (counts.sum(axis=2, keepdims=True) >= settings.min_leaf)
    sizes = shown.sum(axis=2)
    total = np.maximum(sizes.sum(axis=1), 1)
    gain = _entropy(shown.sum(axis=1))
    for size, entropy in zip(sizes.T, _entropy(shown).T, strict=True):
        gain -= size / total * entropy
    worthwhile = gain >= LEAST_GAIN
    if settings.criterion == "gain-ratio":
        gain /= np.where(worthwhile, _entropy(sizes), 1)
    # Nothing is gained for the hidden rows.
    return np.where(worthwhile, gain * (total / np.maximum(counts.sum(axis=(1, 2)), 1)), 0)


def _entropy(counts: Integers) -> Floats:
    """In bits, over the last axis. It is 0 where there are no rows."""
    totals = counts.sum(axis=-1)
    entropy = np.zeros(totals.shape)
    for term in np.moveaxis(counts * _log2(counts), -1, 0):
        entropy -= term
    return np.asarray(entropy / np.maximum(totals, 1) + _log2(totals))


def _log2(counts: Integers) -> Floats:
    """Not numpy's logarithm, whose last bit depends on the processor."""
    distinct, places = np.unique(counts, return_inverse=True)
    logarithms = [math.log(count) / math.log(2) if count else 0.0 for count in distinct.tolist()]
    return np.array(logarithms)[places].reshape(counts.shape)
