"""Members that come, go, return or change their type."""

from decimal import Decimal

import pytest

from bamstudio.errors import InputError
from bamstudio.project.loading import load_project
from bamstudio.runtime.engine import Engine
from tests.support import models as m
from tests.support.changes import amount, as_event, event, late, total, version
from tests.support.summaries import aggregate, kpi, kpis

FIRST = event("Open", 0, "a", n=600), event("Close", 1, "a"), event("Open", 2, "b", n=400)
DOUBLE = m.metric("double", "integer", "amount * 2")
TEN_MINUTES = "duration('PT10M')"


def test_a_derived_metric_and_a_default_reach_the_instances_that_exist(start, tmp_path):
    many = [event(type, 0, str(key), n=10) for key in range(100) for type in ("Open", "Close")]
    start(version(tmp_path, amount()), *many)
    added = DOUBLE, m.metric("status", "string", default="'new'")
    outcome = start(version(tmp_path, amount(), *added, figures=[total("double")]), event("Open", 1, n=1))
    assert outcome.kpis == {"total": 2002}
    assert set(outcome.of("status")) == {"new"}
    assert "double of Thing is new. It is worked out for 100 instances." in outcome.plan


def test_derived_values_are_those_of_a_replay(start, tmp_path):
    def model(*members, in_line=()):
        line = m.context(
            "Line",
            m.inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = part"),
            m.key("add/extendedData/part", name="part"),
            m.metric("size", "integer", "add/extendedData/n"),
            *in_line,
        )
        steps = m.inbound("step"), m.counter("steps", incrementedWhen="step", decrementedWhen="close")
        return version(tmp_path, amount(), *steps, m.metric("last", "integer", "step/extendedData/n"), *members, line)

    events = [*FIRST, event("Open", 3, "c"), event("Step", 4, "b", n=3), event("Add", 5, "b", part="p", n=2)]
    events += [event("Open", 6, "d", n=1), event("Step", 7, "d"), event("Close", 8, "d")]
    start(model(), *events)
    derived = (
        m.metric("quadruple", "integer", "double * 2"),
        DOUBLE,
        m.metric("known", "boolean", "exists(amount)"),
        m.metric("more_steps", "integer", "steps + 1"),
        m.metric("has_last", "string", "if (last > 0) then 'yes' else 'no'", default="'unknown'"),
    )
    changed = model(*derived, in_line=[m.metric("share", "decimal", "size div ../double")])
    engine = Engine(load_project(changed))
    engine.replay(map(as_event, events))
    replayed = [instance.read_all(engine.now) for instance in engine.population.instances]
    replayed[-1]["has_last"] = "unknown"  # A write of an empty value over an empty one leaves no trace.
    assert start(changed).values == replayed


def test_what_the_state_cannot_tell_is_not_made_up(start, tmp_path):
    start(version(tmp_path, amount()), *FIRST)
    added = (
        m.metric("running", "integer", "running + amount", default="0"),
        m.metric("when", "dateTime", "if (amount > 0) then current-dateTime() else ()"),
        m.metric("ratio", "decimal", "1 div (amount - 400)"),
    )
    outcome = start(version(tmp_path, amount(), *added))
    assert [outcome.of(name) for name in ("running", "when", "ratio")] == [[0, 0], [None] * 2, [Decimal("0.005"), None]]
    assert "when of Thing is new. It is empty in 2 instances. Only a rebuild" in outcome.plan
    assert "ratio of Thing stays empty in 1 instance, for which its expression fails." in outcome.plan


def test_removed_values_return_and_are_worked_out_again_or_said_to_be_stale(start, tmp_path):
    def whole():
        return version(tmp_path, amount(), DOUBLE, amount("text", "string", "text"))

    start(whole(), event("Open", 0, n=1, text="first"))
    start(version(tmp_path, amount()))
    outcome = start(whole())
    assert (outcome.of("text"), "stale" in outcome.plan) == (["first"], False)
    start(version(tmp_path, amount()), event("Open", 1, n=2, text="second"), event("Open", 2, "b", n=3))
    outcome = start(whole())
    assert (outcome.of("text"), outcome.of("double")) == (["first", None], [4, 6])
    assert "text of Thing returns. It gets back the values that were kept. They are stale" in outcome.plan
    assert "text of Thing is stale" in start(whole()).plan
    assert start(whole(), rebuilds=True).of("text") == ["second", None]
    assert start(whole()).plan == "The store last ran this same model."


