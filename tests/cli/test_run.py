import csv
import json
import random
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from lxml import etree

from bamstudio.events.event import Event
from bamstudio.replay.logs.ordering import sorted_by_time
from tests.support.commands import as_json, bamstudio, refusal
from tests.support.models import counter, inbound, metric, outbound, thing, trigger, write_model

RISKY = '=HYPERLINK("x")'


@pytest.fixture
def model(tmp_path):
    members = [
        inbound("step", accepts="step/extendedData/n > 0"),
        inbound("close"),
        trigger("done", onEvent="close", ends=True),
        metric("log", "string", "concat(log, step/extendedData/n)"),
        metric("text", "string", "open/extendedData/text"),
        counter("debt", decrementedWhen="step"),
        outbound("alert", "open", id="key", text="text", x="1 div 3", n="()", at="current-dateTime()"),
    ]
    return write_model(tmp_path, thing(*members))


def log(model, *events, name="log.jsonl"):
    path = model.with_name(name)
    records = (
        {"type": type, "time": f"2026-01-05T09:{minute:02}:00Z", "data": {"id": "007"} | data}
        for minute, type, data in events
    )
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def test_the_report_counts_fates_and_keys_used_again(model):
    events = [
        ("Step", {"n": 1}),
        ("Open", {}),
        ("Step", {"n": 0}),
        ("Step", {"n": "x"}),
        ("Other", {}),
        ("Close", {}),
        ("Open", {"text": "\x1b[2J"}),
    ]
    result = bamstudio("run", model, log(model, *((0, *each) for each in events)))
    assert result.exit_code == 1
    assert "7 events: 3 delivered, 1 filtered, 1 unmatched, 1 unknown type, 1 failed\n" in result.stdout
    assert "Keys used again after their instance ended: 1\n" in result.stdout
    assert "\\x1b[2J" in result.stdout


@pytest.mark.parametrize(("order", "expected"), [("time", "1234"), ("arrival", "2413")])
def test_the_order_over_several_files(model, order, expected):
    first = log(model, (0, "Open", {}), (2, "Step", {"n": 2}), (5, "Step", {"n": 4}), (1, "Step", {"n": 1}))
    second = log(model, (2, "Step", {"n": 3}), name="second.jsonl")
    result = as_json("run", model, first, second, "--order", order, "--until", "2026-01-06T00:00:00Z")
    assert (result["instances"][0]["values"]["log"], result["clock"]) == (expected, "2026-01-06T00:00:00Z")


def test_a_sort_that_goes_through_the_disk_is_stable(tmp_path):
    choose, start = random.Random(1).randrange, datetime(2026, 1, 5, tzinfo=UTC)
    events = [Event("Open", start + timedelta(seconds=choose(500)), {}, line=line) for line in range(120_000)]
    with (tmp_path / "scratch").open("w+b") as scratch:
        assert list(sorted_by_time(enumerate(events), scratch)) == sorted(events, key=lambda event: event.time)
    assert (tmp_path / "scratch").stat().st_size > 0


def test_alerts_as_json_lines(model):
    output = model.with_name("alerts.jsonl")
    result = as_json("run", model, log(model, (0, "Open", {})), "--alerts", output)
    assert json.loads(output.read_text(), parse_float=type(result["outbound"][0]["data"]["x"])) == result["outbound"][0]


def test_alerts_as_common_base_events_validate_and_read_back(model, shared):
    output = model.with_name("alerts.xml")
    result = as_json("run", model, log(model, (0, "Open", {"text": "<a> & é"})), "--alerts", output)
    etree.XMLSchema(file=shared / "samples/cbe/cbe.xsd").assertValid(etree.parse(output))
    assert as_json("run", model, output, "--type", "Open") == result


def test_instances_as_tables_keep_text_as_text(model):
    events = log(model, (0, "Open", {"text": RISKY}), (1, "Step", {"n": 5}))
    for name in ("instances.csv", "instances.xlsx"):
        as_json("run", model, events, "--instances", model.with_name(name))
    with model.with_name("instances.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [
            ["context", "state", "key", "log", "text", "debt"],
            ["Thing", "active", "007", "5", f"'{RISKY}", "-1"],
        ]
    cells = openpyxl.load_workbook(model.with_name("instances.xlsx"))["Thing"][2]
    assert [(cell.value, cell.data_type) for cell in cells[2:]] == [("007", "s"), ("5", "s"), (RISKY, "s"), (-1, "n")]


def test_refusals(model):
    events = log(model, (0, "Open", {}))
    assert "will not be written over" in refusal("run", model, events, "--alerts", events)
    assert "must end in .csv or .xlsx" in refusal("run", model, events, "--instances", "a.txt")
    assert "is not a time zone" in refusal("run", model, events, "--timezone", "Berlin")
    assert "No such file" in refusal("run", model, model.with_name("gone.csv"))


def test_the_helpdesk_log_gives_its_published_counts(shared):
    folder = shared / "cases/helpdesk"
    result = as_json("run", folder, folder / "helpdesk.csv", "--type", "Activity", "--time-column", "CompleteTimestamp")
    steps = [each["values"]["steps"] for each in result["instances"]]
    assert (len(steps), sum(steps), result["clock"]) == (3804, 13710, "2012-11-06T01:41:28Z")


def test_a_creation_time_path_gives_the_time_in_the_named_zone_also_to_a_filtered_event(tmp_path):
    model = write_model(tmp_path, thing(inbound("step", accepts="false()"), creationTimePath="*/extendedData/at"))
    events = log(model, (0, "Open", {"at": "2025-01-01T09:00:00"}), (1, "Step", {"at": "2025-01-01T10:00:00"}))
    assert as_json("run", model, events, "--timezone", "Asia/Tokyo")["clock"] == "2025-01-01T01:00:00Z"
