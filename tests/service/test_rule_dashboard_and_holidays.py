"""A service's page shows rules, and its store follows a correction of the public holidays."""

from datetime import UTC, date, datetime

from bamstudio.events.event import Event
from bamstudio.model import public_holidays
from bamstudio.project import digest
from bamstudio.project.formats.service_settings import ServiceSettings
from bamstudio.project.loading import load_project
from bamstudio.service.batches import Batch
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support.promised_cases import NEVER, REPLY, ticket
from tests.support.serving import json_lines
from tests.support.summaries import write_summarised


def test_the_page_has_a_rules_tile_its_cases_at_risk_and_its_latest_violations(tmp_path, serve):
    model = write_summarised(tmp_path, members=[REPLY, NEVER])
    gadgets = "{show: tile, rule: reply}, {show: at-risk, rule: reply}, {show: at-risk, rule: never}"
    model.with_suffix(".dashboard.yaml").write_text(f"version: 1\ngadgets: [{gadgets}]\n")
    service = serve(model, "--clock", "event")
    events = sorted([*ticket("kept", "t", "F", "U", 7, "X"), *ticket("close", "t", "F")], key=lambda event: event.time)
    service.post(
        "/events", json_lines([{"type": one.type, "time": one.time.isoformat(), "data": one.data} for one in events])
    )
    page = service.get("/")
    for words in ("1 of 1", "0 violated · 1 pending", "1 open · 1 past the warning", "Never: latest violations"):
        assert words in page


def test_an_open_round_falls_due_later_once_newer_data_has_a_holiday_in_it(tmp_path, monkeypatch):
    promise = m.rule("promise", "p", m.role("until", "close"), within="duration('PT12H')", calendar="Office")
    office = m.calendar().replace("</bs:calendar>", '<bs:publicHolidays country="DE"/></bs:calendar>')
    model = write_summarised(tmp_path, office, members=[promise])

    def due_after(events):
        processor = Processor(connection, ServiceOptions(load_project(model), ServiceSettings(), follows_wall=False))
        processor.take(Batch(events))
        processor.commit()
        return processor.engine.population.instances[0].read_all(processor.engine.now)["p/due"]

    with Store(str(tmp_path / "store")).writing() as connection:
        opened = Event("Open", datetime(2026, 2, 2, 9, tzinfo=UTC), {"id": "a"})
        assert due_after([opened]) == datetime(2026, 2, 3, 13, tzinfo=UTC)
        known = public_holidays._days_off
        monkeypatch.setattr(public_holidays, "_days_off", lambda *place: known(*place) | {date(2026, 2, 3)})
        monkeypatch.setattr(digest, "data_version", lambda: "99")
        assert due_after([]) == datetime(2026, 2, 4, 13, tzinfo=UTC)
