import pytest
from lxml import html
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from tests.support import logs_in_window
from tests.support.commands import bamstudio
from tests.support.driver import LEFT
from tests.support.folders import replace_in

LAYOUT = """version: 1
gadgets:
- {show: tile, kpi: machines_with_cash}
- {show: trend, kpi: payments_made}
- {show: pivot, cube: Takings}
- {show: bar, cube: Takings}
- {show: alerts}
"""


@pytest.fixture
def mode(user, example):
    return replayed(user, example)


def replayed(user, example):
    user.open(example)
    user.press("Ctrl+3")
    user.settle()
    user.click_button("Replay monday.jsonl")
    user.wait(lambda: user.window.simulation.snapshot.event_count == 1014 and not user.window.simulation.is_playing)
    user.settle()
    return user.window.modes.dashboard


def card(mode, title):
    found = next(each for each in mode.board.cards if each.title.text().startswith(title))
    mode.board.page.ensureWidgetVisible(found)
    return found


def listed(user):
    user.settle()
    cases = user.window.modes.explore.cases
    assert cases.isVisible()
    return [row.label for row in cases.table.rows]


def click_at(user, chart, x, y):
    QTest.mouseClick(chart.viewport(), LEFT, pos=chart.mapFromScene(chart.getViewBox().mapViewToScene(QPointF(x, y))))
    user.settle()


def chips(mode):
    return [chip.text for chip in mode.filter_bar.chips]


def test_tiles_are_live_and_lead_to_their_cases_as_alerts_do(user, mode):
    tile = card(mode, "Machines with cash").view
    assert (tile.value.text(), tile.remarks.text()) == ("80%", "4 of 5 · target 100%")
    assert card(mode, "Lowest cash").view.range.text() == "low"
    user.press("Ctrl+2")
    user.send("Refilled", machine="M3", cash=9000)
    user.press("Ctrl+3")
    user.settle()
    assert tile.value.text() == "100%"
    user.click(tile)
    assert listed(user) == ["M1", "M2", "M3", "M4", "M5"]
    user.press("Ctrl+3")
    user.settle()
    assert chips(mode) == ["counts in machines with cash"]
    alerts = card(mode, "Alerts").view
    user.click_row(alerts, 0)
    user.settle()
    assert user.window.modes.explore.cases.panel.isVisible()
    assert f"machine: {user.window.simulation.view.instance.label}" in alerts.rows[0][2].replace(" =", ":")


def test_a_row_a_bar_and_a_period_narrow_every_gadget(user, example):
    example.with_suffix(".dashboard.yaml").write_text(LAYOUT)
    mode = replayed(user, example)
    tile, trend, pivot, chart, alerts = mode.board.cards
    alert_count = len(alerts.view.rows)
    assert tile.view.change.text()
    user.click_row(pivot.view, 1)
    user.settle()
    assert (chips(mode), [row[0] for row in pivot.view.rows]) == (["place is Campus"], ["M3", "Total"])
    assert {each.covers.text() for each in mode.board.cards} == {"1 of 5 cases"}
    assert (tile.view.remarks.text(), tile.view.change.text()) == ("0 of 1 · target 100%", "")
    assert 0 < len(alerts.view.rows) < alert_count
    user.click_row(pivot.view, 1)
    assert listed(user) == ["M3"]

    user.press("Ctrl+3")
    user.click_button("Clear", mode.filter_bar)
    user.settle()
    click_at(user, chart.view, 0, 2)
    assert (len(chips(mode)), list(chart.view.series.labels)) == (1, ["M5"])
    user.pick(trend.grain, "by month")
    user.settle()
    assert (trend.title.text(), len(trend.view.hollow.data)) == ("Payments made by month started", 1)
    click_at(user, trend.view, 0, 2)
    assert (chips(mode)[1], trend.covers.text()) == ("started from 2026-03-01 to 2026-03-31", "1 of 5 cases")
    user.click(trend.cases)
    assert listed(user) == ["M5"]


