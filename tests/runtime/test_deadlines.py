from datetime import timedelta

import pytest

import bamstudio
from bamstudio.events.event import Event
from bamstudio.project.loading import load_project
from bamstudio.runtime.engine import Engine
from tests.runtime.conftest import START
from tests.support.models import (
    calendar,
    context,
    counter,
    deadline,
    every,
    inbound,
    key,
    mapping,
    metric,
    outbound,
    stopwatch,
    thing,
    trigger,
    write_model,
)
from tests.support.summaries import kpis

DUE = inbound("step"), metric("due", "dateTime", "open/extendedData/at", "step/extendedData/at")
CONTROLLED = inbound("step"), inbound("close"), inbound("add")
TEN_MINUTES = "duration('PT10M')"


def at(minute):
    return START + timedelta(minutes=minute)


def telling(*timers, **options):
    return trigger("late", *timers, **options), outbound("tell", "late")


def minutes(trial):
    return [minute for minute, *_ in trial.alerts]


def test_a_deadline_is_exact_and_follows_what_it_reads(trial):
    run = trial(thing(*DUE, *telling(deadline("due"))))
    run.send("Open", "kept", at=at(10.5)).send("Open", "later", at=at(5)).send("Open", "sooner", at=at(50)).send(
        "Open", "off", at=at(5)
    )
    run.send("Step", "later", 1, at=at(30)).send("Step", "sooner", 1, at=at(2)).send("Step", "off", 1).wait(days=9)
    assert run.alerts == [(2, "sooner"), (10.5, "kept"), (30, "later")]


def test_a_past_time_is_due_at_once_and_an_unchanged_one_is_not_tested_again(trial):
    run = trial(thing(*DUE, *telling(deadline("due")))).send("Open", minute=10, at=at(3))
    assert minutes(run) == [10]
    assert minutes(run.send("Step", minute=11, at=at(3)).wait(hours=1)) == [10]
    assert minutes(run.send("Step", minute=80, at=at(4))) == [10, 80]


def test_a_failed_event_leaves_the_deadline_as_it_was(trial):
    failing = metric("ratio", "decimal", "1 div step/extendedData/n")
    run = trial(thing(*DUE, failing, *telling(deadline("due + duration('P1D')")))).send("Open", at=at(0))
    run.send("Step", at=at(-60), n=0).send("Step", at="9999-12-31T12:00:00Z", n=1).wait(days=2)
    assert (minutes(run), len(run.failures)) == ([1440], 2)
    assert "/M/MDM/Thing/late: a value is out of range" in run.failures


def test_timers_of_one_trigger_that_coincide_test_it_once(trial):
    run = trial(thing(*DUE, *telling(every(minutes=10), deadline("due"), deadline("due"))))
    assert minutes(run.send("Open", at=at(10)).wait(minutes=10)) == [10]
    assert minutes(run.send("Step", at=at(9))) == [10, 10]


def test_a_child_follows_its_parent_and_ends_with_it(trial):
    adding = inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = part")
    part = context(
        "Part",
        adding,
        key("add/extendedData/part", name="part"),
        trigger("late", deadline("../due")),
        outbound("tell", "late", id="part"),
    )
    run = trial(thing(*DUE, inbound("close"), trigger("ends", onEvent="close", ends=True), part))
    run.send("Open", at=at(5)).send("Add", part="p").send("Add", part="q").send("Step", at=at(7)).wait(minutes=8)
    run.send("Step", at=at(20)).send("Close").wait(hours=1)
    assert run.alerts == [(7, "p"), (7, "q")]


def test_a_stopwatch_reaches_its_length_once_across_pauses_and_again_after_a_reset(trial):
    watch = stopwatch("w", startedWhen="open step", stoppedWhen="close", resetWhen="add")
    run = trial(thing(*CONTROLLED, watch, *telling(deadline(TEN_MINUTES, "w"))))
    run.send("Open").send("Close", minute=4).send("Step", minute=100).send("Close", minute=110).send("Step", minute=120)
    assert minutes(run.send("Add", minute=130).wait(days=1)) == [106, 140]


def test_an_accumulating_stopwatch_gets_there_sooner_with_more_runs(trial):
    watch = stopwatch("w", accumulates=True, startedWhen="open step")
    run = trial(thing(*CONTROLLED, watch, *telling(deadline(TEN_MINUTES, "w"))))
    assert minutes(run.send("Open").send("Step", minute=4).wait(hours=1)) == [7]


@pytest.mark.parametrize("accumulates", [False, True])
def test_a_stopwatch_with_a_calendar_counts_only_open_time(trial, accumulates):
    watch = stopwatch("w", accumulates, "Office", startedWhen="open step", stoppedWhen="close")
    run = trial(
        thing(*CONTROLLED, watch, *telling(deadline("duration('PT9H')", "w"))), more=calendar(holidays=["01-06"])
    )
    run.send("Open", minute=60).send("Close", minute=600).send("Step", minute=700).wait(days=2)
    assert (minutes(run), run["w"]) == ([2 * 1440 + 120], timedelta(hours=15))


def test_a_deadline_that_sets_itself_for_ever_is_stopped(trial):
    due = metric("due", "dateTime", "open/extendedData/at", mapping("due - duration('PT1S')", "late"))
    run = trial(thing(due, trigger("late", deadline("due")), counter("n", incrementedWhen="late"))).send(
        "Open", at=at(0)
    )
    assert (run["n"], len(run.failures)) == (1000, 1)
    assert "1,000 times" in run.failures[0]


def test_a_kpi_context_can_have_one(trial):
    watching = trigger("t", deadline("current-dateTime() + duration('PT5M')")), outbound("tell", "t", n="1")
    assert trial(thing(), more=kpis(*watching)).wait(hours=1).alerts == [(5, 1)]


def test_waiting_deadlines_cost_one_entry_each_however_often_they_move(tmp_path):
    engine = Engine(load_project(write_model(tmp_path, thing(*DUE, *telling(deadline("due"))))))
    engine.replay(
        Event("Step" if minute else "Open", at(minute), {"id": "a", "at": at(minute + 5000)}) for minute in range(500)
    )
    assert len(engine.agenda.entries) == 1
    assert [each.time for each in engine.deadlines.pending(9)[0]] == [at(5499)]


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("bs:add-working-time(due, duration('PT1H'), 'Ofice')", "Did you mean 'Office'"),
        ("bs:add-working-time(due, duration('PT1H'), key)", "in quotes"),
        ("add-working-time(due, duration('PT1H'), 'Office')", "Did you mean 'bs:add-working-time'"),
        ("step/extendedData/at", "cannot be read here"),
        ("duration('PT1H')", "a dateTime is needed"),
    ],
)
def test_mistakes_in_a_deadline(tmp_path, expression, words):
    [problem] = bamstudio.validate(write_model(tmp_path, thing(*DUE, *telling(deadline(expression))), more=calendar()))
    assert words in problem.message
