"""In the real window, the figures of an imported project follow its filter, its limit and its logs."""

from datetime import datetime, timedelta

import pytest
from lxml import html
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.commands import bamstudio
from tests.support.logs_in_window import load, tiles


@pytest.fixture
def desk(tmp_path):
    """Import a ticket a day for 20 days. The odd ones are South's and take 5 h, and the last is still open."""
    lines = ["ticket,activity,time,team"]
    for day in range(20):
        start, (team, hours) = datetime(2026, 1, 1 + day, 9), [("North", 1), ("South", 5)][day % 2]
        lines.append(f"T{day},Opened,{start},{team}")
        lines += [f"T{day},Closed,{start + timedelta(hours=hours)},{team}"] * (day < 19)
    (log := tmp_path / "january.csv").write_text("\n".join(lines))
    options = "--end", "Closed", "--within", "Closed", "PT4H", "Opened"
    assert bamstudio("import", log, "-o", tmp_path / "desk", *options).exit_code == 0
    return tmp_path / "desk"


def test_the_last_7_days_narrow_every_tile_chart_and_list_and_the_report(user, desk, tmp_path):
    user.open(desk)
    assert tiles(user)["Closed in time"] == "52.6%"
    mode = user.window.modes.dashboard
    rule, *_, trend, split, at_risk, _ = mode.board.cards
    assert (rule.view.range.text(), rule.view.remarks.text()) == ("not always kept", "10 of 19")

    user.press("Ctrl+Shift+L")
    user.settle()
    QTest.keyClick(mode.filter_bar.popup.focusWidget(), Qt.Key.Key_Return)
    user.click_button("7 days", mode.filter_bar.popup)
    user.wait(user.window.isActiveWindow)
    shown = tiles(user)
    assert [shown[title] for title in ("Closed in time", "Cases", "Closed missed")] == ["50%", "7", "3"]
    assert {card.covers.text() for card in mode.board.cards} == {"7 of 20 cases"}
    assert list(trend.view.series.labels) == [f"2026-01-{day}" for day in range(14, 21)]
    assert list(map(split.view.series.described, (0, 1))) == ["South: 0% (0 of 3)", "North: 100% (3 of 3)"]
    assert [row[0] for row in at_risk.view.rows] == ["T19"]

    user.with_file(lambda: user.click_button("Save as a report…"), tmp_path / "week")
    user.wait((tmp_path / "week.html").exists)
    page = html.parse(tmp_path / "week.html")
    data, _, words = (fact.text_content() for fact in page.xpath("//dd"))
    assert (data, words) == ("january.csv", "Case: started in the last 7 d. That leaves 7 of 20 cases.")
    assert page.xpath("//section[starts-with(h2, 'Violations')]//tbody/tr/td[1]/text()") == ["T13", "T15", "T17"]
    assert "7 cases, 1 open." in page.xpath("string(//div[@class='map'])")

    user.click(rule.view)
    user.settle()
    states = {row.label: row.values["@state"] for row in user.window.modes.explore.cases.table.rows}
    assert states == {f"T{day}": "closed" for day in range(13, 19)} | {"T19": "open"}


def test_no_old_figure_stands_unmarked_beside_a_new_limit_and_a_new_log_is_kept(user, open_window, desk, tmp_path):
    user.open(desk)
    assert tiles(user)["Closed in time"] == "52.6%"
    mode, seen = user.window.modes.dashboard, set()

    def look():
        card = mode.board.cards[0]
        if 'value="PT6H"' in user.text and card.view:
            seen.add((card.view.value.text(), not card.staleness.isHidden()))

    user.window.simulation.updated.connect(look)
    user.fill(mode.parameters.field, "6 h")
    user.press("Return")
    user.wait(lambda: ("100%", False) in seen)
    assert (("52.6%", True) in seen, ("52.6%", False) in seen) == (True, False)

    (later := tmp_path / "february.csv").write_text("ticket,activity,time,team\nT19,Closed,2026-02-01 09:00,South")
    load(user, "Add it to the project", later)
    assert tiles(user)["Closed missed"] == "1"
    user.press("Ctrl+S")
    again = open_window()
    again.open(desk)
    shown = tiles(again)
    assert [shown[title] for title in ("Cases", "Open cases", "Closed missed")] == ["20", "0", "1"]
