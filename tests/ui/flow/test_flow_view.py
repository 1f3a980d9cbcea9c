import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests.benchmarks.large_model import write_large_model
from tests.support.driver import LEFT


@pytest.fixture
def view(user, example):
    user.open(example)
    user.press("Alt+3")
    return user.mode.flow.view


def shown(view):
    return {element.id for element in view.drawn.nodes}


def test_the_canvas_shows_the_whole_model_whatever_is_selected(user, view):
    user.press("Alt+0")
    user.go_to("cash is low")
    assert shown(view) >= {"refilled", "cash", "cash_is_low", "downtime"}
    assert "cash is below 2,000" in user.hover("cash_is_low")


def test_the_bottom_tab_is_drawn_on_first_opening_and_follows_the_selection(user, example):
    user.open(example)
    user.go_to("faults")
    user.click_tab(user.mode.below, "Flow")
    view = user.mode.below.flow.view
    assert shown(view) >= {"broke_down", "faults"}
    assert "cash" not in shown(view)
    faults = next(node for element, node in view.drawn.nodes.items() if element.id == "faults")
    assert view.visible_area.contains(faults.area)
    user.press("Alt+2")
    user.go_to("cash is low")
    assert shown(view) == {"refilled", "paid_out", "cash", "cash_is_low", "send_the_van"}
    cash = next(node for element, node in view.drawn.nodes.items() if element.id == "cash")
    position = view.viewport().mapTo(user.window, view.mapFromScene(cash.area.center()))
    QTest.mouseDClick(user.window.windowHandle(), LEFT, pos=position)
    assert (user.mode.form.isVisible(), user.editor("Id").control.text()) == (True, "cash")


def test_zoom_buttons(user, view):
    user.click_button("Fit")
    fitted = view.zoom
    user.click_button("Zoom in")
    assert view.zoom > fitted
    user.click_button("Zoom out")
    user.click_button("Zoom out")
    assert view.zoom < fitted


def test_search(user, view):
    user.fill(user.mode.flow.search, "PIN")
    assert {each.id for each, node in view.drawn.nodes.items() if not node.is_faded} == {
        "pin_refused",
        "wrong_pins",
        "pin_is_guessed",
    }
    user.press("Return", "Return")
    assert user.session.element.id == "pin_refused"


def test_export(user, view, example):
    user.with_file(lambda: user.menu("File", "Export the Flow"), example.with_name("flow"))
    assert "downtime" in example.with_name("flow.svg").read_text()


def test_a_large_flow_arrives_later(user, tmp_path):
    user.open(write_large_model(tmp_path))
    user.press("Alt+3")
    view = user.mode.flow.view
    assert view.drawn is None
    user.wait(lambda: view.drawn)
    assert len(view.drawn.nodes) > 1000


def test_zooming_in_beside_a_narrow_drawing_does_not_lose_it(user, tmp_path):
    user.open(write_large_model(tmp_path))
    user.press("Alt+3")
    view = user.mode.flow.view
    user.wait(lambda: view.drawn)
    user.click_button("Fit")
    assert view.visible_area.contains(view.drawn.contents_rect)
    for _ in range(15):
        view.zoom_by(1, QPoint(20, 200))
        assert view.visible_area.intersects(view.drawn.contents_rect)


def test_an_export_does_not_replace_a_file_unasked(user, example):
    drawing = example.with_name("machine.svg")
    before = drawing.read_bytes()
    user.open(example)
    user.with_file(lambda: user.menu("File", "Export the Flow"), drawing.with_suffix(""))
    assert drawing.read_bytes() == before
    assert "exists already" in user.window.banner.text
