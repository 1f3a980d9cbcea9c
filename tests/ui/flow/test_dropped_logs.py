"""These tests drop a long log from outside the project on the canvas of a new model."""

import threading
from datetime import datetime, timedelta

import pytest

from bamstudio import limits
from bamstudio.editing.flow.samples import EVENTS_READ
from bamstudio.importing.logs import subscription
from tests.support.canvas_driver import CanvasDriver
from tests.support.logs_in_window import played

ROWS = EVENTS_READ + 300


@pytest.fixture
def empty(user, tmp_path):
    (tmp_path / "project").mkdir()
    canvas = CanvasDriver(user)
    canvas.new_model(tmp_path / "project" / "Desk.mm")
    return canvas


@pytest.fixture(params=["time,type,ticket", "timestamp,activity,case_id"])
def log(request, tmp_path):
    times = (datetime(2026, 1, 5) + timedelta(minutes=row) for row in range(ROWS))
    rows = (f"{time.isoformat()}Z,{('Opened', 'Closed')[row % 2]},T{row // 2}" for row, time in enumerate(times))
    (path := tmp_path / "desk.csv").write_text("\n".join([request.param, *rows]))
    return path


@pytest.mark.parametrize("key", ["F5", "Ctrl+3"])
def test_play_and_the_dashboard_have_every_row(user, empty, log, key):
    user.drop(empty.view, log)
    user.wait(lambda: "key" not in empty.shown)
    user.press(key)
    user.wait(lambda: user.window.banner.text.startswith("Added desk.csv"))
    assert played(user).event_count == ROWS


def test_the_canvas_plays_every_row_without_a_click(user, empty, log):
    user.drop(empty.view, log)
    assert played(user).event_count == ROWS


def test_one_undo_takes_back_both_the_events_and_the_log(user, empty, log):
    user.drop(empty.view, log)
    user.wait(lambda: user.session.snapshot.log_stamps)
    empty.press("Ctrl+Z")
    assert (empty.shown, user.session.snapshot.log_stamps) == ({"key"}, {})
    empty.press("Ctrl+Shift+Z")
    assert ("key" not in empty.shown, list(user.session.snapshot.log_stamps)) == (True, [log])


def test_a_log_that_cannot_be_added_is_said_to_be_kept_only_in_part(user, empty, log, monkeypatch):
    monkeypatch.setattr(limits, "SIMULATION_MOMENTS", ROWS - 100)
    user.drop(empty.view, log)
    user.wait(lambda: "Only a few events of desk.csv were kept" in user.window.banner.text)
    assert not user.session.snapshot.log_list.logs
    assert 1 <= len(user.session.model.path.with_name("pasted.jsonl").read_text().splitlines()) <= 2


def test_the_log_is_never_planned_on_the_windows_thread(user, empty, log, monkeypatch):
    threads, subscribe = set(), subscription.subscribe_to_log

    def recording(*arguments):
        threads.add(threading.current_thread())
        return subscribe(*arguments)

    monkeypatch.setattr(subscription, "subscribe_to_log", recording)
    user.drop(empty.view, log)
    user.wait(lambda: "key" not in empty.shown)
    assert threads
    assert threading.main_thread() not in threads
