"""These tests follow pasted events through undoing, closing, and adding a log."""

import pytest
from PySide6.QtWidgets import QMessageBox

from bamstudio.project.folders import KEPT_SAMPLES
from bamstudio.project.formats.log_list import log_list
from tests.support.canvas_driver import CanvasDriver


@pytest.fixture
def pasted(user, tmp_path):
    """Return the file of samples of a new model, on whose canvas one event was pasted."""
    canvas = CanvasDriver(user)
    canvas.new_model(tmp_path / "Desk.mm")
    canvas.paste('{"type": "Opened", "time": "2026-01-01T09:00:00Z", "data": {"ticket": "made up"}}')
    assert (tmp_path / KEPT_SAMPLES).exists()
    return tmp_path / KEPT_SAMPLES


def test_undo_takes_them_off_the_disk(user, pasted):
    user.press("Ctrl+Z")
    assert not pasted.exists()


def test_discarding_the_changes_takes_them_off_the_disk(user, pasted):
    user.with_dialog(lambda: user.press("Ctrl+W"), lambda box: user.click(box.button(QMessageBox.Discard)))
    assert not pasted.exists()


def test_they_do_not_become_a_log_of_the_project_when_a_real_one_is_added(user, pasted):
    user.press("Ctrl+2")
    user.window.simulation.run()
    user.wait(lambda: user.window.simulation.snapshot.event_count == 1)
    (log := pasted.with_name("desk.csv")).write_text("time,type,ticket\n2026-01-05T09:00:00Z,Opened,T1\n")
    user.drop(user.window.modes.current, log)
    user.wait(lambda: log_list(user.session.model.path).logs)
    assert [listed.path for listed in log_list(user.session.model.path).logs] == [log]
