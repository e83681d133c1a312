"""The Guarantees that the runner gives."""

from dataclasses import replace
from typing import Any

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header
from weka_ppdm.data.models import Withdrawn
from weka_ppdm.engines.source import Source
from weka_ppdm.runner.scheme import Mechanism, Scheme, Shuffling
from weka_ppdm.runner.settings import parameters
from weka_ppdm.support.errors import quoted

_RAW = "These rows got no noise (train-only). They are not protected: do not publish."


def of_fit(
    scheme: Scheme[Any], fit: Any, header: Header, seeded: bool, later: bool = False
) -> Guarantee:
    """For what is released in place of rows, such as a model."""
    return Guarantee(
        method=scheme.name,
        privacy_model=scheme.privacy_model(header, later),
        parameters=parameters(scheme) | scheme.stated(fit, header),
        protected=scheme.protected(fit, header, later),
        unchanged=(),
        paired=False,
        order_kept=False,
        seeded=seeded,
        caveats=tuple(scheme.caveats(fit, header, later)),
    )


def of_release(
    method: Mechanism[Any],
    fit: Any,
    header: Header,
    rows: Source,
    later: bool,
    order_kept: bool,
    seeded: bool,
) -> Guarantee:
    guarantee = of_fit(method, fit, header, seeded, later)
    if raw := later and method.passes_later_rows:
        model = Withdrawn(was=guarantee.privacy_model.claimed)
        changed = guarantee.protected if method.changes_passed_rows else ()
        guarantee = replace(guarantee, privacy_model=model, protected=changed, caveats=(_RAW,))
    caveats, covered = list(guarantee.caveats), set(guarantee.protected)
    if rows.weighted and method.cost is None:
        caveats.append("Row weights are left as they were, and can single a row out.")
    stated = dict(guarantee.parameters)
    if not (method.is_formal or raw) and (person := method.named_person):
        stated["person"] = person
        caveats.append(
            f"Equal values in the rows of one {quoted(person)} were changed alike, so they do not "
            "average out within this release. That can show which rows belong together."
        )
    capped = bool(method.cost and method.cost.unit and method.pairs_rows and not raw)
    if order_kept and isinstance(method, Shuffling):
        caveats.append("The rows' order was kept, and it can give people away: shuffle them.")
    return replace(
        guarantee,
        parameters=stated,
        unchanged=tuple(name for name in rows.header.names if name not in covered),
        rows=rows.row_count,
        paired=later or method.pairs_rows,
        order_kept=order_kept,
        suppressed=(method.suppresses_rows and not later) or capped,
        caveats=tuple(caveats),
    )
