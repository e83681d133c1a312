import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def without_reports(monkeypatch):
    """They take seconds of WEKA's time, and tests/docs makes them of the same plans."""
    monkeypatch.setattr("weka_ppdm.workflows.plans.release.reports", lambda *given: {})
