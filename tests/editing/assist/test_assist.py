import pytest

from bamstudio.editing.assist.expressions import assist_expression
from bamstudio.editing.assist.markup import assist_markup
from bamstudio.editing.fixes.correlation import correlation_fixes
from bamstudio.model import fields
from tests.support.folders import ROOT
from tests.support.models import context, inbound, key, tag, thing, write_model


@pytest.fixture
def orders(writer):
    return writer(ROOT / "models/orders")


@pytest.mark.parametrize(
    ("path", "field", "typed", "offered"),
    [
        ("placed", fields.FILTER, "1 + val", ["placed/extendedData/value"]),
        ("placed", fields.CORRELATION, "val", ["value", "placed/extendedData/value"]),
        ("is_overdue", fields.CONDITION, "outc", ["../outcome"]),
        ("is_void", fields.CONDITION, "carr", ["Parcel/carrier", "Parcel/dispatched/extendedData/carrier"]),
        ("wake_the_warehouse", fields.ASSIGNED_FIELD, "val", ["wake_the_warehouse/extendedData/value"]),
        ("MDM/Order", fields.SEQUENCE_PATH, "*/extendedData/", ["*/extendedData/order", "*/extendedData/step"]),
        ("is_void", fields.CONDITION, "value g", ["gt ", "ge "]),
        ("is_void", fields.CONDITION, "'val", []),
    ],
)
def test_only_what_is_legal_there_is_offered(orders, path, field, typed, offered):
    assistance = assist_expression(orders.snapshot.project.analysis, orders[path], field, typed)
    assert [each.text for each in assistance.suggestions] == offered


def test_paths_into_a_recursive_schema(writer, tmp_path):
    (tmp_path / "s.xsd").write_text(
        '<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:s="urn:s" targetNamespace="urn:s">'
        '<complexType name="T"><sequence><element name="sub" type="s:T" minOccurs="0"/></sequence>'
        '<attribute name="size" type="int"/></complexType></schema>'
    )
    event = inbound("step", inner=tag("eventPart", id="p", path="s:t", type="s:T"))
    opened = writer(write_model(tmp_path, thing(event), imports=["s.xsd"], namespaces='xmlns:s="urn:s"'))
    found = assist_expression(opened.snapshot.project.analysis, opened["step"], fields.FILTER, "size").suggestions
    assert [each[:2] for each in found[:2]] == [("step/p/@size", "integer"), ("step/p/sub/@size", "integer")]


@pytest.mark.parametrize(
    ("after", "typed", "offered"),
    [
        ("<outputValue>", "<", ["<assignments", "</outputValue>"]),
        ('<metric id="value" displayName="value" type="xsd:decimal"', " is", ['isPartOfKey="']),
        ('<metric id="value" displayName="value" type="', "xsd:da", ["xsd:date", "xsd:dateTime"]),
        ('<gatingCondition expression="', "1 &lt; outc", ["outcome"]),
        ('<onEvent ref="', "Parcel/", ["Parcel/dispatched", "Parcel/delivered"]),
    ],
)
def test_markup(orders, after, typed, offered):
    before = orders.text[: orders.text.index(after) + len(after)] + typed
    assert [each.text for each in assist_markup(orders.snapshot, orders.model.path, before).suggestions] == offered


def test_a_child_is_offered_a_correlation_on_its_whole_key(writer, tmp_path):
    child = context("Line", inbound("add", match=""), key(name="part"))
    opened = writer(write_model(tmp_path, thing(child)))
    [offer] = correlation_fixes(opened.snapshot, opened["add"])
    opened.do(offer.plan)
    assert opened["add"].get(fields.CORRELATION) == "add/extendedData/id = ../key and add/extendedData/part = part"
    assert opened.snapshot.problems == []


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("bs:lookup(", ["'Card'", "'Account'", "'Merchants'"]),
        ("bs:lookup('Merchants', concat('a,', card), l", ["'latitude'", "'longitude'"]),
        ("bs:recent-count(", ["issued", "paid"]),
        ("mask", ["py:masked("]),
    ],
)
def test_calls_offer_what_they_can_name(writer, typed, first):
    fraud = writer(ROOT / "models/card-fraud")
    found = assist_expression(fraud.snapshot.project.analysis, fraud["is_suspect"], fields.CONDITION, typed).suggestions
    assert [each.text for each in found[: len(first)]] == first
