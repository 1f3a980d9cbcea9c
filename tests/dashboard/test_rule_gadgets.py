"""The gadgets of rules and the charts of shares, in a report and as figures."""

from datetime import timedelta
from decimal import Decimal

import pytest
from lxml import html

from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.dashboard.layouts import automatic_layout
from bamstudio.dashboard.selection import selection_of
from bamstudio.dashboard.shares import PERCENT
from bamstudio.events.event import Event
from bamstudio.explore.filters import CaseFilter, StartedWithin
from bamstudio.explore.queries import CaseLogs
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import load_project
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.validation.validator import require_valid
from tests.support import models as m
from tests.support import summaries as s
from tests.support.commands import bamstudio, refusal
from tests.support.promised_cases import NEVER, REPLY, START, as_log, ticket

NOW = START + timedelta(minutes=30)
TICKETS = [
    *ticket("kept", "north", "F", 5, "U", 9, "X"),
    *ticket("late", "north", "F", "X", 20, "U", "F", 1, "U", "X"),
    *ticket("withdrawn", "north", "F", 1, "C"),
    *ticket("paused", "south", "F", 2, "P"),
    *ticket("fresh", "south", 29, "F"),
    *ticket("<b>close</b>", "south", 22, "F"),
    *ticket("overdue", "south", "F"),
]


def builder_after(folder, events, *parts, members=(REPLY, NEVER), until=NOW):
    project = require_valid(load_project(s.write_summarised(folder, *parts, members=members)))
    engine = Engine(project, EngineOptions(records_steps=True))
    for event in sorted(events, key=lambda event: event.time):
        engine.send(event)
    engine.advance(until)
    builder = FigureBuilder(engine)

    def figure(gadget, *conditions):
        return builder.figures([gadget], [], 0, selection_of(CaseLogs(engine).log(CaseFilter("", conditions))))[0]

    return engine, figure


def first_column(figure):
    return [row[0] for row in figure.content.rows]


def test_a_tile_has_the_share_kept_with_all_its_counts_and_leads_to_the_violated_first(tmp_path):
    _, figure = builder_after(tmp_path, TICKETS)
    title, tile, note, *_ = figure(Gadget("tile", rule="reply"))
    assert (title, tile.scale.text(tile.value), tile.remarks) == ("Reply", "33.3%", "1 of 3 · 1 cancelled")
    assert (note, tile.change) == ("2 violated · 3 pending", "rounds: 50% (2 of 4 · 1 cancelled)")
    assert figure(Gadget("tile", rule="never")).content.remarks == "5 of 7"
    cases = figure(Gadget("instances", rule="reply"))
    assert first_column(cases) == ["overdue", "late", "<b>close</b>", "fresh", "paused", "withdrawn", "kept"]
    assert cases.content.header[:5] == ["key", "state", "verdict", "violations", "elapsed"]
    assert figure(Gadget("rules")).content.rows == [
        ["reply", "33.3%", 1, 2, 3, 1, "not always kept"],
        ["never", "71.4%", 5, 2, 0, 0, "not always kept"],
    ]


@pytest.mark.parametrize(
    ("target", "tickets", "value", "standing"),
    [
        ("0.7", TICKETS, "71.4%", "on target · target 70%"),
        ("0.75", TICKETS, "71.4%", "below target · target 75%"),
        ("0.714", TICKETS, "71.43%", "on target · target 71.4%"),
        ("1", ticket("a", "north", "F"), "100%", "on target · target 100%"),
        ("", ticket("a", "north", "F"), "100%", "always kept"),
        ("0.9", [], "", "target 90%"),
    ],
)
def test_a_rule_is_judged_against_its_target(tmp_path, target, tickets, value, standing):
    rule = NEVER.replace('id="never"', f'id="never" target="{target}"')
    tile = builder_after(tmp_path, tickets, members=[rule])[1](Gadget("tile", rule="never")).content
    assert (tile.scale.text(tile.value), tile.standing) == (value, standing)


def test_a_share_is_never_rounded_to_all_or_none():
    shown = [PERCENT.text(Decimal(share)) for share in ("0.99996", "0.00004", "1", "0", "0.50004")]
    assert shown == ["99.996%", "0.004%", "100%", "0%", "50%"]


