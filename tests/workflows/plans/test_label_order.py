"""The order of the labels that a plan of several steps releases."""

from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from weka_ppdm.workflows.plans.parsing import read_plan
from weka_ppdm.workflows.plans.release import release

SCALE = ("never", "rarely", "often", "always")
STEPS = '[[steps]]\nmethod = "generalise"\nk = 5\n[[steps]]\nmethod = "suppress"\nk = 5\n'


@pytest.mark.usefixtures("without_reports")
def test_a_scale_keeps_its_order_unless_that_gives_the_first_rows_away():
    answers = np.random.default_rng(0).integers(0, 4, (100, 150))
    answers[0] = 3
    answers[:, 0] = np.arange(100) % 4
    names = [f"q{number}" for number in range(150)]
    lines = ["@relation a", "@attribute age numeric"]
    lines += [*(f"@attribute {name} {{{','.join(SCALE)}}}" for name in names), "@data"]
    lines += [",".join([str(at % 5), *np.take(SCALE, row)]) for at, row in enumerate(answers)]
    Path("a.arff").write_text("\n".join(lines))
    roles = "".join(f'{name} = "other"\n' for name in names)
    head = 'version = 2\ninput = "a.arff"\noutput = "out.arff"\n[roles]\nage = "quasi-identifier"'
    Path("plan.toml").write_text(f"{head}\n{roles}{STEPS}")
    with pytest.warns(ppdm.Notice):
        release(read_plan(Path("plan.toml")), force=False)
    _, telling, *others = ppdm.read("out.arff").header.attributes
    assert telling.labels == tuple(sorted(SCALE))
    assert {one.labels for one in others} == {SCALE}
