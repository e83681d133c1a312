"""A real party: its key and card, its group, and its run."""

from collections.abc import Sequence
from pathlib import Path

from weka_ppdm.methods.cooperative import links, tls
from weka_ppdm.methods.cooperative.group import Address, Card, Group, checked_name
from weka_ppdm.methods.cooperative.identity import Identity
from weka_ppdm.methods.cooperative.learning import GrownTree, learn
from weka_ppdm.methods.cooperative.rows import PartyRows
from weka_ppdm.methods.cooperative.settings import Settings
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError
from weka_ppdm.workflows.reading import Reading, naming
from weka_ppdm.workflows.tree.inputs import SchemaOptions, read_under


def make_party(name: str, address: str, *, force: bool) -> tuple[Card, Path, Path]:
    """The card, and the files of the key and the card, which are in the current folder."""
    key_file, card_file = Path(f"{checked_name(name)}.key"), Path(f"{name}.card")
    place = Address.parse(address)
    with files.whole_file(card_file, force=force) as stream:
        card = Card(name, place, Identity.create(key_file, force=force).certificate)
        stream.write(card.to_bytes())
    return card, key_file, card_file


def make_group(
    source: Path,
    cards: Sequence[Path],
    settings: Settings,
    options: SchemaOptions,
    reading: Reading,
) -> Group:
    # In one order, so that whoever makes the group gets the same fingerprint.
    parties = sorted(map(Card.load, cards), key=lambda card: card.name)
    header = options.read(source, reading).header
    with naming(source):
        schema = options.schema(header)
    return Group(schema, settings, tuple(parties))


class LocalParty:
    """All that can be checked alone is checked before anyone is called."""

    def __init__(self, group_file: Path, key_file: Path, source: Path, reading: Reading) -> None:
        self.group, self._identity = Group.load(group_file), Identity.load(key_file)
        cards = {card.certificate: card for card in self.group.parties}
        if self._identity.certificate not in cards:
            raise DataError(
                f"{group_file} does not list the certificate of {key_file}. Use the key that was "
                "made with your card, or have the group made again with your new card."
            )
        self.card = cards[self._identity.certificate]
        table = read_under(self.group.schema, source, reading)
        with naming(source):
            self._rows = PartyRows.of(table, self.group.schema)

    def run(self, address: Address, timeout: float) -> GrownTree:
        with links.joined(self.group, self._identity, tls.listen(address), timeout) as network:
            return learn(network, self.group.schema, self.group.settings, self._rows)
