"""Logs that are not logs of cases overlap or are separate, and a few far times fail."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.commands import as_json, bamstudio, refusal
from tests.support.models import context, counter, inbound, key, metric, write_model

START = datetime(2026, 1, 5, 9, tzinfo=UTC)


@pytest.fixture
def model(tmp_path):
    order = metric("order", "string", "concat(order, step/extendedData/text)")
    members = inbound("step", creates=True), key("step/extendedData/id"), counter("steps", incrementedWhen="step")
    return write_model(tmp_path, context("Thing", *members, order))


def step(minute, n=0, text="", **envelope):
    time = (START + timedelta(minutes=minute)).isoformat()
    return {"type": "Step", "time": time, "data": {"id": "a", "n": n, "text": text}, **envelope}


def written(model, name, events):
    path = model.with_name(name)
    if path.suffix == ".csv":
        rows = (f"Step,{each['time']},a,{each['data']['n']}.0,{each['data']['text']}" for each in events)
        path.write_text("\n".join(["type,time,id,n,text", *rows]))
    else:
        path.write_text("\n".join(map(json.dumps, events)))
    return path


def steps_and_repeats(model, *arguments):
    result = as_json("run", model, *arguments)
    return result["instances"][0]["values"]["steps"], result["data"]["repeated"]


@pytest.mark.parametrize("order", ["time", "arrival"])
@pytest.mark.parametrize("names", [("a.jsonl", "b.jsonl"), ("a.csv", "b.csv"), ("a.csv", "b.jsonl")])
def test_files_that_agree_throughout_their_shared_period_overlap(model, names, order):
    events = [step(minute // 2, n=minute % 4 // 3) for minute in range(40)]
    one, other = written(model, names[0], events[:25]), written(model, names[1], events[11:])
    assert steps_and_repeats(model, one, other, "--order", order) == (40, 14)
    assert steps_and_repeats(model, one, one, "--order", order) == (25, 25)


def test_the_logs_of_two_servers_that_share_a_few_equal_rows_all_count(model):
    one = written(model, "a.jsonl", [step(minute, n=1) for minute in range(20)])
    other = written(model, "b.jsonl", [step(minute, n=1 if minute % 10 == 3 else 2) for minute in range(20)])
    assert steps_and_repeats(model, one, other) == (40, 0)


def test_anything_between_stops_and_names_the_option(model):
    one = written(model, "a.jsonl", [step(minute, n=1) for minute in range(20)])
    other = written(model, "b.jsonl", [step(minute, n=1 + minute % 2) for minute in range(20)])
    said = refusal("run", model, one, other)
    assert "it has 20 rows and the other has 20, of which 10 are equal" in said
    assert "--repeats once" in said
    assert steps_and_repeats(model, one, other, "--repeats", "once") == (30, 10)
    assert steps_and_repeats(model, one, other, "--repeats", "all") == (40, 0)


def test_an_envelope_with_the_source_and_the_id_of_another_counts_once(model):
    events = [step(0, id="1", source="x"), step(1, id="1", source="y"), step(2, id="1", source="x"), step(2, id="2")]
    log = written(model, "a.jsonl", events)
    assert steps_and_repeats(model, log) == (3, 1)
    assert "a.jsonl:3: an event has the source and the id of another" in bamstudio("run", model, log).stdout
    assert steps_and_repeats(model, log, written(model, "b.jsonl", [step(2, id="2"), step(2, id="3")])) == (4, 2)


def test_the_id_of_a_flat_record_names_no_event(model):
    log = written(model, "a.jsonl", [{"type": "Step", "time": START.isoformat(), "id": "a"}] * 3)
    assert steps_and_repeats(model, log) == (3, 0)


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_a_file_with_its_newest_rows_first_has_its_ties_reversed(model, name):
    events = [step(at // 2, text=letter) for at, letter in enumerate("abcdef")]
    for given, expected in ((events, "abcdef"), (events[::-1], "abcdef"), ([events[5], *events[:4]], "abcdf")):
        assert as_json("run", model, written(model, name, given))["instances"][0]["values"]["order"] == expected


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
@pytest.mark.parametrize("far", ["2062-01-05T09:00:00Z", "9999-12-31T23:59:59Z", "1970-01-01T00:00:00Z"])
@pytest.mark.parametrize("at", [0, 50, 120])
def test_a_time_far_from_all_others_fails_with_its_line(model, name, far, at):
    events = list(map(step, range(120)))
    events.insert(at, step(0) | {"time": far})
    log = written(model, name, events)
    result = as_json("run", model, log, status=1)
    assert (result["clock"], result["instances"][0]["values"]["steps"]) == ("2026-01-05T10:59:00Z", 120)
    [failure] = result["failed"]
    assert failure["source"] == f"{log}:{at + 1 + name.endswith('csv')}"
    assert "--accept-far-times" in failure["reason"]
    assert steps_and_repeats(model, log, "--accept-far-times") == (121, 0)


def test_more_than_a_hundredth_of_the_rows_are_not_far(model):
    events = [*map(step, range(50)), step(0) | {"time": "2062-01-05T09:00:00Z"}]
    assert steps_and_repeats(model, written(model, "a.jsonl", events)) == (51, 0)


def test_many_files_are_merged_in_order(model):
    files = [written(model, f"{at}.jsonl", [step(at, at, "x"), step(200 - at, at, "y")]) for at in range(70)]
    assert as_json("run", model, *files)["instances"][0]["values"]["order"] == "x" * 70 + "y" * 70
