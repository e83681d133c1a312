"""What is known of one release, and what follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.models import (
    Coarsened,
    DifferentialPrivacy,
    GeoIndistinguishability,
    KAnonymity,
    KMatching,
    PrivacyModel,
)
from weka_ppdm.evaluation.figures import Trajectories
from weka_ppdm.evaluation.report.record import DROPPED, Record, Treatment
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.evaluation.risk.audit import Audit
from weka_ppdm.methods.location.cloak.cloaks import EDGES
from weka_ppdm.privacy.roles.proposal import Role

AnyModel = TypeVar("AnyModel", bound=PrivacyModel)

_CLOSE_ASSOCIATION = 0.9


def plural(unit: str) -> str:
    return "people" if unit == "person" else f"{unit}s"


@dataclass(frozen=True)
class Facts:
    guarantees: Sequence[Guarantee]
    evaluation: Evaluation
    audit: Audit | None
    audit_before: Audit | None
    record: Record | None

    @property
    def is_linked(self) -> bool:
        return self.record is not None and len(self.record.tables) > 1

    @property
    def fewest_named(self) -> int:
        """A board sees a plan's report, so it names no raw value that fewer rows have."""
        return self.record.several_rows if self.record else 0

    @cached_property
    def treatments(self) -> list[Treatment]:
        tables = self.record.tables if self.record else ()
        return [one for table in tables for one in table.treatments]

    @cached_property
    def pseudonyms(self) -> list[str]:
        return [*dict.fromkeys(x.attribute for x in self.treatments if x.role == Role.PSEUDONYM)]

    @cached_property
    def shifted(self) -> list[str]:
        return [*dict.fromkeys(one.attribute for one in self.treatments if one.is_shifted)]

    @cached_property
    def unit(self) -> str:
        """What k or epsilon counts."""
        keys = {getattr(one.privacy_model, "unit", None) for one in self.steps}
        keys |= {self.audit.people.person} if self.audit and self.audit.people else set()
        if any(one.attribute in keys and one.role == Role.HOUSEHOLD for one in self.treatments):
            return "household"
        return "person" if any(keys) else "row"

    @property
    def counted_unit(self) -> str:
        """What the figures count. An audit without the key has counted rows."""
        return "row" if self.audit and not self.audit.people else self.unit

    @property
    def counted_units(self) -> str:
        return plural(self.counted_unit)

    def unit_of(self, model: KAnonymity | DifferentialPrivacy) -> str:
        """A promise is for its own unit, whatever another step or the audit counts."""
        return self.unit if model.unit else "row"

    @property
    def counts_groups(self) -> bool:
        """Whether the promise is of groups, which do not hide who is in the table."""
        return self.promises(KAnonymity, KMatching) and not self.promises(DifferentialPrivacy)

    def promises(self, *kinds: type[PrivacyModel]) -> bool:
        return any(isinstance(one.privacy_model, kinds) for one in self.steps)

    @cached_property
    def steps(self) -> list[Guarantee]:
        """The methods that do more than coarsen."""
        return [one for one in self.guarantees if one.privacy_model != Coarsened()]

    def promising(self, kind: type[AnyModel]) -> list[tuple[Guarantee, AnyModel]]:
        """The steps with a privacy model of this kind, the last first."""
        steps = reversed(self.steps)
        return [(one, one.privacy_model) for one in steps if isinstance(one.privacy_model, kind)]

    @cached_property
    def seeded(self) -> bool:
        return any(one.seeded for one in self.guarantees)

    def outside(self, *guarantees: Guarantee) -> list[str]:
        covered = {name for one in guarantees for name in one.protected}
        return [name for name in self.released if name not in covered]

    @cached_property
    def released(self) -> list[str]:
        """Read from the file itself, which may have gained an attribute since its release."""
        released = [*self.evaluation.attributes, *self.evaluation.not_compared]
        if (location := self.evaluation.location) and location.box_area:
            # The evaluation speaks of boxes as ranges of x and y.
            released = [*(x for x in released if x not in (location.x, location.y)), *EDGES]
        if self.is_linked:
            # What is mined has no keys, and may leave a table out.
            released = [one.attribute for one in self.treatments if one.done != DROPPED]
        return [name for name in dict.fromkeys(released) if name not in self.pseudonyms]

    @property
    def trajectories(self) -> Trajectories | None:
        return self.evaluation.location.trajectories if self.evaluation.location else None

    @cached_property
    def unchanged(self) -> list[str]:
        return self.outside(*self.guarantees) if self.guarantees else []

    @cached_property
    def only_coarsened(self) -> list[str]:
        others = {*self.unchanged, *self.shifted}
        return [x for x in self.outside(*self.steps) if self.guarantees and x not in others]

    @cached_property
    def stand_ins(self) -> list[tuple[str, str]]:
        """Pairs of an unchanged attribute and the protected one that it all but tells."""
        if (associations := self.evaluation.associations) is None:
            return []
        named, unchanged, pairs = associations.attributes, set(self.unchanged), []
        for bare, row in zip(named, associations.before, strict=True):
            ties = [(abs(tie), x) for tie, x in zip(row, named, strict=True) if x not in unchanged]
            if bare in unchanged and ties and max(ties)[0] >= _CLOSE_ASSOCIATION:
                pairs.append((bare, max(ties)[1]))
        return pairs

    @cached_property
    def groups_matter(self) -> bool:
        """Rows that an epsilon covers are often unique, and that singles nobody out."""
        if self.audit is None:
            return True
        noisy = *self.promising(DifferentialPrivacy), *self.promising(GeoIndistinguishability)
        return not any(set(self.audit.quasi) <= set(one.protected) for one, _ in noisy)

    @cached_property
    def dropped(self) -> list[str]:
        planned = [one.attribute for one in self.treatments if one.done == DROPPED]
        return list(dict.fromkeys([*planned, *self.evaluation.left_out]))

    @cached_property
    def broken(self) -> str | None:
        """How the file differs from what its Guarantees say of it."""
        rows = (self.audit or self.evaluation).rows
        # A plan has checked its own files, and its tables differ in length.
        if self.steps and not self.record and (promised := self.steps[-1].rows) not in (None, rows):
            return f"It has {rows:,} rows, and its Guarantee is for {promised:,}."
        for one, model in self.promising(KAnonymity):
            k = model.k
            for count in (self.audit, None if self.record else self.evaluation.reidentification):
                if count and count.k < k and set(count.quasi) <= set(one.protected):
                    return f"Groups of {k:,} were promised, and the smallest has {count.k:,}."
        if (users := self.trajectories) and users.k < (users.promised_k or 0):
            return (
                f"{users.promised_k:,} users were to share each trajectory, and the rarest has "
                f"{users.k:,}."
            )
        return None

    @cached_property
    def attributes(self) -> list[Treatment]:
        """What happened to each attribute, by the Guarantees' account."""
        methods: dict[str, list[str]] = {}
        for one in self.guarantees:
            for name in one.protected:
                methods.setdefault(name, []).append(one.method)
        done = {name: f"covered by {', then '.join(by)}" for name, by in methods.items()}
        rest = "left as it was" if self.guarantees else "not known"
        done |= dict.fromkeys(self.outside(*self.guarantees), rest)
        done |= dict.fromkeys(self.dropped, DROPPED)
        return [Treatment(name, "", what) for name, what in done.items()]
