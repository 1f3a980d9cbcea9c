import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from bamstudio.editing.edit import Place
from tests.support.driver import LEFT
from tests.support.folders import ROOT


@pytest.fixture(autouse=True)
def _opened(user, example):
    user.open(example)


def siblings(user, name):
    return [item.text(0) for item in user.item(name).parent().items]


def test_the_filter_narrows_the_navigator(user):
    user.press("Ctrl+Shift+F")
    user.type("stuck")
    assert siblings(user, "card is stuck") == ["card is stuck"]
    assert siblings(user, "Stuck_Card") == ["Stuck_Card"]
    user.press("Return")
    assert user.session.element.id == "card_is_stuck"
    user.fill(user.mode.filter, "")
    assert len(siblings(user, "card is stuck")) == 3


def test_dragging_and_keys_reorder(user, example):
    tree = user.mode.navigator
    start, end = (tree.visualItemRect(user.item(name)).center() for name in ("refilled", "card returned"))
    QTest.mousePress(tree.viewport(), LEFT, pos=start)
    QTest.mouseMove(tree.viewport(), end - QPoint(0, 2))
    QTest.mouseRelease(tree.viewport(), LEFT, pos=end)
    assert siblings(user, "refilled")[:3] == ["card inserted", "card returned", "refilled"]
    user.press("Alt+Up", "Alt+Up")
    assert user.text == example.read_text()


def test_deleting_lists_the_users_and_offers_undo(user, example):
    user.go_to("card")
    user.press("Del")
    assert user.window.banner.text == "Deleted card, which is still used by block the card, check the slot."
    user.click_button("Undo", user.window.banner)
    assert (user.text, user.window.banner.text) == (example.read_text(), "")


def test_delete_and_cut_reach_only_what_the_user_chose(user, example):
    user.go_to("Stopwatches")
    user.press("Del", "Ctrl+X")
    user.go_to("cash")
    user.editor("Type").setFocus()
    user.press("Del", "Ctrl+X", "Ctrl+2", "Ctrl+X", "Ctrl+1")
    assert user.text == example.read_text()
    user.go_to("downtime")
    user.press("Del", "Del", "Del")
    assert ("<stopwatch" in user.text, "<counter" in user.text) == (False, True)


def test_the_clipboard_is_for_text_in_a_field_and_for_elements_elsewhere(user):
    user.go_to("faults")
    user.press("Ctrl+X")
    assert "faults" not in siblings(user, "payments")
    user.go_to("payments")
    user.press("Ctrl+V", "Ctrl+D")
    assert siblings(user, "payments") == ["payments", "faults", "faults copy", "wrong PINs"]
    user.enter("Name")
    user.press("Ctrl+A")
    user.menu("Edit", "Copy")
    user.enter("Description")
    user.menu("Edit", "Paste")
    assert "<description>faults copy</description>" in user.text


def test_definitions_usages_and_the_way_back(user):
    user.go_to("total paid")
    user.enter("Set to")
    user.press("F12")
    assert (user.session.element.id, user.session.place.file.name) == ("amount", "events.cbe")
    user.press("Shift+F12")
    assert [each.element.owner.id for each in user.mode.below.usages.rows] == ["cash", "total_paid"]
    user.click_row(user.mode.below.usages, 0)
    assert user.editor("Set to", 1).hasFocus()
    user.press("Alt+Left", "Alt+Left")
    assert user.session.element.id == "total_paid"
    user.press("Alt+Right")
    assert user.session.element.id == "Paid_Out"


def test_the_xml_tab_and_the_tree_follow_each_other(user):
    user.press("Alt+2")
    user.go_to("faults")
    assert 'id="faults"' in user.mode.source.textCursor().block().text()
    user.place_cursor("total_paid div pay")
    assert user.mode.navigator.currentItem().text(0) == "mean payment"
    user.press("F12")
    assert 'id="payments"' in user.mode.source.textCursor().block().text()


