import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.engines import clusters
from tests.support import ROOT

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def scratch_weka_home(tmp_path_factory):
    """No test reads or changes the WEKA settings of whoever runs it."""
    os.environ["WEKA_HOME"] = str(tmp_path_factory.mktemp("weka-home"))


@pytest.fixture(scope="session")
def public_data():
    """Public data sets that the project may not ship."""
    folder = Path(os.environ.get("WEKA_PPDM_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent: set WEKA_PPDM_DATA")
    return folder


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with clusters.session(tmp_path_factory.mktemp("spark-work")) as session:
        yield session


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(clusters.ONE_CLUSTER)
        marks = {mark.name for mark in item.iter_markers()}
        if marks & {"slow", clusters.ONE_CLUSTER.name} and not config.getoption("slow"):
            item.add_marker(pytest.mark.skip("it is slow: give --slow"))
