"""Local suppression: anonymity by blanking single cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.header import Header, Selection
from weka_ppdm.data.models import KAnonymity, KMatching, PrivacyModel, Withdrawn
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.anonymity.suppression.pooling import BLANK, Demand, pooled_blanks
from weka_ppdm.methods.anonymity.suppression.wildcards import wildcard_blanks
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.support import progress
from weka_ppdm.support.errors import UsageError, listed, notify, quoted, suggestion


def _in_order(names: str | Sequence[str]) -> str:
    return names if isinstance(names, str) else ",".join(names)


@dataclass(frozen=True, eq=False)
class Blanked:
    # Quasi-identifiers x the distinct released rows, with NaN for a blank.
    shown: Floats
    # For each of the first rows.
    groups: Integers


@dataclass(frozen=True, kw_only=True)
class LocalSuppression(Anonymity[Blanked]):
    """k-anonymity by blanking few cells, so that every value that stays is true.

    It suits labels and codes. Put measurements in bands first, or most of them are blanked.
    """

    name = "suppress"
    fit_type = Blanked
    arrays_by_row = ("groups",)
    exposures = (
        "Blanks fall on rare values, so counts of those are too low. Whoever knows the method, or "
        "the other rows, can often guess what a blank hides.",
    )

    # Not a selection, which would lose its order.
    priority: Selection | None = option(
        "The quasi-identifiers to spare, the most valued first. One is blanked only where "
        "blanking the less valued did not do.",
        default=None,
        canonical=_in_order,
        takes="attribute names, such as sex,age",
    )
    blanks: Literal["own", "any"] = option(
        "own takes a blank for a value of its own. any lets it match every value, as sdcMicro "
        "does: that blanks fewer cells, but is weaker than k-anonymity.",
        default="own",
    )

    def check(self, header: Header) -> None:
        super().check(header)
        self._spared(header)
        claim = self.claim(header)
        if self.blanks == "any" and claim.unit is not None:
            raise UsageError(
                "With blanks = any there are no groups, so people cannot be counted. Set blanks "
                "to own."
            )
        if self.blanks == "any" and (secrets := (*claim.sensitive, *claim.mixed)):
            raise UsageError(
                f"With blanks = any there are no groups, so {listed(secrets)} cannot be protected. "
                "Set blanks to own, or ask for nothing with an l of 1 and no t or also-sensitive."
            )

    def _spared(self, header: Header) -> list[int]:
        """As places among the quasi-identifiers."""
        quasi, given = header.names_at(self.covered(header)), str(self.priority or "")
        names = [given] if given in quasi else [x.strip() for x in given.split(",") if x.strip()]
        if others := [name for name in names if name not in quasi]:
            raise UsageError(
                f"priority names {quoted(others[0])}, which is not a quasi-identifier. "
                f"{suggestion(others[0], quasi)}"
            )
        return [quasi.index(name) for name in dict.fromkeys(names)]

    def learn(self, source: Source, randomness: Randomness) -> Blanked:
        table, panel = self.gathered(source)
        # Which of equal rows is blanked must not tell of their order in the file.
        order = np.argsort(randomness.series(len(table)).uniform("order", 1)[0])
        table = table.take(order)
        values, spared = table.stack(self.covered(table.header)), self._spared(table.header)
        codes = np.array([_codes(column) for column in values])
        with progress.step("Choosing cells to blank"):
            if self.blanks == "any":
                blanks = wildcard_blanks(codes, self.k, spared)
            elif panel:
                from weka_ppdm.methods.anonymity.suppression.cohorts import blanks_for_people

                blanks = blanks_for_people(panel, codes[:, np.argsort(order)], spared, order)
                blanks = blanks[:, order]
            else:
                blanks = pooled_blanks(codes, _demand(table, self.claim(table.header)), spared)
        _note_heavy_losses(table.header.names_at(self.covered(table.header)), blanks)
        codes[blanks], values[blanks] = BLANK, np.nan
        _, firsts, groups = np.unique(codes, axis=1, return_index=True, return_inverse=True)
        return Blanked(values[:, firsts], groups.reshape(-1)[np.argsort(order)])

    def apply(self, fit: Blanked, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        covered = self.covered(chunk.table.header)
        if later:
            values = _fullest_fits(fit.shown, chunk.table.stack(covered))
        else:
            values = fit.shown[:, fit.groups[chunk.row_numbers]]
        return chunk.table.with_columns(dict(zip(covered, values, strict=True)))

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        if self.blanks == "own":
            return super().privacy_model(header, later)
        model = KMatching(k=self.k, quasi=self.claim(header).quasi)
        return Withdrawn(was=model) if later else model

    def caveats(self, fit: Blanked, header: Header, later: bool) -> Iterator[str]:
        if self.blanks == "any" and not later:
            yield (
                "A row may still be the only one with its values: it counts rows whose blanks "
                "could hide the same, though they seldom do. A few blank rows count for many."
            )
        yield from super().caveats(fit, header, later)


def _codes(column: Floats) -> Integers:
    return np.where(np.isnan(column), BLANK, np.unique(column, return_inverse=True)[1])


def _demand(table: Table, claim: KAnonymity) -> Demand:
    if not claim.sensitive and not claim.mixed:
        return Demand(claim.k)
    from weka_ppdm.methods.anonymity.demands import Demands

    demands = Demands.on(table, claim)
    return Demand(claim.k, lambda rows: demands.met_together(list(rows)))


def _note_heavy_losses(names: Sequence[str], blanks: Booleans) -> None:
    if lost := [name for name, own in zip(names, blanks, strict=True) if own.mean() > 0.5]:
        notify(f"Most values of {listed(lost)} are blanked. Make them coarser first, or lower k.")


def _fullest_fits(shown: Floats, values: Floats) -> Floats:
    """For each later row, the released row that shows most and is true of it, or all blanks."""
    shown = np.column_stack([shown, np.full(len(shown), np.nan)])
    shown = shown[:, np.argsort(np.isnan(shown).sum(axis=0), kind="stable")]
    blank = np.isnan(shown)
    return shown[:, [((shown == row[:, None]) | blank).all(axis=0).argmax() for row in values.T]]
