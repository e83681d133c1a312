"""Guarantees as comments above the header: lines for people, then one line for programs."""

import json
from collections.abc import Iterable, Iterator

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.formats.arff.blocks import FilePosition
from weka_ppdm.support.errors import DataError

# A readable line starts with the Guarantee's own words or an indent, and its line ends are
# escaped. So no name or label can start a line with this marker.
_MARKER = "% weka-ppdm-guarantee:"


def format_guarantees(guarantees: Iterable[Guarantee]) -> Iterator[str]:
    for guarantee in guarantees:
        yield from (f"% {line}" for line in str(guarantee).split("\n"))
        yield f"{_MARKER} {json.dumps(guarantee.to_dict())}"
        yield ""


def parse_guarantee(comment: bytes, place: FilePosition) -> Guarantee | None:
    """The Guarantee in a comment, or None for any other comment."""
    if not comment.startswith(_MARKER.encode()):
        return None
    try:
        stored = json.loads(comment[len(_MARKER) :])
    except (ValueError, RecursionError):
        stored = None
    try:
        return Guarantee.from_dict(stored)
    except DataError as error:
        raise place.error(str(error)) from error
