"""No group gives a sensitive value away, as pandas counts it on the released table."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.compatibility.fixtures import command
from tests.evaluation.report.reports import report, text
from tests.methods.anonymity.test_anonymity import METHODS
from tests.methods.anonymity.test_microaggregation_blocks import Cluster
from tests.support import IRIS
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.models import KAnonymity, model_from
from weka_ppdm.methods.anonymity import microaggregation
from weka_ppdm.runner.run import Runner
from weka_ppdm.workflows.plans import release as releasing
from weka_ppdm.workflows.plans.parsing import read_plan

QUASI = ["x", "y", "town"]
SECRETS = ["illness", "flag", "blank or yes", "pay", "sparse", "test"]
ILLNESSES = ("flu", " flu", "gout", "none of them", " ")


def patients(seed, rows=None):
    """Each secret follows x, so that alike rows tend to share it."""
    random = np.random.default_rng(seed)
    rows = rows or int(random.choice([6, 11, 40, 150, 300]))
    x = random.normal(size=rows).round(int(random.integers(0, 3)))

    def following(*cuts):
        lean = x + random.normal(size=rows) * random.choice([0, 0.3, 1]) + random.normal() / 2
        return np.searchsorted(cuts, lean).astype(float)

    def gaps(values, share):
        return np.where(random.random(rows) < share, np.nan, values)

    columns = {
        Attribute("x"): x,
        Attribute("y"): gaps(random.random(rows), 0.05),
        Attribute("town", Kind.NOMINAL, tuple("abc")): random.integers(0, 3, rows).astype(float),
        Attribute("illness", Kind.NOMINAL, ILLNESSES): gaps(following(-1, 0, 0.7, 1.5), 0.1),
        Attribute("flag"): following(0.5),
        Attribute("blank or yes", Kind.NOMINAL, ("yes",)): np.where(following(0), 0, np.nan),
        Attribute("pay"): np.where(following(-0.5), random.random(rows), 0.0),
        Attribute("sparse"): gaps(following(0), 0.95),
        Attribute("test", Kind.STRING): np.array([None, "a", "a ", "b"], object)[
            following(-1, 0, 1).astype(int)
        ],
    }
    return ppdm.Table(Header("t", tuple(columns), None), Columns.of(list(columns.values())))


def frame_of(table):
    frame = pd.DataFrame(dict(zip(table.header.names, table.columns, strict=True)))
    for one in table.header.attributes:
        if one.labels:
            frame[one.name] = frame[one.name].map(dict(enumerate(one.labels)))
    return frame


def disclosed(frame, secret, quasi=QUASI):
    values = frame[secret].map(lambda x: (x.strip() or None) if isinstance(x, str) else x)
    if values.nunique() == 1:
        values = values.notna()
    usual = [value for value, rows in values.value_counts().items() if 2 * rows > len(frame)]
    groups = values.groupby([frame[name] for name in quasi], dropna=False)
    return sum(
        len(own) for _, own in groups if own.nunique() == 1 and own.dropna().iloc[0] not in usual
    )


def assert_mixed(table, secrets, k):
    frame = frame_of(table)
    assert frame.groupby(QUASI, dropna=False).size().min() >= k
    assert {name: disclosed(frame, name) for name in secrets} == dict.fromkeys(secrets, 0)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("seed", range(14))
def test_no_group_gives_a_value_away(name, seed):
    secrets, k = SECRETS[seed // 2 : seed // 2 + 1] or SECRETS, 2 + seed % 4
    release = METHODS[name](k=k, quasi=QUASI, sensitive=secrets, seed=seed).protect(patients(seed))
    assert_mixed(release.table, secrets, k)
    assert release.guarantees[0].privacy_model.mixed == tuple(secrets)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("demand", [{"l": 2}, {"t": 0.3}])
@pytest.mark.parametrize("seed", range(2))
def test_l_and_t_hold_for_each_and_the_others_are_mixed(name, demand, seed):
    measured, others = ["flag", "pay"], ["illness", "blank or yes"]
    method = METHODS[name](quasi=QUASI, sensitive=measured, also_sensitive=others, seed=1, **demand)
    table = method.protect(patients(seed, 300)).table
    assert_mixed(table, others, 5)
    groups = frame_of(table).groupby(QUASI, dropna=False)
    assert groups[measured].nunique().min().min() >= demand.get("l", 1) and len(groups) > 1
    assert ppdm.audit(table, QUASI, measured).t <= demand.get("t", 1) + 1e-9


@pytest.mark.parametrize("seed", range(8))
def test_blocks_judge_by_the_whole_table(seed, monkeypatch):
    monkeypatch.setattr(microaggregation, "BLOCK_ROWS", 150)
    secrets = SECRETS[seed : seed + 1] or SECRETS
    options = {"sensitive": secrets} if seed < 7 else {"sensitive": "pay", "l": 2}
    method = METHODS["mdav" if seed % 2 else "search"](
        quasi=QUASI, also_sensitive=secrets, seed=1, **options
    )
    release = Runner(method).release(Cluster.of(patients(seed, 700), chunk_rows=90)).whole()
    assert_mixed(release.table, secrets, 5)


@pytest.mark.parametrize("name", [*METHODS, "blocks"])
def test_two_known_values_far_apart_cost_little_and_are_never_refused(name, monkeypatch):
    monkeypatch.setattr(microaggregation, "BLOCK_ROWS", 30)
    table = patients(0, 300)
    known = np.full(300, np.nan)
    known[np.argsort(table.columns[0])[[0, -1]]] = 1, 2
    method = METHODS.get(name, METHODS["search"])(quasi=QUASI, sensitive="sparse", seed=1)
    table = table.with_columns({7: known})
    if name == "blocks":
        table = Runner(method).release(Cluster.of(table)).whole().table
    else:
        table = method.protect(table).table
    assert_mixed(table, ["sparse"], 5)
    assert ppdm.audit(table, QUASI).groups > 15


@pytest.mark.parametrize("seed", range(10))
def test_the_audit_counts_what_pandas_does(seed):
    table = ppdm.Mondrian(k=3, quasi=QUASI, sensitive=SECRETS, l=1).protect(patients(seed)).table
    counted = {name: disclosed(frame_of(table), name) for name in SECRETS}
    assert ppdm.audit(table, QUASI, SECRETS).disclosed_rows == counted


def test_l_1_asks_for_nothing():
    iris = ppdm.read(IRIS)
    ours = ppdm.Mondrian(sensitive="class", l=1).protect(iris, shuffle=False)
    plain = ppdm.Mondrian().protect(iris, shuffle=False)
    np.testing.assert_array_equal(ours.table.to_numpy(), plain.table.to_numpy())
    assert ours.guarantees[0].privacy_model == plain.guarantees[0].privacy_model


@pytest.mark.parametrize("secret", SECRETS)
def test_a_method_that_breaks_the_rule_releases_nothing(secret, monkeypatch):
    def by_x(self, table, points, randomness):
        return np.argsort(np.argsort(table.columns[0])) // 2

    monkeypatch.setattr(ppdm.Microaggregation, "grouping", by_x)
    table = patients(1, 300)
    ppdm.Microaggregation(k=2, quasi=QUASI, sensitive=secret, l=1).protect(table)
    with pytest.raises(ppdm.DataError, match="did not reach its guarantee"):
        ppdm.Microaggregation(k=2, quasi=QUASI, sensitive=secret).protect(table)


def test_a_stored_model_claims_no_more_than_it_did():
    stored = {"name": "k-anonymity", "k": 5, "quasi": ["age"], "sensitive": ["ill"]}
    assert str(model_from(stored)) == "5-anonymous on 'age', for this one release"
    model = KAnonymity(k=5, quasi=("age",), mixed=("ill",))
    assert "no group has just one value of 'ill' unless over half" in str(model)
    assert model_from(model.to_dict()) == model


def test_a_later_change_to_a_sensitive_attribute_withdraws_only_its_own_part():
    first = ppdm.Mondrian(quasi=QUASI, sensitive="flag,pay").protect(patients(0, 60))
    own, later = first.guarantees[0], replace(first.guarantees[0], protected=("pay",))
    assert own.followed_by(later).privacy_model == replace(own.privacy_model, mixed=("flag",))


def test_a_group_of_the_usual_value_is_no_alarm():
    table = patients(0, 200)
    table = table.with_columns({4: (table.columns[0] > 1).astype(float)}).keep(range(5))
    release = ppdm.Mondrian(quasi=QUASI, sensitive="flag").protect(table)
    found = ppdm.audit(release.table, QUASI, "flag")
    assert found.l == 1 and "No group has just one sensitive value, unless" in str(found)
    words = text(report(table, release, audit=found), "verdict")
    assert "No group has just one value of" in words and "gives its sensitive value" not in words


def planned(folder, step):
    ppdm.write(patients(3, 120).keep(range(7)), folder / "in.arff")
    roles = dict.fromkeys(QUASI, "quasi-identifier") | dict.fromkeys(SECRETS[:4], "sensitive")
    lines = ["version = 1", 'input = "in.arff"', 'output = "out.arff"', "[roles]"]
    lines += [f'"{name}" = "{role}"' for name, role in roles.items()]
    (folder / "plan.toml").write_text("\n".join([*lines, "[[steps]]", step]))
    return folder / "plan.toml"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "measured", "mixed"),
    [
        ('method = "microaggregate"', [], SECRETS[:4]),
        ('method = "elm-anonymity"', [], SECRETS[:4]),
        ('method = "mondrian"\nsensitive = "pay"', [], SECRETS[:4]),
        ('method = "mondrian"\nsensitive = "pay"\nl = 2', ["pay"], SECRETS[:3]),
        ('method = "mondrian"\nt = 0.4', SECRETS[:4], []),
        ('method = "mondrian"\nquasi = "1-4"', [], SECRETS[1:4]),
        ('method = "mondrian"\nl = 1', [], []),
    ],
)
def test_a_plan_mixes_every_sensitive_attribute(tmp_path, step, measured, mixed):
    command("release", planned(tmp_path, step))
    table = ppdm.read(tmp_path / "out.arff")
    assert_mixed(table, mixed, 5)
    model = table.guarantees[0].privacy_model
    assert (model.sensitive, model.mixed) == (tuple(measured), tuple(mixed))


def test_a_plan_checks_the_rule_in_the_written_file(tmp_path, monkeypatch):
    def sorting_flags(release, path, **options):
        flags = np.sort(release.columns[4])
        flags = flags[np.argsort(np.lexsort(release.stack(range(3))))]
        ppdm.write(release.with_columns({4: flags}), path)

    monkeypatch.setattr(releasing, "write", sorting_flags)
    with pytest.raises(ppdm.DataError, match="A group has just one value of 'flag'"):
        releasing.release(read_plan(planned(tmp_path, 'method = "mondrian"')), force=False)
    assert not (tmp_path / "out.arff").exists()