def test_cases_at_risk_are_the_open_rounds_with_the_soonest_first(tmp_path):
    engine, figure = builder_after(tmp_path, TICKETS)
    risks, minute = figure(Gadget("at-risk", rule="reply")), timedelta(minutes=1)
    assert risks.content.rows == [
        ["<b>close</b>", "▲ past its warning", 2 * minute, NOW + 2 * minute],
        ["fresh", "running", 9 * minute, NOW + 9 * minute],
        ["paused", "paused", 8 * minute, None],
    ]
    assert risks.note == "3 open · 1 past the warning"
    assert first_column(figure(risks.content.steps[1].gadget)) == ["fresh"]
    checkpoint = engine.checkpoint()
    engine.send(Event("Step", NOW, {"id": "paused", "n": 0}))
    engine.advance(NOW + 3 * minute)
    assert first_column(figure(Gadget("at-risk"))) == ["paused", "fresh"]
    checkpoint.restore()
    assert figure(Gadget("at-risk", rule="reply")) == risks


def test_a_heartbeat_is_at_risk_only_while_its_instance_is_active(tmp_path):
    beat = m.rule("heartbeat", "beat", m.role("on", "step"), every=m.minutes(45))
    events = [*ticket("a", "t", 5, "F"), *ticket("b", "t"), *ticket("c", "t"), Event("Close", NOW, {"id": "c"})]
    _, figure = builder_after(tmp_path, events, members=[beat, REPLY])
    assert [(row[0], row[-1]) for row in figure(Gadget("at-risk", rule="beat")).content.rows] == [
        ("b", START + timedelta(minutes=45)),
        ("a", START + timedelta(minutes=50)),
    ]
    assert figure(Gadget("at-risk")).content.header == ["Thing", "rule", "state", "time left", "due"]


def test_time_left_under_a_calendar_is_worded_as_working_time(tmp_path):
    slow = m.rule("promise", "slow", m.role("until", "close"), within="duration('PT40H')", calendar="Office")
    _, figure = builder_after(tmp_path, ticket("a", "t"), m.calendar(), members=[slow])
    assert figure(Gadget("at-risk", rule="slow")).content.rows == [
        ["a", "running", "39 h 30 min of working time", START + timedelta(days=4, hours=8)]
    ]


def test_a_rule_without_time_lists_its_latest_violations(tmp_path):
    _, figure = builder_after(tmp_path, [*TICKETS, Event("Step", NOW, {"id": "kept", "part": "X"})])
    assert figure(Gadget("at-risk", rule="never")).content.rows == [
        ["kept", NOW, 2],
        ["late", START + timedelta(minutes=21), 2],
    ]


def test_a_period_narrows_the_figures_of_a_rule_and_leaves_the_engines_counts_alone(tmp_path):
    later = Event("Open", NOW, {"id": "new"}), Event("Step", NOW, {"id": "new", "part": "F"})
    engine, figure = builder_after(tmp_path, [*TICKETS, *later])
    assert figure(Gadget("tile", rule="reply"), StartedWithin(timedelta(minutes=5))).note == "0 violated · 1 pending"
    assert first_column(figure(Gadget("at-risk", rule="reply"), StartedWithin(timedelta(minutes=5)))) == ["new"]
    assert engine.verdicts.read_all(NOW)["reply"] == {"met": 1, "violated": 2, "pending": 4, "cancelled": 1}


def test_a_rule_alone_gets_a_useful_dashboard_and_report(tmp_path):
    team = m.metric("team", "string", "open/extendedData/text")
    model = s.write_summarised(tmp_path, members=[REPLY, team])
    layout = automatic_layout(load_project(model))
    assert ("reply/share_kept", "team") in [(gadget.measure, gadget.by) for gadget in layout]
    report = tmp_path / "report.html"
    assert (
        bamstudio("run", model, as_log(tmp_path, TICKETS), "--until", NOW.isoformat(), "--report", report).exit_code
        == 0
    )
    sections = {section.findtext("h2"): section for section in html.parse(report).xpath("//section")}
    assert "1 of 3 · 1 cancelled" in sections["Reply"].text_content()
    assert sections["Reply: cases at risk"].xpath(".//tbody/tr/td[1]/text()") == ["<b>close</b>", "fresh", "paused"]
    assert "north: 50% (1 of 2 · 1 cancelled)" in sections["Reply: share kept by team"].text_content()
    assert sections["Alerts"].xpath(".//tbody/tr/td[3]/text()")[0].startswith("Thing <b>close</b> may soon violate")


