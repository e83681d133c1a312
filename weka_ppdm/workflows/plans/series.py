"""The releases of one plan: their log, and the key and the state that they share."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.runner.settings import parameters
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError, FileError, UsageError, notify, printable
from weka_ppdm.support.files import Output
from weka_ppdm.workflows.plans.key import PlanKey
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.state import Entry, Placed, PlanState

_UNDO = (
    "If both are handed over, and some people are in both, the two releases can undo each other."
)


@dataclass(frozen=True, eq=False)
class Series:
    plan: Plan
    key: PlanKey
    # What this release must agree with.
    earlier: PlanState | None = None
    # The state's file as it was read.
    stored: bytes | None = None

    @classmethod
    def of(cls, plan: Plan) -> "Series":
        stored = _read(plan.state) if plan.places_people else None
        state = (
            PlanState.from_bytes(stored, plan.state) if stored is not None and plan.state else None
        )
        key = _key(plan, state)
        if state is None:
            _check_not_lost(plan)
        elif state.settings != _settings(plan):
            _check_is_another_try(plan, state)
            state = None
        if state is None and log_of(plan).exists():
            notify(f"{plan.path} was released before: see {log_of(plan)}. {_UNDO}")
        return cls(plan, key, state, stored)

    @property
    def number(self) -> int:
        """Of this release, from 0."""
        return len(self.earlier.releases) if self.earlier else 0

    def made(self, file: Path) -> bool:
        releases = self.earlier.releases if self.earlier else ()
        return files.digest(file) in {x for one in releases for x in one.outputs}

    def secrets(self, placed: Placed | None, drafts: Sequence[Path]) -> Iterator[Output]:
        """To be kept with this release."""
        plan, earlier = self.plan, self.earlier
        if placed is None or plan.state is None:
            return
        if _read(plan.state) != self.stored:
            raise FileError(f"Another release has changed {plan.state} meanwhile. Run this again.")
        if plan.key and not plan.key.exists():
            yield Output(plan.key, self.key.to_bytes(), secret=True)
        entry = Entry(_inputs(plan), list(map(files.digest, drafts)))
        older_key = earlier.key_fingerprint if earlier else None
        state = PlanState(
            placed=placed,
            settings=_settings(plan),
            key_fingerprint=self.key.fingerprint if plan.key else older_key,
            releases=[*(earlier.releases if earlier else ()), entry],
        )
        yield Output(plan.state, state.to_bytes(), secret=True, force=True)

    def note(self) -> None:
        plan = self.plan
        done = ", ".join(f"{table.input} as {table.output}" for table in plan.tables)
        line = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC: {done}{_kept_in(plan)}"
        try:
            with log_of(plan).open("a", encoding="utf-8") as log:
                print(printable(line), file=log)
        except OSError as error:
            notify(f"Cannot note this release in {log_of(plan)}: {error.strerror}.")


def log_of(plan: Plan) -> Path:
    return plan.path.with_name(f"{plan.path.name}.log")


def _read(path: Path | None) -> bytes | None:
    return files.read_bytes(path) if path and path.exists() else None


def _kept_in(plan: Plan) -> str:
    return f", with the state {plan.state.name}" if plan.state and plan.places_people else ""


def how_to_start_anew(plan: Plan) -> str:
    kept = [str(x) for x in (plan.key, plan.state, log_of(plan)) if x and x.exists()]
    return (
        f"To start anew, move {' and '.join(kept)} away. The new releases and the old can then "
        "undo each other."
    )


def _key(plan: Plan, state: PlanState | None) -> PlanKey:
    """A key that no file is to hold serves this release alone."""
    if plan.key is None or not plan.places_people:
        return PlanKey()
    expected = state and state.key_fingerprint
    if not plan.key.exists():
        if expected:
            raise FileError(
                f"The key {plan.key} is missing, and without it pseudonyms and shifts would "
                f"change. Put it back. {how_to_start_anew(plan)}"
            )
        return PlanKey()
    if (key := PlanKey.load(plan.key)).fingerprint != (expected or key.fingerprint):
        raise DataError(f"{plan.key} is not the key of {plan.state}. Put the right one back.")
    return key


def _check_not_lost(plan: Plan) -> None:
    logged = (_read(log_of(plan)) or b"").decode(errors="replace")
    if _kept_in(plan) and (", with the state " in logged or (plan.key and plan.key.exists())):
        raise FileError(
            f"The state {plan.state} is missing, and without it people would not look as they did. "
            f"Put it back. {how_to_start_anew(plan)}"
        )


def _check_is_another_try(plan: Plan, state: PlanState) -> None:
    """A plan may change while its one export is written over its one release."""
    inputs, outputs = _inputs(plan), [table.output for table in plan.tables]
    replaced = [files.digest(path) for path in outputs if path.exists()]
    if replaced != state.releases[-1].outputs or any(x.inputs != inputs for x in state.releases):
        raise UsageError(
            f"The quasi-identifiers or steps of {plan.path} have changed since its last release, "
            f"so people would not look as they did. Change them back. {how_to_start_anew(plan)}"
        )


def _inputs(plan: Plan) -> list[str]:
    return [files.digest(table.input) for table in plan.tables]


def _settings(plan: Plan) -> str:
    rules = {
        name: [str(table.derive.get(name)), str(table.coarsen.get(name))]
        for table in plan.tables
        for name in table.having(Role.QUASI)
    }
    sensitive = sorted(name for name, role in plan.all_roles.items() if role is Role.SENSITIVE)
    steps = [
        [step.name, parameters(step), getattr(step, "seed", None) is None] for step in plan.steps
    ]
    return json.dumps([plan.person, plan.household, rules, sensitive, steps], sort_keys=True)
