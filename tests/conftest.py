import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.folders import ROOT, SHARED

pytest.register_assert_rewrite("tests.support.commands", "tests.support.driver", "tests.support.results")
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("BAMSTUDIO_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "cases").is_dir():
        pytest.skip("needs the acceptance cases in ../shared")
    return SHARED


@pytest.fixture
def atm(shared, tmp_path):
    """IBM's published model, in a copy of its folder."""
    return _copy(shared / "cases" / "atm", tmp_path) / "ATM.mm"


@pytest.fixture
def example(tmp_path):
    """Our cash-machine model, in a copy of its folder."""
    return _copy(ROOT / "models" / "atm", tmp_path) / "CashMachines.mm"


def _copy(folder: Path, target: Path):
    for file in folder.iterdir():
        shutil.copyfile(file, target / file.name)
    return target
