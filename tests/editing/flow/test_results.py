"""These tests compare the figures and alerts of drawn models with answers that are worked out by hand."""

from datetime import timedelta
from decimal import Decimal

import pytest

from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.flow.edges import delete_edge, meaning_choices
from bamstudio.editing.flow.selections import delete_nodes, duplicate_nodes
from bamstudio.model import fields, kinds
from bamstudio.sentences.captions import captions


def event(type_, order="A", **data):
    return type_, {"order": order, **data}


@pytest.fixture
def orders(new):
    new.paste(event("Placed", amount=5, limit=9, note="x"), event("Paid", amount=5), event("Shipped", note="y"))
    return new


def placed(orders):
    return [event("Placed", order) for order in orders]


def retype(drawing, metric, formula):
    drawing.do(change_field, drawing[metric].of_kind(kinds.MAP)[0], fields.MAP_VALUE, formula)


@pytest.mark.parametrize("way", ["drag out", "drop", "link"])
@pytest.mark.parametrize(("field", "values"), [("amount", (3, 0, None)), ("note", ("a", "b", ""))])
def test_the_latest_value_outlasts_events_that_lack_it(orders, way, field, values):
    metric = orders.drag_out("placed", field) if way == "drag out" else orders.add("metric")
    if way == "drop":
        orders.drop("placed", field, metric)
    elif way == "link":
        orders.link("placed", metric, f"Set to {field}")
    events = [event("Placed", **{field: value}) for value in values]
    assert (orders.values(*events, event("Placed"))["A"][metric], orders.problems) == (values[1], [])
    assert captions(orders[metric], [], orders.snapshot.project.causes)[0] == f"latest {field}"


def test_a_second_event_that_lacks_the_field_leaves_the_latest_value(orders):
    note = orders.drag_out("placed", "note")
    orders.link("shipped", note)
    assert orders.values(event("Placed", note="x"), event("Shipped"))["A"][note] == "x"


def test_the_link_can_make_an_empty_field_clear_the_metric(orders):
    note = orders.drag_out("placed", "note")
    orders.choose(meaning_choices(orders.snapshot, orders["placed"], orders[note]), "Keep the latest")
    assert orders.values(event("Placed", note="x"), event("Placed"))["A"][note] is None


def test_a_dragged_out_field_can_become_part_of_the_key(orders):
    note = orders.drag_out("placed", "note")
    orders.do(change_field, orders[note], fields.IS_KEY, "true")
    assert list(orders.run(event("Placed", note="x"))["instances"][0]["key"]) == ["A", "x"]


@pytest.mark.parametrize(
    ("formula", "average"),
    [("3 - paid_count", "2.5"), ("paid_count * 1.5 + total_amount", "2.75"), ("total_amount div paid_count", "4")],
)
def test_a_formula_of_counts_and_sums_has_a_result_before_any_is_updated(orders, formula, average):
    orders.drag_out("paid", "amount", "sum")
    metric = orders.append(orders.append("paid", "counter"), "formula")
    orders.fill("paid_count + 100")
    retype(orders, metric, formula)
    kpi = orders.append(metric, "kpi average")
    state = orders.run(*placed("AB"), event("Paid", amount=4))
    assert (state["kpis"][kpi], state["failed"]) == (Decimal(average), [])


def test_the_highest_count_is_zero_before_anything_is_counted(orders):
    kpi = orders.append(orders.append(orders.append("paid", "counter"), "metric highest"), "kpi average")
    assert orders.run(*placed("AB"), event("Paid"))["kpis"][kpi] == Decimal("0.5")


@pytest.mark.parametrize("gone", ["link", "node"])
def test_a_default_that_is_the_formula_goes_with_it(orders, gone):
    count = orders.append("paid", "counter")
    metric = orders.append(count, "formula")
    orders.fill(f"{count} * 2")
    if gone == "link":
        orders.do(delete_edge, orders[count], orders[metric])
    else:
        orders.do(delete_nodes, [orders[count]])
    assert (orders[metric].get(fields.DEFAULT), orders[metric].children, orders.edit.remark) == ("", [], "")


