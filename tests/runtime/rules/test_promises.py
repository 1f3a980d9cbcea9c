from datetime import timedelta

import pytest

import bamstudio
from tests.runtime.conftest import START
from tests.support.models import (
    calendar,
    context,
    counter,
    inbound,
    key,
    mapping,
    metric,
    minutes,
    outbound,
    role,
    rule,
    tag,
    thing,
    trigger,
)

EVENTS = inbound("step") + inbound("close")
ENDS = trigger("ends", onEvent="close", ends=True)


def reply(*roles, within=30, **attributes):
    return rule(
        "promise", "reply", *(roles or [role("until", "step")]), within=within and minutes(within), **attributes
    )


def kinds_of(alerts):
    return [(minute, message.split(": ")[1]) for minute, _rule, _context, _key, message in alerts]


def test_the_very_limit_is_in_time_and_a_microsecond_more_is_not(trial):
    run = trial(thing(EVENTS, reply())).send("Open", "a").send("Open", "b").send("Step", "a", minute=30)
    assert (run.column("reply/verdict"), run.alerts) == (["met", "pending"], [])
    run.wait(microseconds=1)
    assert run.column("reply/verdict") == ["met", "violated"]
    assert run.alerts == [(30, "reply", "Thing", "b", "Thing b violates “reply”: step did not come within 30 min.")]


def test_a_limit_that_is_reached_at_closing_time_is_exceeded_at_the_next_opening(trial):
    run = (
        trial(thing(EVENTS, reply(within=480, calendar="Office")), more=calendar()).send("Open", "a").send("Open", "b")
    )
    assert run.column("reply/due") == [START + timedelta(hours=8)] * 2
    run.send("Step", "a", minute=24 * 60).wait(seconds=1)
    assert run.column("reply/verdict") == ["met", "violated"]
    assert kinds_of(run.alerts) == [(24 * 60, "step did not come within 1 working day.")]


@pytest.mark.parametrize(("minute", "verdict", "kept"), [(30, "met", 1), (31, "violated", 0)])
def test_a_late_arrival_withdraws_the_violation_if_its_time_was_within_the_limit(trial, minute, verdict, kept):
    run = trial(thing(EVENTS, reply())).send("Open").wait(minutes=45).send("Step", minute=minute)
    assert (run["reply/verdict"], run["reply/violations"], run["reply/kept"]) == (verdict, 1 - kept, kept)
    assert run["reply/elapsed"] == timedelta(minutes=minute)
    assert kinds_of(run.alerts)[1] == (
        45,
        "step was in time, and was reported late." if kept else "step has come, late.",
    )


def test_a_round_that_opens_late_is_violated_as_of_its_own_limit(trial):
    model = thing(EVENTS, reply(role("from", "step"), role("until", "close"), warnAt="0.5"))
    run = trial(model).send("Open").wait(minutes=60).send("Step", minute=10)
    assert kinds_of(run.alerts) == [(40, "close did not come within 30 min.")]


def test_the_event_that_creates_the_instance_can_keep_the_promise(trial):
    run = trial(thing(reply(role("until", "open")))).send("Open")
    assert (run["reply/verdict"], run["reply/elapsed"]) == ("met", timedelta())


def test_a_cascade_closes_before_it_opens_whichever_comes_first_in_it(trial):
    promise = reply(role("from", "step"), role("until", "echo"), repeats="true")
    run = trial(thing(EVENTS, trigger("echo", onEvent="step"), promise)).send("Open").send("Step")
    assert (run["reply/verdict"], run["reply/rounds"], run["reply/kept"]) == ("pending", 1, 0)
    assert (run.send("Step")["reply/rounds"], run["reply/kept"]) == (2, 1)


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_end_violates_the_open_round_with_its_full_cascade(trial, by_hand):
    follow = counter("misses", incrementedWhen="reply"), outbound("tell", "reply", n="misses")
    run = trial(thing(EVENTS, ENDS, reply(within=None), *follow)).send("Open").wait(minutes=5)
    run.monitor.end("Thing", "a") if by_hand else run.send("Close")
    run.wait(hours=1)
    assert (run["state"], run["reply/verdict"], run["reply/elapsed"]) == ("ended", "violated", timedelta(minutes=5))
    assert run.alerts == [(5, "reply", "Thing", "a", "Thing a violates “reply”: it ended without step."), (5, 1)]


