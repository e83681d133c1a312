"""A method on a Spark DataFrame. Importing this module loads pyspark."""

import atexit
import warnings
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Header, Kind, Selection
from weka_ppdm.data.state import State
from weka_ppdm.engines.source import Engine, Source
from weka_ppdm.engines.spark.cluster import Cluster, new_folder
from weka_ppdm.engines.spark.commit import committed
from weka_ppdm.engines.spark.frame import GUARANTEES, Frame, labelled
from weka_ppdm.methods.differential.base import PrivateMethod
from weka_ppdm.methods.method import Method
from weka_ppdm.runner.pending import Pending
from weka_ppdm.support.errors import Notice


@dataclass(frozen=True, eq=False)
class SparkRelease:
    """Protected rows, which are the same at every reading until this process ends.

    `state` stays with the owner. It treats later rows as these were treated.
    """

    dataframe: DataFrame
    guarantees: list[Guarantee]
    state: State = field(repr=False)


@dataclass(frozen=True, eq=False)
class Intake:
    """What a method needs of a DataFrame. It follows from the schema, so mistakes show early."""

    frame: Frame
    used: list[int]
    # The attributes that the release may leave as they were.
    carried: list[int]
    # The strings that get their labels from the rows.
    nominal: list[int]

    @classmethod
    def of(
        cls, method: Method[Any], frame: Frame, drop: Selection | None, state: State | None
    ) -> "Intake":
        method._check_engine(Engine.SPARK)
        strings = frame.header.of_kind(Kind.STRING)
        if state is not None:
            given = method._given_labels(frame.header) if isinstance(method, PrivateMethod) else {}
            texts = set(frame.header.names_at(strings)) - set(given)
            fitted = (one for one in state.header.attributes if one.kind is Kind.NOMINAL)
            frame = frame.with_attributes(one for one in fitted if one.name in texts)
        with warnings.catch_warnings(action="ignore", category=Notice):
            kept = method._kept(frame.header, drop, state)
        quasi = getattr(method, "quasi", None)
        chosen = frame.header.find(quasi) if quasi is not None and state is None else []
        nominal = sorted(set(chosen) & set(strings) & set(kept))

        names = frame.header.names_at(nominal)
        whole = frame.with_attributes(Attribute(name, Kind.NOMINAL) for name in names).header
        header = whole.keep(kept)
        covered = [kept[at] for at in method._selecting_by_name(whole, header)._covered(header)]
        used = covered if isinstance(method, PrivateMethod) else kept
        # Some methods pass later rows through.
        carried = used if state is not None else sorted(set(used) - set(covered))
        return cls(frame, used, carried, nominal)

    def source(self, cluster: Cluster) -> Source:
        return labelled(self.frame.frozen(cluster, self.used, self.carried), self.nominal)

    def unchanged(self, pending: Pending) -> list[str]:
        """The release's columns that are taken from the input as they were."""
        carried = {self.frame.header.attributes[index] for index in self.carried}
        left = set(pending.guarantees[-1].unchanged)
        return [x.name for x in pending.rows.header.attributes if x.name in left and x in carried]


def protect(
    method: Method[Any],
    dataframe: DataFrame,
    drop: Selection | None,
    shuffle: bool | None,
    state: State | None,
) -> SparkRelease:
    intake = Intake.of(method, Frame.of(dataframe), drop, state)
    frame = intake.frame
    with Cluster.of(dataframe.sparkSession) as cluster:
        pending = method._release(intake.source(cluster), frame.guarantees, drop, shuffle, state)
        folder = new_folder(cluster.session)
        try:
            rows = committed(pending.rows, cluster, folder, frame.fields, intake.unchanged(pending))
        except BaseException:
            folder.remove()
            raise
    atexit.register(folder.remove)
    GUARANTEES[rows] = pending.guarantees
    return SparkRelease(rows, list(pending.guarantees), pending.state)


def checked_header(
    method: Method[Any], dataframe: DataFrame, drop: Selection | None, state: State | None
) -> Header:
    """The DataFrame's header, after the checks that `protect` makes before it reads a row."""
    with Cluster.of(dataframe.sparkSession):
        return Intake.of(method, Frame.of(dataframe), drop, state).frame.header


def fit(method: Method[Any], dataframe: DataFrame) -> State:
    intake = Intake.of(method, Frame.of(dataframe), None, None)
    with Cluster.of(dataframe.sparkSession) as cluster:
        return method._fit_on(labelled(intake.frame.frozen(cluster, intake.used), intake.nominal))
