"""These tests check that the simulator explains rules, and that its other tools work with them."""

from collections import Counter
from datetime import timedelta

import pytest

from bamstudio.project.formats.traffic_plan import traffic_for
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Advance, End, Send
from bamstudio.scenarios.recording import RecordingOptions
from bamstudio.simulator.inputs import Breakpoint, Generate, MoveToNext, Seek
from bamstudio.simulator.snapshot import WhyAlert, WhyRule, WhyValue
from bamstudio.simulator.stories.episodes import Change, episodes, is_violated
from tests.support import rule_oracle
from tests.support.commands import bamstudio
from tests.support.folders import replace_in
from tests.support.models import (
    calendar,
    context,
    counter,
    inbound,
    key,
    metric,
    minutes,
    role,
    rule,
    tag,
    thing,
    write_model,
)
from tests.support.simulating import START, Simulating


def on(name, word):
    return role(name, "step", f"step/extendedData/text = '{word}'")


REPLY = rule(
    "promise",
    "reply",
    on("from", "Asked"),
    on("until", "Replied"),
    on("cancelledBy", "Withdrawn"),
    within=f"if (level = 1) then tight else {minutes(60)}",
    paused="status = 'Waiting'",
    warnAt="0.5",
    repeats="true",
)


def simulate(folder, *members, **options):
    values = metric("status", "string", "step/extendedData/text"), metric("level", "integer", "add/extendedData/n")
    tight = tag("bs:parameter", id="tight", type="xsd:duration", value="PT30M")
    model = write_model(folder, thing(inbound("step"), inbound("add"), *values, *members), more=tight + calendar())
    simulation = Simulating(model, **options)
    assert not simulation.after(Send("Open", {"id": "a"})).error_message
    return simulation


def at(minute, what):
    """Return a step with this word, or an event that sets the level to this number."""
    time = START + timedelta(minutes=minute)
    return (
        Send("Step", {"id": "a", "text": what}, time)
        if isinstance(what, str)
        else Send("Add", {"id": "a", "n": what}, time)
    )


def story(simulation, *inputs, about="reply/verdict", question=None):
    lines = simulation.after(*inputs, question=question or WhyValue(1, about)).answer
    return [line._replace(text=line.text.replace("2026-01-05 ", "")) for line in lines]


def texts(lines):
    """Return the lines after the verdict and the rule's sentence."""
    return [line.text for line in lines[2:]]


def test_a_violated_promise_is_told_from_its_beginning_to_its_close(tmp_path):
    simulation = simulate(tmp_path, REPLY)
    lines = story(simulation, at(5, "Asked"), at(10, "Waiting"), at(20, "Working"), at(25, 1), at(55, "Replied"))
    assert lines[0].text == "reply is violated for a"
    assert texts(lines) == [
        "09:05:00: the round began with Asked",
        "The limit was 1 h",
        "09:10:00: paused, with 5 min counted",
        "09:20:00: resumed",
        "09:25:00: the limit became 30 min, from the parameter tight",
        "09:30:00: at risk, with more than 50% of the limit used",
        "09:45:00: violated, as the limit was exceeded",
        "09:55:00: the round closed late, after 40 min",
    ]
    paused, limited = lines[4], lines[6]
    assert paused.detail == "status = 'Waiting', after Step"
    assert "reply: it pauses" in [line.text for line in simulation.after(moment=paused.moment).steps]
    assert limited.detail == "level = 1"
    assert story(simulation, question=limited.question)[0].text == "level: empty → 1"


def test_a_pending_promise_says_when_it_is_due_here_and_in_the_due_tab(tmp_path):
    simulation = simulate(tmp_path, REPLY)
    now = story(simulation, at(5, "Asked"), Advance(timedelta(minutes=10)))[-1]
    assert now[:2] == (
        "Now: 10 min counted",
        "The limit is reached at 2026-01-05 10:05:00. It warns at 2026-01-05 09:35:00.",
    )
    limit = START + timedelta(minutes=65)
    for step, what, time in (
        (Advance(timedelta()), "warning", limit - timedelta(minutes=30)),
        (MoveToNext(), "limit", limit),
    ):
        [row] = simulation.after(step).deadlines
        assert row == (time, f"reply: {what}", "a", WhyRule(1, "reply"), what == "warning", limit)
    assert story(simulation, at(45, "Waiting"))[-1].detail == "It is paused, with 20 min left."


