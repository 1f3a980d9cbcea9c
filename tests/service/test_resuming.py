"""An engine that is dropped and read back from the store goes on exactly like one that never stopped."""

import json
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from bamstudio.events.event import Event
from bamstudio.project.formats.service_settings import ServiceSettings
from bamstudio.project.loading import load_project
from bamstudio.replay.results.state_document import json_lines, state_document
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.service import queries
from bamstudio.service.batches import Batch
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.store.connecting import Store
from bamstudio.validation.validator import require_valid
from tests.support import models as m
from tests.support.examples import examples
from tests.support.summaries import aggregate, during, kpi, kpis, where

START = datetime(2026, 3, 27, 15, tzinfo=UTC)
LINE = m.context(
    "Line",
    m.inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = part"),
    m.key("add/extendedData/part", name="part"),
    m.counter("adds", incrementedWhen="add"),
    m.trigger("full", onEvent="add", when="adds > 1", ends=True),
)
THING = m.thing(
    m.inbound("step", noCorrelationMatches="retry"),
    m.inbound("close"),
    m.metric("n", "integer", "open/extendedData/n", "step/extendedData/n"),
    m.metric("x", "decimal", "12 div step/extendedData/n"),
    m.metric("at", "dateTime", "open/predefinedData/creationTime"),
    m.metric("steps_in_an_hour", "integer", m.mapping("bs:recent-count(step, duration('PT1H'))", "step")),
    *(
        m.metric(
            f"most_{length}", "integer", m.mapping(f"bs:recent-max(step/extendedData/n, duration('{length}'))", "step")
        )
        for length in ("PT30M", "P1D")
    ),
    m.stopwatch("age", startedWhen="open"),
    m.stopwatch("worked", accumulates=True, calendar="Office", startedWhen="step"),
    m.trigger("ends", onEvent="close", ends=True),
    m.trigger("big", m.every(hours=1), when="n > 1", repeats=False),
    m.trigger("late", m.deadline("at + duration('PT40M') * (n + 1)"), when="n != 2"),
    m.trigger("slow", m.deadline("duration('PT3H')", "worked")),
    *(m.outbound(f"{name}_alert", name, id="key", text=f"'{name}'") for name in ("big", "late", "slow")),
    LINE,
    eventSequenceIDPath="*/predefinedData/creationTime",
)
DIGESTED = [kpi(name, aggregate(name, "x")) for name in ("count", "sum", "avg", "min", "max", "stddev")]
KPIS = kpis(
    *DIGESTED,
    kpi("median", aggregate("median", "n", where("n", "equals", "3"))),
    kpi("mean_age", aggregate("avg", "age"), type="duration"),
    kpi("recent", aggregate("sum", "n", during("rolling", numPeriods=2, periodType="hours"))),
    m.trigger(
        "many", m.every(hours=1), when="recent > 2 or bs:recent-count(any_step, duration('PT2H')) > 2", repeats=False
    ),
    m.inbound("any_step", type="Step", match=""),
    m.outbound("many_alert", "many", text="'many'"),
)
EVENTS = st.tuples(
    st.sampled_from(["Open", "Open", "Step", "Step", "Close", "Close", "Add"]),
    st.sampled_from("ab"),
    st.integers(0, 3),
    st.sampled_from([0, 0, 1, 1, 25, 70, 1500]),
    st.sampled_from([0, 0, 0, 1]),
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    model = m.write_model(tmp_path_factory.mktemp("model"), THING, more=KPIS + m.calendar("Europe/Berlin"))
    return require_valid(load_project(model))


def comparable(document):
    state = json.loads("".join(json_lines(document)))
    return state | {"failed": [(each["time"], each["reason"]) for each in state["failed"]]}


@settings(max_examples=examples(15))
@given(st.lists(st.lists(EVENTS, min_size=8, max_size=25), min_size=4, max_size=10), st.sampled_from([None, 2]))
def test_restarts_retirements_and_a_rebuild_change_nothing(project, batches, delay):
    delay = delay and timedelta(minutes=delay)
    unbroken, time = Engine(project, EngineOptions(delay)), START
    knobs = ServiceSettings(reorder_delay=delay, ended_in_memory=0)
    with tempfile.TemporaryDirectory() as folder, Store(str(Path(folder) / "store")).writing() as connection:
        for batch in batches:
            events = []
            for type_, key, number, minutes, lateness in batch:
                time += timedelta(minutes=minutes)
                data = {"id": key, "n": number, "part": str(number % 2)}
                events.append(Event(type_, time - timedelta(minutes=lateness), data))
            unbroken.replay(map(replace, events))
            processor = Processor(connection, ServiceOptions(project, knobs, follows_wall=False))
            processor.take(Batch(events))
            processor.commit()
            expected = comparable(state_document(unbroken, unbroken.outbound, unbroken.failures))
            assert comparable(queries.state(queries.view_of(processor))) == expected
        rebuilt = Processor(connection, ServiceOptions(project, knobs, follows_wall=False, rebuilds=True))
        assert comparable(queries.state(queries.view_of(rebuilt))) == expected


def test_ended_instances_leave_memory_and_stay_in_the_kpis(project, tmp_path):
    setup = ServiceOptions(project, ServiceSettings(ended_in_memory=5), follows_wall=False)
    with Store(str(tmp_path / "store")).writing() as connection:
        for day in range(4):
            processor = Processor(connection, setup)
            time = START + timedelta(days=day)
            lives = [(type_, str(key)) for key in range(50) for type_ in ("Open", "Step", "Add", "Close")]
            processor.take(Batch([Event(type_, time, {"id": key, "n": 2, "part": "p"}) for type_, key in lives]))
            processor.commit()
            assert len(processor.engine.population.instances) <= 110
        values = queries.kpis(Processor(connection, setup))
    assert (values["count"], values["sum"], values["max"], values["recent"]) == (200, 1200, 6, 100)


def test_plain_tables_catch_up_however_commits_restarts_and_publishing_alternate(project, store):
    setup, keys = ServiceOptions(project, ServiceSettings(), follows_wall=False), [str(each) for each in range(730)]
    with Store(store).writing() as connection:
        processor = Processor(connection, setup)
        processor.take(Batch([Event("Open", START, {"id": key, "n": 0}) for key in keys]))
        for n, then in enumerate(["publish", "", "publish", "publish", "restart", "", "", "restart", "publish"], 1):
            processor.take(Batch([Event("Step", START, {"id": key, "n": n}) for key in keys]))
            processor.commit()
            if then == "restart":
                processor = Processor(connection, setup)
            elif not then:
                continue
            processor.publish()
            assert connection.exec_driver_sql("SELECT n, count(*) FROM context_thing GROUP BY n").all() == [(n, 730)]
            assert connection.exec_driver_sql("SELECT count(*) FROM event_step").scalar() == n * 730


@pytest.mark.parametrize(
    ("type_", "text"),
    [
        ("string", " 007 "),
        ("boolean", "false"),
        ("integer", "9" * 60),
        ("decimal", "0." + "1" * 30),
        ("duration", "-P2DT0.000001S"),
        ("date", "0987-03-01+05:30"),
        ("date", "2026-03-01"),
        ("time", "23:59:59.5-03:00"),
        ("dateTime", "2026-03-29T02:30:00"),
        ("dateTime", "2026-03-29T02:30:00.25+02:00"),
    ],
)
def test_a_value_of_each_type_comes_back_as_key_and_as_metric(tmp_path, type_, text):
    value = f"xs:{type_}(open/extendedData/text)"
    opening = m.inbound("open", creates=True, match=f"{value} = key")
    members = m.key(value, type=type_), m.metric("same", type_, value), m.counter("opens", incrementedWhen="open")
    project = require_valid(load_project(m.write_model(tmp_path, m.context("Thing", opening, *members))))
    unbroken = Engine(project)
    with Store(str(tmp_path / "store")).writing() as connection:
        for _ in range(2):
            processor = Processor(connection, ServiceOptions(project, ServiceSettings(), follows_wall=False))
            unbroken.send(Event("Open", START, {"text": text}))
            processor.take(Batch([Event("Open", START, {"text": text})]))
            processor.commit()
        assert comparable(queries.state(queries.view_of(processor))) == comparable(state_document(unbroken, [], []))
        page = queries.instances(queries.view_of(processor), queries.PageRequest(), "Thing", [text], "")
        assert page.items[0].values["opens"] == 2
