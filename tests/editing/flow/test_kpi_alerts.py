"""An alert on a KPI fires once for each breach, says what happened, and follows the KPI's limits."""

import json
from functools import partial

import pytest

from bamstudio.editing.edit import Place
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.flow.kpi_alerts import add_kpi_alert, breaches
from bamstudio.model import fields
from tests.support import summaries as s
from tests.support.commands import as_json


def with_alert(writer, folder, words, *inner, **attributes):
    desk = writer(s.write_summarised(folder, s.kpis(s.kpi("k", *inner, displayName="Bob's load", **attributes))))
    problems = len(desk.snapshot.problems)
    breach = next(each for each in breaches(desk.snapshot, desk["k"]) if each.words == words)
    desk.do(partial(add_kpi_alert, Place.of(desk["k"]), breach))
    assert len(desk.snapshot.problems) == problems
    return desk


def messages(desk, folder, values):
    """Set the KPI to one value each hour, and return the messages of the alerts."""
    desk.save()
    events = (
        {"type": "Step" if hour else "Open", "time": f"2026-01-05T0{hour}:00:00Z", "data": {"id": "a", "x": value}}
        for hour, value in enumerate(values)
    )
    (log := folder / "log.jsonl").write_text("\n".join(map(json.dumps, events)))
    result = as_json("run", desk.model.path, log, "--until", "2026-01-05T12:00:00Z")
    assert result["failed"] == []
    return [alert["data"]["message"] for alert in result["outbound"]]


@pytest.mark.parametrize(
    ("words", "starts", "ending"),
    [
        ("falls below its target", ["4.13", "-1"], "below its target of 5."),
        ("rises above its target", ["10"], "above its target of 5."),
        ("leaves the range “fine”", ["4.13", "10", "-1"], "outside the range “fine” (5 to 10)."),
    ],
)
def test_it_alerts_once_until_the_kpi_has_come_back(writer, tmp_path, words, starts, ending):
    desk = with_alert(
        writer, tmp_path, words, s.span(5, 10, displayName="fine"), s.tag("target", value=5), s.aggregate("avg", "x")
    )
    expected = [f"Bob's load is {start}, {ending}" for start in starts]
    assert messages(desk, tmp_path, [None, 5, 4.126, 3, 5, 10, 12, 5, -1]) == expected


def test_it_follows_the_target_of_a_duration(writer, tmp_path):
    desk = with_alert(
        writer,
        tmp_path,
        "rises above its target",
        s.tag("target", value="PT1H"),
        s.aggregate("max", "age"),
        type="duration",
    )
    desk.do(change_field, desk["k"], fields.TARGET, "PT2H")
    assert messages(desk, tmp_path, [1]) == ["Bob's load is 2.08 h, above its target of 2 h."]
