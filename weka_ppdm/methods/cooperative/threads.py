"""All the parties in one process, for experiments. It protects nothing: it has all the rows."""

import queue
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from weka_ppdm.methods.cooperative.learning import GrownTree, learn
from weka_ppdm.methods.cooperative.network import PartyError
from weka_ppdm.methods.cooperative.rows import PartyRows
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.methods.cooperative.settings import Settings
from weka_ppdm.support import progress

_LEFT = "has left"


@dataclass(frozen=True)
class Queues:
    names: Sequence[str]
    me: int
    # By sender and receiver. None says that the sender has left.
    links: Mapping[tuple[int, int], "queue.SimpleQueue[bytes | None]"]

    @classmethod
    def between(cls, count: int) -> list["Queues"]:
        names, parties = [f"party{number + 1}" for number in range(count)], range(count)
        links = {(a, b): queue.SimpleQueue[bytes | None]() for a in parties for b in parties}
        return [cls(names, me, links) for me in parties]

    def exchange(self, outgoing: Mapping[int, bytes], size: int) -> dict[int, bytes]:
        for party, content in outgoing.items():
            self.links[self.me, party].put(content)
        received = {}
        for party in outgoing:
            if (message := self.links[party, self.me].get()) is None:
                raise PartyError(self.names[party], _LEFT)
            received[party] = message
        return received

    def leave(self) -> None:
        for party in range(len(self.names)):
            self.links[self.me, party].put(None)


def learn_together(
    schema: Schema, settings: Settings, shares: Sequence[PartyRows]
) -> list[GrownTree]:
    settings.check_parties(len(shares))

    def run(network: Queues, rows: PartyRows) -> GrownTree:
        try:
            with progress.reported_to(None):
                return learn(network, schema, settings, rows)
        finally:
            network.leave()

    with ThreadPoolExecutor(len(shares)) as pool:
        runs = [
            pool.submit(run, *one) for one in zip(Queues.between(len(shares)), shares, strict=True)
        ]
    # The first fault, and not what the others made of it.
    runs.sort(key=lambda one: getattr(one.exception(), "fault", None) == _LEFT)
    return [one.result() for one in runs]
