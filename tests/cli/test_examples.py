"""The examples count a case as in time only once that is known, and as late as soon as it is overdue."""

import json

import pytest

from tests.support.commands import as_json, bamstudio
from tests.support.folders import ROOT


def test_overdue_tickets_count_as_not_solved_in_time(tmp_path):
    rows = [f"2026-03-03T09:00:00+01:00,Opened,{ticket},usual" for ticket in "XYZ"]
    log = tmp_path / "log.csv"
    log.write_text("\n".join(["time,type,ticket,priority", *rows, "2026-03-03T11:00:00+01:00,Solved,X,"]))
    kpis = as_json("run", ROOT / "models/service-desk", log, "--until", "2026-06-01T00:00:00Z")["kpis"]
    assert float(kpis["solved_in_time"]) == pytest.approx(1 / 3)


def test_a_parcel_that_has_just_left_is_not_yet_on_time(tmp_path):
    events = [
        ("Order_Placed", 2, {"items": 10}),
        ("Parcel_Dispatched", 2, {"parcel": 0, "items": 1}),
        ("Parcel_Delivered", 6, {"parcel": 0}),
        *(("Parcel_Dispatched", 6, {"parcel": parcel, "items": 1}) for parcel in range(1, 10)),
    ]
    records = (
        {"type": type, "time": f"2026-03-0{day}T08:00:00Z", "data": {"order": "X", **data}}
        for type, day, data in events
    )
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert as_json("run", ROOT / "models/orders", log)["kpis"]["parcels_on_time"] == 0


@pytest.mark.parametrize("name", ["service-desk", "orders"])
def test_their_scenarios_pass_and_they_have_no_problem(name):
    assert bamstudio("test", ROOT / "models" / name).exit_code == 0
    assert as_json("validate", ROOT / "models" / name)["problems"] == []
