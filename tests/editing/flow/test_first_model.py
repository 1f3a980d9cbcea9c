"""These tests draw "A first model" of docs/canvas.md, and compare it with the cold-chain example."""

import re

import pytest

from bamstudio.editing.edits.field_changes import change_field
from bamstudio.model import fields
from tests.support.commands import as_json, bamstudio
from tests.support.folders import ROOT

EXAMPLE = ROOT / "models" / "cold-chain"
DRAWN_IDS = {
    "time_above_limit": "time_with_temperature_above_limit",
    "stays_cold": "temperature_within_limit",
    "keeps_reporting": "reading_keeps_coming",
    "share_spoiled": "share_violating_temperature_within_limit",
    "warmest_reading": "highest_temperature_of_all",
    "ColdChain": "New",
}


def as_drawn(text):
    return re.sub("|".join(DRAWN_IDS), lambda found: DRAWN_IDS[found[0]], text)


@pytest.fixture
def first(new):
    new.paste(re.search(r"```json\n(.*?)```", (ROOT / "docs" / "canvas.md").read_text(encoding="utf-8"), re.DOTALL)[1])
    for event, field in (("loaded", "carrier"), ("loaded", "limit"), ("reading", "temperature")):
        new.drag_out(event, field)
    highest = new.drag_out("reading", "temperature", "highest")
    rule = new.append("temperature", "sustained")
    new.fill("15 min")
    for node, query in (("temperature", "stopwatch"), ("reading", "heartbeat"), ("unloaded", "end")):
        new.append(node, query)
    for node, query in ((rule, "share"), (rule, "split"), (highest, "kpi")):
        new.append(node, query)
    new.save()
    assert new.problems == []
    return new


def test_it_gives_the_examples_results_on_its_log(first):
    drawn, example = (as_json("run", model, EXAMPLE / "monday.csv") for model in (first.model.path, EXAMPLE))
    for part in ("instances", "kpis", "rules"):
        assert repr(drawn[part]) == as_drawn(repr(example[part]))
    assert [alert["time"] for alert in drawn["outbound"]] == [alert["time"] for alert in example["outbound"]] != []


def test_it_passes_the_examples_scenarios_once_it_too_ignores_a_second_loading(first):
    first.do(change_field, first["loaded"], fields.ONE_MATCH, "ignore")
    first.save()
    scenario = first.model.path.with_name("temperatures.scenario.yaml")
    scenario.write_text(as_drawn((EXAMPLE / scenario.name).read_text()))
    result = bamstudio("test", scenario)
    assert (result.exit_code, "5 passed" in result.output) == (0, True), result.output
