"""The examples give the right figures. A case is in time only once that is known, and late as soon as it is overdue."""

import csv
import json
from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import mean

import pytest

from bamstudio.expressions import lexical
from bamstudio.model import fields, kinds
from bamstudio.project.loading import load_project
from tests.support.commands import as_json, bamstudio
from tests.support.folders import ROOT

COLD_CHAIN = ROOT / "models/cold-chain"
MINUTE = timedelta(minutes=1)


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


@pytest.mark.parametrize("name", ["service-desk", "orders", "cold-chain"])
def test_their_scenarios_pass_and_they_have_no_problem(name):
    assert bamstudio("test", ROOT / "models" / name).exit_code == 0
    assert as_json("validate", ROOT / "models" / name)["problems"] == []


def test_the_cold_chain_has_few_elements_and_none_that_only_serves_another():
    [context] = load_project(COLD_CHAIN / "ColdChain.mm").model.of_kind(kinds.CONTEXT)
    assert len(context.children) <= 12
    assert all(trigger.flag(fields.TERMINATES) for trigger in context.of_kind(kinds.TRIGGER))
    metrics = {metric.id for metric in context.of_kind(kinds.METRIC, kinds.COUNTER)}
    assert metrics == {"shipment", "carrier", "limit", "temperature", "highest_temperature"}


def recomputed(rows, end):
    """Return the values of one shipment and the times of its violations, from its rows."""
    times = [datetime.fromisoformat(row["time"]) for row in rows] + [end] * (rows[-1]["type"] != "Unloaded")
    readings = [Decimal(row["temperature"]) for row in rows if row["type"] == "Reading"]
    spans = list(pairwise(times))
    violations = [("keeps_reporting", start + 30 * MINUTE) for start, stop in spans if stop - start > 30 * MINUTE]
    above = timedelta()
    is_warm = (reading > Decimal(rows[0]["limit"]) for reading in readings)
    for warm, spell in groupby(zip(is_warm, spans[1:], strict=True), key=itemgetter(0)):
        own = [span for _, span in spell]
        start, stop = own[0][0], own[-1][1]
        above += (stop - start) * warm
        violations += [("stays_cold", start + 15 * MINUTE)] * (warm and stop - start > 15 * MINUTE)
    return (readings[-1], max(readings), lexical.to_output(above)), violations


def test_the_cold_chain_agrees_with_a_plain_recomputation():
    log, shipments = COLD_CHAIN / "monday.csv", defaultdict(list)
    for row in csv.DictReader(log.read_text().splitlines()):
        shipments[row["shipment"]].append(row)
    plain = {name: recomputed(rows, datetime.fromisoformat(row["time"])) for name, rows in shipments.items()}
    result = as_json("run", COLD_CHAIN, log)
    shown = itemgetter("temperature", "highest_temperature", "time_above_limit")
    assert {instance["key"][0]: shown(instance["values"]) for instance in result["instances"]} == {
        name: values for name, (values, _) in plain.items()
    }
    alerts = sorted(
        (alert["data"]["key"], alert["data"]["rule"], datetime.fromisoformat(alert["time"]))
        for alert in result["outbound"]
        if alert["type"] == "Rule_Violated"
    )
    assert alerts == sorted((name, *violation) for name, (_, violations) in plain.items() for violation in violations)
    assert {rule for _, rule, _ in alerts} == {"stays_cold", "keeps_reporting"}

    spoiled = defaultdict(list)
    for name, (_, violations) in plain.items():
        spoiled[shipments[name][0]["carrier"]].append("stays_cold" in dict(violations))
    rows = as_json("run", COLD_CHAIN, log, "--cube", "Shipments", "--by", "carrier")["rows"]
    assert {row["carrier"]: float(row["spoiled"]) for row in rows} == pytest.approx(
        {carrier: mean(flags) for carrier, flags in spoiled.items()}
    )
