"""These tests run `bamstudio explore` on the public logs and on an example."""

import pytest

from tests.support.commands import as_json, bamstudio, refusal
from tests.support.folders import ROOT

INCIDENTS = "--case-column", "number", "--activity-column", "incident_state", "--time-column", "sys_updated_at"


@pytest.fixture
def explored(shared, tmp_path):
    def explore(name, *options):
        log = shared / "logs" / name
        assert bamstudio("import", log, "-o", tmp_path / "project", *options).exit_code == 0
        return as_json("explore", tmp_path / "project", log)

    return explore


def total(rows, key="count"):
    return sum(row[key] for row in rows)


def test_the_receipt_log_has_its_published_figures(explored):
    found = explored("receipt.csv")
    assert (found["cases"], total(found["activities"]), total(found["variants"], "cases")) == (1434, 8577, 1434)
    assert [len(found[name]) for name in ("activities", "edges", "variants")] == [27, 99, 116]
    edge = found["edges"][0]
    assert (edge["from"][:3], edge["to"][:3], edge["count"], edge["median"]) == ("T04", "T05", 1177, "PT31.055S")
    assert found["variants"][0]["cases"] == 713


def test_the_incidents_log_has_its_published_figures(explored):
    found = explored("incidents.csv", *INCIDENTS)
    assert (found["cases"], found["open_cases"], total(found["activities"])) == (890, 0, 5998)
    assert len(found["variants"]) == 287


def test_only_completed_rows_of_the_repair_log_are_activities(explored):
    found = explored("repair.xes.gz")
    analysis = next(activity for activity in found["activities"] if activity["name"] == "Analyze Defect")
    assert (found["cases"], analysis["count"]) == (1104, 1104)
    assert analysis["median_working"]


def test_any_model_is_explored_by_its_inbound_events():
    project, log = ROOT / "models/orders", ROOT / "models/orders/week.jsonl"
    instances = as_json("run", project, log)["instances"]
    for context in {instance["context"] for instance in instances}:
        found = as_json("explore", project, log, "--context", context)
        assert found["cases"] == sum(instance["context"] == context for instance in instances)
        assert total(found["edges"]) == total(found["activities"]) - found["cases"] > 0
    text = bamstudio("explore", project, log).stdout
    assert all(f"\n{title}: " in text for title in ("Activities", "Edges", "Variants"))
    assert "no context 'Ordr'" in refusal("explore", project, log, "--context", "Ordr")


def test_an_empty_log_has_an_empty_process(tmp_path):
    (tmp_path / "none.jsonl").touch()
    found = as_json("explore", ROOT / "models/orders", tmp_path / "none.jsonl")
    assert [found[name] for name in ("cases", "activities", "edges", "variants")] == [0, [], [], []]
