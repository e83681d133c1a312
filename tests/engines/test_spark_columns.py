"""What becomes of each of Spark's types."""

from collections import Counter
from datetime import date

import pytest

import weka_ppdm as ppdm

pytestmark = pytest.mark.slow

ODD = {
    "long": "9007199254740993L + id",
    "decimal": "cast('12345678901234567890.123456789' as decimal(38, 9)) + id",
    "float": "float(case id % 3 when 0 then 'NaN' when 1 then '0.1' end)",
    "a.b `c`": "timestamp_micros(1711846800000001L + id)",
    "twice in Berlin": "timestamp_micros(1729989000000001L + id)",
    "local time": "timestamp_ntz'2024-03-31 02:30:00.000001'",
    "day": "date_add(date'0001-01-01', int(id))",
    "flag": "if(id % 5 = 0, null, id % 2 = 0)",
    "text": "if(id = 0, null, repeat('é', int(id % 3)))",
    "bytes": "unhex('00ff')",
    "list": "array(id, null)",
    "record": "named_struct('at', timestamp_micros(id), 'tags', map('k', id))",
}


def as_text(frame):
    """As Spark itself shows the values, by the first column."""
    rows = frame.toDF(*map(str, range(len(frame.columns))))
    return sorted(rows.select(*(rows[name].cast("string") for name in rows.columns)).collect())


def test_columns_that_are_left_alone_come_back_as_they_were(spark):
    rows = spark.range(0, 40, 1, 3).selectExpr(*ODD.values(), "int(id)").toDF(*ODD, "x")
    spark.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    try:
        release = ppdm.AdditiveNoise(attributes="x").protect(rows, shuffle=True)
        assert release.dataframe.dtypes == [*rows.dtypes[:-1], ("x", "double")]
        assert as_text(release.dataframe.drop("x")) == as_text(rows.drop("x"))
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
    assert release.guarantees[0].unchanged == tuple(ODD)


@pytest.fixture
def patients(spark):
    return spark.range(0, 60, 1, 2).selectExpr(
        "concat('town ', id % 3) town",
        "date_add(date'1960-01-01', int(id * 99)) born",
        "id % 2 = 0 smokes",
        "timestamp_micros(id * 1234567) seen",
        "id",
    )


def test_strings_that_are_quasi_identifiers_are_nominal(patients):
    method = ppdm.Microaggregation(k=5, quasi="town,born,smokes,seen", algorithm="mdav", keep="id")
    release = method.protect(patients)
    assert release.dataframe.dtypes == patients.dtypes
    rows = release.dataframe.collect()
    assert min(Counter(row[:4] for row in rows).values()) >= 5
    assert sorted(row.id for row in rows) == list(range(60)) != [row.id for row in rows]
    assert release.state.header.attributes[0].labels_inferred

    stranger = patients.replace("town 2", "city", "town")
    with pytest.raises(ppdm.DataError, match="'town' holds 'city', a label that"):
        method.protect(stranger, state=release.state)


def test_a_private_method_takes_no_label_from_the_rows(patients):
    options = {"epsilon": 200, "bounds": "born=1960-01-01:1980-01-01", "attributes": "1-3"}
    with pytest.raises(ppdm.UsageError, match="cannot protect 'town'"):
        ppdm.LocalDPNoise(**options).protect(patients)
    release = ppdm.LocalDPNoise(**options, labels="town=town 0|town 1", keep_order=True).protect(
        patients
    )
    assert release.dataframe.dtypes == patients.dtypes[:3]
    towns, days, smokers = zip(*release.dataframe.collect(), strict=True)
    assert towns == ("town 0", "town 1", None) * 20
    assert smokers == (True, False) * 30
    assert abs((days[10] - date(1962, 9, 17)).days) <= 1


def test_a_release_hands_its_guarantees_on_and_may_have_no_rows(patients):
    first = ppdm.GeoNoise(x="x", y="y", coordinates="plane").protect(
        patients.selectExpr("town", "id x", "id y").limit(0)
    )
    second = ppdm.GeoNoise(x="x", y="y", coordinates="plane").protect(first.dataframe)
    assert [one.rows for one in second.guarantees] == [0, 0]
    assert second.dataframe.columns == ["town", "x", "y"] and second.dataframe.count() == 0


def test_the_frequent_labels_of_strings_are_selected(spark):
    rows = spark.range(0, 900, 1, 3).selectExpr(
        "id % 50 age", "if(id = 7, 'kuru', concat('illness ', id % 2)) illness"
    )
    release = ppdm.DPSynthetic(epsilon=5, rule="illness != gout", seed=1).protect(rows)
    assert {row.illness for row in release.dataframe.collect()} == {"illness 0", "illness 1"}
    assert release.guarantees[0].privacy_model.delta == 1e-8
