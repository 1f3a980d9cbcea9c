from PySide6.QtTest import QTest

from tests.support.driver import LEFT


def shown(user):
    return {element.id for element in user.mode.flow.scene.nodes}


def test_the_flow_is_around_the_selection_until_all_is_asked_for(user, example):
    user.open(example)
    user.go_to("cash is low")
    user.click_tab(user.mode.tabs, "Monitoring Flow")
    assert shown(user) == {"refilled", "paid_out", "cash", "cash_is_low", "send_the_van"}
    user.click(user.mode.flow.whole)
    assert "downtime" in shown(user)


def test_a_click_on_a_node_selects_it_and_a_double_click_opens_its_form(user, example):
    user.open(example)
    user.press("Alt+3")
    canvas = user.mode.flow.canvas
    node = next(node for element, node in user.mode.flow.scene.nodes.items() if element.id == "faults")
    position = canvas.mapFromScene(node.area.center())
    QTest.mouseClick(canvas.viewport(), LEFT, pos=position)
    assert user.mode.navigator.currentItem().text(0) == "faults"
    QTest.mouseDClick(canvas.viewport(), LEFT, pos=position)
    assert user.mode.form.isVisible()
    assert user.editor("Id").control.text() == "faults"


def test_zoom_buttons(user, example):
    user.open(example)
    user.press("Alt+3")
    canvas = user.mode.flow.canvas
    user.click_button("Fit")
    fitted = canvas.zoom
    user.click_button("Zoom in")
    assert canvas.zoom > fitted
    user.click_button("Zoom out")
    user.click_button("Zoom out")
    assert canvas.zoom < fitted
