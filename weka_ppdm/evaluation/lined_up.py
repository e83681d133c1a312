"""A release, set beside the original."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Selection
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment import pairing
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import Coded
from weka_ppdm.evaluation.figures import NotMeasuredError
from weka_ppdm.evaluation.findings import Findings
from weka_ppdm.evaluation.location.drawing import draw
from weka_ppdm.evaluation.location.measuring import location
from weka_ppdm.evaluation.location.positions import Positions, layout_of
from weka_ppdm.support.errors import listed, notify


@dataclass(frozen=True, kw_only=True, eq=False)
class LinedUp:
    released: Table
    guarantees: Sequence[Guarantee]
    # In the original's terms.
    new: Coded
    present: tuple[str, ...]
    usual: Collection[str]
    clustered: tuple[str, ...]
    sources: Integers | None
    why_unpaired: str | None
    positions: Positions | None

    @classmethod
    def of(
        cls,
        table: Table,
        original: Coded,
        released: Table,
        paired: pairing.Pairing,
        attributes: Selection | None,
        findings: Findings,
    ) -> "LinedUp":
        """`original` is `table`, coded. What is measured of positions goes into `findings`."""
        guarantees = pairing.added_guarantees(table, released)
        grouped = pairing.grouped(guarantees)
        sources, why_unpaired = paired
        positions = _measured_positions(table, released, guarantees, sources, findings)
        present = released.header.names
        if positions and positions.layout.cloaked:
            new, present = positions.recoded(released, original, sources, grouped)
        else:
            new = recoded(released, original, sources, grouped)
            _notify_unread(table, released, new)
        usual = _usual_attributes(guarantees, positions)
        return cls(
            released=released,
            guarantees=guarantees,
            new=new,
            present=present,
            usual=usual or (),
            clustered=pairing.clustered_attributes(table.header, new, usual, attributes),
            sources=sources,
            why_unpaired=why_unpaired,
            positions=positions,
        )

    @property
    def cloaked(self) -> bool:
        return self.positions is not None and self.positions.layout.cloaked


def _measured_positions(
    original: Table,
    released: Table,
    guarantees: Sequence[Guarantee],
    sources: Integers | None,
    findings: Findings,
) -> Positions | None:
    positions = None
    try:
        if layout := layout_of(original.header, released.header, guarantees):
            positions = Positions.of(original, released, layout)
            findings.figures["location"] = location(original, released, positions, sources)
            findings.figures["map"] = draw(original, positions, sources)
    except NotMeasuredError as why:
        findings.not_measured["location"] = str(why)
        notify(f"Positions are not measured: {why}.")
    return positions


def _usual_attributes(
    guarantees: Sequence[Guarantee], positions: Positions | None
) -> set[str] | None:
    """Those to compare unless the user names others, or None for all."""
    if positions and (positions.layout.cloaked or not guarantees):
        return {positions.layout.x, positions.layout.y}
    return {name for one in guarantees for name in one.protected} if guarantees else None


def _notify_unread(original: Table, released: Table, new: Coded) -> None:
    if unread := [
        one.name
        for one in released.header.attributes
        if one.name in original.header.positions
        and one.name not in new.variables
        and not one.holds_objects
    ]:
        notify(
            f"The evaluation leaves out {listed(unread)}: without paired rows, it cannot tell "
            "which values the released labels stand for."
        )
