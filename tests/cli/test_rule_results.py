"""The values and alerts of rules in exported files and in the Python API."""

import csv
import json
from datetime import timedelta

import openpyxl
import pytest

from bamstudio import load, validate
from bamstudio.analysis.binding_links import links
from bamstudio.project.loading import load_project
from tests.support import models as m
from tests.support.changes import event, version
from tests.support.commands import as_json, bamstudio
from tests.support.messages import mail, sending

REPLY = m.inbound("step") + m.rule("promise", "reply", m.role("until", "step"), within=m.minutes(10))


@pytest.fixture
def log(tmp_path):
    events = event("Open", 0), event("Open", 5, "b"), event("Step", 12, "b")
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, events)))
    return tmp_path / "log.jsonl"


def test_tables_of_instances_have_the_values_of_rules(tmp_path, log):
    for name in ("out.csv", "out.xlsx"):
        assert bamstudio("run", version(tmp_path, REPLY), log, "--instances", tmp_path / name).exit_code == 0
    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    columns = {title: cells for title, *cells in zip(*rows, strict=True)}
    assert (columns["reply_verdict"], columns["reply_violations"]) == (["violated", "met"], ["1", "0"])
    sheet = {
        title: cells for title, *cells in zip(*openpyxl.load_workbook(tmp_path / "out.xlsx").active.values, strict=True)
    }
    assert list(sheet) == list(columns)
    assert (sheet["reply_verdict"], sheet["reply_took"]) == (["violated", "met"], [None, timedelta(minutes=7)])


def test_parquet_has_all_values_of_a_rule(tmp_path, log):
    parquet = pytest.importorskip("pyarrow.parquet", reason="the extra 'spark' is not installed")
    model = version(tmp_path, REPLY)
    summary = as_json("run", model, log, "--results", tmp_path / "out", "--results-format", "parquet")
    assert summary["rules"] == {"reply": {"met": 1, "violated": 1, "pending": 0, "cancelled": 0}}
    row = parquet.read_table(tmp_path / "out/instances/Thing").to_pylist()[1]
    assert (row["reply_verdict"], row["reply_elapsed"]) == ("met", timedelta(minutes=7))
    assert (row["reply_rounds"], row["reply_kept"], row["reply_violations"], row["reply_due"]) == (1, 1, 0, None)


@pytest.mark.parametrize("name", ["alerts.jsonl", "alerts.xml"])
def test_a_file_of_alerts_can_be_written_again(tmp_path, log, name):
    (folder := tmp_path / "out").mkdir()
    for _ in range(2):
        result = bamstudio("run", version(tmp_path, REPLY), log, "--alerts", folder / name)
        assert result.exit_code == 0, result.output
    assert (folder / name).read_text().count("Rule_Violated") == 1


def test_a_model_receives_its_own_alerts_without_defining_them(tmp_path):
    alerted = m.inbound("alerted", match="alerted/extendedData/key = key", type="Rule_Violated")
    model = version(tmp_path, REPLY, alerted, m.metric("why", "string", "alerted/extendedData/message"))
    assert [problem.message for problem in validate(model) if problem.severity == "error"] == []
    monitor = load(model)
    for key in "ab":
        monitor.send("Open", {"id": key}, "2026-01-05T09:00:00Z")
    monitor.end("Thing", "b")
    monitor.advance(timedelta(minutes=11))
    state = monitor.state()
    assert state["rules"] == {"reply": {"met": 0, "violated": 2, "pending": 0, "cancelled": 0}}
    assert state["instances"][0]["values"]["why"] == state["outbound"][1]["data"]["message"]


def test_the_flow_joins_a_binding_to_the_rules_whose_alerts_it_sends(tmp_path):
    others = [m.rule("forbids", name, m.role("on", "step"), alerts=name) for name in ("true", "false")]
    for types, expected in ((), ["reply", "true"]), (["Rule_Cleared"], ["reply"]):
        project = load_project(version(tmp_path, REPLY, *others, more=mail() + sending(*types)))
        assert [source.id for source, _ in links(project.analysis) if source.context] == expected
