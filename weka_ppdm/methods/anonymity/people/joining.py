"""What a released key shows: all of a person's rows together."""

from dataclasses import replace

from weka_ppdm.data.header import Attribute
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.privacy.counts import RowCounts
from weka_ppdm.privacy.headcounts import Headcount
from weka_ppdm.privacy.people import People
from weka_ppdm.support.errors import DataError, listed, quoted


def check_joined(released: Table, claim: KAnonymity) -> None:
    """Refuse, unless the claim also holds among the people whose rows are alike all together."""
    header, columns = released.header, released.columns
    key, quasi = header.positions[str(claim.unit)], header.find(claim.quasi)
    people = People.named_by(header.attributes[key], columns[key])
    heads = Headcount.on((columns[index] for index in quasi), people)
    if not heads.is_spread:
        return
    alike = heads.joined(repeats=True)
    # One attribute that tells the finer classes apart stands for all.
    attributes = list(header.attributes)
    attributes[quasi[0]] = Attribute(claim.quasi[0])
    finer = heads.classes.split_by(alike.of_row[people.of_row]).of_row.astype(float)
    joined = released.with_columns({quasi[0]: finer}, replace(header, attributes=tuple(attributes)))
    if claim.holds(RowCounts(LocalSource.of(joined))):
        return
    varying = [
        header.names[index] for index in quasi if Headcount.on([columns[index]], people).is_spread
    ]
    few = int(alike.sizes[alike.sizes < claim.k].sum())
    broken = (
        f"{few:,} of {people.count:,} would look like fewer than k = {claim.k:,}"
        if few
        else "some groups would have too little variety in a sensitive attribute"
    )
    raise DataError(
        f"With {quoted(header.names[key])} kept, the rows of each can be joined, and they differ "
        f"in {listed(varying)}. Then {broken}. Do not keep it, or drop what differs."
    )
