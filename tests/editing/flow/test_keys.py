"""These tests are about the guesses of the key and of the events that create instances."""

from decimal import Decimal

import pytest

from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.flow.addition import matching
from bamstudio.editing.flow.additions import additions_in
from bamstudio.editing.flow.selections import delete_nodes
from bamstudio.editing.flow.subscriptions import subscribe_to_samples, subscribe_to_types
from bamstudio.model import fields, kinds
from tests.support import models


def context_of(drawing):
    return drawing.snapshot.project.model.of_kind(kinds.CONTEXT)[0]


def creating(drawing):
    return [event.id for event in context_of(drawing).creating_events]


@pytest.mark.parametrize(
    ("records", "context"),
    [
        ([{"country": "DE", "orderId": 7}, {"country": "DE", "orderId": 8}], "Order"),
        ([{"id": "e1", "ticket": "T"}, {"id": "e2", "ticket": "T"}], "Ticket"),
        ([{"eventId": "e1", "parcel": "P1"}, {"eventId": "e2", "parcel": "P2"}], "Parcel"),
        ([{"status_code": 200, "host": "a"}, {"status_code": 200, "host": "a"}], "Host"),
        ([{"quantity": 1, "cart": {"id": "c"}}, {"quantity": 1, "cartId": "c"}], "Cart"),
        ([{"truck": "T-1"}, {"note": "x", "vehicle": "T-1"}], "Truck"),
    ],
)
def test_the_key_is_what_the_events_are_about(new, records, context):
    new.paste(*zip(("Opened", "Closed"), records, strict=True))
    assert (context_of(new).name, new.problems, new.edit.remark) == (context, [], "")


def test_the_field_that_joins_most_events_is_taken_as_the_key(new):
    new.paste("type,city,order\nPlaced,Bern,A\nPaid,Köln,A\nPlaced,Oslo,B\nPaid,Oslo,B")
    assert context_of(new).name == "Order"


def test_ids_with_leading_zeros_stay_apart_and_numbers_find_their_text(new):
    new.paste(("Opened", {"ticket": 7, "customer_no": 12345}), ("Closed", {"ticket": 7}))
    count, customer = new.append("closed", "counter"), new.drag_out("opened", "customer_no")
    opened = [("Opened", {"ticket": ticket, "customer_no": "0042"}) for ticket in ("007", 7)]
    values = new.values(*opened, ("Closed", {"ticket": "7"}))
    assert {key: (own[count], own[customer]) for key, own in values.items()} == {"007": (0, "0042"), "7": (1, "0042")}


def test_a_doubtful_key_is_said_and_one_drop_changes_it_everywhere(new):
    data = {"site": "North", "pump": "P1", "flow": 2}
    new.paste(("Started", data), ("Measured", data))
    assert new.edit.remark == "site is taken as the key. If it is pump, drop that field on the key."
    total = new.drag_out("measured", "flow", "sum")
    highest, before = new.append(total, "kpi highest"), new.text
    new.drop("measured", "pump", "site", "Make pump the key")
    assert (context_of(new).id, [key.id for key in context_of(new).keys], new.problems) == ("Pump", ["pump"], [])
    new.folder.history.undo()
    assert new.text == before
    new.folder.history.redo()
    events = [(type_, data | {"pump": pump}) for type_ in ("Started", "Measured") for pump in ("P1", "P2")]
    assert {key: own[total] for key, own in new.values(*events).items()} == {"P1": 2, "P2": 2}
    assert new.run(*events)["kpis"][highest] == 2


def test_a_key_can_be_a_number_that_the_first_event_lacks(new):
    new.paste(("Started", {"site": "N"}), ("Measured", {"site": "N", "pump": 4}))
    new.drop("measured", "pump", "site", "Make")
    assert (new.led_to.id, new.edit.leads_to.field, creating(new)) == ("started", fields.CORRELATION, ["measured"])
    assert list(new.values(("Measured", {"site": "N", "pump": 4}), ("Started", {"site": "N"}))) == [Decimal(4)]


def test_a_creating_event_that_finds_its_instance_by_another_field_sets_the_key_from_it(new):
    new.paste(("Opened", {"ticket": "T", "parent": "P"}), ("Closed", {"ticket": "T"}))
    new.drop("opened", "parent", "opened", "Find")
    assert list(new.values(("Opened", {"ticket": "T", "parent": "P"}))) == ["P"]


