"""The automatic layout is short, starts with the rules, and leaves no rule or KPI out of reach."""

import csv

import pytest
from lxml import html

from bamstudio.dashboard.axis_ticks import bottom_ticks
from bamstudio.dashboard.figures import Series
from bamstudio.dashboard.layouts import automatic_layout
from bamstudio.model import rule_kinds
from bamstudio.model.kpi_scales import shown_kpis
from bamstudio.project.loading import load_project
from tests.importing.logs.test_kept_columns import wide_log
from tests.support import models as m
from tests.support.commands import as_json, bamstudio
from tests.support.folders import ROOT

PROMISE = "--end", "Closed", "--within", "Closed", "PT4H", "Opened"


def imported(log, folder, *options):
    result = bamstudio("import", log, "-o", folder, *options)
    assert result.exit_code == 0, result.stderr
    return folder


def outline(project):
    layout = automatic_layout(load_project(project))
    return [" ".join(filter(None, (gadget.show, gadget.source_id, gadget.measure, gadget.by))) for gadget in layout]


def sections(project, folder):
    assert bamstudio("run", project, "--report", folder / "r.html").exit_code == 0
    return {section.findtext("h2"): section for section in html.parse(folder / "r.html").xpath("//section")}


@pytest.mark.parametrize("model", sorted((ROOT / "models").glob("*/*.mm")), ids=lambda path: path.stem)
def test_an_example_has_about_eight_gadgets_that_reach_every_rule_and_kpi(model):
    project = load_project(model)
    layout, rules = automatic_layout(project), project.model.of_kind(*rule_kinds.RULES)
    assert 7 <= len(layout) <= 10
    assert [gadget.rule for gadget in layout[: len(rules)]] == [rule.id for rule in rules]
    without_tile = {kpi.id for kpi in shown_kpis(project.model)} - {gadget.kpi for gadget in layout if gadget.is_small}
    assert bool(without_tile) == any(gadget.show == "kpis" for gadget in layout)


def test_many_rules_are_in_a_table(tmp_path):
    rules = [m.rule("forbids", f"never{number}", m.role("on", "step")) for number in range(30)]
    shown = outline(m.write_model(tmp_path, m.thing(m.inbound("step"), *rules)))
    assert (len(shown), "rules" in shown) == (9, True)


def test_an_import_is_led_by_its_promise_and_by_any_rule_that_is_added_later(tmp_path):
    project = imported(wide_log(tmp_path), tmp_path / "p", *PROMISE)
    assert outline(project) == [
        *("tile Closed_in_time", "tile cases", "tile mean_time_to_Closed", "tile open_cases", "trend Closed_in_time"),
        *("bar Cases Closed_in_time/share_kept assignment_group", "at-risk Closed_in_time", "kpis"),
    ]
    rows = [[cell.text for cell in row] for row in sections(project, tmp_path)["KPIs"].xpath(".//tbody/tr")]
    assert ["share of Closed in time", "66.7% (40 of 60)"] in rows
    assert len(rows) == len(as_json("run", project)["kpis"])
    model, added = project / "wide.mm", '<bs:atMost id="short" count="2"><bs:on ref="step"/></bs:atMost>'
    model.write_text(model.read_text().replace("</bs:promise>", f"</bs:promise>{added}"))
    assert outline(project)[:2] == ["tile Closed_in_time", "tile short"]
    assert not list(project.glob("*.dashboard.yaml"))


def test_an_import_without_a_promise_is_led_by_its_cases_and_their_duration(tmp_path):
    assert outline(imported(wide_log(tmp_path), tmp_path / "p", "--end", "Closed")) == [
        *("tile cases", "tile open_cases", "tile mean_duration", "tile median_duration", "trend mean_duration"),
        *("bar Cases mean_duration assignment_group", "bar Cases start", "kpis"),
    ]


def test_no_chart_splits_by_a_column_that_hardly_varies_or_echoes_the_outcome(tmp_path):
    kept = [word for column in ("source", "flag a", "made sla", "handler") for word in ("--keep-column", column)]
    project = imported(wide_log(tmp_path), tmp_path / "p", *PROMISE, *kept)
    assert [gadget for gadget in outline(project) if gadget.startswith("bar")] == ["bar Cases start"]
    assert len(as_json("run", project, "--cube", "Cases", "--by", "made_sla")["rows"]) == 2


def test_the_failing_team_leads_the_chart_of_small_teams(shared, tmp_path):
    project = imported(shared / "faults/files/small-teams.csv", tmp_path / "p", *PROMISE)
    bars = sections(project, tmp_path)["Closed in time: share kept by team"].xpath(".//g/title/text()")
    assert (len(bars), bars[:2]) == (13, ["BIG: 0% (0 of 20)", "small0: 100% (1 of 1)"])
    assert bars[-1] == "other: 100% (1 of 1)"


def test_labels_that_begin_alike_keep_their_ends():
    series = Series([0, 1, 2], [1, 1, 1], labels=["Group 24", "Group 70", "Facilities"])
    assert [text for _, text in bottom_ticks(series, 15)] == ["…24", "…70", "Fac…"]


def test_a_closed_ticket_is_closed_for_people_while_its_instance_stays_active(tmp_path):
    rows = "T1,Opened,2026-01-05 09:00", "T1,Closed,2026-01-05 15:00", "T2,Opened,2026-01-05 10:00"
    (log := tmp_path / "desk.csv").write_text("\n".join(["ticket,activity,time", *rows]))
    project = imported(log, tmp_path / "p", *PROMISE)
    gadgets = "{show: instances, context: Case}, {show: instances, rule: Closed_in_time}"
    (project / "desk.dashboard.yaml").write_text(f"gadgets: [{gadgets}]")
    printed = bamstudio("run", project, "--instances", tmp_path / "cases.csv").stdout.splitlines()
    assert printed[0] == "Case: 2 instances, 1 closed"
    assert [line.split()[:2] for line in printed[3:5]] == [["T1", "closed"], ["T2", "open"]]
    exported = csv.DictReader((tmp_path / "cases.csv").read_text("utf-8-sig").splitlines())
    assert [row["state"] for row in exported] == ["closed", "open"]
    shown = sections(project, tmp_path)
    for title in ("Case instances", "Closed in time: cases", "Violations of Closed in time"):
        assert sorted(shown[title].xpath(".//tbody/tr/td[2]/text()")) == ["closed", "open"]
    assert shown["Violations of Closed in time"].xpath(".//td[last()]/text()") == ["done late", "not done"]
    assert [case["state"] for case in as_json("run", project)["instances"]] == ["active", "active"]