def test_a_gadget_is_added_saved_renamed_and_undone(user, mode, example):
    count = len(mode.board.cards)
    user.click_button("Add a gadget")
    user.pick(mode.arranger.panel.pickers["Data"], "payments made")
    user.pick(mode.arranger.panel.pickers["Shown as"], "Line over time")
    user.click_button("Move earlier")
    user.click_button("Done")
    user.settle()
    assert mode.board.cards[count - 1].view.series.values[-1] == 311
    user.press("Ctrl+1")
    user.go_to("payments made")
    user.set("Id", "withdrawals")
    user.press("Ctrl+S")
    assert "{show: line, kpi: withdrawals" in example.with_suffix(".dashboard.yaml").read_text()
    assert bamstudio("test", example.parent).exit_code == 0
    user.press("Ctrl+3")
    user.settle()
    assert all(each.figure.content for each in mode.board.cards)
    user.click_button("Automatic layout")
    assert len(mode.board.cards) == count
    user.press("Ctrl+Z")
    assert len(mode.board.cards) == count + 1


def test_the_report_has_what_the_window_shows(user, mode, tmp_path):
    user.with_file(lambda: user.click_button("Save as a report…"), tmp_path / "for the boss")
    user.settle()
    titles = html.parse(tmp_path / "for the boss.html").xpath("//h2/text()")
    assert titles == [*(each.title.text() for each in mode.board.cards), "Process map of Machine"]


def test_a_diagram_shows_the_chosen_instance_and_links_to_another(user, example):
    link = '<setDiagramLink targetContext="Fleet"><shapeSet ref="cassette"/></setDiagramLink></actions>'
    fleet = '<visualization context="Fleet"><svgDocument><import location="machine.svg"/></svgDocument></visualization>'
    replace_in(example, "</actions>", link)
    replace_in(example, "</visualModel>", f"{fleet}</visualModel>")
    user.open(example)
    user.press("Ctrl+2")
    for machine, cash in (("A", 9000), ("B", 10)):
        user.send("Refilled", machine=machine, cash=cash)
    user.press("Ctrl+3")
    user.settle()
    drawn = next(each for each in user.window.modes.dashboard.board.cards if each.gadget.show == "diagram")
    user.pick(drawn.instance, "B")
    user.settle()
    corner = drawn.view.area_of("cassette").topLeft().toPoint() + QPoint(12, 12)
    assert drawn.view.grab().toImage().pixelColor(corner).name() == "#e0484e"
    QTest.mouseClick(drawn.view, LEFT, pos=corner)
    user.settle()
    assert drawn.title.text() == "Fleet"


def test_a_kpi_a_cube_and_a_diagram_are_made_in_forms(user, example):
    text = example.read_text()
    example.write_text(text[: text.index("  <kpiModel")].replace(' xmlns:bs="urn:bamstudio:1"', "") + "</mm:monitor>")
    example.with_name("alerts.scenario.yaml").unlink()  # It names the KPIs that were cut out.
    user.open(example)
    user.go_to("downtime")
    user.menu("Add", "KPI")
    assert (user.problems, user.form.summary.text()) == (
        [],
        "The average of downtime over the instances of Machine in which it has started.",
    )
    user.select("Value", "cash")
    user.select("Function", "Share that meets a condition")
    user.enter("Condition")
    user.complete("pay", "payments")
    user.type(" > 0")
    user.add_row("Filters", "Filter on a value")
    user.select("Only where", "place")
    user.select("Test", "is not empty")
    user.click_button("Add range")
    user.set("Up to", "2")
    assert user.problems == []

    user.menu("Add", "Cube")
    user.click_button("Add measure")
    user.click_button("Add dimension")
    user.select("Value", "place", 1)
    assert user.problems == []

    user.menu("Add", "Diagram")
    user.with_file(lambda: user.click_button("Choose…"), example.with_name("machine.svg"))
    user.click_button("Add shape set")
    for shape in ("cassette", "slot", "cassette"):
        picture = user.editor("Shapes").picture
        QTest.mouseClick(picture, LEFT, pos=picture.area_of(shape).center().toPoint())
    user.add_row("Actions", "Colour shapes")
    assert (user.problems, user.editor("Shapes").control.text()) == ([], "slot")

    user.press("F5")
    user.window.simulation.set_speed(None)
    user.wait(lambda: user.window.simulation.snapshot.event_count == 1014)
    user.press("Ctrl+3")
    user.wait(lambda: all(each.figure and each.figure.content for each in user.window.modes.dashboard.board.cards))
    assert card(user.window.modes.dashboard, "New KPI").view.remarks.text() == "5 of 5"


