"""These tests paste events and drop logs."""

from decimal import Decimal

import pytest

from bamstudio.errors import InputError
from bamstudio.importing.logs.subscription import subscribe_to_log
from bamstudio.model import kinds
from bamstudio.project.folders import KEPT_SAMPLES
from bamstudio.workspace.new_files import copy_project
from tests.support.commands import as_json

PLACED = '{"type": "Placed", "data": {"order": "007", "amount": 5}}'
PAID = '{"type": "Paid", "data": {"order": "007", "amount": 1234.5}}'
CBE = (
    '<CommonBaseEvent extensionName="{}"><extendedDataElements name="order"><values>007</values></extendedDataElements>'
    '<extendedDataElements name="amount"><values>{}</values></extendedDataElements></CommonBaseEvent>'
)
TEXTS = {
    "lines": f"\ufeff{PLACED}\r\n\r\n{PAID}\r\n",
    "list": f"[{PLACED}, {PAID}]",
    "part of a list": f"{PLACED},\n{PAID},",
    "fenced": f"```json\n{PLACED}\n{PAID}\n```",
    "flat": '{"event": "Placed", "ts": 1767258000, "order": "007", "amount": 5}\n'
    '{"event": "Paid", "ts": 1767258060, "order": "007", "amount": 1234.5}',
    "csv": "type,order,amount\nPlaced,007,5\nPaid,007,1234.5",
    "spreadsheet": "Order\tActivity\tTimestamp\tAmount\n007\tPlaced\t2026-01-01 09:00\t$5\n"
    "007\tPaid\t2026-01-01 10:00\t$1,234.50\n",
    "decimal commas": "time;type;order;amount\n01.06.2026 08:00;Placed;007;5\n13.06.2026 09:00;Paid;007;1.234,5",
    "uneven": "type,order,amount\nPlaced,007,5\nPaid,007,1.2345E+03\nPAID,007,0\nPaid,007,0",
    "markdown": "| type | order | amount |\n|---|---|---|\n| Placed | 007 | 5 |\n| Paid | 007 | 1234.5 |",
    "xml": '<?xml version="1.0"?><Placed order="007"><amount>5</amount></Placed>\n'
    "<Paid><order>007</order><amount>1234.5</amount></Paid>",
    "cbe": CBE.format("Placed", 5) + CBE.format("Paid", 1234.5),
}


def kept(drawing):
    return drawing.model.path.with_name(KEPT_SAMPLES)


def instances_after(drawing, log):
    drawing.save()
    state = as_json("run", drawing.model.path, log)
    assert state["failed"] == []
    return {instance["key"][0]: instance["values"] for instance in state["instances"]}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_events_give_the_same_model_however_they_are_written(new, text):
    new.paste(text)
    found = {label.lower(): port for label, port in new.fields("paid").items()}
    assert (found, new.problems) == ({"order": ("string", "007"), "amount": ("decimal", "1234.5")}, [])
    total = new.drag_out("placed", next(label for label in new.fields("placed") if "mount" in label), "sum")
    new.link("paid", total)
    assert instances_after(new, kept(new))["007"][total] == Decimal("1239.5")


def test_rows_without_a_type_are_one_event_and_files_like_them_can_be_run(new, tmp_path):
    table = "sensor;Temp (°C);at\nS1;1,5;2026-01-01 09:00\nS1;2,5;2026-01-01 09:05\n"
    new.paste(table)
    assert new.fields("event") == {"sensor": ("string", "S1"), "Temp_C": ("decimal", "1.5")}
    highest = new.drag_out("event", "Temp_C", "highest")
    (log := tmp_path / "later.txt").write_text(table.replace("2,5", "7,25"), encoding="utf-8")
    assert instances_after(new, log)["S1"][highest] == Decimal("7.25")


def test_columns_copied_from_a_spreadsheet_need_neither_a_type_nor_a_time(new):
    new.paste("Order No\tAmount\n007\t5\n008\t5.5\n")
    assert new.fields("event") == {"Order_No": ("string", "007"), "Amount": ("decimal", "5")}
    assert list(instances_after(new, kept(new))) == ["007", "008"]


@pytest.mark.parametrize(
    ("date", "port"),
    [
        ("21.07.2026 08:00", ("dateTime", "2026-07-21T08:00:00")),
        ("7/21/2026 8:00 AM", ("dateTime", "2026-07-21T08:00:00")),
        ("01/02/2026", ("string", "01/02/2026")),
    ],
)
def test_a_date_in_a_table_is_a_time_unless_it_is_ambiguous(new, date, port):
    new.paste(f"type,order,due\nPlaced,A,{date}")
    assert new.fields("placed")["due"] == port


