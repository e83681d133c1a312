"""One file's rows, shared out among real processes that meet over TLS on this machine."""

import socket
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

from weka_ppdm.methods.cooperative import links, tls
from weka_ppdm.methods.cooperative.group import Address, Card, Group
from weka_ppdm.methods.cooperative.identity import Identity
from weka_ppdm.methods.cooperative.learning import GrownTree, learn
from weka_ppdm.methods.cooperative.rows import PartyRows
from weka_ppdm.methods.cooperative.settings import Settings
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, UsageError, notify, quoted
from weka_ppdm.support.processes import Attempt, attempt_each
from weka_ppdm.workflows.reading import Reading, naming
from weka_ppdm.workflows.tree.inputs import SchemaOptions

_LOOPBACK = "127.0.0.1"
_USUAL_PARTIES = 3


def shares_of(parties: int | None, shares: str | None, settings: Settings) -> list[int]:
    if shares is None:
        settings.check_parties(count := _USUAL_PARTIES if parties is None else parties)
        return [1] * count
    texts = [text.strip() for text in shares.split(",")]
    if not all(text.isdecimal() and len(text) < 16 for text in texts) or not any(map(int, texts)):
        raise UsageError(
            f"--shares takes whole numbers that are not all 0, such as 5,1,0, not {quoted(shares)}."
        )
    if parties not in (None, len(texts)):
        raise UsageError(f"--shares has {len(texts):,} numbers, but --parties is {parties}.")
    settings.check_parties(len(texts))
    return list(map(int, texts))


def rows_in(source: Path, options: SchemaOptions, reading: Reading) -> PartyRows:
    table = options.read(source, reading)
    with naming(source):
        return PartyRows.of(table, options.schema(options.trusting_rows(table.header)))


@dataclass(frozen=True)
class _PartyInput:
    """It goes to our own child through a pipe, so the rows touch no disk."""

    group: Group
    identity: Identity
    number: int
    rows: PartyRows
    timeout: float


def simulate(
    rows: PartyRows, shares: Sequence[int], settings: Settings, timeout: float
) -> list[GrownTree]:
    notify("A simulation protects nothing: this machine has all the rows.")
    outcomes: dict[Identity, GrownTree] = {}

    def done(part: _PartyInput, attempt: Attempt[GrownTree]) -> None:
        if attempt.value is None:
            raise DataError(attempt.error)
        outcomes[part.identity] = attempt.value

    with ExitStack() as stack:
        keys = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="weka-ppdm-keys-")))
        names = [f"party{number + 1}" for number in range(len(shares))]
        identities = [Identity.create(keys / name) for name in names]
        listeners = [stack.enter_context(tls.listen(Address(_LOOPBACK, 0))) for _ in names]
        cards = (
            Card(name, Address(*listener.getsockname()), identity.certificate)
            for name, listener, identity in zip(names, listeners, identities, strict=True)
        )
        group = Group(rows.schema, settings, tuple(cards))
        parts = [
            _PartyInput(group, *own, timeout)
            for own in zip(identities, range(len(shares)), _split(rows, shares), strict=True)
        ]
        with progress.step("Learning the tree"):
            attempt_each(partial(_take_part, listeners), parts, done, jobs=len(parts))
    return [outcomes[identity] for identity in identities]


def _split(rows: PartyRows, shares: Sequence[int]) -> list[PartyRows]:
    """Runs of neighbouring rows, in proportion to `shares`."""
    ends = [len(rows) * share // sum(shares) for share in accumulate(shares, initial=0)]
    return [rows.take(slice(*pair)) for pair in pairwise(ends)]


def _take_part(listeners: Sequence[socket.socket], part: _PartyInput) -> GrownTree:
    listener = listeners[part.number]
    with links.joined(part.group, part.identity, listener, part.timeout) as network:
        return learn(network, part.group.schema, part.group.settings, part.rows)
