"""A data set's privacy budget and its history, in a SQLite file.

Amounts are exact fractions, so ten charges of 0.1 use up a budget of 1. The file holds what was
asked, and nothing that came from the rows.
"""

import math
import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from numbers import Real
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from weka_ppdm.data.models import DifferentialPrivacy, Neighbours
from weka_ppdm.privacy.budget import as_typed
from weka_ppdm.support.errors import DataError, FileError, PPDMError, UsageError, printable, quoted
from weka_ppdm.support.files import PathLike, naming_failures

APPLICATION_ID = int.from_bytes(b"PPDM")
FORMAT_VERSION = 2
SECONDS_TO_WAIT = 60
ADD_REMOVE, REPLACE_ONE = RELATIONS = tuple(one.value for one in Neighbours)

# `remaining` repeats what the charges add up to, so that a lost charge shows as damage.
_SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    "CREATE TABLE ledger (neighbours TEXT NOT NULL, budget TEXT NOT NULL, remaining TEXT NOT NULL)",
    "CREATE TABLE charges (number INTEGER PRIMARY KEY, time TEXT NOT NULL, cost TEXT NOT NULL, "
    "purpose TEXT NOT NULL)",
)
# From version 1, which had a delta budget of zero. A new ledger takes the same way.
_UPGRADE = (
    "ALTER TABLE ledger ADD COLUMN delta_budget TEXT NOT NULL DEFAULT '0'",
    "ALTER TABLE ledger ADD COLUMN delta_remaining TEXT NOT NULL DEFAULT '0'",
    "ALTER TABLE charges ADD COLUMN delta TEXT NOT NULL DEFAULT '0'",
    "ALTER TABLE charges ADD COLUMN unit TEXT",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_AMOUNT = re.compile(r"[0-9]+(/[1-9][0-9]*)?")


@dataclass(frozen=True)
class Charge:
    time: datetime
    cost: Fraction
    purpose: str
    delta: Fraction
    # The attribute by which it counted people, if it did not count rows.
    unit: str | None


@dataclass(frozen=True)
class Statement:
    """A ledger at one moment. `budget`, `left` and a charge's `cost` are of epsilon."""

    neighbours: str
    budget: Fraction
    left: Fraction
    history: tuple[Charge, ...]
    delta_budget: Fraction
    delta_left: Fraction

    @property
    def unit(self) -> str | None:
        """The attribute by which all charges count people, if they do. The first one decides."""
        return self.history[0].unit if self.history else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "neighbours": self.neighbours,
            "unit": self.unit,
            "budget": float(self.budget),
            "left": float(self.left),
            "delta_budget": float(self.delta_budget),
            "delta_left": float(self.delta_left),
            "history": [
                {
                    "time": one.time.isoformat(),
                    "cost": float(one.cost),
                    "delta": float(one.delta),
                    "purpose": one.purpose,
                }
                for one in self.history
            ],
        }