def test_numbers_that_are_taken_as_text_are_named_with_the_cause(new):
    new.paste("type,order,amount\nPaid,A,1\nPaid,A,N/A\nPaid,A,2")
    assert new.edit.remark == "amount is taken as text, since it has the text 'N/A'."


def test_a_field_that_no_expression_could_read_is_left_out_and_named(new):
    new.paste(("Read", {"sensor": "S", "°C": 3, "time": 120, "at": "Oslo"}))
    assert list(new.fields("read")) == ["sensor", "time", "at"]
    assert "°C" in new.edit.remark


def test_pasting_again_adds_only_new_fields_and_new_samples(new):
    new.paste(PLACED, PAID, PAID)
    text = new.text
    new.paste(PLACED, PAID)
    assert (new.text, len(kept(new).read_text().splitlines())) == (text, 3)
    new.paste(("Paid", {"order": "008", "fee": 1}))
    assert (new.text, new.fields("paid")["fee"]) == (text, ("decimal", "1"))


def test_a_copy_of_the_project_has_its_samples(new, tmp_path_factory):
    new.paste(PLACED)
    copy = copy_project(new.snapshot, new.folder, tmp_path_factory.mktemp("copy"))
    assert copy.with_name(KEPT_SAMPLES).read_bytes() == kept(new).read_bytes()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("hello\nworld", "neither elements"),
        (f'{PLACED}\n{{"type": ', "line 2"),
        ("<a>\n<b></a>", "Line 2"),
        ("[]", "neither elements"),
        ('{"type": "event", "order": 1}', "every event type"),
        ("time,type,order\n01/02/2026 09:00,Placed,1", "ambiguous"),
        ("type;order;amount\nPlaced;1;1.250", "ambiguous"),
        ("\n".join(f'{{"type": "T{number}", "k": 1}}' for number in range(51)), "At most 50"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_reason(new, text, reason):
    before = new.text
    with pytest.raises(InputError, match=reason):
        new.paste(text)
    assert (new.text, kept(new).exists()) == (before, False)


def test_a_log_of_cases_is_read_with_its_own_spelling(new, tmp_path):
    rows = [
        f"{case:03};{activity};{13 + case}.06.2026 {hour}:00;{cost}"
        for case in range(1, 9)
        for hour, activity, cost in ((10, "Open", "1,5"), (11, "Work", ""), (12, "Close", "1.000"))
    ]
    (log := tmp_path / "desk.txt").write_text("\n".join(["Case ID;Activity;Timestamp;Cost", *rows]))
    new.do(subscribe_to_log, new.root, log)
    total = new.drag_out("activity", "Cost", "sum")
    assert {key: own[total] for key, own in instances_after(new, log).items()} == {
        f"{case:03}": Decimal("1001.5") for case in range(1, 9)
    }


@pytest.mark.parametrize(
    ("name", "cases", "events"),
    [("receipt.csv", 1434, 8577), ("incidents.csv", 890, 5998), ("repair.xes.gz", 1104, 11855)],
)
def test_each_event_of_a_public_log_reaches_its_case(new, shared, name, cases, events):
    new.do(subscribe_to_log, new.root, shared / "logs" / name)
    first, *others = [event.id for event in new.snapshot.project.model.of_kind(kinds.INBOUND)]
    count = new.append(first, "counter")
    for other in others:
        new.link(other, count)
    instances = instances_after(new, shared / "logs" / name)
    assert (len(instances), sum(values[count] for values in instances.values())) == (cases, events)


def test_an_activity_of_a_log_with_a_lifecycle_happens_when_it_is_complete(new, shared):
    new.do(subscribe_to_log, new.root, shared / "logs" / "repair.xes.gz")
    counters = [new.append(event, "counter") for event in ("analyze_defect_start", "analyze_defect")]
    rule = new.append("analyze_defect", "promise")
    new.fill("duration('PT5M')")
    instances = instances_after(new, shared / "logs" / "repair.xes.gz").values()
    assert [sum(values[counter] for values in instances) for counter in counters] == [1104, 1104]
    assert sum(values[f"{rule}/verdict"] == "met" for values in instances) == 177
    assert new.problems == []


def test_transitions_in_any_spelling_or_left_out_each_reach_one_inbound_event(new):
    rows = [{"lifecycle_transition": transition} for transition in ("START", "start", "COMPLETE")] + [{}]
    events = [("Check", {"case": "c", **row}) for row in rows]
    new.paste(*events)
    counters = [new.append(event, "counter") for event in ("check_start", "check")]
    assert [new.values(*events)["c"][counter] for counter in counters] == [2, 2]
