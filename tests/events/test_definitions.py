import pytest

import bamstudio
from tests.support.commands import as_json
from tests.support.models import context, inbound, key, metric, tag, thing, write_model

WSDL = """<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="http://www.w3.org/2001/XMLSchema"><types>
<s:schema targetNamespace="urn:shop" elementFormDefault="qualified"><s:complexType name="Order">
  <s:sequence><s:element name="price" type="s:decimal" maxOccurs="9"/></s:sequence>
  <s:attribute name="number" type="s:int"/>
</s:complexType></s:schema></types></definitions>"""


def field(name, *children, **attributes):
    return tag("extendedDataElement", *children, name=name, **attributes)


def define(folder, *definitions):
    (folder / "events.cbe").write_text(tag("eventDefinitionList", *definitions))


def test_inherited_nested_and_default_fields(tmp_path):
    model = write_model(
        tmp_path, thing(metric("m", "string", "concat(open/extendedData/to/city, open/extendedData/to/zip + 1)"))
    )
    base = tag(
        "eventDefinition",
        field("id"),
        field("to", field("city", defaultValue="Ulm")),
        name="Base",
        parent="WBI.MonitoringEvent",
    )
    define(tmp_path, tag("eventDefinition", field("to", field("zip", type="int")), name="Open", parent="Base"), base)
    monitor = bamstudio.load(model)
    monitor.send("Open", {"id": "a", "to": {"zip": "8"}}, "2026-01-05T09:00:00Z")
    assert monitor.state()["instances"][0]["values"]["m"] == "Ulm9"


@pytest.mark.parametrize(
    ("attributes", "complaint"),
    [({"parent": "Open"}, "inherits from itself"), ({"parent": "evnt"}, "Did you mean 'event'?")],
)
def test_a_bad_parent(tmp_path, attributes, complaint):
    model = write_model(tmp_path, thing())
    define(tmp_path, tag("eventDefinition", field("id"), name="Open", **attributes))
    [problem] = bamstudio.validate(model)
    assert complaint in problem.message


def test_a_wsdl_types_a_part(tmp_path):
    (tmp_path / "shop.wsdl").write_text(WSDL)
    part = tag("eventPart", id="order", path="s:order", type="s:Order")
    members = [
        inbound("e", creates=True, type="", match="e/order/@number = key", inner=part),
        key("e/order/@number", type="integer"),
        metric("total", "decimal", "e/order/s:price + e/order/s:price[2]"),
    ]
    model = write_model(tmp_path, context("Order", *members), imports=["shop.wsdl"], namespaces='xmlns:s="urn:shop"')
    (tmp_path / "order.xml").write_text(
        '<order xmlns="urn:shop" number="07"><price>1.5</price><price>2.5</price></order>'
    )
    result = as_json("run", model, tmp_path / "order.xml", "--start", "2026-01-05")
    assert result["instances"][0]["values"] == {"key": 7, "total": 4}
