import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bamstudio.editing.edit import Place
from bamstudio.project.loading import load_model
from bamstudio.ui.kit.time_input import machine_zone, typed_move
from bamstudio.workspace.new_files import create_model
from tests.support import models as m
from tests.support import summaries as s
from tests.support.serving import Service

KEPT = 'bs:timezone="Europe/Berlin"'


@pytest.fixture
def model(user, tmp_path):
    """This model is in Berlin only because its calendar is."""
    path = m.write_model(tmp_path, m.thing(*s.MEMBERS), more=m.calendar("Europe/Berlin"))
    user.open(path)
    return path


def cells(table, row):
    return [table.model().index(row, column).data() for column in range(table.model().columnCount())]


def test_the_form_names_the_zone_in_force_and_completes_another(user, model):
    user.session.select(Place(model))
    user.settle()
    assert user.editor("Time zone").control.placeholderText() == "Europe/Berlin"
    user.set("Time zone", "sydn")
    user.wait(user.editor("Time zone").completer.popup().isVisible)
    user.press("Down", "Return")
    assert 'bs:timezone="Australia/Sydney"' in user.text
    assert user.text.count("bs:timezone") == 1


def test_changing_the_only_zone_keeps_the_models_in_one_undo_step(user, model):
    before = user.text
    user.go_to("Office")
    user.set("Time zone", "+09:00")
    assert KEPT in user.text
    assert ' timezone="+09:00"' in user.text
    user.press("Ctrl+Z")
    assert user.text == before


def test_deleting_the_only_calendar_keeps_the_zone(user, model):
    user.go_to("Office")
    user.press("Delete")
    assert "bs:calendar" not in user.text
    assert KEPT in user.text


def test_an_edit_that_leaves_the_zone_writes_none(user, model):
    user.go_to("Office")
    user.set("Time zone", "Europe/Berlin")
    user.set("Name", "Desk")
    assert "Desk" in user.text
    assert "bs:timezone" not in user.text


def test_a_new_model_has_a_zone(tmp_path, qapp):
    assert load_model(create_model(tmp_path / "a", ZoneInfo("Asia/Tokyo"))).zone == ZoneInfo("Asia/Tokyo")
    now = datetime.now().astimezone()
    assert now.astimezone(machine_zone()).utcoffset() == now.utcoffset()


def test_the_simulator_reads_and_shows_local_times(user, model):
    user.press("Ctrl+2")
    user.settle()
    mode = user.window.modes.simulate
    user.fill(mode.advancing.line, "2099-07-01 14:30")
    user.press("Return")
    user.send("Open", id="a", at="2099-07-01T09:00:00")
    user.settle()
    assert mode.clock_bar.clock.text() == "2099-07-01 14:30:00 Europe/Berlin"
    assert cells(mode.events, 0)[0] == "2099-07-01 14:30:00"
    assert "2099-07-01 09:00:00" in cells(mode.instances.table, 0)
    assert mode.instances.table.rows[0].values["at"] == datetime(2099, 7, 1, 7, tzinfo=UTC)


@pytest.mark.parametrize(
    ("clock", "text", "hours"),
    [
        ("2026-03-28T12:00+01:00", "09:00", 20),
        ("2026-10-25T02:45+02:00", "02:15", 0.5),
        ("2026-01-05T23:30Z", "01:00", 0.5),
    ],
)
def test_a_typed_time_of_day_is_the_next_on_the_local_clock(clock, text, hours):
    assert typed_move(text, datetime.fromisoformat(clock), ZoneInfo("Europe/Berlin")).duration == timedelta(hours=hours)


def test_a_service_is_shown_in_its_own_zone(user, model, tmp_path):
    (folder := tmp_path / "served").mkdir()
    served = m.write_model(folder, m.thing(*s.MEMBERS), zone="Asia/Tokyo")
    service = Service(served, folder / "service.log", "--clock", "event").start()
    try:
        event = {"type": "Open", "time": "2026-03-10T22:00:00Z", "data": {"id": "a", "at": "2026-03-10T23:00:00Z"}}
        service.post("/events", json.dumps(event))
        user.press("Ctrl+5")
        mode = user.window.modes.service
        user.fill(mode.start_page.address, service.url)
        user.press("Return")
        user.wait(lambda: mode.link.is_ready)
        assert mode.status.values["Clock"].text() == "2026-03-11 07:00:00 Asia/Tokyo"
        user.click_tab(mode.tabs, "Instances")
        user.wait(lambda: mode.instances.table.rows)
        assert cells(mode.instances.table, 0)[-1] == "2026-03-11 07:00:00"
        user.click_row(mode.instances.table, 0)
        user.wait(lambda: mode.instances.history.steps.rows)
        time, *_, effects = cells(mode.instances.history.steps, 0)
        assert time == "2026-03-11 07:00:00"
        assert "at: 2026-03-11 08:00:00" in effects
    finally:
        service.discard()
