import json

import pytest

from bamstudio import limits

TIME = "2026-03-04T09:30:00Z"
EXPECTED = [{"key": name, "count": 2, "time": TIME} for name in ("007", "é")]
RECORDS = [{"type": "Open", "time": TIME, "data": {"id": each["key"], "count": 2}} for each in EXPECTED]
LINES = "".join(json.dumps(each) + "\n" for each in RECORDS)
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def cbe(key):
    fields = (
        f'<extendedDataElements name="{name}"><values>{value}</values></extendedDataElements>'
        for name, value in (("id", key), ("count", 2))
    )
    return f'<CommonBaseEvent extensionName="Open" creationTime="{TIME}">{"".join(fields)}</CommonBaseEvent>\n'


def trace(key):
    return (
        f'<trace><string key="concept:name" value="{key}"/><event><string key="concept:name" value="Open"/>'
        '<date key="time:timestamp" value="2026-03-04T10:30:00.000+01:00"/><int key="count" value="2"/></event></trace>'
    )


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n\r\n").replace("09:30:00Z", "10:30:00+01:00"),
        json.dumps(RECORDS, indent=2),
        json.dumps({"events": RECORDS}),
        json.dumps([{"Type": "Open", "Time": TIME, **each["data"]} for each in RECORDS]),
        f'{DECLARATION}<CommonBaseEvents xmlns="http://www.ibm.com/AC/commonbaseevent1_0_1">{cbe("007")}{cbe("é")}</CommonBaseEvents>',
        f"{DECLARATION}{cbe('007')}{DECLARATION}{cbe('é')}",
        (cbe("007") + cbe("é")).encode("utf-16"),
        (DECLARATION.replace("UTF-8", "ISO-8859-1") + cbe("007") + cbe("é")).encode("latin-1"),
    ],
    ids=range(9),
)
def test_each_form_is_known_by_its_content(read, content):
    assert read(content, name="log") == EXPECTED


def test_xes(read):
    content = f'<log xmlns="http://www.xes-standard.org/"><string key="a" value="b"/>{trace("007")}{trace("é")}</log>'
    assert read(content, "--map", "case_id=id", name="log.xes") == EXPECTED


def test_a_log_longer_than_one_event_may_be(read):
    count = limits.EVENT_BYTES // 2000
    content = "".join(DECLARATION + cbe(number).replace("\n", " " * 2500 + "\n") for number in range(count))
    assert len(read(content, name="log.xml")) == count


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        ('{"type": "Open", "time"', "not valid JSON"),
        ('{"type": "Open", "time": "later"}', "not a date and time"),
        ("[" * 5000 + "]" * 5000, "nested deeper than the limit"),
        (json.dumps({"type": "x" * limits.EVENT_BYTES}), "over the limit of 4 MB"),
        (
            f'{{"type": "Open", "time": "{TIME}", "data": {{"id": "x", "unit_price": 1e99999}}}}',
            "over the limit of 1,000 digits",
        ),
    ],
    ids=range(5),
)
def test_a_bad_line_is_located_and_the_others_run(read, bad, complaint):
    assert read(LINES.replace("\n", f"\n{bad}\n", 1), name="log.jsonl", status=1) == EXPECTED
    [(line, reason)] = read.failed
    assert line == "2"
    assert complaint in reason


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        ("<a><b></a>", "not well-formed"),
        ("<a>", "ends in the middle"),
        ("<a>" * 300, "nested deeper"),
        ("<a>" + "<b/>" * 2_000_000, "over the limit"),
    ],
    ids=range(4),
)
def test_xml_is_read_up_to_its_flaw(read, bad, complaint):
    assert read(cbe("007") + bad, name="log.xml", status=1) == EXPECTED[:1]
    assert read.failed[0][0] == "2"
    assert complaint in read.failed[0][1]


def test_a_dtd_is_refused(read):
    content = f'{DECLARATION}<!DOCTYPE a [<!ENTITY e SYSTEM "events.cbe">]>{cbe("&e;")}'
    assert "log.xml:2: A DOCTYPE is not accepted" in read.refusal(content, name="log.xml")


@pytest.mark.parametrize("first", ["[INFO] started", "{", 'e": "Open"}'])
@pytest.mark.parametrize("name", ["log.jsonl", "log"])
def test_a_bad_first_line_loses_only_itself(read, first, name):
    assert read(f"{first}\n{LINES}", name=name, status=1) == EXPECTED
