"""Randomness that an outsider cannot predict, and that a seed repeats exactly.

Noise on rows is AES in counter mode, with the row's number in the counter. So a row's noise does
not depend on how the table is cut. It also stays secret from someone who knows other rows, and
with them their noise: from that, the state of an ordinary generator can be recovered.
"""

import hashlib
import hmac
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from weka_ppdm.data.columns import Floats, Rows
from weka_ppdm.data.digest import Words, scrambled, words_of
from weka_ppdm.engines.source import Chunk, Source


@dataclass(frozen=True)
class Randomness:
    key: bytes = field(repr=False)
    seeded: bool

    @classmethod
    def create(cls, seed: int | None) -> "Randomness":
        if seed is None:
            return cls(secrets.token_bytes(32), seeded=False)
        return cls(hashlib.sha256(str(seed).encode()).digest(), seeded=True)

    def keyed(self, purpose: str | bytes) -> "Randomness":
        """An independent stream. One purpose always gives one stream, so never use it twice."""
        message = purpose.encode() if isinstance(purpose, str) else purpose
        return replace(self, key=hmac.digest(self.key, message, "sha256"))

    def bound_to(self, source: Source, columns: Sequence[int], *, ordered: bool) -> "Randomness":
        """The stream for this input, so that other files or folds do not share a seed's noise.

        Unless `ordered`, the same rows in another order are the same input.
        """
        if not self.seeded:
            return self

        def digest(chunk: Chunk) -> int:
            return int(_fingerprints(chunk if ordered else _unnumbered(chunk), columns).sum())

        total = source.reduce(digest, lambda one, other: (one + other) % 2**64, "Keying the seed")
        return self.keyed(f"input {total}")

    def for_rows(self, chunk: Chunk, columns: Sequence[int] = ()) -> "RowRandomness":
        """Draws for each row. With a seed they depend on its values in `columns` too, since rows
        that come one at a time have no whole input to be bound to."""
        salts = _fingerprints(chunk, columns if self.seeded else ())
        return RowRandomness(self, chunk.row_numbers.astype(np.uint64), salts)

    def for_rows_in_any_order(self, chunk: Chunk, columns: Sequence[int]) -> "RowRandomness":
        """With a seed, the draws follow from the values alone, so equal rows share theirs."""
        return self.for_rows(_unnumbered(chunk) if self.seeded else chunk, columns)

    def series(self, count: int) -> "RowRandomness":
        """Draws for `count` things that are not rows of the input."""
        return RowRandomness(self, np.arange(count, dtype=np.uint64), np.zeros(count, np.uint64))

    def generator(self, purpose: str) -> "np.random.Generator":
        """An ordinary generator, for draws that need not stay secret and for seeded runs."""
        return np.random.default_rng(int.from_bytes(self.keyed(purpose).key))


@dataclass(frozen=True, eq=False)
class RowRandomness:
    """Each draw is an array of `count` x rows."""

    randomness: Randomness
    numbers: Words
    salts: Words

    def take(self, rows: Rows) -> "RowRandomness":
        return RowRandomness(self.randomness, self.numbers[rows], self.salts[rows])

    def words(self, purpose: str, count: int) -> Words:
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        blocks = (count + 1) // 2
        counters = np.empty((blocks, len(self.numbers), 2), "<u8")
        counters[..., 0] = self.numbers
        counters[..., 1] = self.salts + np.arange(blocks, dtype=np.uint64)[:, None]
        # Enciphering distinct counters one by one is counter mode with random access.
        cipher = Cipher(algorithms.AES(self.randomness.keyed(purpose).key), modes.ECB())
        stream = cipher.encryptor().update(counters.reshape(-1).view(np.uint8).data)
        words = np.frombuffer(stream, "<u8").reshape(counters.shape).transpose(0, 2, 1)
        return words.reshape(2 * blocks, len(self.numbers))[:count]

    def uniform(self, purpose: str, count: int) -> Floats:
        """Strictly between 0 and 1."""
        return ((self.words(purpose, count) >> np.uint64(12)).view(np.int64) + 0.5) * 2.0**-52

    def normal(self, purpose: str, count: int) -> Floats:
        from scipy.special import ndtri

        uniform = self.uniform(purpose, count)
        return np.asarray(ndtri(uniform, out=uniform))

    def coarse_normal(self, purpose: str, count: int) -> Floats:
        """Rows x `count`, in single precision and from 16 bits each, which is far quicker."""
        words = np.ascontiguousarray(self.words(purpose, (count + 3) // 4).T)
        return _normal_quantiles().take(words.view("<u2")[:, :count])


@cache
def _normal_quantiles() -> Floats:
    from scipy.special import ndtri

    return np.asarray(ndtri((np.arange(2**16) + 0.5) / 2**16), np.float32)


def _unnumbered(chunk: Chunk) -> Chunk:
    return Chunk(chunk.table, np.zeros_like(chunk.row_numbers))


def _fingerprints(chunk: Chunk, columns: Sequence[int]) -> Words:
    """A hash of each row's number, weight and values. It tells inputs apart and hides nothing."""
    hashes = scrambled(chunk.row_numbers.astype(np.uint64) + np.uint64(1))
    table = chunk.table
    weights = np.ones(len(table)) if table.weights is None else table.weights
    for values in [weights, *(table.columns[index] for index in columns)] if columns else ():
        if values.dtype != object:
            hashes = scrambled(hashes + words_of(values))
    return hashes