class LedgerFile:
    """It holds no connection between calls, so it can be sent to other processes."""

    def __init__(self, path: PathLike) -> None:
        """Open a ledger that exists."""
        self._locate(path)
        self.statement()

    @classmethod
    def create(
        cls, path: PathLike, budget: float, *, neighbours: str = ADD_REMOVE, delta: float = 0
    ) -> Self:
        """Start a ledger. Its budget, its delta and its neighbours can never be changed."""
        if isinstance(budget, bool) or not isinstance(budget, Real) or not 0 < budget < math.inf:
            raise UsageError(f"budget must be a number above 0, not {budget!r}.")
        if isinstance(delta, bool) or not isinstance(delta, Real) or not 0 <= delta < 1:
            raise UsageError(f"delta must be a number from 0 to below 1, not {delta!r}.")
        if neighbours not in RELATIONS:
            raise UsageError(
                f"neighbours must be {' or '.join(RELATIONS)}, not {quoted(str(neighbours))}."
            )
        ledger = cls.__new__(cls)
        ledger._locate(path)
        with naming_failures("create", path):
            try:
                # Of two processes that create one ledger, neither may replace the other's.
                ledger._path.touch(exist_ok=False)
            except FileExistsError:
                raise FileError(
                    f"{path} exists, and a ledger's budget cannot be set again. To use it, give no "
                    "budget."
                ) from None
        try:
            with ledger._transaction("IMMEDIATE") as database:
                for command in _SCHEMA + _UPGRADE:
                    database.execute(command)
                row = (str(neighbours), *(str(as_typed(x)) for x in (budget, budget, delta, delta)))
                database.execute("INSERT INTO ledger VALUES (?, ?, ?, ?, ?)", row)
        except BaseException:
            ledger._path.unlink(missing_ok=True)
            raise
        return ledger

    def statement(self) -> Statement:
        """The budget, what is left of it now, and the history."""
        with self._transaction("DEFERRED") as database:
            return self._read(database)

    def charge(
        self, model: DifferentialPrivacy, action: str, parameters: Mapping[str, Any]
    ) -> Statement:
        """Pay for a release. It is on disk on return."""
        settings = ", ".join(f"{name} = {value}" for name, value in parameters.items())
        purpose = f"{action} ({settings})"
        # The write lock comes before the read, so no other process can spend what is seen here.
        with self._transaction("IMMEDIATE") as database:
            before = self._read(database)
            cost, delta = self._cost(before, model)
            if before.history and model.unit != before.unit:
                raise self._other_unit(before.unit, model.unit)
            if cost > before.left:
                doubled = "" if model.neighbours == before.neighbours else " (twice its epsilon)"
                raise DataError(
                    f"This asks for {amount_text(cost)}{doubled}, but {self._name} has "
                    f"{amount_text(before.left)} left of its budget of "
                    f"{amount_text(before.budget)}. Nothing was charged."
                )
            if delta > before.delta_left:
                raise DataError(
                    f"This asks for a delta of {amount_text(delta)}, but {self._name} has "
                    f"{amount_text(before.delta_left)} left of its delta budget of "
                    f"{amount_text(before.delta_budget)}. Nothing was charged. Labels that come "
                    "from the rows need delta: give public ones with --labels, or use a ledger "
                    "that was started with enough, as with --budget 1 --delta 1e-6."
                )
            for command in _UPGRADE if _setting(database, "user_version") < FORMAT_VERSION else ():
                database.execute(command)
            now = datetime.now(UTC).isoformat(timespec="seconds")
            row = (now, str(cost), printable(purpose), str(delta), model.unit)
            database.execute("INSERT INTO charges VALUES (NULL, ?, ?, ?, ?, ?)", row)
            left = (str(before.left - cost), str(before.delta_left - delta))
            database.execute("UPDATE ledger SET remaining = ?, delta_remaining = ?", left)
            return self._read(database)

    def cost_of(self, model: DifferentialPrivacy) -> tuple[Fraction, Fraction]:
        """Its epsilon and delta here. Refuses a model that no budget of this ledger pays for."""
        return self._cost(self.statement(), model)

    def _cost(self, statement: Statement, model: DifferentialPrivacy) -> tuple[Fraction, Fraction]:
        if model.neighbours == statement.neighbours:
            return as_typed(model.epsilon), as_typed(model.delta)
        if model.neighbours == ADD_REMOVE:
            # To replace a row, or a person, is to remove one and add one.
            return 2 * as_typed(model.epsilon), _delta_for_two_rows(model)
        raise UsageError(
            f"This release shows the exact number of rows, which {self._name} promises to hide, "
            f"so no epsilon pays for it. It needs a ledger whose neighbours are {REPLACE_ONE}."
        )

    def _locate(self, path: PathLike) -> None:
        # A script may change its folder later.
        self._name, self._path = os.fspath(path), Path(path).absolute()

    @contextmanager
    def _transaction(self, locking: str) -> Iterator[sqlite3.Connection]:
        with naming_failures("read", self._name):
            if not self._path.is_file():
                raise FileError(
                    f"There is no ledger at {self._name}. Check the name, or start a new budget "
                    "with query --ledger FILE --budget EPSILON (Ledger.create in Python)."
                )
        # mode=rw never creates a file. Path.as_uri would make a network share's server the
        # address's host, which SQLite refuses.
        address = f"file:{quote(bytes(self._path), safe='')}?mode=rw"
        try:
            with closing(
                sqlite3.connect(address, SECONDS_TO_WAIT, isolation_level=None, uri=True)
            ) as database:
                # With less, a power cut just after a commit could undo it.
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("PRAGMA fullfsync = ON")
                database.execute(f"BEGIN {locking}")
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._explained(error) from error

    def _read(self, database: sqlite3.Connection) -> Statement:
        if _setting(database, "application_id") != APPLICATION_ID:
            raise self._foreign()
        if (version := _setting(database, "user_version")) > FORMAT_VERSION:
            raise DataError(f"{self._name} comes from a newer weka-ppdm. Upgrade to use it.")
        old = version < FORMAT_VERSION
        deltas = "'0', '0'" if old else "delta_budget, delta_remaining"
        newer = "'0', NULL" if old else "delta, unit"
        totals = database.execute(f"SELECT neighbours, budget, remaining, {deltas} FROM ledger")
        rows = database.execute(f"SELECT time, cost, purpose, {newer} FROM charges ORDER BY number")
        try:
            [(neighbours, *amounts)] = totals
            budget, left, delta_budget, delta_left = map(_amount, amounts)
            history = tuple(
                Charge(datetime.fromisoformat(at), _amount(cost), str(why), _amount(delta), unit)
                for at, cost, why, delta, unit in rows
            )
        except (TypeError, ValueError):
            raise self._damaged() from None
        spent = sum(one.cost for one in history), sum(one.delta for one in history)
        if neighbours not in RELATIONS or spent != (budget - left, delta_budget - delta_left):
            raise self._damaged()
        if any(x.unit != history[0].unit or not isinstance(x.unit, str | None) for x in history):
            raise self._damaged()
        return Statement(neighbours, budget, left, history, delta_budget, delta_left)

    def _explained(self, error: Exception) -> Exception:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_NOTADB:
                return self._foreign()
            case sqlite3.SQLITE_BUSY:
                return FileError(f"Another program keeps {self._name} locked. Close it, and retry.")
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                return FileError(
                    f"Cannot use {self._name}: it or its folder is read-only, or closed to you."
                )
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return FileError(f"Cannot use {self._name}: {error}.")
        return self._damaged()

    def _other_unit(self, own: str | None, asked: str | None) -> UsageError:
        advice = (
            "Its earlier releases promise people less, and no total would hold for them. Set "
            "person to none, or start a ledger for people."
            if own is None
            else f"Their epsilons do not add up. Set person to {quoted(own)}."
        )
        return UsageError(
            f"{self._name} counts {unit_text(own)}, and this counts {unit_text(asked)}. {advice} "
            "Nothing was charged."
        )

    def _foreign(self) -> DataError:
        return DataError(f"{self._name} is not a weka-ppdm ledger, or is damaged. Check the name.")

    def _damaged(self) -> DataError:
        return DataError(f"{self._name} is damaged, so what is left of its budget is unknown.")