def test_a_removed_id_that_returns_with_another_type_is_a_new_member(start, tmp_path):
    start(version(tmp_path, amount()), *FIRST)
    start(version(tmp_path))
    assert start(version(tmp_path, amount(type="dateTime", field="at"))).of("amount") == [None, None]
    start(version(tmp_path))
    assert start(version(tmp_path, amount())).of("amount") == [600, 400]


def test_a_returning_trigger_alerts_once_for_each_instance_and_at_the_clock(start, tmp_path):
    age = m.stopwatch("age", startedWhen="open")
    start(version(tmp_path, late(after=TEN_MINUTES)), event("Open", 0, "a"), event("Open", 15, "b"))
    assert "late of Thing has 1 deadline: 1 dropped." in start(version(tmp_path, age), event("Open", 40, "c")).plan
    outcome = start(version(tmp_path, late(after=TEN_MINUTES)), event("Open", 55, "d"))
    assert outcome.alerts == [("a", "09:10"), ("b", "09:40"), ("c", "09:50")]


def test_a_kpi_context_that_returns_does_not_alert_again(start, tmp_path):
    watch = (
        m.trigger("high", m.every(minutes=5), when="total > 0", repeats=False),
        m.outbound("alert", "high", id="'x'"),
    )
    start(version(tmp_path, amount(), figures=[total(), *watch]), *FIRST, event("Open", 6, "c"))
    start(version(tmp_path, amount()), event("Open", 12, "d"))
    outcome = start(version(tmp_path, amount(), figures=[total(), *watch]), event("Open", 30, "e"))
    assert outcome.alerts == [("x", "09:05")]


def test_an_integer_becomes_a_decimal_and_goes_back_while_all_values_are_whole(start, tmp_path):
    def model(type, field):
        return version(tmp_path, amount(type=type, field=field), figures=[total(type=type)])

    start(model("integer", "n"), *FIRST)
    assert start(model("decimal", "x"), event("Open", 3, "c", x="2.0")).kpis == {"total": 1002}
    assert list(map(repr, start(model("integer", "n")).of("amount"))) == ["600", "400", "2"]
    assert start(model("decimal", "x"), event("Open", 4, "d", x="0.5")).kpis == {"total": Decimal("1002.5")}
    with pytest.raises(InputError, match=r"one instance has the value 0\.5"):
        start(model("integer", "n"))


def test_a_metric_that_becomes_a_counter_counts_from_zero_where_it_was_empty(start, tmp_path):
    start(version(tmp_path, amount()), event("Open", 0))
    assert start(version(tmp_path, m.counter("amount", incrementedWhen="open")), event("Open", 1)).of("amount") == [1]


def test_a_context_can_be_removed_only_while_it_is_empty(start, tmp_path):
    def model(*members):
        other = m.context("Other", m.inbound("add", creates=True), *members) * bool(members)
        return m.write_model(tmp_path, m.thing(amount()), other)

    start(model(m.key("add/extendedData/id")), *FIRST)
    assert "The context Other is removed. It has no instances." in start(model()).plan
    start(model(m.key("add/extendedData/id")), event("Add", 3))
    with pytest.raises(InputError, match="the context Other is gone, and has 1 instance"):
        start(model())


def test_a_kpi_of_another_type_starts_its_history_afresh(serve, tmp_path, store):
    def model(figure):
        members = amount(), m.stopwatch("age", startedWhen="open")
        return m.write_model(tmp_path, m.thing(*members), more=kpis(figure, total(name="other")))

    options = "--clock", "event", "--store", store
    service = serve(model(total()), *options)
    service.post("/events", [event("Open", minute, str(minute), n=minute) for minute in range(0, 50, 5)])
    service.stop()
    service = serve(model(kpi("total", aggregate("avg", "age"), type="duration")), *options)
    assert "total has another type now, so its history starts afresh." in service.log.read_text()
    assert "other has another type" not in service.log.read_text()
    for minute in (60, 70):
        assert service.post("/events", event("Open", minute, str(minute)))["accepted"] == 1
        service.get("/")
