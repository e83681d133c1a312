import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.engines import clusters
from tests.support import ROOT, require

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
    require(folder.is_dir(), "the public data sets are absent: set WEKA_PPDM_DATA")
    return folder


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with clusters.session(tmp_path_factory.mktemp("spark-work")) as session:
        yield session


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(clusters.ONE_CLUSTER)
