"""Rules and shortcuts that come, go, return or change. No case is accused of what its rule did not see."""

from datetime import timedelta
from decimal import Decimal

import pytest
from sqlalchemy import text

from bamstudio.errors import InputError
from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support.changes import amount, event, parameter, version

STEP = m.inbound("step")
HEAT = m.metric("heat", "integer", "step/extendedData/n")


def does(role, word):
    return m.role(role, "step", f"step/extendedData/text = '{word}'")


def step(minute, key="a", word="", **data):
    return event("Step", minute, key, text=word, **data)


def promise(*roles, name="reply", limit=10, **settings):
    return m.rule("promise", name, *(roles or [does("until", "done")]), **{"within": m.minutes(limit)} | settings)


@pytest.fixture
def model(tmp_path):
    return lambda *members, **options: version(tmp_path, STEP, *members, **options)


def test_new_rules_leave_old_instances_alone_until_a_rebuild(start, model):
    start(model(HEAT), event("Open", 0), step(1, word="paid", n=9), event("Open", 1, "z"), event("Close", 1, "z"))
    rules = (
        promise(does("from", "ships"), does("until", "done")),
        m.rule("sustained", "warm", condition="heat gt 5", for_=m.minutes(10)),
        m.rule("heartbeat", "beat", does("on", "ping"), every=m.minutes(30)),
        m.rule("requires", "paid", does("on", "ships"), does("after", "paid")),
    )
    outcome = start(model(HEAT, *rules), event("Open", 2, "b"), step(3, word="ships", n=9), step(20, "b", "ships"))
    assert outcome.alerts == [("b", "09:20")]
    assert {value for values in outcome.values[:2] for name, value in values.items() if "/" in name} == {None}
    assert outcome.rules["paid"] == {"met": 0, "violated": 1, "pending": 0, "cancelled": 0}
    assert "reply of Thing is a new promise. It applies to new instances only" in outcome.plan
    rebuilt = start(model(HEAT, *rules), rebuilds=True)
    assert (rebuilt.of("reply/verdict"), rebuilt.of("paid/verdict")) == (
        ["violated", None, "pending"],
        ["met", "met", "violated"],
    )


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_renamed_rule_keeps_its_rounds_history_and_columns(start, model, store, is_recorded):
    start(model(promise()), event("Open", 0), event("Open", 8, "b"), step(11, "b"))
    if not is_recorded:
        with pytest.raises(InputError, match="Thing/reply is gone while answer is new"):
            start(model(promise(name="answer")))
    renamed = model(promise(name="answer", **{"bs:formerIds": "reply" if is_recorded else None}))
    outcome = start(renamed, step(30, "b"), renames=[] if is_recorded else [("reply", "answer")])
    assert outcome.alerts == [("a", "09:10"), ("b", "09:18")]
    assert "the column reply_verdict is renamed to answer_verdict" in outcome.plan
    assert "stale" not in outcome.plan
    assert "reply" not in str(outcome.steps)
    assert [cause for cause, _ in outcome.steps].count("timer answer") == 2
    with Store(store).snapshot() as connection:
        assert "reply_due" not in connection.execute(text("SELECT * FROM context_thing")).keys()  # noqa: SIM118


def test_renaming_what_a_rule_reads_changes_nothing(start, tmp_path):
    def named(name, value, **former):
        replied = m.trigger(f"{name}ped", onEvent=name, when=f"{value} gt 1")
        members = m.inbound(name, type="Step"), amount(value, **former), replied
        return version(tmp_path, *members, promise(m.role("until", f"{name}ped")))

    start(named("step", "amount"), event("Open", 0))
    outcome = start(named("skip", "size", former="amount"))
    assert (outcome.of("reply/verdict"), "1 deadline: 1 unchanged" in outcome.plan) == (["pending"], True)


def test_a_rule_that_returns_with_its_event_and_has_missed_nothing_goes_on(start, model, tmp_path):
    start(model(promise()), event("Open", 0), event("Open", 4, "b"))
    assert "reply of Thing has 2 deadlines: 2 dropped." in start(version(tmp_path)).plan
    outcome = start(model(promise()), step(12, "b", "done"))
    assert (outcome.of("reply/verdict"), outcome.alerts) == (["violated", "met"], [("a", "09:10")])
    assert "has missed nothing" in outcome.plan


