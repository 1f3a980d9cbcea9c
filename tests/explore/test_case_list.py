"""The list of cases and its export are compared with plain recomputations from the instances."""

import csv
from datetime import datetime, timedelta
from decimal import Decimal

import openpyxl
import pytest

from bamstudio.errors import InputError
from bamstudio.explore.case_list import PAGE_ROWS, CasePage, CaseSteps, Listing, listed_columns, title_of
from bamstudio.explore.filters import CaseFilter, HasValue
from bamstudio.project.folders import sample_event_files
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Advance, Feed
from bamstudio.replay.results.exports import export_cases, export_instances
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.simulator.followed import reference_to
from bamstudio.simulator.inputs import MoveTo, RunOptions
from bamstudio.simulator.lanes.data import Topic, Viewport
from bamstudio.simulator.lanes.source import LaneSource
from bamstudio.simulator.run import Run
from bamstudio.workspace.output_kinds import CASES
from bamstudio.workspace.outputs import check_outputs
from tests.support.folders import ROOT
from tests.support.listed_orders import FIRST, log_of, random_orders, run_of, step

COUNT = 2 * PAGE_ROWS + 30
HOUR = timedelta(hours=1)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_of(tmp_path_factory.mktemp("orders"), random_orders(COUNT))


def listed(log, listing):
    pages = [CasePage(listing, number).answer(log) for number in range(4)]
    rows = [row for page in pages for row in page.rows]
    assert {page.total for page in pages} == {len(rows)}
    return rows


def test_the_useful_columns_come_first(run):
    titles = [title_of(column) for column in listed_columns(log_of(run).context.element)]
    assert titles[:6] == ["key", "State", "Start", "Duration", "in_time", "team"]


@pytest.mark.parametrize("is_descending", [False, True])
def test_every_column_is_sorted_exactly_with_empty_values_last_and_ties_in_order(run, is_descending):
    log = log_of(run, HasValue("team", ("South",), is_negated=True))
    rows = listed(log, Listing())
    assert [row.number for row in rows] == [instance.number for instance in log.chosen]
    for name in rows[0].values.keys() - {"team"}:
        filled = [row for row in rows if row.values[name] is not None]
        filled.sort(key=lambda row: row.values[name], reverse=is_descending)
        expected = filled + [row for row in rows if row.values[name] is None]
        assert listed(log, Listing("", name, is_descending)) == expected, name


def test_texts_are_sorted_without_regard_to_case_and_with_their_numbers_by_value(run, tmp_path):
    teams = dict.fromkeys(row.values["team"] for row in listed(log_of(run), Listing(sorted_by="team")))
    assert list(teams) == ["=1+1", "North", "north-east", "South", "Team 9", "Team 10", None]
    keys = ["-3", "1.25", "1.5", "9", "10", "12345678901234567890", "12345678901234567891", "A2", "a10"]
    log = log_of(run_of(tmp_path, [step(key, "Take", FIRST) for key in reversed(keys)]))
    assert [row.label for row in listed(log, Listing(sorted_by="key"))] == keys


@pytest.mark.parametrize("search", ["NORTH", "07", "=1+", "ship", "open", ".*"])
def test_a_search_finds_the_cases_with_that_text_in_any_column(run, search):
    log = log_of(run)
    expected = [
        row
        for row in listed(log, Listing())
        if any(search.lower() in value.lower() for value in row.values.values() if isinstance(value, str))
    ]
    assert listed(log, Listing(search)) == expected
    assert bool(expected) == (search != ".*")


def test_the_cases_of_a_child_context_begin_with_their_ancestors_keys(tmp_path):
    model = ROOT / "models/orders/Orders.mm"
    run = Run(load_project(model), RunOptions(FIRST))
    for given in (Feed(tuple(sample_event_files(model))), MoveTo(END_OF_TIME, stops_with_feed=True)):
        list(run.take(given))
    child = next(context for context in run.engine.population.contexts.values() if context.columns.inherited_keys)
    log, parent_key = run.case_logs.log(CaseFilter(child.id)), child.instances[0].key[0]
    rows = listed(log, Listing(parent_key))
    assert [row.number for row in rows] == [case.number for case in child.instances if case.key[0] == parent_key]
    assert [tuple(row.values.values())[:2] for row in rows] == [row.key for row in rows]
    assert export_cases(log, Listing(), run.account, tmp_path / "a.xlsx") == len(child.instances)


