"""The runner on a Spark DataFrame. Importing this module loads pyspark."""

import atexit
import warnings
from dataclasses import dataclass, field, replace
from typing import Any

from pyspark.sql import DataFrame

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.state import State
from weka_ppdm.engines.source import Engine, Source
from weka_ppdm.engines.spark.cluster import Cluster, new_folder
from weka_ppdm.engines.spark.commit import committed
from weka_ppdm.engines.spark.frame import GUARANTEES, Frame, labelled
from weka_ppdm.privacy.ledger import charged
from weka_ppdm.privacy.repeats import evidence_in
from weka_ppdm.privacy.roles.identifiers import by_name, suspects
from weka_ppdm.runner.pending import Pending
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.scheme import Mechanism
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
    def of(cls, runner: Runner[Any], frame: Frame) -> "Intake":
        runner.check_engine(Engine.SPARK)
        scheme, state, strings = runner.scheme, runner.state, frame.header.of_kind(Kind.STRING)
        if state is not None:
            texts = set(frame.header.names_at(strings)) - set(scheme.given_labels(frame.header))
            fitted = (one for one in state.header.attributes if one.kind is Kind.NOMINAL)
            frame = frame.with_attributes(one for one in fitted if one.name in texts)
        quasi = getattr(scheme, "quasi", None)
        chosen = frame.header.find(quasi) if quasi is not None and state is None else []
        if scheme.selects_labels and state is None:
            given, names = scheme.given_labels(frame.header), frame.header.names
            chosen = [at for at in strings if names[at] not in given and not by_name(names[at])]
        key = frame.header.find([*filter(None, [runner.key_in(frame.header)])])
        nominal = set(chosen) & set(strings) - set(key)
        whole = frame.with_attributes(
            Attribute(name, Kind.NOMINAL, labels_inferred=True)
            for name in frame.header.names_at(nominal)
        ).header
        # The run itself will give the same notices.
        with warnings.catch_warnings(action="ignore", category=Notice):
            kept = runner.kept(whole)
            resolved, header = runner.foreseen(whole)
        covered = whole.find(header.names_at(resolved.covered(header)))
        # Even an identifier that is dropped can show that people have several rows.
        screened = whole.find(suspects(whole)) + evidence_in(whole) if scheme.is_formal else []
        released = covered if scheme.cost else kept
        used = sorted({*released, *screened, *key})
        # Some methods pass later rows through.
        carried = released if state is not None else sorted(set(released) - set(covered))
        return cls(frame, used, carried, sorted(nominal & set(kept)))

    def source(self, cluster: Cluster) -> Source:
        return labelled(self.frame.frozen(cluster, self.used, self.carried), self.nominal)

    def unchanged(self, pending: Pending) -> list[str]:
        """The release's columns that are taken from the input as they were."""
        carried = {self.frame.header.attributes[index] for index in self.carried}
        left = set(pending.guarantees[-1].unchanged)
        return [x.name for x in pending.rows.header.attributes if x.name in left and x in carried]


def protect(runner: Runner[Mechanism[Any]], dataframe: DataFrame) -> SparkRelease:
    intake = Intake.of(runner, Frame.of(dataframe))
    frame = intake.frame
    with Cluster.of(dataframe.sparkSession) as cluster:
        pending = runner.release(intake.source(cluster), frame.guarantees)
        folder, unchanged = new_folder(cluster.session), intake.unchanged(pending)
        try:
            with charged(pending.receipt):
                rows = committed(pending.rows, cluster, folder, frame.fields, unchanged)
        except BaseException:
            folder.remove()
            raise
    atexit.register(folder.remove)
    GUARANTEES[rows] = pending.guarantees
    return SparkRelease(rows, list(pending.guarantees), pending.state)


def fit(runner: Runner[Any], dataframe: DataFrame) -> State:
    intake = replace(Intake.of(runner, Frame.of(dataframe)), carried=[])
    with Cluster.of(dataframe.sparkSession) as cluster:
        return runner.fit(intake.source(cluster))
