"""Tables for tests to protect."""

import numpy as np

from weka_ppdm import LocalSuppression, TrajectoryCloak
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table


def blobs(rows=150, attributes=4, clusters=3, seed=0):
    """Rows x attributes in round clusters of equal size, which take turns."""
    random = np.random.default_rng(seed)
    centres = random.uniform(0, 20, (clusters, attributes))
    return centres[np.arange(rows) % clusters] + random.normal(size=(rows, attributes))


def people(rows=90, seed=0):
    """A name, three numeric attributes with some values missing, and a class."""
    random = np.random.default_rng(seed)
    values = blobs(rows, 3, seed=seed)
    values[random.random(values.shape) < 0.05] = np.nan
    header = Header(
        "people",
        (
            Attribute("name", Kind.STRING),
            *map(Attribute, ["age", "pay", "debt"]),
            Attribute("group", Kind.NOMINAL, ("a", "b", "c")),
        ),
    )
    names = np.array([f"person {row}" for row in range(rows)], dtype=object)
    return Table(header, Columns.of([names, *values.T, np.arange(rows) % 3.0]))


def survey(rows=3_000, seed=0):
    """An age from 0 to 100 and a region, both of which tell of the class, smoker."""
    random = np.random.default_rng(seed)
    smoker = random.random(rows) < 0.3
    age = np.clip(random.normal(42 + 18 * smoker, 12), 0, 100)
    region = np.where(random.random(rows) < 0.4, 2 * smoker, random.integers(3, size=rows))
    attributes = (
        Attribute("age"),
        Attribute("region", Kind.NOMINAL, ("north", "south", "east")),
        Attribute("smoker", Kind.NOMINAL, ("no", "yes")),
    )
    return Table(Header("survey", attributes), Columns.of([age, 1.0 * region, 1.0 * smoker]))


def suiting(method, table):
    """The table as it is or, for the cloak, after a user and a time: three rows for each user."""
    if method is LocalSuppression:
        # Rounded, since values that never repeat would all be blanked.
        numeric = table.header.of_kind(Kind.NUMERIC)
        return table.with_columns({at: np.round(table.columns[at] * 2) / 2 for at in numeric})
    if method is not TrajectoryCloak:
        return table
    attributes = (Attribute("user"), Attribute("time"), *table.header.attributes)
    columns = [*np.divmod(np.arange(len(table)), 3.0), *table.columns]
    return Table(Header(table.header.relation, attributes), Columns.of(columns), table.weights)
