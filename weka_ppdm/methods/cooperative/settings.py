"""What the parties must agree on, besides their header."""

from dataclasses import dataclass
from typing import Literal

from weka_ppdm.data.options import check_options, option
from weka_ppdm.support.errors import UsageError

MOST_PARTIES = 32
MOST_DEPTH = 200


@dataclass(frozen=True, kw_only=True)
class Settings:
    protocol: Literal["masked", "paper"] = option(
        "masked hides each party's counts inside their sum, and needs three parties. paper sends "
        "them in the clear.",
        default="masked",
    )
    criterion: Literal["gain", "gain-ratio"] = option("How a split is chosen.", default="gain")
    min_leaf: int = option(
        "The tree holds no count of a branch with fewer rows. 1 gives the tree of Id3.",
        default=5,
        at_least=1,
    )
    max_depth: int | None = option(
        "The most tests on the way to a leaf.", default=None, at_least=1, at_most=MOST_DEPTH
    )

    def __post_init__(self) -> None:
        check_options(self)

    def check_parties(self, count: int) -> None:
        if not 2 <= count <= MOST_PARTIES:
            raise UsageError(f"A tree is learned by 2 to {MOST_PARTIES} parties, not {count:,}.")
        if self.protocol == "masked" and count < 3:
            raise UsageError(
                "The masked protocol needs three parties: one of two could subtract its own counts "
                "from the sum. Add a party, or choose the paper protocol, which hides no counts."
            )