def test_a_default_that_the_user_chose_stays(orders):
    metric = orders.append(orders.append("paid", "counter"), "formula")
    orders.do(change_field, orders[metric], fields.DEFAULT, "7")
    retype(orders, metric, "paid_count * 2")
    assert orders.values(event("Placed"))["A"][metric] == 7


@pytest.mark.parametrize("way", ["append", "second condition", "in place of a constant"])
def test_a_trigger_on_values_notices_a_change_of_each(orders, way):
    limit, amount = orders.drag_out("placed", "limit"), orders.drag_out("paid", "amount")
    trigger = orders.append(amount, "trigger limit") if way == "append" else orders.add("trigger")
    if way != "append":
        orders.link(amount, trigger, "Fire if amount is above…")
        orders.fill("amount gt 0")
        orders.link(limit, trigger, "Fire if" if way == "second condition" else "Use limit")
    if way == "second condition":
        orders.fill("amount gt 0 and limit lt 5")
    orders.append(trigger, "alert")
    events = event("Placed", limit=9), event("Paid", amount=5), event("Placed", limit=4), event("Paid", amount=6)
    assert ([alert["time"].minute for alert in orders.run(*events)["outbound"]], orders.problems) == ([2], [])


@pytest.mark.parametrize("way", ["link", "drop"])
def test_a_blank_trigger_that_is_given_an_event_fires_on_each(orders, way):
    trigger = orders.add("trigger")
    if way == "link":
        orders.link("paid", trigger)
    else:
        orders.drop("paid", "amount", trigger, "Fire if amount is above…")
    count = orders.append(trigger, "counter")
    assert orders.values(event("Placed"), *[event("Paid", amount=5)] * 3)["A"][count] == 3


@pytest.fixture
def promise(orders):
    rule = orders.append("paid", "promise from until shipped")
    orders.fill("90 s")
    return rule


HALF_KEPT = [*placed("ABCD"), event("Paid"), event("Paid", "B"), event("Shipped", "B"), event("Paid", "C")]
"""A is late, B is in time, C is pending and D has not begun."""


def test_the_share_that_violates_a_promise_is_of_the_decided_instances(orders, promise):
    share = orders.append(promise, "share")
    assert (orders.run(*HALF_KEPT)["kpis"][share], orders.problems) == (Decimal("0.5"), [])


def test_a_kpi_that_is_linked_anew_takes_or_loses_the_filter_of_a_promise(orders, promise):
    kpi = orders.link(promise, orders.append("order", "kpi"), "Show the share")
    assert orders.run(*HALF_KEPT)["kpis"][kpi] == Decimal("0.5")
    kpi = orders.link("order", kpi, "Show")
    assert orders.run(*HALF_KEPT)["kpis"][kpi] == 4


def test_the_split_of_a_promise_has_no_share_beside_the_one_that_every_cube_has(orders, promise):
    orders.drag_out("placed", "note")
    cube = orders[orders.append(promise, "split")]
    assert ([row.kind for row in cube.children], orders.problems) == ([kinds.DIMENSION], [])


def test_the_time_between_two_events_is_averaged_where_both_have_come(orders):
    between = orders.append("paid", "stopwatch until paid")
    orders.append("shipped", "end")
    average, lowest = orders.append(between, "average"), orders.append(between, "lowest")
    events = *placed("ABC"), event("Paid"), event("Shipped", "B"), event("Placed", "D")
    assert orders.run(*events)["kpis"] == dict.fromkeys((average, lowest), timedelta(minutes=3))


def test_a_duplicate_of_the_creating_event_and_its_sum_gives_the_same_sum(orders):
    total = orders.drag_out("placed", "amount", "sum")
    orders.do(duplicate_nodes, [orders["placed"], orders[total]])
    values = orders.values(event("Placed", amount=2), event("Placed", amount=3))
    assert (values["A"][total], values["A"][f"{total}_copy"], len(values)) == (5, 5, 1)