def test_a_run_without_cases_has_an_empty_list(tmp_path):
    assert listed(log_of(run_of(tmp_path, [Advance(HOUR)])), Listing("a", "team")) == []


def test_an_export_has_all_listed_rows_in_their_order(run, tmp_path):
    log, listing = log_of(run, HasValue("@state", ("closed",))), Listing("t", "amount", is_descending=True)
    expected = listed(log, listing)
    assert export_cases(log, listing, run.account, tmp_path / "a.csv") == len(expected) > PAGE_ROWS
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    amounts = [(row["key"], Decimal(row["amount"]) if row["amount"] else None) for row in rows]
    assert amounts == [(row.label, row.values["amount"]) for row in expected]


def test_an_export_has_values_that_a_spreadsheet_understands(tmp_path):
    summer = FIRST + 60 * HOUR
    run = run_of(tmp_path, [step("007", "Take", FIRST, "=1+1"), step("007", "Ship", summer, "=1+1", "-2.5")])
    log = log_of(run, HasValue("team", ("=1+1",)))
    for name in ("a.csv", "a.xlsx"):
        export_cases(log, Listing("00"), run.account, tmp_path / name)
    [text] = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    cases, about = openpyxl.load_workbook(tmp_path / "a.xlsx").worksheets
    cells = {header.value: cell for header, cell in zip(*cases.rows, strict=True)}
    expected = {
        "key": ("007", "007"),
        "State": ("closed", "closed"),
        "Start (Europe/Berlin)": ("2026-03-27 21:00:00", datetime(2026, 3, 27, 21)),
        "End (Europe/Berlin)": ("2026-03-30 10:00:00", datetime(2026, 3, 30, 10)),
        "Duration (hours)": ("60", 60),
        "office_time (working hours)": ("1", 1),
        "in_time": ("violated", "violated"),
        "team": ("'=1+1", "=1+1"),
        "amount": ("-2.5", -2.5),
    }
    assert {header: (text[header], cells[header].value) for header in expected} == expected
    assert cells["team"].data_type == "s"
    lines = [line for (line,) in about.values]
    assert lines[1:4] == [
        "1 of 1 case of Order, as of 2026-03-30 10:00:00 Europe/Berlin.",
        "Filter: team is =1+1",
        "Search: '00'",
    ]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_export_replaces_only_an_earlier_export(tmp_path, suffix):
    run, path = run_of(tmp_path, random_orders(2)), tmp_path / f"cases{suffix}"
    export_cases(log_of(run), Listing(), run.account, path)
    check_outputs([(path, CASES)], run.project)
    export_instances(run.engine, path)
    with pytest.raises(InputError, match="something other than an export of cases"):
        check_outputs([(path, CASES)], run.project)


def test_a_closed_case_s_timeline_has_its_activities_and_leaves_out_the_time_for_which_it_was_kept(tmp_path):
    events = [step("a", activity, FIRST + hours * HOUR) for hours, activity in ((0, "Take"), (1, "Check"), (5, "Ship"))]
    run = run_of(tmp_path, [*events, Advance(timedelta(days=40))])
    [instance] = log_of(run).instances
    lanes = LaneSource(run).lanes(reference_to(instance), Viewport())
    assert [lane.name for lane in lanes.lanes if lane.topic is Topic.EVENTS] == ["Take", "Check", "Ship"]
    assert lanes.summary == "Violated: in_time. Closed after 5 h."
    assert lanes.fitted.end < FIRST + 6 * HOUR < instance.ended < lanes.extent.end
    steps, total = CaseSteps(instance.number).answer(log_of(run))
    assert [(row.name, row.since_previous) for row in steps] == [("Take", None), ("Check", HOUR), ("Ship", 4 * HOUR)]
    assert total == 3
