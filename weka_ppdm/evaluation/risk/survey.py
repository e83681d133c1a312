"""The risk to a sample's rows, from someone who does not know who was sampled.

The model is that of Benedetti and Franconi (1998), with the approximation that sdcMicro uses.
"""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Columns, Floats, Integers
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.privacy.anonymity import ranks
from weka_ppdm.privacy.matches import matching_rows, matching_weights
from weka_ppdm.support.errors import DataError, counted, quoted

_LARGEST_WEIGHT = 1e15
# Below this, the closed forms lose their digits and their series are exact to 1e-12.
_NEARLY_A_CENSUS = 1e-4


@dataclass(frozen=True, kw_only=True)
class SurveyRisk:
    # Its attribute. Without one, each row weighs 1.
    weight: str | None
    # Its attribute.
    household: str | None
    # The sum of the weights.
    population: float
    # The highest individual risk: the chance that a row is matched to the right person.
    highest_risk: float
    # The mean of the individual risks.
    global_risk: float
    # Their sum.
    expected_reidentifications: float
    # The highest chance that someone in a row's household is found.
    highest_household_risk: float | None
    # The mean of that chance over the rows.
    global_household_risk: float | None
    # Its sum.
    expected_household_reidentifications: float | None


def survey_risk(
    table: Table, codes: Integers, weight: str | None, household: str | None
) -> tuple[SurveyRisk, Table]:
    """The figures of the whole table, and those of each row. Rows match by their `codes`."""
    weights = np.ones(len(table)) if weight is None else checked_weights(table, weight)
    sample, population = matching_rows(codes), matching_weights(codes, weights)
    risks = individual_risks(sample, population)
    shared = (
        None if household is None else household_risks(risks, checked_households(table, household))
    )
    figures = SurveyRisk(
        weight=weight,
        household=household,
        population=float(weights.sum()),
        highest_risk=float(risks.max()),
        global_risk=float(risks.mean()),
        expected_reidentifications=float(risks.sum()),
        highest_household_risk=None if shared is None else float(shared.max()),
        global_household_risk=None if shared is None else float(shared.mean()),
        expected_household_reidentifications=None if shared is None else float(shared.sum()),
    )
    columns = {
        "row": np.arange(1.0, len(table) + 1),
        "sample_count": sample.astype(float),
        "population_count": population,
        "risk": risks,
        **({} if shared is None else {"household_risk": shared}),
    }
    header = Header("risks", tuple(map(Attribute, columns)), None, origin=table.header.origin)
    return figures, Table(header, Columns.of(list(columns.values())))


def individual_risks(sample: Integers, population: Floats) -> Floats:
    """The mean of 1 / F, where a class's size F in the population is negative binomial.

    It is exact for classes of one or two rows, and slightly above that mean for larger ones.
    """
    unseen = np.maximum(population / sample - 1, 0)
    small, safe = unseen < _NEARLY_A_CENSUS, np.maximum(unseen, _NEARLY_A_CENSUS)
    alone = np.where(small, 1 - unseen / 2 + unseen**2 / 3, np.log1p(safe) / safe)
    paired = np.where(small, 1 / 2 - unseen / 3 + unseen**2 / 4, (1 - alone) / safe)
    larger = 1 / (sample + (sample - 1) * unseen)
    return np.where(sample == 1, alone, np.where(sample == 2, paired, larger))


def household_risks(risks: Floats, households: Integers) -> Floats:
    """For each row, the chance that someone in its household is found."""
    with np.errstate(divide="ignore"):
        nobody = np.bincount(households, np.log1p(-risks))
    return np.asarray(-np.expm1(nobody)[households])


def checked_weights(table: Table, name: str, *, relative: bool = False) -> Floats:
    """`relative` ones may be normalised, and so need not count people."""
    attribute, column = typed_in(table, name)
    if attribute.kind is not Kind.NUMERIC:
        raise DataError(f"The weight {quoted(name)} must be numeric.")
    weights = np.asarray(column, float)
    enough = weights > 0 if relative else weights >= 1
    if len(bad := np.flatnonzero(~(enough & (weights <= _LARGEST_WEIGHT)))):
        value = "missing" if np.isnan(weights[bad[0]]) else repr(float(weights[bad[0]]))
        advice = (
            f"A weight is above 0, and at most {_LARGEST_WEIGHT:g}. Correct those rows, or take "
            "them out."
            if relative
            else f"A weight is the number of people that a row stands for, from 1 to "
            f"{_LARGEST_WEIGHT:g}. Correct those rows, or if the weights were normalised, scale "
            "them to sum to the population."
        )
        raise DataError(
            f"The weight {quoted(name)} is {value} in row {bad[0] + 1:,}, and cannot be used in "
            f"{counted(len(bad), 'row')} in all. {advice}"
        )
    return weights


def checked_households(table: Table, name: str) -> Integers:
    households = ranks(table.columns[table.header.positions[name]])
    if len(bad := np.flatnonzero(households < 0)):
        raise DataError(
            f"The household {quoted(name)} is missing in row {bad[0] + 1:,}, and in "
            f"{counted(len(bad), 'row')} in all. Give someone who lives alone a household too."
        )
    return households
