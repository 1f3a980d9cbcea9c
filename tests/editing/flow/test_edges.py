"""These tests make, delete, change and move edges, and copy and delete nodes."""

from datetime import timedelta

import pytest

from bamstudio.editing.flow import selections
from bamstudio.editing.flow.edges import delete_edge, meaning_choices, move_choices
from bamstudio.editing.flow.links import link_choices
from bamstudio.model import fields, kinds
from tests.support import models as m

STEP, CLOSE = m.inbound("step"), m.inbound("close")
N, X = m.metric("n", "integer", "step/extendedData/n"), m.metric("x", "decimal", "step/extendedData/x")
OPEN = "Open", {"id": "a"}


def steps(*numbers, type="Step"):
    return [(type, {"id": "a", "n": number, "x": number / 2}) for number in numbers]


def unlink(drawing, source, target):
    drawing.do(delete_edge, drawing[source], drawing[target])


def moves(drawing, *ends):
    return move_choices(drawing.snapshot, *map(drawing.__getitem__, ends))


def guarded(condition, on="step"):
    return m.tag("counter", m.tag("incrementedWhen", ref=on, **{"bs:if": condition}), id="count")


@pytest.mark.parametrize("kind", ["metric", "stopwatch", "counter", "outbound"])
def test_a_first_link_finishes_a_new_element_and_leaves_no_blank_row(drawn, kind):
    thing = drawn(STEP)
    new = thing.add(kind)
    thing.link("step", new)
    assert (len(thing[new].children), thing.problems, thing.edit.leads_to.field) == (1, [], None)


def test_a_first_link_that_stops_leads_to_what_starts(drawn):
    thing = drawn(STEP)
    thing.link("step", thing.add("stopwatch"), "Stop")
    thing.fill("open")
    assert thing.values(OPEN, *steps(1, 2))["a"]["new_stopwatch"] == timedelta(minutes=1)


def test_a_stopwatch_sets_off_a_trigger_when_it_reaches_what_is_typed(drawn):
    thing = drawn(STEP, m.stopwatch("age", startedWhen="open"), m.trigger("late"), m.outbound("alert", "late"))
    assert link_choices(thing.snapshot, thing["age"], thing["late"])[0].label == "When it reaches…"
    thing.link("age", "late")
    thing.fill("90 s")
    assert [event["time"].strftime("%M:%S") for event in thing.run(OPEN, *steps(1, 2))["outbound"]] == ["01:30"]


def test_a_trigger_may_read_what_it_drives_but_not_be_set_off_by_it(drawn):
    thing = drawn(STEP, m.trigger("fired", onEvent="step"), m.counter("count", incrementedWhen="fired"))
    assert [link.label for link in link_choices(thing.snapshot, thing["count"], thing["fired"])] == [
        "Fire if count is above…"
    ]


def test_a_value_can_limit_what_a_counter_counts(drawn):
    thing = drawn(STEP, N, m.counter("count", incrementedWhen="step"))
    thing.link("n", "count", "Add one on step only if")
    assert thing.values(OPEN, *steps(1, -1, 2))["a"]["count"] == 2


@pytest.mark.parametrize(
    ("members", "target", "field"),
    [
        (
            m.trigger("high", onEvent="step", when="n > 5") + m.counter("count", incrementedWhen="high"),
            "high",
            "Condition",
        ),
        (
            m.trigger("high", onEvent="step", onValueChange="n", when="n > 5")
            + m.counter("count", incrementedWhen="high"),
            "high",
            "Condition",
        ),
        (guarded("n > 5"), "count", "Only if"),
    ],
)
def test_deleting_a_link_never_leaves_a_condition_that_is_always_true(drawn, members, target, field):
    thing = drawn(STEP, N, members)
    unlink(thing, "n", target)
    assert (thing.edit.leads_to.field.label, "every time" in thing.edit.remark) == (field, True)
    assert thing.values(OPEN, *steps(1, 9, 2))["a"]["count"] == 1


@pytest.mark.parametrize(
    ("condition", "rest"),
    [
        ("n > 5 and x < 3", "x < 3"),
        ("x < 3 or n > 5 or x > 9", "x < 3 or x > 9"),
        ("(x < 3 or x > 9) and n > 5 and x != 1", "(x < 3 or x > 9) and x != 1"),
        (
            "(if (x > 1) then x < 3 else false()) and n > 5 and x != 1",
            "(if (x > 1) then x < 3 else false()) and x != 1",
        ),
        ("n > x", "n > x"),
    ],
)
def test_deleting_a_link_takes_just_its_comparison_out(drawn, condition, rest):
    thing = drawn(STEP, N, X, m.trigger("high", onEvent="step", when=condition))
    unlink(thing, "n", "high")
    assert thing["high"].get(fields.CONDITION) == rest