def test_a_limit_that_is_reached_at_closing_time_is_due_then(tmp_path):
    simulation = simulate(
        tmp_path, rule("heartbeat", "alive", role("on", "step"), every=minutes(480), calendar="Office")
    )
    assert simulation.after().deadlines[0].time == START + timedelta(hours=8)


@pytest.mark.parametrize(
    ("inputs", "closing"),
    [
        ([at(20, "Replied")], "09:20:00: kept by Replied, after 15 min"),
        ([at(20, "Withdrawn")], "09:20:00: cancelled by Withdrawn, after 15 min"),
        ([End("Thing", ["a"])], "09:05:00: violated, as the instance ended without Replied"),
        ([at(90, "Other"), at(20, "Replied")], "09:20:00: kept after all: Replied was in time, and was reported late"),
    ],
)
def test_a_story_says_how_the_round_closed(tmp_path, inputs, closing):
    assert closing in texts(story(simulate(tmp_path, REPLY), at(5, "Asked"), *inputs))


@pytest.mark.parametrize(
    ("written", "inputs", "told"),
    [
        (
            rule("sustained", "it", condition="level gt 5", for_=minutes(10), clearsWhen="level lt 3"),
            [at(1, 9), at(20, 4), at(30, 1)],
            [
                "09:01:00: from here on, level is above 5",
                "The limit was 10 min",
                "09:11:00: violated, as the limit was exceeded",
                "09:30:00: cleared, 29 min after it began",
            ],
        ),
        (
            rule("heartbeat", "it", on("on", "Ping"), every="tight"),
            [at(40, "Ping")],
            [
                "Silence 1 of 2, violated",
                "09:00:00: the silence began after the creation of the instance",
                "The limit was 30 min, from the parameter tight",
                "09:30:00: violated, as the limit was exceeded",
                "09:40:00: Ping came at last, after 40 min",
                "Silence 2 of 2",
                "09:40:00: the silence began after Ping",
                "The limit was 30 min, from the parameter tight",
                "Now: 0 s counted",
            ],
        ),
        (
            rule("requires", "it", on("on", "Shipped"), on("after", "Paid")),
            [at(1, "Shipped")],
            ["09:01:00: violated, as Shipped came with no Paid before it"],
        ),
        (
            rule("requires", "it", on("on", "Shipped"), on("after", "Paid"), within=minutes(5)),
            [at(1, "Paid"), at(2, "Paid"), at(9, "Shipped")],
            [
                "09:02:00: the latest Paid came",
                "09:09:00: violated, as Shipped came 7 min after Paid, which is too long",
                "The limit was 5 min",
            ],
        ),
        (
            rule("forbids", "it", on("on", "Back"), on("after", "Left")),
            [at(1, "Left"), at(3, "Back")],
            ["09:01:00: the latest Left came", "09:03:00: violated, as Back came 2 min after Left"],
        ),
        (
            rule("atMost", "it", on("on", "Wrong"), count=2, within=minutes(10)),
            [at(minute, "Wrong") for minute in (1, 12, 14, 20)],
            [
                "09:12:00: Wrong counted",
                "09:14:00: Wrong counted",
                "09:20:00: violated, as Wrong came 3 times within 8 min",
                "The limit was 10 min",
            ],
        ),
    ],
    ids=["sustained", "heartbeat", "missing", "too old", "too recent", "too often"],
)
def test_each_kind_has_its_own_story(tmp_path, written, inputs, told):
    assert texts(story(simulate(tmp_path, written), *inputs, about="it/violations")) == told


