from tests.support.models import inbound, minutes, role, rule, thing, trigger

EVENTS = inbound("step") + inbound("close") + trigger("echo", onEvent="step")


def test_a_cascade_counts_once_and_is_not_earlier_than_itself(trial):
    rules = (
        rule("atMost", "once", role("on", "step"), role("on", "echo"), count=1),
        rule("requires", "needs", role("on", "echo"), role("after", "step")),
        rule("forbids", "never", role("on", "echo"), role("after", "step")),
    )
    run = trial(thing(EVENTS, *rules)).send("Open").send("Step")
    assert [alert[1] for alert in run.alerts] == ["needs"]
    assert [alert[1] for alert in run.send("Step").alerts] == ["needs", "once", "never"]


def test_an_event_that_arrives_late_is_not_counted_with_those_long_after_it(trial):
    run = trial(thing(EVENTS, rule("atMost", "few", role("on", "step"), count=2, within=minutes(10)))).send("Open")
    for minute in (60, 61, 5):
        run.send("Step", minute=minute)
    assert run["few/verdict"] == "met"
    assert (
        run.send("Step", minute=55).alerts[0][-1]
        == "Thing a violates “few”: step came more than 2 times within 10 min."
    )


def test_messages_name_the_activities(trial):
    def activity(name, word):
        return role(name, "step", f"step/extendedData/text = '{word}'")

    paid_first = rule("requires", "paid", activity("on", "Ship"), activity("after", "Pay"), within="duration('P30D')")
    run = trial(thing(EVENTS, paid_first)).send("Open").send("Step", text="Ship")
    assert run.alerts[0][-1] == "Thing a violates “paid”: Ship came without Pay in the 30 d before it."


def test_a_reading_that_arrives_out_of_order_does_not_turn_a_heartbeat_back(trial):
    run = trial(thing(EVENTS, rule("heartbeat", "alive", role("on", "step"), every=minutes(30)))).send("Open")
    run.send("Step", minute=25).send("Step", minute=2).send("Close", minute=55)
    assert run.alerts == []
    assert run.wait(seconds=1).alerts[0][0] == 55


def test_an_event_that_arrives_late_is_counted_with_those_around_its_own_time(trial):
    run = trial(thing(EVENTS, rule("atMost", "few", role("on", "step"), count=2, within=minutes(10)))).send("Open")
    for minute in (1, 11, 60, 90, 30):
        run.send("Step", minute=minute)
    assert run["few/violations"] == 0
    assert run.send("Step", minute=5)["few/violations"] == 1


def test_an_event_that_is_too_late_to_be_counted_fails_and_is_not_taken_for_allowed(trial):
    run = trial(thing(EVENTS, rule("atMost", "few", role("on", "step"), count=2, within=minutes(10)))).send("Open")
    for minute in (1, 2, *range(100, 900, 20)):
        run.send("Step", minute=minute)
    assert not run.send("Step", minute=510).failures
    [failure] = run.send("Step", minute=3).failures
    assert "can no longer be counted" in failure