def test_a_typed_title_is_saved_at_once_and_moves_with_its_gadget(user, mode, example):
    user.click_button("Change this gadget")
    user.fill(mode.arranger.panel.title, "Emptiest")
    user.press("Ctrl+S")
    assert "title: Emptiest" in example.with_suffix(".dashboard.yaml").read_text()
    user.type("!")
    user.click_button("Move later")
    user.settle()
    assert mode.board.cards[1].title.text() == "Emptiest!"


def test_a_query_gadget_is_added_edited_and_kept(user, mode, example):
    user.click_button("Add a gadget")
    user.pick(mode.arranger.panel.pickers["Data"], "SQL on a service's store")
    user.fill(mode.arranger.panel.query, "SELECT 'a', 2 ")
    user.pick(mode.arranger.panel.pickers["Shown as"], "Table")
    user.click_button("Move earlier")
    user.settle()
    assert (mode.arranger.gadgets[-2].show, mode.arranger.gadgets[-2].query) == ("pivot", "SELECT 'a', 2 ")
    assert "only a running service" in mode.board.cards[-2].figure.note
    assert not mode.arranger.panel.pickers["Measure"].isVisible()
    user.press("Ctrl+S")
    assert "SELECT" in example.with_suffix(".dashboard.yaml").read_text()


def test_a_bad_log_does_not_take_the_place_of_the_run(user, mode, tmp_path):
    simulation, log = user.window.simulation, tmp_path / "next.jsonl"
    good = '{"type": "Refilled", "time": "2026-04-01T09:00:00Z", "data": {"machine": "A", "cash": 1}}\n'

    def load(text):
        log.write_text(text)
        logs_in_window.load(user, "Show it on its own", log)
        user.wait(lambda: not simulation.is_playing)
        user.settle()

    for text, reason in (("", "no events"), (good.replace("Refilled", "Other"), "takes none"), (good + "{", ":2")):
        load(text)
        assert simulation.snapshot.event_count == 1014
        assert reason in user.window.banner.text
    user.click_button("Load it anyway")
    user.wait(lambda: simulation.snapshot.failure_count == 1 and not simulation.is_playing)
    load(good * 3)
    assert (simulation.snapshot.event_count, user.window.banner.text) == (3, "")


def test_a_length_of_time_is_typed_as_it_is_shown(user, example):
    user.open(example)
    user.menu("Add", "Parameter")
    user.select("Type", "duration")
    for typed, written, shown in (
        ("2 h", "PT2H", "2 h"),
        ("PT90M", "PT90M", "1 h 30 min"),
        ("1h 5s", "PT1H5S", "PT1H5S"),
    ):
        user.set("Value", typed)
        assert (user.problems, user.editor("Value").control.text()) == ([], typed)
        user.press("Ctrl+S", "Tab")
        user.session.refresh()
        assert f'value="{written}"' in example.read_text()
        assert user.editor("Value").control.text() == shown
    user.go_to("time out of order")
    user.set("Target", "45 min")
    assert user.problems == []
    assert 'value="PT45M"' in user.text