def test_a_long_history_gives_a_short_story_with_the_violation_in_it(tmp_path):
    simulation = simulate(tmp_path, REPLY, rule("atMost", "few", on("on", "Asked"), count=500))
    pauses = [at(1, word) for _ in range(500) for word in ("Waiting", "Working")]
    rounds = [at(100, word) for _ in range(1000) for word in ("Replied", "Asked")]
    lines = story(simulation, at(1, "Asked"), *pauses, *rounds)
    assert len(lines) < 30
    for text in (
        "Round 1 of 1,001, violated",
        "Round 1,001 of 1,001",
        "It paused, resumed or got a new limit 989 more times",
    ):
        assert text in texts(lines)
    assert texts(story(simulation, question=lines[-1].question))[0] == "Round 2 of 1,001"
    assert len(story(simulation, about="few/verdict")) < 20


def test_an_alert_leads_to_its_own_round_and_instance(tmp_path):
    simulation = simulate(tmp_path, REPLY)
    simulation.after(Send("Open", {"id": "b"}), Send("Step", {"id": "b", "text": "Asked"}), Advance(timedelta(hours=2)))
    simulation.after(*(Send("Step", {"id": "b", "text": word}) for word in ("Replied", "Asked", "Replied")))
    for number in range(3):
        snapshot = simulation.after(context="Thing", question=WhyAlert(number))
        assert (snapshot.focus.key, snapshot.answer[2].text) == (["b"], "Round 1 of 2, violated")


def test_held_events_that_are_released_together_are_told_one_by_one(tmp_path):
    sequenced = inbound("close", eventSequenceIDPath="close/extendedData/n")
    promise = rule(
        "promise", "reply", role("from", "close", "close/extendedData/n = 1"), role("until", "close"), within="tight"
    )
    simulation = simulate(tmp_path, sequenced, promise, reorder_delay=timedelta(minutes=5))
    simulation.after(Advance(timedelta(minutes=15)))
    lines = story(simulation, *(Send("Close", {"id": "a", "n": n}) for n in (2, 1)), Advance(timedelta(minutes=6)))
    assert [line.detail for line in lines if line.moment] == ["Close (id: a, n: 1)", "Close (id: a, n: 2)"]


def test_a_nested_rule_tells_the_values_that_its_parent_had_then(tmp_path):
    line = context(
        "Line",
        inbound("close", creates=True, match="close/extendedData/id = ../key and close/extendedData/part = part"),
        key("close/extendedData/part", name="part"),
        rule("heartbeat", "alive", role("on", "close"), every=f"if (../level = 1) then tight else {minutes(60)}"),
    )
    simulation = simulate(tmp_path, line)
    lines = story(simulation, at(0, 1), Send("Close", {"id": "a", "part": "p"}), at(1, 2), question=WhyRule(2, "alive"))
    assert [line[:2] for line in lines[3:5]] == [
        ("The limit was 30 min, from the parameter tight", "level = 1"),
        ("09:01:00: the limit became 1 h", "level = 2"),
    ]


def test_steps_speak_of_the_rule_and_leave_out_what_did_nothing(tmp_path):
    shortcuts = (
        tag("stopwatch", id="waited", **{"bs:while": "status = 'Waiting'"}),
        counter("late", incrementedWhen="reply"),
    )
    simulation = simulate(tmp_path, REPLY, *shortcuts)
    simulation.after(at(1, "Asked"), at(2, "Other"), at(3, "Waiting"), at(4, "Other"), Advance(timedelta(hours=2)))

    def steps(moment, skipped):
        return [line.text for line in simulation.after(moment=moment).steps[skipped:]]

    assert steps(1, 4) == [
        "reply: this counts as 'From'",
        "reply: a round opens",
        "reply: the limit is 1 h, and it is due at 2026-01-05 10:01:00",
    ]
    assert steps(2, 4) == []
    assert steps(3, 4) == ["reply: it pauses", "waited: start at 0 s"]
    assert steps(6, 1) == [
        "reply: the limit is exceeded",
        "reply is violated for a",
        "reply emits Rule_Violated",
        "late: 0 → 1",
    ]
    assert (1, "reply/verdict", "pending") in simulation.after(moment=6).steps[1].writes
    link = next(line for line in story(simulation, about="late") if line.text == "The story of reply")
    assert "10:02:00: violated, as the limit was exceeded" in texts(story(simulation, question=link.question))
    assert story(simulation, about="waited")[0].text == "waited: stop at 1 min"