def test_an_end_by_hand_whose_cascade_fails_changes_nothing(trial):
    run = trial(thing(EVENTS, reply(), metric("share", "integer", mapping("1 idiv reply/kept", on="reply")))).send(
        "Open"
    )
    with pytest.raises(bamstudio.InputError, match="division by zero"):
        run.monitor.end("Thing", "a")
    assert (run["state"], run["reply/verdict"], run.alerts) == ("active", "pending", [])


def test_values_are_updates_that_drive_maps_and_triggers(trial):
    run = trial(
        thing(
            EVENTS,
            reply(alerts="false"),
            metric("is_late", "boolean", "reply/verdict = 'violated'"),
            metric("deadline", "dateTime", "reply/due"),
            trigger("changed", onValueChange="reply/verdict"),
            counter("changes", incrementedWhen="changed"),
        )
    ).send("Open")
    assert (run["is_late"], run["deadline"], run["changes"]) == (False, START + timedelta(minutes=30), 1)
    run.send("Step", minute=40)
    assert (run["is_late"], run["deadline"], run["changes"], run.alerts) == (True, None, 2, [])


def test_one_rule_starts_another_that_stands_before_it(trial):
    escalation = rule("promise", "escalation", role("from", "reply"), role("until", "close"), within=minutes(10))
    run = trial(thing(EVENTS, escalation, reply())).send("Open").wait(minutes=41)
    assert [alert[:2] for alert in run.alerts] == [(30, "reply"), (40, "escalation")]


def test_a_condition_sees_what_an_earlier_rule_made_of_the_same_event(trial):
    slow = rule("forbids", "too_quick", role("on", "step", "reply/verdict = 'met'"))
    assert trial(thing(EVENTS, reply(), slow)).send("Open").send("Step")["too_quick/verdict"] == "violated"


def test_rules_of_nested_contexts_read_and_drive_their_parent(trial):
    correlation = "add/extendedData/id = ../key and add/extendedData/part = part"
    part = context(
        "Part",
        inbound("add", creates=True, match=correlation),
        key("add/extendedData/part", name="part"),
        inbound("done", type="Alert", match=correlation.replace("add/", "done/")),
        rule("promise", "packed", role("until", "done"), within="../limit"),
    )
    limit = metric("limit", "duration", "duration(step/extendedData/n * 60)")
    run = trial(thing(EVENTS, ENDS, limit, counter("misses", incrementedWhen="Part/packed"), part)).send("Open")
    run.send("Add", part="x").send("Add", part="y", minute=8).send("Add", part="z").send("Step", n=5, minute=10)
    assert (run.column("packed/verdict"), run["misses"]) == (["violated", "pending", "pending"], 1)
    run.send("Close")
    assert (run["misses"], [alert[3] for alert in run.alerts]) == (3, ["a, x", "a, y", "a, z"])


def test_a_limit_beyond_the_end_of_time_is_never_exceeded(trial):
    run = trial(thing(EVENTS, reply(within=10**12))).send("Open").wait(days=9_999)
    assert (run["reply/verdict"], run["reply/due"], run.failures) == ("pending", None, [])


def test_rules_that_keep_each_other_going_are_stopped(trial):
    def flips(name, state):
        return rule("sustained", name, condition=f"is_on = {state}()", for_=minutes(0), alerts="false")

    is_on = metric("is_on", "boolean", mapping("false()", on="up"), mapping("true()", on="down"), default="true()")
    run = trial(thing(is_on, flips("up", "true"), flips("down", "false"))).send("Open").wait(hours=1)
    assert ["was set again" in failure for failure in run.failures] == [True]