def test_a_name_that_says_what_is_kept_follows_the_meaning_of_the_link(drawn):
    thing = drawn(STEP)
    highest = thing.drag_out("step", "n", "highest")
    kpi = thing.append(highest, "kpi average")
    thing.choose(meaning_choices(thing.snapshot, thing["step"], thing[highest]), "Keep the sum")
    assert (thing.led_to.name, thing.run(OPEN, *steps(2, 3))["kpis"][kpi]) == ("total n", 5)
    assert thing.run(OPEN)["kpis"][kpi] == 0
    thing.choose(meaning_choices(thing.snapshot, thing["step"], thing["total_n"]), "Keep the lowest")
    assert thing.run(OPEN)["kpis"][kpi] is None


def test_a_kpi_is_named_after_its_new_figure(drawn):
    thing = drawn(STEP, N)
    kpi = thing.append("n", "kpi average")
    assert thing.choose(meaning_choices(thing.snapshot, thing["n"], thing[kpi]), "Show the highest") == "highest_n"


def test_a_changed_control_keeps_its_condition(drawn):
    thing = drawn(STEP, N, guarded("n > 5"))
    thing.choose(meaning_choices(thing.snapshot, thing["step"], thing["count"]), "Subtract")
    assert thing.values(OPEN, *steps(1, 9))["a"]["count"] == -1


def test_a_moved_source_takes_its_fields_and_its_place_in_the_name(drawn):
    thing = drawn(STEP, CLOSE)
    count = thing.append("step", "counter")
    thing.drop("step", "n", count, "Add one")
    count = thing.choose(moves(thing, "step", count, "close", count))
    assert (count, thing.values(OPEN, *steps(1, 1), *steps(0, 1, type="Close"))["a"][count]) == ("close_count", 1)


def test_a_moved_target_takes_the_condition_along_or_is_refused(drawn):
    thing = drawn(STEP, N, guarded("n > 5"), m.counter("other", setToZeroWhen="open"), m.trigger("fired"))
    assert moves(thing, "step", "count", "step", "fired") == []
    thing.choose(moves(thing, "step", "count", "step", "other"))
    values = thing.values(OPEN, *steps(1, 9))["a"]
    assert (values["count"], values["other"]) == (0, 1)


def test_a_moved_map_keeps_its_field(drawn):
    thing = drawn(STEP, X, m.metric("other", "decimal"))
    [only] = moves(thing, "step", "x", "step", "other")
    thing.do(only.plan)
    values = thing.values(OPEN, *steps(4))["a"]
    assert (values["x"], values["other"]) == (None, 2)


def test_deleted_nodes_take_their_links_along_but_no_condition(drawn):
    thing = drawn(
        STEP,
        CLOSE,
        N,
        m.counter("count", incrementedWhen="close high"),
        m.trigger("high", onEvent="step", when="n > 5"),
    )
    thing.do(selections.delete_nodes, [thing["close"], thing["n"]])
    assert [row.get(fields.CONTROL) for row in thing["count"].children] == ["high"]
    assert [problem.finding.element.id for problem in thing.snapshot.errors] == ["high"]


def test_deleting_a_node_does_not_turn_never_after_into_never(drawn):
    thing = drawn(STEP, CLOSE, m.rule("forbids", "late", m.role("on", "step"), m.role("after", "close")))
    thing.do(selections.delete_nodes, [thing["close"]])
    assert [problem.finding.element.owner.id for problem in thing.snapshot.errors] == ["late"]


@pytest.mark.parametrize("way", ["duplicate", "paste"])
def test_copies_of_all_nodes_work_as_the_originals_do_on_the_same_instances(drawn, way):
    thing = drawn(
        STEP, N, m.trigger("high", onValueChange="n", when="n > 5"), m.counter("count", incrementedWhen="high open")
    )
    thing.append("count", "kpi")
    nodes = list(thing.snapshot.project.flow.graph)
    if way == "duplicate":
        thing.do(selections.duplicate_nodes, nodes)
    else:
        thing.do(selections.paste_nodes, thing.root, selections.copied_nodes(nodes))
    assert (len(thing.edit.added), thing["Thing"].keys) == (len(nodes), [thing["key"]])
    assert thing["count_copy"].of_kind(kinds.INCREMENT)[0].get(fields.CONTROL) == "high_copy"
    state = thing.run(OPEN, *steps(9, 1, 7))
    assert (len(state["instances"]), state["kpis"]) == (1, {"total_count": 3, "total_count_copy": 3})


def test_a_link_completes_a_control_that_has_only_its_condition(drawn):
    thing = drawn(STEP, m.tag("counter", m.tag("incrementedWhen", **{"bs:if": "step/extendedData/n gt 5"}), id="count"))
    thing.link("step", "count")
    assert thing.problems == []
    steps = (("Step", {"id": "a", "n": n}) for n in (1, 9))
    assert thing.values(("Open", {"id": "a"}), *steps)["a"]["count"] == 1
