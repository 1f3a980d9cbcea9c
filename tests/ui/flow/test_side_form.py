import pytest
from PySide6.QtWidgets import QApplication, QStyle, QStyleOptionComboBox

from bamstudio.editing.edit import Place
from bamstudio.ui.kit.picker import Picker
from tests.support.canvas_driver import CanvasDriver
from tests.support.folders import ROOT


@pytest.mark.parametrize("name", ["api-traffic", "atm", "card-fraud", "cold-chain", "orders", "service-desk"])
def test_no_form_is_wider_than_its_place_beside_the_canvas(user, name):
    user.open(ROOT / "models" / name)
    canvas = CanvasDriver(user)
    canvas.press("Alt+3")
    form, too_wide = canvas.tab.form, {}
    for element in list(canvas.scene.nodes):
        user.session.select(Place.of(element.owner))
        form.form.rare.open()
        QApplication.processEvents()
        if (needed := form.widget().minimumSizeHint().width()) > form.viewport().width():
            too_wide[element.id] = needed
    assert too_wide == {}


def test_the_bar_has_the_help_of_the_field_that_is_being_edited(user, canvas):
    canvas.click(canvas.node("faults"))
    canvas.press("Return")
    assert canvas.tab.hint.text().startswith(user.editor("Name").slot.help)
    canvas.press("Return")
    assert (canvas.view.hasFocus(), canvas.tab.hint.text()[:9]) == (True, "A appends")


def test_enter_leaves_a_rules_blank_once_it_is_right_and_escape_once_nothing_is_typed(user, canvas):
    canvas.click(canvas.handle("repaired"))
    canvas.search("heartbeat")
    canvas.type("soon")
    canvas.press("Return")
    assert not canvas.view.hasFocus()
    canvas.type("2 h")
    canvas.press("Return")
    assert (canvas.view.hasFocus(), user.problems) == (True, [])
    canvas.press("Ctrl+Z", "Ctrl+Z")
    canvas.click(canvas.handle("repaired"))
    canvas.search("heartbeat")
    canvas.type("2")
    canvas.press("Esc")
    assert not canvas.view.hasFocus()
    canvas.press("Esc")
    assert canvas.view.hasFocus()


def test_enter_leaves_an_unfinished_condition_once_it_is_filled_in(user, canvas):
    canvas.click(canvas.handle("faults"))
    canvas.search("trigger above…")
    canvas.type("7")
    canvas.press("Return")
    assert ('expression="faults gt 7"' in user.text, canvas.view.hasFocus()) == (True, True)


def test_the_canvas_has_the_keyboard_after_undoing_what_the_form_was_about(user, canvas):
    canvas.click(canvas.node("faults"))
    canvas.press("F2")
    canvas.type("breakdowns")
    canvas.press("Return", "Shift+A")
    canvas.search("kpi")
    canvas.type("x")
    for _ in range(3):
        canvas.press("Ctrl+Z")
        assert canvas.view.hasFocus() or canvas.tab.form.focused
    assert user.text == user.window.session.model.path.read_text()
    canvas.press("Esc")
    assert canvas.view.hasFocus()


def test_the_definition_of_a_kpi_is_shown_in_full_in_a_small_window(user, canvas):
    user.window.resize(1366, 768)
    canvas.press("Shift+A")
    canvas.search("kpi")
    user.settle()
    (picker,) = (box for box in canvas.tab.form.widget().findChildren(Picker) if box.accessibleName() == "Definition")
    option = QStyleOptionComboBox()
    picker.initStyleOption(option)
    room = picker.style().subControlRect(QStyle.CC_ComboBox, option, QStyle.SC_ComboBoxEditField, picker).width()
    assert picker.currentText() == "Aggregate of instances"
    assert picker.fontMetrics().horizontalAdvance(picker.currentText()) <= room
