"""Helpers that several test files share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
IRIS = ROOT / "arff" / "iris.arff"
COMMAND = [sys.executable, "-m", "weka_ppdm"]


def require(available, reason):
    """Skip for want of something outside the project, except in .ci/run, which installs it."""
    if not available:
        (pytest.fail if os.environ.get("WEKA_PPDM_NO_SKIPS") else pytest.skip)(reason)


def run_cli(*arguments, **options):
    """Run the command line as a real process."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def assert_refused(result, *words, code=1):
    """The command failed with one clear line that has these words."""
    assert result.returncode == code, result.stderr
    errors = [
        line
        for line in result.stderr.splitlines()
        if not line.startswith(("Notice: ", "Progress: "))
    ]
    assert len(errors) == 1, result.stderr
    for word in words:
        assert word in errors[0]


def assert_same_table(actual, expected):
    assert actual.header.attributes == expected.header.attributes
    assert len(actual) == len(expected)
    for attribute, ours, theirs in zip(
        expected.header.attributes, actual.columns, expected.columns, strict=True
    ):
        if attribute.nested is None:
            np.testing.assert_array_equal(ours, theirs, err_msg=attribute.name)
            continue
        for one, other in zip(ours, theirs, strict=True):
            assert (one is None) == (other is None)
            if one is not None:
                assert_same_table(one, other)
    ones = np.ones(len(expected))
    np.testing.assert_array_equal(
        *(ones if table.weights is None else table.weights for table in (actual, expected))
    )
