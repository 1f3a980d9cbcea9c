"""The tests themselves must cope with a server that has no screen, or not even Qt's system libraries."""

import os
import subprocess
import sys

import pytest

from tests.support.folders import ROOT
from tests.support.screen import needs_qt

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a screen or Qt's libraries")
TYPES_AFTER_A_MENU = "tests/ui/test_agents.py::test_a_table_is_made_from_its_file_and_read"
HANGS = """
from PySide6.QtWidgets import QDialog

def test_hangs():
    QDialog().exec()

def test_next():
    pass
"""


def run_pytest(*arguments, **variables):
    unwanted = "CI", "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "PYTEST_XDIST_WORKER"
    environment = {name: value for name, value in os.environ.items() if name not in unwanted} | variables
    options = "--no-xvfb", "-c", "pyproject.toml", "-p", "no:cacheprovider"
    command = [sys.executable, "-m", "pytest", *options, *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=200).stdout


@needs_qt
def test_without_a_screen_the_window_is_tested_offscreen():
    assert " 1 passed in " in run_pytest(TYPES_AFTER_A_MENU)


def test_without_a_library_of_qt_the_tests_of_the_window_skip_and_name_it(tmp_path):
    (tmp_path / "libEGL.so.1").touch()  # The loader finds this first, and cannot load it.
    output = run_pytest("tests/ui/test_agents.py", "tests/runtime/test_reordering.py", LD_LIBRARY_PATH=str(tmp_path))
    assert " passed, 1 skipped in " in output
    assert "sudo apt-get install libegl1" in output


@needs_qt
def test_a_test_that_waits_in_a_dialog_fails_and_the_next_one_runs(tmp_path):
    (tmp_path / "conftest.py").write_text("from tests.ui.conftest import *")
    (tmp_path / "test_hanging.py").write_text(HANGS)
    output = run_pytest(tmp_path, "--timeout=5", "--numprocesses=1", QT_QPA_PLATFORM="offscreen")
    assert "Timeout (>5.0s)" in output
    assert " 1 failed, 1 passed in " in output
