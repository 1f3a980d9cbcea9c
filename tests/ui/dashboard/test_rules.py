"""The gadgets of rules in the window."""

import shutil

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from tests.support.driver import LEFT
from tests.support.folders import ROOT
from tests.support.promised_cases import NEVER, REPLY, as_log, ticket
from tests.support.summaries import write_summarised

TICKETS = [
    *(event for number in range(14) for event in ticket(f"s{number}", f"small{number:02}", "F", 1, "U")),
    *ticket("late", "big", "F", 20, "U"),
    *ticket("withdrawn", "big", "F", "C"),
    *ticket("close", "big", 12, "F"),
]


@pytest.fixture
def mode(user, tmp_path):
    as_log(tmp_path, TICKETS)
    user.open(write_summarised(tmp_path, members=[REPLY, NEVER]))
    user.press("Ctrl+3")
    user.settle()
    user.click_button("Replay log.jsonl")
    simulation = user.window.simulation
    user.wait(lambda: simulation.snapshot.event_count == len(TICKETS) and not simulation.is_playing)
    user.settle()
    return user.window.modes.dashboard


def card(mode, title):
    found = next(card for card in mode.board.cards if card.title.text() == title)
    mode.board.page.ensureWidgetVisible(found)
    return found


def test_a_tile_a_case_at_risk_and_the_bar_of_the_rest_lead_on(user, mode):
    tile = card(mode, "Reply")
    assert (tile.view.value.text(), tile.view.remarks.text()) == ("93.3%", "14 of 15 · 1 cancelled")
    user.click(tile.view)
    user.settle()
    cases = user.window.modes.explore.cases
    assert (cases.isVisible(), len(cases.table.rows)) == (True, 17)
    user.press("Ctrl+3")
    user.settle()
    user.click_row(card(mode, "Cases at risk").view, 0)
    user.settle()
    assert (cases.panel.isVisible(), user.window.simulation.view.instance.label) == (True, "close")
    user.press("Ctrl+3")
    user.settle()
    chart = card(mode, "Reply: share kept by text").view
    assert chart.series.labels[::12] == ["big", "other"]
    QTest.mouseClick(
        chart.viewport(), LEFT, pos=chart.mapFromScene(chart.getViewBox().mapViewToScene(QPointF(12, 0.5)))
    )
    user.settle()
    assert mode.board.details.view.rows[0] == ["big", "0% (0 of 1 · 1 cancelled)"]
    user.click_row(mode.board.details.view, 0)
    user.settle()
    assert (tile.view.value.text(), tile.covers.text()) == ("0%", "3 of 17 cases")


def test_the_panel_shows_a_rule_in_each_way(user, mode):
    user.click_button("Add a gadget")
    pickers, titles = mode.arranger.panel.pickers, []
    for picker, choice in (
        ("Data", "Alerts, all rules and KPIs"),
        ("Shown as", "Table of all rules"),
        ("Data", "reply"),
        ("Shown as", "Cases at risk"),
        ("Shown as", "Its cases"),
        ("Shown as", "Trend by day, week or month"),
        ("Group by", "week started"),
        ("Shown as", "Share kept, by a dimension"),
        ("Measure", "reply: share of rounds kept"),
        ("Group by", "never: verdict"),
    ):
        user.pick(pickers[picker], choice)
        user.settle()
        titles.append(mode.board.cards[-1].title.text())
    assert titles == [
        "Alerts",
        "Rules",
        "Reply",
        "Reply: cases at risk",
        "Reply: cases",
        "Reply: share kept by day started",
        "Reply: share kept by week started",
        "Reply: share kept by text",
        "Reply: share of rounds kept by text",
        "Reply: share of rounds kept by never: verdict",
    ]


def test_the_foot_words_a_limit_as_working_time(user, tmp_path):
    user.open(shutil.copytree(ROOT / "models/service-desk", tmp_path / "desk"))
    user.press("Ctrl+3")
    user.settle()
    parameters = user.window.modes.dashboard.parameters
    user.pick(parameters.picker, "urgent solution")
    assert parameters.field.text() == "1 working day"