@pytest.mark.parametrize(
    ("members", "words"),
    [
        (reply(role("until", "reply")), "reply → reply"),
        (reply(role("until", "t")) + trigger("t", onValueChange="reply/rounds"), "in a loop"),
        (reply(paused="exists(reply/due)"), "in a loop"),
        (reply(paused="reply/elapsed gt duration('PT1M')"), "do not change with the clock"),
        (reply(paused="hours-from-dateTime(current-dateTime()) gt 17"), "cannot read the clock"),
        (reply() + metric("m", "string", "reply"), "Read one of its values"),
    ],
)
def test_what_cannot_work_is_an_error(trial, members, words):
    with pytest.raises(bamstudio.InputError, match=words):
        trial(thing(EVENTS, members))


def test_no_time_is_counted_twice_when_events_arrive_late(trial):
    members = (
        metric("n", "integer", "step/extendedData/n"),
        rule("promise", "reply", role("until", "close"), within=minutes(25), paused="n = 0"),
        rule("sustained", "warm", condition="n = 1", for_=minutes(20)),
        tag("stopwatch", id="warm_time", **{"bs:while": "n = 1"}),
    )
    run = trial(thing(EVENTS, *members)).send("Open").send("Step", n=1).send("Step", n=0, minute=20)
    run.send("Step", n=1, minute=2).wait(minutes=4)
    assert (run["reply/elapsed"], run["warm_time"], run.alerts) == (timedelta(minutes=24), timedelta(minutes=24), [])


def test_a_due_time_at_closing_time_stays_when_an_event_comes_at_night(trial):
    promise = rule("promise", "reply", role("until", "close"), within=minutes(480), calendar="Office", paused="n = 0")
    run = trial(thing(EVENTS, metric("n", "integer", "step/extendedData/n"), promise), more=calendar()).send("Open")
    assert run.send("Step", n=1, minute=600)["reply/due"] == START + timedelta(hours=8)


def test_a_parent_reads_the_child_whose_promise_its_own_end_violates(trial):
    part = context(
        "Part",
        inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = part"),
        key("add/extendedData/part", name="part"),
        rule("promise", "packed", role("until", "add", "part = 'none'")),
    )
    lost = rule("forbids", "lost", role("on", "Part/packed", "Part/packed/violations = 1 and Part/part = 'y'"))
    run = trial(thing(EVENTS, ENDS, part, lost, metric("which", "string", mapping("Part/part", on="lost"))))
    run.send("Open").send("Add", part="x").send("Add", part="y").send("Add", part="z").send("Close")
    assert (run["lost/violations"], run["which"]) == (1, "y")


@pytest.mark.parametrize("by_calendar", [{}, {"calendar": "Office"}])
def test_a_round_that_goes_on_after_a_pause_has_only_the_rest_of_its_time(trial, by_calendar):
    promise = reply(role("until", "close"), paused="n = 0", **by_calendar)
    run = trial(thing(EVENTS, metric("n", "integer", "step/extendedData/n"), promise), more=calendar()).send("Open")
    assert run.send("Step", n=0, minute=10)["reply/due"] is None
    assert run.send("Step", n=1, minute=100)["reply/due"] == START + timedelta(minutes=120)
    assert run.wait(minutes=20).alerts == []
    assert kinds_of(run.wait(microseconds=1).alerts)[0][0] == 120


@pytest.mark.parametrize("closing", ["until", "cancelledBy"])
def test_what_is_dated_before_the_from_does_not_close_the_round(trial, closing):
    promise = reply(role("from", "step"), role(closing, "close"), *[role("until", "open")] * (closing != "until"))
    run = trial(thing(EVENTS, promise)).send("Open").send("Step", minute=10).send("Close", minute=5)
    assert run["reply/verdict"] == "pending"
    assert run.send("Close", minute=10)["reply/verdict"] == {"until": "met", "cancelledBy": "cancelled"}[closing]
