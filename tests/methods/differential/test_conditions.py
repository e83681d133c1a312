import operator
import random
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import weka_ppdm as ppdm
from weka_ppdm.cli import flags
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.options import check_options, option, options_of
from weka_ppdm.methods.differential.conditions import (
    Difference,
    conditions,
    row_filter,
    rules_text,
)

NAN, INF, DAY = np.nan, np.inf, 86_400_000
HEADER = Header(
    "",
    (
        *map(Attribute, ["a", "b", "c"]),
        *(Attribute(name, Kind.DATE) for name in ["born", "admitted", "discharged"]),
        Attribute("sex", Kind.NOMINAL, ("F", "M", "a")),
        *map(Attribute, ["capital-gain", "capital-loss", "2020", "2021", "a-b", "b-c", "Na+"]),
    ),
)


def rows(columns):
    count = len(next(iter(columns.values())))
    cells = [np.array(columns.get(name, [0] * count), float) for name in HEADER.names]
    return ppdm.Table(HEADER, Columns.of(cells))


def verdicts(text, columns):
    table = rows(columns)
    return np.min([x.verdicts(table) for x in conditions(text, HEADER, "rule")], axis=0).tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("discharged >= admitted", [-1, 1, 1, 1, 0]),
        ("discharged > admitted", [-1, -1, 1, 1, 0]),
        ("discharged = admitted", [-1, 1, -1, -1, 0]),
        ("discharged <> admitted", [1, -1, 1, 1, 0]),
        ("discharged <= admitted + 30", [1, 1, 1, -1, 0]),
        ("discharged<=admitted+30", [1, 1, 1, -1, 0]),
        ("discharged -30 DAYS <= admitted", [1, 1, 1, -1, 0]),
        ("discharged-admitted < 720 hours", [1, 1, -1, -1, 0]),
        ("discharged- admitted >= -1440 minutes", [1, 1, 1, 1, 0]),
        ("0 <= discharged - admitted <= 30", [-1, 1, 1, -1, 0]),
        ("1 day <= discharged -admitted", [-1, -1, 1, 1, 0]),
        ("born <= admitted <= discharged", [-1, 1, 1, 1, 0]),
        ("not born <= admitted <= discharged", [1, -1, -1, -1, 0]),
        ("1970-01-02 <= discharged < 1970-02-02", [-1, 1, 1, -1, 0]),
        ("discharged + 1 <= 1970-01-02", [1, -1, -1, -1, 0]),
    ],
)
def test_dates_differ_by_days(text, expected):
    stays = {"admitted": [DAY] * 5, "discharged": np.array([0, 1, 31, 32, NAN]) * DAY}
    assert verdicts(text, stays) == expected


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("capital-gain - capital-loss >= 0", {"capital-loss": [-1, 1]}, [1, -1]),
        ("capital-gain-capital-loss >= 0", {"capital-loss": [-1, 1]}, [1, -1]),
        ("a-b > 0", {"a": [0, 1], "a-b": [1, 0]}, [1, -1]),
        ("a <= Na+ and Na+ in (1, -1)", {"Na+": [1, -1]}, [1, -1]),
        ("sex = a", {"sex": [2, 0]}, [1, -1]),
        ("2021 > '2020'", {"2021": [2021, 5]}, [1, -1]),
        ("2021 - '2020' > 0", {"2021": [5, -5]}, [1, -1]),
        ("a - 2020 > 0", {"a": [2021, 5]}, [1, -1]),
        ("2020 <= a - b <= 2021", {"a": [2020, 5]}, [1, -1]),
        ("a > -1e-5", {"a": [0, -1]}, [1, -1]),
        ("18 <= a", {"a": [18, 17, NAN]}, [1, -1, 0]),
        ("a != 1", {"a": [0, 1, NAN]}, [1, -1, 0]),
        ("a != ?", {"a": [0, NAN]}, [1, -1]),
    ],
)
def test_a_word_that_has_a_meaning_as_it_stands_keeps_it(text, columns, expected):
    assert verdicts(text, columns) == expected


@pytest.mark.filterwarnings("error")
def test_extreme_values_neither_warn_nor_blur():
    pairs = {"a": [INF, INF, -1e308, 2**53, 5e-324], "b": [INF, -INF, 1e308, 2**53 - 2, 0]}
    assert verdicts("a - b <= 1", pairs) == [1, -1, 1, -1, 1]
    assert verdicts("a = b", pairs) == [1, -1, -1, -1, -1]


SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
FORMS = {
    "a {} b": lambda a, b, x, y: (a, b),
    "a {} b + {x}": lambda a, b, x, y: (a, b + x),
    "a - {y} {} b + {x}": lambda a, b, x, y: (a - y, b + x),
    "a - b {} {x}": lambda a, b, x, y: (a - b, x),
    "{x} {} b-a + {y}": lambda a, b, x, y: (x, b - a + y),
    "{x} {} a + {y}": lambda a, b, x, y: (x, a + y),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sign", SIGNS)
@pytest.mark.parametrize("base", [0, 123_456_789])
def test_comparisons_are_those_of_exact_decimals(form, sign, base):
    draw = random.Random(f"{form}{sign}").randint
    pairs = [[base + Fraction(draw(-9, 9), 10) for _ in "ab"] for _ in range(200)]
    columns = dict(zip("ab", zip(*pairs, strict=True), strict=True))
    for _ in range(10):
        x, y = (Fraction(draw(-9, 9), 10) for _ in "xy")
        expected = [1 if SIGNS[sign](*FORMS[form](a, b, x, y)) else -1 for a, b in pairs]
        assert verdicts(form.format(sign, x=float(x), y=float(y)), columns) == expected


def test_conjunctions_and_chains_come_apart():
    text = (
        "(0 <= discharged - admitted < 30 and (a = b + 2)) and not (sex = F and c > 1) and b <= c"
    )
    assert [(x.attributes, x.labels, x.difference) for x in conditions(text, HEADER, "rule")] == [
        ({4, 5}, set(), Difference(5, 4, 0, INF)),
        ({4, 5}, set(), Difference(5, 4, -INF, 30 * DAY)),
        ({0, 1}, set(), Difference(0, 1, 2, 2)),
        ({2, 6}, {(6, "F")}, None),
        ({1, 2}, set(), Difference(1, 2, -INF, 0)),
    ]


@pytest.mark.parametrize("text", ["a != b", "not a < b", "a < b or a < c", "a < 1", "a in (1, 2)"])
def test_only_a_plain_comparison_of_two_attributes_is_a_difference(text):
    [found] = conditions(text, HEADER, "rule")
    assert (found.difference, found.labels) == (None, set())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("discharged >= admited", "needs a date .* Did you mean 'admitted'"),
        ("dischargd >= admitted", "Did you mean 'discharged'"),
        ("2000-01-01 <= admited", "no attribute 'admited' for rule"),
        ("discharged - admited > 1", "Did you mean 'admitted'"),
        ("discharged - admitted > 2000-01-01", "a number of days"),
        ("a < born", "'a' is numeric and 'born' is date"),
        ("a = sex", "'sex' has no order"),
        ("sex < a", "'sex' has no order"),
        ("a < a", "with itself"),
        ("a + b < 1", "not added"),
        ("a - b < c", "two attributes at a time"),
        ("a - b < 3 days", "only with a difference of dates"),
        ("a - b < inf", "needs a number"),
        ("a-b-c < 1", "2 ways"),
        ("a - b in (1)", "rule needs =, !="),
        ("a < b <", "rule needs a value at its end"),
        ("(" * 60, "rule is nested"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(ppdm.UsageError, match=words):
        conditions(text, HEADER, "rule")


PIECES = [*"()=<>!,'\"?1ab+- ", "born", "sex", "2020", "1e308", " days ", " in ", " not ", " or "]


@given(st.lists(st.sampled_from(PIECES)))
def test_any_text_works_or_is_refused_by_the_header(pieces):
    try:
        keep = row_filter("".join(pieces), HEADER)
    except ppdm.UsageError:
        return
    assert len(keep(rows({"a": [INF, NAN, 1], "b": [INF, 0, 0]}))) == 3


def test_several_rules_have_one_text():
    assert rules_text("a < b") == rules_text(["a < b"]) == "a < b"
    text = rules_text(["a < b or b < c", "sex != ')'"])
    assert text == rules_text(text) == "(a < b or b < c) and (sex != ')')"
    for unpaired in ("a < b) or (b < c", "sex = 'F"):
        with pytest.raises(ppdm.UsageError, match="do not pair up"):
            rules_text([unpaired, "a < c"])


@dataclass(frozen=True, kw_only=True)
class Ruled:
    rule: str | list[str] | None = option("", default=None, canonical=rules_text, repeats=True)

    def __post_init__(self):
        check_options(self)


@pytest.mark.parametrize("rule", [[], [1], 5, {"a": "b"}])
def test_rules_are_texts(rule):
    with pytest.raises(ppdm.UsageError, match="rule must be text"):
        Ruled(rule=rule)


def test_a_flag_may_repeat():
    app = typer.Typer()

    @app.command()
    @flags.with_options("ruled", options_of(Ruled).values(), Ruled)
    def show(*, ruled: Any) -> None:
        print(ruled.rule)

    typed = [[], ["--rule", "a < b"], ["--rule", "a < b", "--rule", "b < c"]]
    printed = [CliRunner().invoke(app, words).output.strip() for words in typed]
    assert printed == ["None", "a < b", "(a < b) and (b < c)"]
