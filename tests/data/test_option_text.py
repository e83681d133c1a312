"""The one grammar of NAME=VALUE, as each option uses it."""

from datetime import datetime

import pytest

import weka_ppdm as ppdm
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.option_text import number_for
from weka_ppdm.formats.sheets.declared import type_entries
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import Binning


def test_names_and_values_may_hold_commas():
    assert type_entries("a,b=nominal,c=date:MMM d, yyyy,d=string,") == [
        ("a,b", "nominal"),
        ("c", "date:MMM d, yyyy"),
        ("d", "string"),
    ]
    assert public.parsed_labels("a=x,y|<=5, b=z,") == {"a": ("x,y", "<=5"), "b": ("z,",)}
    assert public.bounds_text("0:1, kg, net = 2:3") == "0:1,kg, net=2:3"
    header = Header("", (Attribute("a"), Attribute("kg, net")))
    keys = Binning(bins="2,kg, net=0:1:5", bounds=(0, 8)).keys_for(header, [0, 1], None)
    assert [key.edges for key in keys] == [(0, 4, 8), (0, 1, 5)]


@pytest.mark.parametrize("text", ["", " ", "=0:1", " =0:1", "a=0:1,a =0:2", "0:1,0:2", "a=", "a"])
@pytest.mark.parametrize("option", ["bins", "bounds"])
def test_an_entry_that_says_nothing_or_repeats_is_refused(option, text):
    with pytest.raises(ppdm.UsageError, match=option):
        ppdm.CooperativeID3(**{option: text})


@pytest.mark.parametrize("day", ["2020-12-31", "1969-12-31T23:59:58.999", "2004-02-01 03:00+02:00"])
def test_a_date_is_the_same_number_in_every_option(day):
    header = Header("", (Attribute("born", Kind.DATE),))
    for low in (day, datetime.fromisoformat(day)):
        bounds = public.bounds_for((low, "2030-01-01"), header, [0])
        assert bounds[0, 0] == number_for(header.attributes[0], day) == round(bounds[0, 0])
