"""A model in Sydney, eleven hours ahead of UTC in January, is driven and read in each way that needs no window."""

import json
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest

import bamstudio as api
from bamstudio.connectivity.bindings import OutboundBinding
from bamstudio.connectivity.outbound.messages import MessageWriter
from bamstudio.connectivity.outbound.notices import Burst
from bamstudio.events.event import Event
from bamstudio.model import kinds
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Advance, Send
from bamstudio.sentences.elements import summary
from bamstudio.simulator.snapshot import WhyValue
from tests.support import models as m
from tests.support import summaries as s
from tests.support.commands import as_json, bamstudio, refusal
from tests.support.simulating import Simulating

SYDNEY = "Australia/Sydney"
MORNING = datetime(2026, 1, 31, 22, tzinfo=UTC)  # 09:00 on 1 February in Sydney


def write(folder, *parts, members=(), zone=SYDNEY):
    return m.write_model(folder, m.thing(*s.MEMBERS, *members), more="".join(parts), zone=zone)


def log(folder):
    event = {"type": "Open", "time": "2026-01-31T22:00:00Z", "data": {"id": "a", "at": "2026-01-31T23:30:00Z"}}
    (path := folder / "log.jsonl").write_text(json.dumps(event))
    return path


@pytest.mark.parametrize(("cube", "month"), [("Thing", "2026-02"), ("Cube", "2026-02"), ("London", "2026-01")])
def test_a_cube_groups_in_the_models_zone_unless_it_names_another(tmp_path, cube, month):
    own = s.cube(name="London", **{"bs:timezone": "Europe/London"}) if cube == "London" else s.cube()
    model = write(tmp_path, s.cubes(own) if cube != "Thing" else "")
    [row] = as_json("run", model, log(tmp_path), "--cube", cube, "--by", "CreationTime:month")["rows"]
    assert row["CreationTime:month"] == month


@pytest.mark.parametrize(
    ("period", "inside", "outside"),
    [
        (s.during("repeating", periodType="daily"), "2026-03-01T00:00:00", "2026-02-28T23:59:00"),
        (s.during("fixed", startDate="2026-03-01"), "2026-03-01T00:00:00", "2026-02-28T23:59:00"),
        (s.during("rolling", periodType="months", numPeriods=1), "2026-02-01T09:01:00", "2026-02-01T09:00:00"),
    ],
)
def test_a_period_follows_the_local_calendar(tmp_path, period, inside, outside):
    monitor = api.load(write(tmp_path, s.kpis(s.kpi("k", s.aggregate("sum", "n", period)))))
    monitor.send("Open", {"id": "in", "n": 1, "at": inside}, "2026-03-01T09:00:00")
    monitor.send("Open", {"id": "out", "n": 10, "at": outside})
    assert monitor.state()["kpis"]["k"] == 1


def test_a_calendar_without_a_zone_opens_at_local_hours(tmp_path):
    worked = m.stopwatch("worked", calendar="Office", startedWhen="open")
    monitor = api.load(write(tmp_path, m.calendar(zone=None), members=[worked]))
    monitor.send("Open", {"id": "a"}, "2026-01-05T08:00:00+11:00")
    monitor.advance("2026-01-05T11:00:00+11:00")
    assert monitor.state()["instances"][0]["values"]["worked"] == timedelta(hours=2)


def test_the_api_reads_local_times_and_answers_in_utc(tmp_path):
    limit = m.tag("bs:parameter", id="limit", type="xsd:dateTime", value="2026-01-01T00:00:00Z")
    model = write(tmp_path, limit, members=[m.metric("copy", "dateTime", default="limit")])
    monitor = api.load(model, parameters={"limit": "2026-02-01T09:00:00"})
    monitor.send("Open", {"id": "a", "at": datetime(2026, 7, 1, 10)}, datetime(2026, 2, 1, 9))
    monitor.advance("2026-02-01 10:00:00")
    state = monitor.state()
    values = state["instances"][0]["values"]
    assert (values["at"], values["copy"]) == (datetime(2026, 7, 1, tzinfo=UTC), MORNING)
    assert state["clock"].isoformat() == "2026-01-31T23:00:00+00:00"


def test_expressions_and_daily_timers_stay_in_utc(tmp_path):
    daily = m.trigger("daily", m.tag("evaluateAtTimeEachDay", value="23:00:00"))
    literal = m.metric("literal", "dateTime", default="dateTime('2026-01-31T22:00:00')")
    monitor = api.load(write(tmp_path, members=[daily, literal, m.outbound("alert", "daily")]))
    monitor.send("Open", {"id": "a"}, MORNING)
    monitor.advance(timedelta(hours=1))
    state = monitor.state()
    assert state["instances"][0]["values"]["literal"] == MORNING
    assert [event["time"] for event in state["outbound"]] == [MORNING + timedelta(hours=1)]


