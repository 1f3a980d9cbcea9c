"""These hooks and fixtures apply to all tests."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.folders import ROOT, SHARED
from tests.support.screen import fall_back_to_offscreen, why_qt_cannot_load

pytest.register_assert_rewrite("tests.support.commands", "tests.support.driver", "tests.support.results")
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


def pytest_addoption(pluginmanager):
    if why_qt_cannot_load():
        pluginmanager.set_blocked("pytest-qt")  # It imports Qt as soon as it is configured, which would end the run.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skipping_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skipping_in_ci((yield))


def _forbid_skipping_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def screen():
    """Choose Qt's platform. A hook would be too early, since each of xdist's workers starts its own Xvfb."""
    fall_back_to_offscreen()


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
    """Return the path of IBM's published ATM model, in a copy of its folder."""
    return _copy(shared / "cases" / "atm", tmp_path) / "ATM.mm"


@pytest.fixture
def example(tmp_path):
    """Return the path of our cash-machine model, in a copy of its folder."""
    return _copy(ROOT / "models" / "atm", tmp_path) / "CashMachines.mm"


def _copy(folder: Path, target: Path):
    for file in folder.iterdir():
        shutil.copyfile(file, target / file.name)
    return target