@contextmanager
def charged(receipt: Statement | None) -> Iterator[None]:
    """A failure after a charge may itself tell of the rows, so it is not refunded. Say so."""
    try:
        yield
    except PPDMError as error:
        if receipt is None:
            raise
        cost = cost_text(receipt.history[-1].cost, receipt.history[-1].delta)
        raise type(error)(f"{error} The ledger was charged {cost} all the same.") from error


def unit_text(unit: str | None) -> str:
    return "rows" if unit is None else f"people by {quoted(unit)}"


def amount_text(amount: Fraction) -> str:
    """Every amount is a sum of decimals, and is shown in full."""
    return f"{Context(prec=400).divide(amount.numerator, amount.denominator):f}"


def cost_text(epsilon: Fraction, delta: Fraction) -> str:
    return amount_text(epsilon) + (f" and a delta of {amount_text(delta)}" if delta else "")


def _delta_for_two_rows(model: DifferentialPrivacy) -> Fraction:
    """(1 + e^epsilon) delta, by group privacy, rounded up to six digits. 1 promises nothing."""
    fine, coarse = Context(prec=30, rounding=ROUND_CEILING), Context(prec=6, rounding=ROUND_CEILING)
    # exp rounds to the nearest in any context. Past e^800, even the least double comes to over 1.
    power = fine.next_plus(fine.exp(Decimal(repr(min(model.epsilon, 800)))))
    return Fraction(
        min(coarse.multiply(fine.add(power, 1), Decimal(repr(model.delta))), Decimal(1))
    )


def _setting(database: sqlite3.Connection, name: str) -> Any:
    return database.execute(f"PRAGMA {name}").fetchone()[0]


def _amount(text: str) -> Fraction:
    if not _AMOUNT.fullmatch(text):
        raise ValueError(text)
    return Fraction(text)
