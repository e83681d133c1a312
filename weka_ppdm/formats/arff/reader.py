"""An ARFF file as a table in parts."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.blocks import BLOCK_BYTES, Block, read_blocks
from weka_ppdm.formats.arff.declarations import parse_preamble
from weka_ppdm.formats.arff.rows import RowParser
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.support import progress
from weka_ppdm.support.parallel import map_ahead

# Below this, parsing in Python takes less time than importing polars.
FAST_FROM_BYTES = 256 << 10


def read_arff(stream: BinaryIO, file: str, _options: ReadOptions, buffering: Buffering) -> Parts:
    size = os.fstat(stream.fileno()).st_size
    with progress.step(f"Reading {Path(file).name}", size or None) as advance:
        blocks = read_blocks(stream, file, min(buffering.block_bytes, BLOCK_BYTES))
        preamble = parse_preamble(blocks, file)
        header = preamble.header
        parser = RowParser(header)

        def try_fast(block: Block) -> tuple[Block, Table | None]:
            if max(size, len(block.data)) < FAST_FROM_BYTES:
                return block, None
            from weka_ppdm.formats.arff.fast_rows import parse_fast

            return block, parse_fast(block, header, parser.readers)

        def chunks() -> Iterator[Table]:
            for block, fast in map_ahead(try_fast, chain([preamble.rest], blocks)):
                # The general parser stays on this thread, where Ctrl-C can stop it.
                yield parser.parse(block) if fast is None else fast
                advance(len(block.data))

        parts = Parts.frozen(parser.builder.completed(chunks()), buffering.store())
    return replace(parts, guarantees=preamble.guarantees)
