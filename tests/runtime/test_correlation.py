import pytest

from tests.support.models import context, counter, inbound, key, metric, thing, trigger

GROUP = metric("group", "string", "open/extendedData/text", "add/extendedData/text")
STEPS = counter("steps", incrementedWhen="step")


@pytest.mark.parametrize(
    ("policy", "steps", "failures"),
    [
        (None, [0, 0, 0], 0),
        ("raiseException", [0, 0, 0], 1),
        ("deliverToAny", [0, 1, 0], 0),
        ("deliverToAll", [0, 1, 1], 0),
    ],
)
@pytest.mark.parametrize("match", ["step/extendedData/text = group", "contains(group, step/extendedData/text)"])
def test_several_matches(trial, match, policy, steps, failures):
    run = trial(thing(GROUP, inbound("add"), inbound("step", match=match, multipleCorrelationMatches=policy), STEPS))
    run.send("Open", "a", text="x").send("Open", "b", text="x").send("Open", "c", text="y")
    run.send("Add", "b", text="y").send("Step", text="y")
    assert (run.column("steps"), len(run.failures)) == (steps, failures)


def test_raising_undoes_nothing_and_later_definitions_are_tried(trial):
    strict = inbound("strict", type="Step", oneCorrelationMatch="raiseException")
    run = trial(thing(strict, inbound("step"), STEPS)).send("Open").send("Step")
    assert (run["steps"], run.failures) == (1, ["/M/MDM/Thing/strict: an instance already matches"])


def test_no_predicate_matches_every_active_instance(trial):
    run = trial(thing(inbound("step", match="", multipleCorrelationMatches="deliverToAll"), STEPS))
    assert run.send("Open", "a").send("Open", "b").send("Step", "z").column("steps") == [1, 1]


def test_a_retry_finds_a_late_instance_or_gives_up(trial):
    run = trial(thing(inbound("step", noCorrelationMatches="retry"), STEPS))
    run.send("Step", "a").send("Step", "b").send("Open", "a", minute=2.5).wait(seconds=29)
    assert (run["steps"], run.failures) == (0, [])
    run.wait(seconds=1)
    assert (run["steps"], run.failures) == (1, ["no instance matched the event, also after 3 retries"])


def test_a_composite_key_and_a_default(trial):
    opening = inbound("open", creates=True, match="open/extendedData/n = line and open/extendedData/id = key")
    keys = key("open/extendedData/id"), key("open/extendedData/n", name="line", type="integer")
    run = trial(
        context("Thing", opening, *keys, metric("total", "decimal", "total + open/extendedData/n", default="10"))
    )
    run.send("Open", n=1).send("Open", n=2).send("Open", n=1)
    assert (run.column("key"), run.column("total")) == ([["a", 1], ["a", 2]], [12, 12])


def test_bad_keys_fail(trial):
    run = trial(
        context(
            "Thing",
            inbound("open", creates=True),
            inbound("step"),
            key("open/extendedData/id", "step/extendedData/text"),
        )
    )
    run.send("Open", None).send("Open").send("Step", text="a").send("Step", text="b")
    assert [reason.split(": ")[1] for reason in run.failures] == [
        "the key key of the new instance is empty",
        "a key cannot change, here from 'a' to 'b'",
    ]


def test_an_ended_instance_stays_visible_and_its_key_is_free(trial):
    run = trial(thing(inbound("step"), inbound("close"), STEPS, trigger("done", onEvent="close", ends=True)))
    run.send("Open").send("Step").send("Close").send("Step").send("Open")
    assert (run.column("state"), run.column("steps")) == (["ended", "active"], [1, 0])
