"""The operations of the Explorer's Privacy tab. Charts and tables go as lines, parted by tabs."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import astuple, replace

import numpy as np

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.evaluation.figures import Points, Scatter
from weka_ppdm.evaluation.report.release import group_sizes
from weka_ppdm.evaluation.text import percent
from weka_ppdm.formats.io import write
from weka_ppdm.jvm import runtime
from weka_ppdm.methods.registry import method_named
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.runner.settings import from_text
from weka_ppdm.support.errors import counted
from weka_ppdm.worker.messages import Reply, Request
from weka_ppdm.workflows.plans.proposal import proposals_for
from weka_ppdm.workflows.study import Roles, Study, risk_under, study

_NONE = "\u2013"


def answer_tab(request: Request) -> Reply:
    return {"survey": _survey, "study": _study, "save": _save}[request.operation](request)


def _roles(request: Request) -> Roles:
    if given := request.options["roles"]:
        return dict(zip(request.table.header.names, map(Role, given.split(",")), strict=True))
    return {name: one.role for name, one in proposals_for(request.table).items()}


def _survey(request: Request) -> Reply:
    proposals = {} if request.options["roles"] else proposals_for(request.table)
    fields = {"roles": _lines((one.role, one.reason) for one in proposals.values())}
    if (found := risk_under(request.table, _roles(request))) is None:
        return Reply(
            fields=fields | {"risk": "There is no quasi-identifier to count.", "sizes": ""}
        )
    bars = group_sizes(found, found)
    tallest = max(one.before for one in bars)
    unique = (
        f"{counted(found.unique_rows, 'unique row')} ({percent(found.unique_rows / found.rows)})"
    )
    sizes = _lines((_short(one.label), one.before / tallest, f"{one.before:.0%}") for one in bars)
    return Reply(fields=fields | {"risk": f"k = {found.k:,}, with {unique}", "sizes": sizes})


def _short(label: str) -> str:
    return label.replace(" to ", "-").replace(" or more", "+")


def _study(request: Request) -> Reply:
    runtime.expect_short_work()
    options = {flag: text for flag, text in request.options.items() if flag != "roles"}
    method = from_text(method_named(request.scheme), options).for_mining()
    # The user has seen the class's role, and it is that role that counts.
    table = replace(request.table, header=replace(request.table.header, class_named=True))
    roles = _roles(request)
    if (
        table.header.class_index is not None
        and roles[table.header.names[table.header.class_index]] is Role.QUASI
    ):
        table = request.table
    found = study(method, table, roles)
    guarantees, scatter = found.release.guarantees, found.evaluation.scatter
    fields = {
        "figures": _lines(_figures(found)),
        "before": _points(scatter.before, scatter) if scatter else "",
        "after": _points(scatter.after, scatter) if scatter else "",
        "evaluation": str(found.evaluation),
        "report": found.report(table.header.relation),
    }
    stored = json.dumps([one.to_dict() for one in guarantees]).encode()
    return Reply(found.release.table, "\n\n".join(map(str, guarantees)), stored, fields=fields)


def _figures(found: Study) -> Iterator[tuple[str, str, str]]:
    def share(figure: float | None) -> str:
        return _NONE if figure is None else percent(figure)

    judged = found.evaluation
    kept = judged.centre_agreement if judged.agreement is None else judged.agreement
    yield (
        f"Rows that keep their cluster (SimpleKMeans, k = {judged.clusters})",
        share(1),
        share(kept),
    )
    learnt = judged.classification
    tree = astuple(learnt.accuracies["J48"]) if learnt else (None, None)
    yield "J48's accuracy on real rows", share(tree[0]), share(tree[1])
    audits = found.before, found.after
    before, after = (f"{one.k:,}" if one else _NONE for one in audits)
    yield "Rows in the smallest equivalence class (k)", before, after
    yield "Rows that can be linked to their own", _NONE, share(judged.linkage)
    yield "Advantage in telling who is in the table", _NONE, share(judged.membership)


def _points(points: Points, both: Scatter) -> str:
    """From 0 to 1, on the same scales in both charts."""
    every = np.array([both.before.x + both.after.x, both.before.y + both.after.y])
    low, span = every.min(axis=1, keepdims=True), np.ptp(every, axis=1, keepdims=True)
    x, y = ((np.array([points.x, points.y]) - low) / np.where(span > 0, span, 1)).round(4).tolist()
    return _lines(zip(x, y, points.cluster, strict=True))


def _save(request: Request) -> Reply:
    guarantees = tuple(map(Guarantee.from_dict, json.loads(request.state)))
    # The tab has asked before it replaces a file.
    write(replace(request.table, guarantees=guarantees), request.options["path"], force=True)
    return Reply()


def _lines(rows: Iterable[Iterable[object]]) -> str:
    return "\n".join("\t".join(map(str, row)) for row in rows)
