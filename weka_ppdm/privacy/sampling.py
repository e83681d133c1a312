"""A sample of a source's rows that does not depend on how they are cut."""

from collections.abc import Sequence

from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.privacy.randomness import Randomness

# Joining copies the whole sample, so it is done only now and then.
_MOST_PIECES = 64


def sampled(source: Source, columns: Sequence[int], rows: int, randomness: Randomness) -> Chunk:
    """Some columns of about `rows` rows, or of all if there are no more, in their order."""
    share = rows / source.row_count

    def of_chunk(chunk: Chunk) -> list[Chunk]:
        chosen = chunk.take(randomness.for_rows(chunk).uniform("sample", 1)[0] < share)
        return [Chunk(chosen.table.keep(columns), chosen.row_numbers)]

    def merge(one: list[Chunk], other: list[Chunk]) -> list[Chunk]:
        pieces = one + other
        return pieces if len(pieces) <= _MOST_PIECES else [Chunk.joined(pieces)]

    return Chunk.joined(source.reduce(of_chunk, merge, "Sampling rows")).in_order()
