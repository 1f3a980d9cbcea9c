"""These tests run events through what is made of fields and appended to nodes."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from bamstudio.model import fields

PLACED, PAID = ("Placed", {"order": "A", "amount": 5, "note": "x"}), ("Paid", {"order": "A", "amount": 5})


@pytest.fixture
def orders(new):
    new.paste(PLACED, PAID)
    return new


def paid(*amounts, order="A"):
    return [("Paid", {"order": order} | ({} if amount is ... else {"amount": amount})) for amount in amounts]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("first", "-5"), ("highest", "5.5"), ("lowest", "-5"), ("sum", "5.5"), ("average", "1.375"), ("latest", "0")],
)
def test_a_kept_value_passes_over_empty_and_missing_fields_and_takes_fractions(orders, query, expected):
    metric = orders.drag_out("paid", "amount", query)
    events = PLACED, ("Placed", {"order": "B"}), *paid(None, -5, ..., 5.5, "", 5, 0), *paid(..., order="B")
    values = orders.values(*events)
    assert (values["A"][metric], values["B"][metric]) == (Decimal(expected), 0 if query == "sum" else None)


def test_a_formula_of_a_sum_has_a_value_before_anything_was_added(orders):
    amount, paid_so_far = orders.drag_out("placed", "amount"), orders.drag_out("paid", "amount", "sum")
    rest = orders.append(amount, "formula")
    orders.fill(f"{amount} - {paid_so_far}")
    total = orders.append(rest, "kpi total")
    assert orders.run(PLACED, ("Placed", {"order": "B", "amount": 7}), *paid(2))["kpis"][total] == 10


def test_the_creating_event_counts_once(orders):
    total, count = orders.drag_out("placed", "amount", "sum"), orders.append("placed", "counter")
    first = orders.drag_out("placed", "amount", "first")
    values = orders.values(PLACED, ("Placed", {"order": "A", "amount": 7}))["A"]
    assert (values[total], values[count], values[first]) == (12, 2, 5)


def test_only_what_suits_a_type_is_offered(orders):
    with pytest.raises(IndexError):
        orders.drag_out("placed", "note", "sum")


def test_a_counter_with_a_condition_passes_over_events_that_lack_the_field(orders):
    count = orders.drag_out("paid", "amount", "counter")
    orders.fill("paid/extendedData/amount gt 4")
    assert orders.values(PLACED, *paid(4, 5, ..., 6))["A"][count] == 2


def test_a_share_is_of_all_instances_and_an_average_of_those_with_a_value(orders):
    amount = orders.drag_out("paid", "amount")
    average, share = orders.append(amount, "average"), orders.append(amount, "share")
    orders.fill(f"{amount} gt 4")
    placed = [("Placed", {"order": order}) for order in "ABCD"]
    assert orders.run(*placed, *paid(6), *paid(2, order="B"))["kpis"] == {average: 4, share: Decimal("0.25")}


def test_whether_something_has_happened_is_false_until_then(orders):
    flag, time = orders.append("paid", "whether"), orders.append("paid", "metric time")
    values = orders.values(PLACED, ("Placed", {"order": "B"}), PAID)
    assert [own[flag] for own in values.values()] == [True, False]
    assert values["A"][time] == datetime(2026, 6, 1, 6, 2, tzinfo=UTC)


def test_a_stopwatch_between_events_begins_with_the_creating_one_and_its_average_skips_zeros(orders):
    between, since = orders.append("paid", "stopwatch until"), orders.append("paid", "stopwatch")
    average = orders.append(since, "average")
    state = orders.run(PLACED, ("Placed", {"order": "B"}), PAID, ("Placed", {"order": "C"}))
    assert (state["instances"][0]["values"][between], state["kpis"][average]) == (
        timedelta(minutes=2),
        timedelta(0, 60),
    )


def test_an_alert_works_at_once_and_can_be_given_more_values(orders):
    amount = orders.drag_out("paid", "amount")
    trigger = orders.append(amount, "trigger")
    orders.fill(f"{amount} gt 10")
    orders.link(amount, orders.append(trigger, "alert"), "Send amount too")
    [alert] = orders.run(PLACED, *paid(5, 20, 30))["outbound"]
    assert (alert["data"], orders.problems) == ({"message": "amount too high", "order": "A", "amount": 20}, [])


def test_a_field_on_its_own_event_filters_it(orders):
    count = orders.append("paid", "counter")
    orders.drop("paid", "amount", "paid", "Take only")
    assert orders.edit.leads_to.field is fields.FILTER
    assert orders.values(PLACED, *paid(-1, 1, ...))["A"][count] == 1


def test_a_new_metric_takes_the_type_of_the_field_that_is_dropped_on_it(orders):
    metric = orders.add("metric")
    orders.drop("placed", "note", metric)
    assert (orders.values(PLACED)["A"][metric], orders.problems) == ("x", [])


def test_a_metric_that_others_compare_takes_only_numbers(orders):
    metric = orders.add("metric")
    orders.append(metric, "trigger")
    with pytest.raises(AssertionError):
        orders.drop("placed", "note", metric)
    orders.drop("paid", "amount", metric)
    assert orders.values(PLACED, *paid(5.5))["A"][metric] == Decimal("5.5")