def test_a_promise_that_has_missed_events_keeps_its_results_and_drops_its_open_rounds(start, model):
    rules = [
        promise(does("from", "asks"), does("until", "done"), name=name, repeats=repeats)
        for name, repeats in (("once", "false"), ("often", "true"))
    ]
    opening = [event("Open", 0, key) for key in "abcd"]
    start(model(*rules), *opening, step(0, "a", "asks"), step(9, "b", "asks"), step(11, "c", "asks"))
    meanwhile = step(12, "b", "done"), event("Close", 13, "c"), step(13, "d", "asks"), step(14, "d", "done")
    start(model(), *meanwhile, event("Open", 15, "e"))
    outcome = start(model(*rules), step(30, "d", "asks"), step(30, "e", "asks"), step(60))
    assert outcome.of("once/verdict") == ["violated", None, None, None, None]
    assert outcome.of("often/verdict") == ["violated", None, None, "violated", None]
    assert outcome.of("once/elapsed")[:3] == [timedelta(minutes=count) for count in (11, 2, 0)]
    assert outcome.alerts == [("a", "09:10"), ("a", "09:10"), ("d", "09:40")]
    assert "once of Thing drops 2 open rounds" in outcome.plan
    assert "once of Thing is stale" in start(model(*rules)).plan
    assert start(model(*rules), rebuilds=True).of("once/verdict") == ["violated", "met", "violated", "met", "violated"]


def test_the_other_kinds_assume_the_best_of_what_they_have_missed(start, model):
    rules = (
        m.rule("sustained", "warm", condition="heat gt 5", for_=m.minutes(10)),
        m.rule("heartbeat", "beat", does("on", "ping"), every=m.minutes(15)),
        m.rule("requires", "paid", does("on", "ships"), does("after", "paid")),
        m.rule("atMost", "few", does("on", "ships"), count=1),
    )
    start(model(HEAT, *rules), event("Open", 0), step(0, word="ships", n=9))
    start(model(HEAT), step(5, word="paid", n=1), step(20, word="ping", n=9))
    outcome = start(model(HEAT, *rules), step(21, word="ships", n=9), step(40, n=9))
    assert [time for _, time in outcome.alerts] == ["09:00", "09:21", "09:30", "09:35"]
    assert [outcome.of(f"{name}/violations") for name in ("warm", "beat", "paid", "few")] == [[1]] * 4


@pytest.mark.parametrize("through", ["role", "trigger", "parameter"])
def test_a_promise_with_another_end_does_not_judge_its_open_rounds(start, model, through):
    def ending_with(word):
        condition = "step/extendedData/text = " + ("word" if through == "parameter" else f"'{word}'")
        until = m.role("until", "replied") if through == "trigger" else m.role("until", "step", condition)
        replied = m.trigger("replied", onEvent="step", when=condition)
        return model(replied, promise(until), more=parameter("word", "string", word))

    start(ending_with("done"), event("Open", 0), step(1, word="closed"), event("Open", 1, "b"), step(2, "b", "done"))
    outcome = start(ending_with("closed"), event("Open", 3, "c"), step(30))
    assert (outcome.of("reply/verdict"), outcome.alerts) == ([None, "met", "violated"], [("c", "09:13")])
    assert "reply of Thing watches other things than before." in outcome.plan


def test_other_occurrences_and_conditions_count_afresh(start, model):
    def watching(word, heat):
        never = m.rule("forbids", "never", does("on", "last"), does("after", word))
        few = m.rule("atMost", "few", does("on", word), does("on", "last"), count=1, within=m.minutes(60))
        return model(HEAT, never, few, m.rule("sustained", "warm", condition=f"heat gt {heat}", for_=m.minutes(10)))

    start(watching("one", 5), event("Open", 0), step(0, word="one", n=6), step(8, n=9))
    assert start(watching("two", 8), step(9, word="last", n=9), step(30, n=9)).alerts == [("a", "09:18")]


def test_a_rule_of_another_kind_is_a_new_one_and_the_old_one_can_return(start, model):
    start(model(promise()), event("Open", 0))
    outcome = start(model(m.rule("heartbeat", "reply", does("on", "ping"), every=m.minutes(1))))
    assert outcome.of("reply/verdict") == [None]
    assert "reply of Thing is removed." in outcome.plan
    assert start(model(promise()), step(20)).alerts == [("a", "09:10")]
    with pytest.raises(InputError, match="was a promise and is now a prohibition"):
        start(model(m.rule("forbids", "never", does("on", "ping"))), renames=[("reply", "never")])


