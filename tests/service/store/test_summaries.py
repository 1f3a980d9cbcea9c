from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from urllib.parse import quote

import pytest

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.project.formats.service_settings import Purge, read_settings
from bamstudio.project.loading import load_project
from bamstudio.service.batches import Batch
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support.commands import as_json
from tests.support.serving import eventually, purge

FIELDS = {"id": "string", "text": "string", "price": "double", "count": "long", "at": "dateTime"}
NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)


@pytest.fixture
def model(tmp_path):
    return m.write_model(tmp_path, m.thing(), fields=FIELDS)


@pytest.fixture
def running(model, store):
    @contextmanager
    def start(summary):
        configure(model, f"summaries: {{sales: {{event: Step, {summary}}}}}")
        project = load_project(model)
        with Store(store).writing() as connection:
            processor = Processor(connection, ServiceOptions(project, read_settings(project), follows_wall=False))
            processor.publish()  # as the writer does when it has opened the store
            yield processor

    return start


def configure(model, text):
    model.with_name("service.yaml").write_text(f"version: 1\n{text}\n")


def send(processor, time=NOON, type="Step", **data):
    processor.take(Batch([Event(type, time, data, "test", 1)]))
    processor.commit()
    processor.publish()


def rows(processor, grain):
    return [row for _, row in processor.publisher.summaries["sales"].rows(grain, None, None, "", 100)]


def counts(processor, grain):
    return {row["start"]: row["count"] for row in rows(processor, grain)}


def test_sums_are_exact_and_pass_over_what_is_no_number(running):
    with running("sum: [price, count]") as processor:
        for price in ("0.1", "0.2", "12345678901234567890123456789.000000001", None, "n/a"):
            send(processor, price=price, count=2**62)
        send(processor, type="Add", price="1")
        [row] = rows(processor, "month")
    assert row["count"] == 5
    assert row["sums"] == {"price": Decimal("12345678901234567890123456789.300000001"), "count": 5 * 2**62}


def test_a_sum_of_nothing_is_zero_in_the_table_too(running):
    with running("sum: price") as processor:
        send(processor)
        sums = processor.connection.exec_driver_sql("SELECT sum_price FROM summary_sales").scalars()
        assert list(map(str, sums)) == ["0"] * 5


def test_equal_values_share_a_group_and_empty_ones_have_their_own(running):
    with running("by: [text, price]") as processor:
        for text, price in (("tea", "1.50"), ("tea", "1.5"), ("Tea", "1.5"), (None, None), ("None", None)):
            send(processor, text=text, price=price)
        groups = {tuple(row["by"].values()): row["count"] for row in rows(processor, "day")}
    price = Decimal("1.5")
    assert groups == {("tea", price): 2, ("Tea", price): 1, (None, None): 1, ("None", None): 1}


def test_one_moment_is_one_group_in_any_zone(running):
    with running("by: at") as processor:
        for time in ("2026-01-01T01:00:00Z", "2026-01-01T02:00:00+01:00"):
            send(processor, at=time)
        assert [row["count"] for row in rows(processor, "day")] == [2]


def test_periods_follow_the_wall_clock_of_the_zone(running):
    with running("timezone: Asia/Kolkata") as processor:
        for minute in (29, 30):
            send(processor, datetime(2026, 3, 31, 18, minute, tzinfo=UTC))
        assert counts(processor, "hour") == {"2026-03-31T23:00:00": 1, "2026-04-01T00:00:00": 1}
        assert counts(processor, "month") == {"2026-03-01T00:00:00": 1, "2026-04-01T00:00:00": 1}


def test_the_hour_that_autumn_repeats_is_one_period(running):
    with running("timezone: Europe/Berlin") as processor:
        for hour in (0, 1):
            send(processor, datetime(2026, 10, 25, hour, 30, tzinfo=UTC))
        assert counts(processor, "hour") == {"2026-10-25T02:00:00": 2}


@pytest.mark.parametrize("field", ["text", "at"])
def test_a_field_dates_the_event_if_it_holds_a_time(running, field):
    with running(f"time: {field}, timezone: America/New_York") as processor:
        for time in ("2026-01-01T01:00:00", "2026-01-01T01:00:00Z", "0001-01-01T12:00:00", "soon", "03/04/2026", None):
            send(processor, **{field: time})
        assert counts(processor, "hour") == {
            "0001-01-01T12:00:00": 1,
            "2025-12-31T20:00:00": 1,
            "2026-01-01T01:00:00": 1,
            "2026-03-10T08:00:00": 3,
        }