def test_a_breakpoint_stops_at_the_violation_and_rewinding_takes_it_back(tmp_path):
    simulation = simulate(tmp_path, REPLY)
    simulation.break_on([Breakpoint("/M/MDM/Thing/reply")])
    stopped = simulation.after(at(0, "Asked"), Advance(timedelta(hours=5)))
    assert (stopped.stopped_for, stopped.alert_count) == ("reply was violated", 2)
    lines = story(simulation, Seek(stopped.position - 1))
    assert (lines[0].text, lines[-1].text) == ("reply is pending for a", "Now: 30 min counted")


def test_the_time_of_a_promise_is_charted(tmp_path):
    simulation = simulate(tmp_path, REPLY)
    [line] = simulation.after(at(5, "Asked"), at(15, "Replied"), context="Thing", charted="reply/elapsed").lines
    assert [str(value) for value in line.values] == ["nan", "nan", "0.0", "600.0", "600.0", "600.0"]


def test_an_edit_of_the_limit_shows_the_verdicts_and_alerts_that_change(tmp_path):
    simulation = simulate(tmp_path, REPLY)
    simulation.after(at(0, "Asked"), at(20, "Replied"))
    replace_in(tmp_path / "M.mm", "PT60M", "PT10M")
    simulation.load(tmp_path / "M.mm", *Simulating(tmp_path / "M.mm")._sources[1:])
    differences = {what: sides for what, *sides in simulation.after().differences}
    assert differences["reply/verdict of Thing a"] == ["met", "violated"]
    assert differences["Rule_Violated at 2026-01-05 09:10:00"][1].endswith("Replied did not come within 10 min.")


def test_a_run_that_stands_at_a_violation_is_saved_as_a_test_that_passes(tmp_path):
    simulation = simulate(tmp_path, REPLY, rule("heartbeat", "alive", role("on", "add"), every=minutes(90)))
    [row] = simulation.after(at(0, "Asked"), MoveToNext(), MoveToNext(), context="Thing").instances
    simulation.save_test(RecordingOptions("late", True, {1: list(row.values)}), tmp_path / "late.scenario.yaml")
    assert "saved" in simulation.after().notice
    assert "reply/verdict: violated" in (tmp_path / "late.scenario.yaml").read_text()
    assert bamstudio("test", tmp_path).exit_code == 0
    assert bamstudio("validate", tmp_path / "M.mm").exit_code == 0


@pytest.mark.parametrize("seed", range(12))
def test_stories_agree_with_the_counts_and_the_alerts(tmp_path, seed):
    settings, steps = rule_oracle.random_case(seed)
    simulation = Simulating(rule_oracle.write_rules_model(tmp_path, settings))
    simulation.after(*(Send(step.type, step.data, step.time) for step in steps), Advance(timedelta(hours=1)))
    run, changes = simulation._run, Counter()
    for instance in run.engine.population.instances:
        values = instance.read_all(run.clock)
        for id_ in rule_oracle.RULES:
            told = episodes(instance.context.rules[instance.context.element.by_id[id_]], instance, run.timeline)
            own = Counter(happening.change for episode in told for happening in episode)
            changes += own
            assert sum(map(is_violated, told)) == values[f"{id_}/violations"]
            if id_ == "promise":
                assert (len(told), own[Change.KEPT]) == (values["promise/rounds"], values["promise/kept"])
            for position in (None, *range(len(told))):
                assert len(story(simulation, question=WhyRule(instance.number, id_, position))) > 2
    assert changes[Change.WARNED] == sum(alert.type == "Rule_At_Risk" for _, alert in run.timeline.alerts)


def test_random_traffic_uses_the_words_that_rules_compare_with(tmp_path):
    simulation = simulate(tmp_path, REPLY)
    traffic = traffic_for(load_project(tmp_path / "M.mm").analysis)
    assert set(traffic.steps[1].data["text"].split(", ")) == {"Asked", "Replied", "Withdrawn", "Waiting"}
    rows = simulation.after(Generate(traffic), Advance(timedelta(days=1)), context="Thing").instances
    assert sum(row.values["reply/kept"] for row in rows) > 5