def test_a_new_limit_applies_to_open_rounds_and_the_plan_counts_them(start, model):
    start(
        model(promise(limit=30)), event("Open", 0), event("Open", 8, "b"), event("Open", 9, "c"), step(12, "c", "done")
    )
    outcome = start(model(promise(limit=10)), step(20))
    assert "reply of Thing has 2 deadlines: 2 moved earlier. That puts 1 in the past, where the rule is" in outcome.plan
    assert outcome.alerts == [("a", "09:12"), ("b", "09:18")]
    changed = [list(values) for cause, values in outcome.steps if cause == "model changed"]
    assert changed == [["reply/due"]] * 2
    again = start(model(promise(limit=60)))
    assert (again.steps, again.alerts, again.values) == (outcome.steps, outcome.alerts, outcome.values)


def test_a_new_calendar_or_pause_applies_to_open_rounds(start, model):
    office = m.calendar(hours=[("Mon", "09:00", "09:05"), ("Mon", "10:00", "17:00")])
    start(model(HEAT, promise()), event("Open", 0), event("Open", 0, "b"), step(2, "b", n=1))
    outcome = start(model(HEAT, promise(calendar="Office", paused="heat = 1"), more=office), step(120))
    assert "reply of Thing has 2 deadlines: 1 moved later, 1 dropped." in outcome.plan
    assert (outcome.alerts[0], outcome.of("reply/elapsed")[1]) == (("a", "10:05"), timedelta(minutes=2))


def test_a_warning_that_is_added_or_removed_applies_to_open_rounds(start, model):
    start(model(promise()), event("Open", 0))
    assert start(model(promise(warnAt="0.5")), event("Open", 6, "b")).alerts == [("a", "09:05")]
    assert start(model(promise()), step(20, "b")).alerts == [("a", "09:05"), ("a", "09:10"), ("b", "09:16")]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("latest", "highest", [8, 3]),
        ("latest", "first", [8, 3]),
        ("lowest", "average", [Decimal("3.5"), 3]),
        ("average", "sum", [15, 103]),
        ("sum", "highest", [3, 3]),
        ("highest", "latest", [3, 3]),
        ("latest", "latest known", [3, 3]),
    ],
)
def test_a_metric_goes_on_from_its_value_when_it_keeps_something_else(start, model, before, after, expected):
    def keeping(word):
        return model(m.metric("heat", "decimal", "step/extendedData/n", default="100", **{"bs:keep": word}))

    start(keeping(before), event("Open", 0), event("Open", 0, "b"), step(1, n=4), step(2, n=8))
    outcome = start(keeping(after), step(3, n=3), step(3, "b", n=3))
    assert outcome.of("heat") == expected
    assert ("is stale" in outcome.plan) == (after != "latest")


def test_an_average_survives_a_rename_and_a_removal_and_is_never_derived(start, model):
    def mean(name, **former):
        return m.metric(name, "decimal", "heat * 1", **{"bs:keep": "average"}, **former)

    start(model(HEAT), event("Open", 0), step(0, n=50))
    start(model(HEAT, mean("mean")), step(1, n=1), step(2, n=2))
    start(model(HEAT))
    assert start(model(HEAT, mean("typical", **{"bs:formerIds": "mean"})), step(3, n=6)).of("typical") == [3]


def test_a_stopwatch_follows_its_new_condition_and_counts_nothing_unseen(start, model):
    def warm(heat):
        watch = m.tag("stopwatch", id="warm", **{"bs:while": f"heat gt {heat}"})
        return model(HEAT, watch, m.trigger("long", m.deadline(m.minutes(50), "warm")))

    start(model(HEAT), event("Open", 0), step(5, n=7))
    outcome = start(warm(5), step(10, n=7))
    assert (outcome.of("warm"), "1 deadline: 1 newly set" in outcome.plan) == ([timedelta(minutes=5)], True)
    outcome = start(warm(8), step(20, n=9))
    assert (outcome.of("warm"), "1 deadline: 1 dropped" in outcome.plan) == ([timedelta(minutes=5)], True)
    start(model(HEAT), step(21, n=1), step(40, n=9))
    assert start(warm(8), step(42, n=1)).of("warm") == [timedelta(minutes=7)]
