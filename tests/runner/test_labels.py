"""A header's labels tell nothing of the rows that the release does not."""

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.runner import doors
from tests.runner.exports import ROWS, export, saved, some

RARE = [*some("flu", "cold")[1:], "kuru"]
EVEN = [f"ward {number}" for number in (4, 2, 6, 1, 5, 3) * ROWS][:ROWS]


def labels(table, name):
    return table.header.attributes[table.header.positions[name]].labels


@pytest.mark.slow
@pytest.mark.parametrize("door", [doors.script, doors.command_line, doors.worker])
@pytest.mark.parametrize("method", [ppdm.DPSynthetic, ppdm.LocalDPNoise])
def test_labels_that_weka_listed_from_the_rows_are_not_public(door, method, tmp_path):
    file = saved(export(illness=RARE), tmp_path, "weka")
    pure = {"delta": 0} if method.selects_labels else {}
    with pytest.raises(ppdm.PPDMError, match=r"'illness'.*not public.*-labels header"):
        door(method(bounds=(0, 1e5), **pure), file, tmp_path)
    if pure:
        (other := tmp_path / "other").mkdir()
        selected = door(method(bounds=(0, 1e5), epsilon=50), file, other)[0]
        assert set(labels(selected, "illness")) == {"cold", "flu"}
    vouched = door(method(bounds=(0, 1e5), labels="header"), file, tmp_path)[0]
    assert "kuru" in labels(vouched, "illness")


@pytest.mark.parametrize(
    ("declared", "public"),
    [
        (["cold", "flu", "kuru"], False),
        (["kuru", "cold", "flu"], True),
        (["cold", "flu", "kuru", "mumps"], True),
    ],
)
def test_a_header_is_public_unless_it_looks_made_from_the_rows(declared, public, tmp_path):
    (path := tmp_path / "a.arff").write_text(
        f"@relation a\n@attribute illness {{{','.join(declared)}}}\n@data\n" + "\n".join(RARE)
    )
    table, ledger = ppdm.read(path), ppdm.Ledger.create(tmp_path / "l", 5, delta=1e-6)
    assert (ledger.query(table, "histogram", "illness", epsilon=5).delta == 0) is public
    release = ppdm.DPSynthetic(epsilon=50, seed=1).protect(table)
    assert (release.guarantees[0].privacy_model.delta == 0) is public
    assert ("kuru" in labels(release.table, "illness")) is public


@pytest.mark.parametrize(
    "method", [ppdm.LocalDPNoise(bounds=(0, 1e5)), ppdm.Mondrian(quasi="age")], ids=repr
)
def test_an_order_that_follows_the_rows_is_sorted_for_later_rows_too(method, tmp_path):
    table = ppdm.read(saved(export(ward=EVEN), tmp_path, "weka"))
    first = method.protect(table, shuffle=False)
    later = method.protect(table, shuffle=False, state=first.state)
    assert labels(first.table, "ward") == labels(later.table, "ward") == tuple(sorted(EVEN[:6]))
    if method.cost is None:
        assert list(first.table.to_pandas().ward) == list(later.table.to_pandas().ward) == EVEN


@pytest.mark.parametrize("method", [ppdm.Microaggregation, ppdm.ELMAnonymity])
def test_a_label_that_no_released_row_has_leaves_the_header(method, tmp_path):
    table = ppdm.read(saved(export(illness=RARE), tmp_path, "weka"))
    first = method().protect(table)
    first.state.save(tmp_path / "state")
    later = method().protect(table, state=ppdm.State.load(tmp_path / "state"))
    assert "kuru" not in labels(first.table, "illness") and later.table.header == first.table.header


def test_later_rows_with_a_label_that_left_are_told_of(tmp_path):
    table = ppdm.read(saved(export(illness=RARE), tmp_path, "weka"))
    state = ppdm.Mondrian(quasi="age").protect(table.take(slice(-1))).state
    with pytest.warns(ppdm.Notice, match="'illness' is missing where later rows have 'kuru'"):
        later = ppdm.Mondrian().protect(table, state=state, shuffle=False)
    assert np.isnan(later.table.columns[0][-1])
