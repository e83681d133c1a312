"""Protect a table under its attributes' roles, and judge the release, as the Privacy tab does."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from weka_ppdm.data.header import PLAIN_KINDS, Attribute, Header, Kind
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.variables import as_labels
from weka_ppdm.evaluation.evaluator import Evaluator
from weka_ppdm.evaluation.report import release_report
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.evaluation.risk.audit import Audit, audit
from weka_ppdm.methods.anonymity.base import SENSITIVE_KINDS, Anonymity
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.support.errors import DataError, Notice, UsageError
from weka_ppdm.workflows.holdout import notify_held_out
from weka_ppdm.workflows.plans.proposal import proposals_for

Roles = Mapping[str, Role]


@dataclass(frozen=True, eq=False)
class Study:
    release: Release
    evaluation: Evaluation
    # None without a quasi-identifier, and afterwards also if the rows are new.
    before: Audit | None
    after: Audit | None

    def report(self, name: str) -> str:
        return release_report(
            original=name,
            release=self.release.table.header.relation,
            guarantees=self.release.guarantees,
            evaluation=self.evaluation,
            audit=self.after,
            audit_before=self.before if self.after else None,
        )


def risk_under(table: Table, roles: Roles) -> Audit | None:
    table = _with_labels(table, roles)
    quasi = _having(Role.QUASI, table.header, roles)
    with warnings.catch_warnings(action="ignore", category=Notice):
        return audit(table, quasi) if quasi and len(table) else None


def study(method: Method[Any], table: Table, roles: Roles) -> Study:
    header = table.header
    if not any(role.is_released for role in roles.values()):
        raise DataError("Every attribute is an identifier or is dropped, so none is left.")
    dropped = [name for name in header.names if not roles[name].is_released]
    table = _with_labels(table, roles)
    method = _following(method, table, roles)
    release = method.protect(table, drop=dropped or None)

    def again(part: Table) -> Release:
        return replace(method, person=method.person or "none").protect(part, drop=dropped or None)

    notify_held_out(method)
    evaluation = Evaluator(table).evaluate(release, rerun=again)
    after = risk_under(release.table, roles) if method.pairs_rows else None
    return Study(release, evaluation, risk_under(table, roles), after)


def _with_labels(table: Table, roles: Roles) -> Table:
    """With each string quasi-identifier as a nominal attribute, which can be protected."""
    attributes, columns = list(table.header.attributes), {}
    for at in table.header.of_kind(Kind.STRING):
        if roles.get((one := attributes[at]).name) is Role.QUASI:
            labels, columns[at] = as_labels(one, table.columns[at])
            attributes[at] = Attribute(one.name, Kind.NOMINAL, labels, labels_inferred=True)
    header = replace(table.header, attributes=tuple(attributes))
    return table.with_columns(columns, header) if columns else table


def _following(method: Method[Any], table: Table, roles: Roles) -> Method[Any]:
    """With the options that the user left unset taken from the roles."""
    header, proposals = table.header, proposals_for(table)
    if method.keep is None:
        # Only the user's own change of a role releases what looks like an identifier.
        changed = [
            x for x, role in roles.items() if role.is_released and not proposals[x].role.is_released
        ]
        method = replace(method, keep=changed or None)
    if not isinstance(method, Anonymity):
        return method
    if method.quasi is None:
        if not (quasi := _having(Role.QUASI, header, roles)):
            raise UsageError(f"{method.name} needs an attribute with the role quasi-identifier.")
        method = replace(method, quasi=quasi)
    if method.sensitive is None:
        usable = set(header.of_kind(*SENSITIVE_KINDS)) - set(header.find(method.quasi or ()))
        secret = [x for x in header.names_at(sorted(usable)) if roles[x] is Role.SENSITIVE]
        method = replace(method, sensitive=secret or None)
    return method


def _having(role: Role, header: Header, roles: Roles) -> list[str]:
    return [x for x in header.names_at(header.of_kind(*PLAIN_KINDS)) if roles.get(x) is role]