def test_a_scenario_reads_and_expects_local_times(tmp_path):
    write(tmp_path, members=[m.outbound("alert", "ends", at="at")])
    (tmp_path / "local.scenario.yaml").write_text("""
version: 1
model: M.mm
start: 2026-02-01T09:00:00
tests:
  - name: local
    steps:
      - {send: Open, data: {id: a, at: 2026-02-01T10:30:00}}
      - {send: Close, time: 2026-02-01T11:00:00, data: {id: a}}
      - {expect: Thing, key: a, values: {at: 2026-01-31T23:30:00Z, age: PT2H}}
      - {expect: Thing, key: a, values: {at: 2026-02-01T10:30:00}}
      - expect_events: [{type: Alert, time: 2026-02-01T11:00:00, data: {at: 2026-02-01T10:30:00}}]
""")
    result = bamstudio("test", tmp_path)
    assert result.exit_code == 0, result.output


def test_generate_starts_at_a_local_time(tmp_path):
    model = write(tmp_path)
    first = bamstudio("generate", model, "--start", "2026-02-01T09:00:00").stdout.splitlines()[0]
    assert json.loads(first)["time"] == "2026-01-31T22:00:00Z"
    assert "--start" in refusal("generate", model, "--start", "soon")


def test_text_and_the_report_are_local_and_json_is_not(tmp_path):
    run = "run", write(tmp_path), log(tmp_path)
    text = bamstudio(*run, "--report", tmp_path / "report.html").stdout
    assert "Clock: 2026-02-01 09:00:00 Australia/Sydney" in text
    assert "2026-02-01 10:30:00" in text
    assert "to 2026-02-01 09:00:00 Australia/Sydney" in (tmp_path / "report.html").read_text("utf-8")
    assert as_json(*run)["instances"][0]["values"]["at"] == "2026-01-31T23:30:00Z"


def test_exports_are_local(tmp_path):
    run = "run", write(tmp_path, s.cubes(s.cube(s.measure("last", "max", "at")))), log(tmp_path)
    for name in ("out.csv", "out.xlsx"):
        bamstudio(*run, "--instances", tmp_path / name)
    assert "2026-02-01T10:30:00+11:00" in (tmp_path / "out.csv").read_text("utf-8")
    assert datetime(2026, 2, 1, 10, 30) in list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1]
    assert "2026-02-01 10:30:00" in bamstudio(*run, "--cube", "Cube").stdout
    assert as_json(*run, "--cube", "Cube")["rows"][0]["last"] == "2026-01-31T23:30:00Z"


def test_a_text_message_is_local_and_a_json_one_is_not(tmp_path):
    project, alert = load_project(write(tmp_path)), Event("Alert", MORNING, {"at": MORNING})
    writers = (MessageWriter(OutboundBinding("out", name, None), project) for name in ("text", "json"))
    text, cloud_event = (writer.message(Burst("1", [alert])).text for writer in writers)
    assert text.startswith("Alert at 2026-02-01 09:00:00 Australia/Sydney\n\nat: 2026-02-01T09:00:00+11:00")
    assert json.loads(cloud_event)["data"] == {"at": "2026-01-31T22:00:00Z"}


def test_two_simulations_each_keep_their_own_zone(tmp_path):
    runs = []
    for name, zone in (("sydney", SYDNEY), ("lima", "America/Lima")):
        (tmp_path / name).mkdir()
        runs.append(Simulating(write(tmp_path / name, zone=zone), MORNING))
    sent = Send("Open", {"id": "a", "at": datetime(2026, 2, 1, 12)})
    for run, clock, offset in zip(runs, ("2026-02-01 09:00:00", "2026-01-31 17:00:00"), ("+11", "-05"), strict=True):
        [row] = run.after(sent, Advance(timedelta(hours=1)), context="Thing").instances
        assert row.values["at"].isoformat() == f"2026-02-01T12:00:00{offset}:00"
        answer = run.after(question=WhyValue(row.number, "at")).answer
        assert (answer[0].text, answer[-1].text) == ("at: empty → 2026-02-01 12:00:00", f"Open arrived at {clock}")


def test_sentences_name_the_zone_of_a_time_in_the_model(tmp_path):
    timers = m.tag("evaluateAtTimeEachDay", value="18:00:00"), m.tag("evaluateAtDateTime", value="2026-01-31T22:00:00")
    project = load_project(
        write(tmp_path, members=[m.trigger("t", *timers, when="at > dateTime('2026-01-01T09:00:00')")])
    )
    sentence = summary(project.model.of_kind(kinds.TRIGGER)[-1], project.causes)
    for phrase in ("each day at 18:00:00 UTC", "at 2026-02-01 09:00:00 Australia/Sydney", "2026-01-01 09:00:00 UTC"):
        assert phrase in sentence