@pytest.mark.parametrize("way", ["drop", "type"])
def test_an_event_without_the_key_reaches_no_instance_until_it_is_correlated(new, way):
    new.paste(("Opened", {"ticket": "T"}), ("Closed", {"ticket": "T"}), ("Rated", {"about": "U"}))
    assert (new.led_to.id, new.edit.leads_to.field) == ("rated", fields.CORRELATION)
    count, events = new.append("rated", "counter"), [("Opened", {"ticket": "T"})]
    events += [("Rated", {"about": "T"}), ("Rated", {"about": "U"})]
    assert new.values(*events)["T"][count] == 0
    if way == "drop":
        new.drop("rated", "about", "ticket")
    else:
        new.do(change_field, new["rated"], fields.CORRELATION, "rated/extendedData/about = ticket")
    assert (new.values(*events)["T"][count], new.problems) == (1, [])


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        ("Mailed:1 Solved:1", ["mailed"]),
        ("Mailed:1 Answered:2 Solved:3", ["mailed"]),
        ("Mailed:1 Phoned:2 Solved:1 Solved:2", ["mailed", "phoned"]),
        ("Solved:1 Opened:1", ["solved", "opened"]),
        ("Opened:1 WorkStarted:1", ["opened"]),
    ],
)
def test_whatever_can_come_first_creates_the_instance(new, samples, expected):
    new.paste(*((sample[:-2], {"ticket": f"T{sample[-1]}"}) for sample in samples.split()))
    assert (creating(new), new.problems) == (expected, [])


def test_times_decide_what_comes_first(new):
    new.paste("time,type,ticket\n2026-01-02T09:00:00Z,Solved,T\n2026-01-01T09:00:00Z,Mailed,T")
    assert creating(new) == ["mailed"]


def test_later_events_join_the_instances_that_there_are(new):
    new.paste(("Mailed", {"ticket": "T-1"}))
    new.paste(("Rated", {"stars": 3, "case": "T-1"}), ("Solved", {"ticketId": "T-2"}))
    correlations = [new[event].get(fields.CORRELATION).split("/")[-1] for event in ("rated", "solved")]
    assert (correlations, creating(new)) == (["case = ticket", "ticketId = ticket"], ["mailed"])


def test_an_event_type_is_correlated_as_the_others_are(drawn):
    thing = drawn()
    thing.do(subscribe_to_types, thing.root, ["Step"])
    count = thing.append("step", "counter")
    values = thing.values(("Open", {"id": "a"}), ("Step", {"id": "a"}), ("Step", {"id": "b"}))
    assert {key: own[count] for key, own in values.items()} == {"a": 1}


def test_events_for_a_nested_context_are_found_by_both_keys(drawn):
    thing = drawn(models.context("Part", models.key()))
    thing.do(subscribe_to_samples, thing["Part"], '{"type": "Packed", "data": {"id": "a", "parcel": "p"}}')
    state = thing.run(("Open", {"id": "a"}), *(("Packed", {"id": "a", "parcel": parcel}) for parcel in "pqp"))
    assert ([instance["key"] for instance in state["instances"]], state["failed"]) == (
        [["a"], ["a", "p"], ["a", "q"]],
        [],
    )


def test_a_model_without_a_context_gets_one(new):
    new.do(delete_nodes, [context_of(new)])
    new.paste(("Opened", {"ticket": "T"}))
    assert (context_of(new).name, list(new.values(("Opened", {"ticket": "U"})))) == ("Ticket", ["U"])


def test_a_deleted_event_comes_back_from_its_type_as_it_was(new):
    new.paste(("Opened", {"ticket": "T"}), ("Closed", {"ticket": "T"}))
    text = new.text
    new.do(delete_nodes, [new["closed"]])
    new.do(subscribe_to_types, new["ticket"], ["Closed"])
    assert new.text == text


def test_a_nested_context_is_added_by_search_and_takes_pasted_events(new):
    new.paste(("Placed", {"order": "A"}))
    new.do(matching(additions_in(new.snapshot, new["placed"]), "nested")[0].plan)
    nested = new.led_to
    assert nested.parent is new["placed"].context
    new.do(subscribe_to_samples, nested, '{"type": "Added", "data": {"order": "A", "line": "1"}}')
    lines = (("Added", {"order": "A", "line": line}) for line in "12")
    assert (new.problems, len(new.run(("Placed", {"order": "A"}), *lines)["instances"])) == ([], 3)
