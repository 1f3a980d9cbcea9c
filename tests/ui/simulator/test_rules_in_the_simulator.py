"""These tests reach the story of a rule by clicks in the window."""

import pytest

from tests.support.tickets import play_tickets


@pytest.fixture
def mode(user, tmp_path):
    return play_tickets(user, tmp_path)


def told(user, mode, title):
    user.wait(lambda: [line.text for line in mode.inspector.answer.remarks[:1]] == [title])
    return mode.inspector.answer.remarks


def test_an_alert_leads_to_the_story_and_a_line_of_it_to_its_event(user, mode):
    user.click_row(mode.instances.table, 2)
    user.click_tab(mode.results, "Alerts")
    user.click_row(mode.alerts, 1)
    lines = told(user, mode, "resolution is violated for T-101")
    assert mode.inspector.values.rows[0].text(0) == "Ticket T-101"
    user.click_row(mode.inspector.answer, next(row for row, line in enumerate(lines) if ": paused" in line.text))
    user.wait(lambda: "resolution: it pauses" in [line.text for line in mode.inspector.steps.remarks])
    user.click_tab(mode.results, "Flow")
    user.settle()
    [node] = (node for element, node in mode.flow.view.drawn.nodes.items() if element.id == "resolution")
    assert (node.mark.is_lit, node.mark.note) == (True, "pending")  # as of the pause, which came before the violation


def test_the_due_tab_and_the_verdict_lead_to_the_story(user, mode):
    user.click_tab(mode.results, "Due")
    assert [(row.what, row.time.hour, row.limit_time.hour) for row in mode.deadlines.rows] == [
        ("resolution: warning", 18, 20)
    ]
    user.click_row(mode.deadlines, 0)
    assert "reached at 2026-03-02 20:00:00" in told(user, mode, "resolution is pending for T-103")[-1].detail
    user.click_row(mode.instances.table, 1)
    user.wait(lambda: mode.inspector.values.rows[0].text(0) == "Ticket T-102")
    user.click_text(mode.inspector.values, "resolution")
    assert "kept by Resolved, after 45 min" in told(user, mode, "resolution is met for T-102")[4].text
