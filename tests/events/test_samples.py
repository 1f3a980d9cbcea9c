"""Real files of other systems. Each expected value can be read in the file."""

from decimal import Decimal

import pytest

from tests.support.commands import as_json, bamstudio
from tests.support.models import context, counter, inbound, key, metric, tag, write_model


@pytest.fixture
def run(shared, tmp_path):
    def values(members, file, *options, imports=(), namespaces=""):
        imports = [str(shared / "samples" / each) for each in imports]
        model = write_model(tmp_path, context("Thing", *members), imports=imports, namespaces=namespaces)
        result = as_json("run", model, shared / "samples" / file, *options)
        return result["clock"], [list(each["values"].values()) for each in result["instances"]]

    return values


def test_a_cics_event_through_a_typed_part(run):
    part = tag("eventPart", id="body", path="cbe:CommonBaseEvent/cics:event", type="cics:event")
    name, payload = "e/body/cics:context-info/cics:eventname", "e/body/cics:payload-data/data:payload"
    members = [
        inbound("e", creates=True, type="", match=f"{name} = key", inner=part),
        key(name),
        metric("low", "decimal", f"decimal({payload}/data:EPDATA_LONG_HFP_LOW)"),
        metric("text", "string", f"{payload}/data:EPDATA_CHAR"),
        metric("year", "integer", "year-from-dateTime(e/body/cics:context-info/cics:timestamp)"),
        metric("place", "string", "e/predefinedData/sourceComponentId/location"),
    ]
    namespaces = (
        'xmlns:cics="http://www.ibm.com/xmlns/prod/cics/events/CBE" xmlns:data="http://www.ibm.com/prod/cics/TST1"'
    )
    assert run(members, "cbe/cbe_example.xml", imports=["cbe/cics_cbe_static.xsd"], namespaces=namespaces) == (
        "2016-11-25T19:21:12.691Z",
        [["TST1", Decimal("-54321.12345"), "Example catpure type CHAR.<<<<<<", 2016, "MV2C"]],
    )


def test_an_integration_bus_event_through_untyped_parts(run):
    parts = tag("eventPart", id="head", path="w:event/w:eventPointData/w:eventData")
    parts += tag("eventPart", id="body", path="w:event/w:applicationData")
    order, second = "e/body/w:simpleContent[1]/@w:value", "e/body/w:complexContent/o:items/o:item[2]"
    time = "dateTime(e/head/w:eventSequence/@w:creationTime)"
    members = [
        inbound(
            "e",
            creates=True,
            type="",
            match=f"{order} = key",
            inner=parts,
            rootElement="w:event",
            creationTimePath=time,
        ),
        key(order),
        metric("part", "string", f"{second}/o:partNum"),
        metric("cost", "decimal", f"integer({second}/o:quantity) * decimal({second}/o:price)"),
    ]
    namespaces = (
        'xmlns:w="http://www.ibm.com/xmlns/prod/websphere/messagebroker/6.1.0/monitoring/event" '
        'xmlns:o="http://www.ibm.com/ProcessOrder"'
    )
    assert run(members, "integration-bus/InputOrderEvent.xml", namespaces=namespaces) == (
        "2015-01-13T08:26:45.105999Z",
        [["11112222", "0451481", Decimal("799.9")]],
    )


SENSOR = "org.wso2.event.sensor.stream"
SENSOR_STREAM = [f"wso2/0011/eventstreams/{SENSOR}_1.0.0.json"]
SENSOR_MEMBERS = [
    inbound("e", creates=True, type=SENSOR, match="e/extendedData/meta_sensorId = key"),
    key("e/extendedData/meta_sensorId", type="integer"),
    metric("saving", "boolean", "e/extendedData/meta_isPowerSaverEnabled"),
    metric("latitude", "decimal", "e/extendedData/correlation_latitude"),
    metric("humidity", "decimal", "e/extendedData/humidity"),
]


def test_wso2_xml(run):
    options = "--type", SENSOR, "--time-column", "meta_timestamp"
    assert run(SENSOR_MEMBERS, "wso2/0011/topicXML.txt", *options, imports=SENSOR_STREAM) == (
        "1990-08-13T12:45:00Z",
        [[number, True, Decimal("1.23434"), Decimal("6.6")] for number in (801, 802)],
    )


def test_wso2_csv_has_no_header_and_is_named_after_its_stream(run):
    file = "wso2/0007/org_wso2_event_sensor_stream_1_0_0.csv"
    assert run(SENSOR_MEMBERS, file, "--time-column", "meta_timestamp", imports=SENSOR_STREAM) == (
        "1990-08-13T11:55:34Z",
        [[number, False, Decimal("20.44345"), Decimal("2.3")] for number in (501, 502, 503)],
    )


def test_wso2_csv_with_java_numbers_out_of_time_order(run):
    stream = "org.wso2.sample.atm.transactions"
    members = [
        inbound("e", creates=True, type=stream, match="e/extendedData/cardNumber = key"),
        key("e/extendedData/cardNumber"),
        metric("total", "decimal", "total + e/extendedData/amount", default="0"),
        metric("machine", "string", "e/extendedData/atmCode"),
        counter("uses", incrementedWhen="e"),
    ]
    file, options = (
        "wso2/0114/org_wso2_sample_atm_transactions_1_0_0.csv",
        ("--type", stream, "--time-column", "meta_timestamp"),
    )
    assert run(members, file, *options, imports=[f"wso2/0114/eventstreams/{stream}_1.0.0.json"]) == (
        "2013-04-19T01:44:15.001Z",
        [["1234", Decimal("1010.25"), "001", 2], ["3456", 110, "003", 1], ["5678", 260, "980", 2]],
    )


def test_wso2_json_that_is_not_json_gives_a_located_error(shared, example):
    result = bamstudio("run", example, shared / "samples/wso2/0001/httpReceiver.txt", "--format", "json")
    assert result.exit_code == 1
    assert "httpReceiver.txt:7: this is not valid JSON" in result.stderr