def test_find_and_replace(user, example):
    bar = user.mode.find_bar
    user.press("Ctrl+F")
    user.type("DOWNTIME")
    user.press("Return")
    assert (bar.count.text(), user.mode.source.textCursor().selectedText()) == ("2 of 6", "downtime")
    user.fill(bar.replacement, r"\1")
    user.click_button("Replace")
    assert user.text.count(r"\1") == 1
    user.fill(bar.wanted, "card_is")
    user.click_button("Replace all")
    assert "card_is" not in user.text
    user.click(user.mode.source)
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.text == example.read_text()


def test_completion_in_xml(user):
    user.place_cursor('<onValueChange ref="cash"/>')
    user.type("<onE")
    user.press("Return")
    user.type(" ")
    user.press("Ctrl+Space", "Return")
    user.type("rep")
    user.press("Return", "Right")
    user.type("/>")
    assert '<onEvent ref="repaired"/>' in user.text
    assert user.problems == []


def test_an_expression_shows_its_type_and_the_signature_at_the_cursor(user):
    user.go_to("place")
    editor = user.editor("Set to")
    assert editor.result_type.text() == "string"
    user.set("Set to", "")
    user.complete("substr", "substring(")
    assert editor.control.text() == "substring()"
    assert editor.help.text().startswith("substring(string, decimal, [decimal]) → string. The text from")


def test_an_id_that_is_taken_is_not_written(user):
    user.go_to("place")
    user.press("F2")
    assert user.editor("Name").control.hasFocus()
    user.press("Tab")
    user.type("card")
    assert "'card' is taken" in user.editor("Id").error_notes.text()
    user.press("Tab")
    assert (user.problems, user.editor("Id").control.text(), user.window.isWindowModified()) == ([], "place", False)


def test_the_palette_runs_commands_and_goes_to_elements(user):
    user.press("Ctrl+K")
    user.type("wrong pi")
    user.press("Return")
    assert user.session.element.id == "wrong_pins"
    user.press("Ctrl+K")
    user.type("add trig")
    user.press("Return")
    user.type("Too many!")
    user.settle()
    assert user.session.element.id == "Too_many"


def test_a_scenario_opens_as_text_and_the_form_comes_back(user):
    user.go_to("alerts")
    assert user.mode.source.toPlainText().startswith("version: 1")
    user.go_to("cash")
    assert user.mode.form.isVisible()


def test_every_control_has_a_name_and_every_form_fits(user):
    user.press("Alt+3", "Ctrl+2", "Alt+1")
    user.window.resize(1366, 700)
    controls = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit, QTextEdit)
    elements = [
        each for outline in user.session.snapshot.outlines.values() for each in outline.elements if each.kind.is_listed
    ]
    for element in elements:
        user.session.select(Place.of(element))
        user.settle()
        assert user.form.minimumSizeHint().width() <= user.mode.form.viewport().width()
        shown = [each for each in user.window.findChildren(QWidget) if isinstance(each, controls) and each.isVisible()]
        own = [each for each in shown if not each.inherits("QHeaderView") and not isinstance(each.parent(), QLineEdit)]
        assert [
            each for each in own if not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))
        ] == []
    least = user.window.minimumSizeHint()
    assert (least.width() <= 1366, least.height() <= 700) == (True, True)


def test_the_models_form_says_whether_spark_can_replay_it_and_leads_to_what_is_in_the_way(user):
    user.go_to(user.session.snapshot.project.model.root.name)
    assert "can be replayed on Spark" in user.form.verdict.text()
    user.open(ROOT / "models/orders")
    user.go_to("Orders and parcels")
    assert "cannot be replayed on Spark. The trigger 'backlog is high'" in user.form.verdict.text()
    user.mode.form.ensureWidgetVisible(user.form.obstacle)
    user.click_row(user.form.obstacle, 0)
    assert user.session.element.id == "backlog_is_high"