def test_a_changed_definition_counts_anew_unless_events_are_purged(running):
    with running("by: text") as processor:
        send(processor, text="tea", price="2")
        send(processor, text="jam", price="3")
    with running("sum: price") as processor:
        assert [(row["count"], row["sums"]) for row in rows(processor, "day")] == [(2, {"price": 5})]
    with running("sum: price, timezone: Pacific/Auckland") as processor:
        assert counts(processor, "day") == {"2026-03-11T00:00:00": 2}
        assert purge(processor, Purge(end=NOON + timedelta(days=1))) == 2
    with pytest.raises(InputError, match="another name"), running("by: text"):
        pass
    with running("sum: price, timezone: Pacific/Auckland") as processor:
        assert counts(processor, "day") == {"2026-03-11T00:00:00": 2}


def test_a_purge_takes_its_type_from_its_start_to_just_before_its_end(running):
    with running("by: text") as processor:
        for hours in range(4):
            for type_name in ("Step", "Add"):
                send(processor, NOON + timedelta(hours=hours), type_name, count=hours)
        purge(processor, Purge("Step", NOON + timedelta(hours=1), NOON + timedelta(hours=3)))
        left = {
            table: list(processor.connection.exec_driver_sql(f"SELECT count FROM {table} ORDER BY 1").scalars())
            for table in ("event_step", "event_add")
        }
    assert left == {"event_step": [0, 3], "event_add": [0, 1, 2, 3]}


def test_nothing_is_purged_if_the_archive_cannot_be_written(serve, store, model):
    model.with_name("archive").write_text("a file in the way")
    service = serve(model, "--store", store, "--clock", "event")
    service.post("/events", {"type": "Step", "time": NOON.isoformat()})
    assert service.request("POST", "/purge", {"to": "2027-01-01", "archive": True})[0] == 400
    assert service.post("/purge", {"to": "2027-01-01"})["purged"] == 1


def test_pages_hold_each_row_of_the_range_once(serve, store, model):
    configure(model, "summaries: {sales: {event: Step, by: text, timezone: Europe/Berlin}}")
    service = serve(model, "--store", store, "--clock", "event")
    cells = [(f"2026-03-{day:02}T00:00:00", text) for day in range(1, 8) for text in "abc"]
    service.post("/events", [{"type": "Step", "time": f"{day}Z", "data": {"text": text}} for day, text in cells])
    found, after = [], ""
    while after is not None:
        page = service.get(f"/summaries/sales?from=2026-03-02&to=2026-03-06&limit=4&after={quote(after)}")
        found.append([(row["start"], row["by"]["text"]) for row in page["items"]])
        after = page["next"]
    flat = [cell for page in found for cell in page]
    assert list(map(len, found)) == [4, 4, 4]
    assert sorted(flat) == cells[3:15]
    assert flat == sorted(flat, key=lambda cell: cell[0])


def test_a_scheduled_purge_archives_what_has_grown_old(serve, store, model):
    purges = "purges: [{older_than: P5D, every: PT1S, archive: true}]"
    configure(model, f"summaries: {{sales: {{event: Open}}}}\n{purges}")
    service = serve(model, "--store", store, "--clock", "event")
    events = [{"type": "Open", "time": f"2026-03-{day}T00:00:00Z", "data": {"id": day}} for day in ("10", "15", "20")]
    service.post("/events", events)
    eventually(lambda: not service.get("/instances/1/events")["items"])
    assert len(service.get("/instances/2/events")["items"]) == 1
    assert [row["count"] for row in service.get("/summaries/sales?per=month")["items"]] == [3]
    [archive] = model.with_name("archive").iterdir()
    assert [each["key"] for each in as_json("run", model, archive)["instances"]] == [["10"]]


def test_an_archive_keeps_what_parts_read(serve, tmp_path):
    part = m.tag("eventPart", id="order", path="order")
    order = m.inbound("e", creates=True, type="", match="e/order/@number = key", inner=part)
    model = m.write_model(tmp_path, m.context("Order", order, m.key("e/order/@number")))
    service = serve(model)
    service.post("/events", '<order number="Größe 7"/>')
    archive = Path(service.post("/purge", {"to": "9000-01-01", "archive": True})["archive"])
    assert [each["key"] for each in as_json("run", model, archive)["instances"]] == [["Größe 7"]]
    for xml, problem in (("<order>", "not well-formed"), ("<!DOCTYPE order><order/>", "DOCTYPE is not accepted")):
        line = {"type": "Order", "time": "2026-01-05T09:00:00Z", "data": {}, "xml": xml}
        assert problem in service.request("POST", "/events", line)[1]["error"]