def test_a_rule_is_split_by_time_rather_than_by_a_status_that_the_model_sets(tmp_path):
    status = m.metric("status", "string", m.mapping("'done'", on="step"))
    layout = automatic_layout(load_project(m.write_model(tmp_path, m.thing(m.inbound("step"), status, NEVER))))
    assert Gadget("trend", rule="never") in layout
    assert "status" not in [gadget.by for gadget in layout]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("{show: tile, rule: repli}", "The model has no rule 'repli'. Did you mean 'reply'"),
        ("{show: bar, cube: Thing, by: answer/verdict}", "has no dimension 'answer/verdict'"),
        ("{show: at-risk, kpi: k}", "To show at-risk, name one rule"),
        ("{show: rules, rule: reply}", "To show rules, name no data"),
    ],
)
def test_a_layout_that_is_out_of_date_is_reported(tmp_path, entry, words):
    model = s.write_summarised(tmp_path, members=[REPLY])
    (tmp_path / "M.dashboard.yaml").write_text(f"gadgets: [{entry}]")
    assert words in bamstudio("validate", model).stdout
    assert words in refusal("run", model, as_log(tmp_path, TICKETS), "--report", tmp_path / "report.html")


SMALL_TEAMS = [
    *(event for number in range(14) for event in ticket(f"s{number}", f"small{number:02}", "F", number, "U")),
    *(event for number in range(20) for event in ticket(f"b{number}", "big", "F", 5 if number < 5 else 25, "U")),
]


def test_a_chart_of_a_share_has_the_groups_with_most_cases_their_counts_and_the_rest(tmp_path):
    _, figure = builder_after(tmp_path, SMALL_TEAMS)
    chart = figure(Gadget("bar", cube="Thing", measure="reply/share_kept", by="text"))
    series = chart.content
    assert [series.described(position) for position in (0, 1, 12)] == [
        "big: 25% (5 of 20)",
        "small00: 100% (1 of 1)",
        "other: 0% (0 of 3)",
    ]
    assert chart.note == "The 12 of 15 groups with the most cases. “other” has the rest: 3 cases."
    table = figure(series.steps[12].gadget).content
    assert (len(table.rows), table.rows[-1]) == (16, ["Total", "47.1% (16 of 34)"])


def test_a_chart_of_an_average_or_a_median_does_the_same_as_far_as_it_can(tmp_path):
    cube = s.cube(s.measure("middle", "median", "reply/elapsed"), s.dimension("team", "text"))
    _, figure = builder_after(tmp_path, SMALL_TEAMS, s.cubes(cube))
    means = figure(Gadget("bar", cube="Thing", measure="avg_reply/elapsed", by="text")).content
    assert [means.described(position) for position in (0, 12)] == ["big: 20 min (20 cases)", "other: 12 min (3 cases)"]
    medians = figure(Gadget("bar", cube="Cube", measure="middle", by="team"))
    assert (medians.content.labels[0], len(medians.content.labels)) == ("big", 12)
    assert medians.note.endswith("Not shown: 3 cases.")


def test_a_tile_says_how_many_instances_it_leaves_out(tmp_path):
    def kpi(name, value):
        return s.kpi(name, s.aggregate("bs:share", value, m.tag("bs:condition", expression="n = 1")))

    parts = s.kpis(kpi("of_some", "n"), kpi("of_all", "key"), s.kpi("mean", s.aggregate("avg", "n")))
    _, figure = builder_after(tmp_path, [*ticket("a", "t", "P"), *ticket("b", "t")], parts)
    tiles = [figure(Gadget("tile", kpi=name)) for name in ("of_some", "of_all", "mean")]
    assert [(tile.content.value, tile.note) for tile in tiles] == [
        (1, "1 instance left out"),
        (Decimal("0.5"), ""),
        (1, "1 instance left out"),
    ]
