import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests.support.driver import LEFT
from tests.support.folders import replace_in


def test_problems_follow_typing_and_lead_to_the_characters(user, example):
    user.open(example)
    user.go_to("cash is low")
    user.enter("Condition")
    user.type(" and paymnts > 0")
    assert user.problems == ["CWMMV5007E"]
    assert "Did you mean 'payments'?" in user.editor("Condition").error_notes.text()

    user.go_to("downtime")
    user.click_row(user.mode.below.problems.table, 0)
    field = user.editor("Condition").control
    assert field.hasFocus()
    assert field.textCursor().selectedText() == "paymnts"
    user.type("payments")
    assert user.problems == []


def test_a_problem_in_a_definition_file_opens_that_file(user, example):
    definitions = example.with_name("events.cbe")
    definitions.write_text(
        definitions.read_text().replace('"amount" type="int"', '"amount" type="int" defaultValue="x"')
    )
    user.open(example)
    user.click_row(user.mode.below.problems.table, user.problems.index("CWMMV5017E"))
    assert user.session.place.file == definitions


def test_a_mistake_in_service_yaml_is_listed_and_mended_in_place_and_stops_no_run(user, example):
    example.with_name("service.yaml").write_text("version: 1\ncollectors: many\n")
    user.open(example)
    assert (user.problems, user.session.snapshot.can_run) == (["CWMMV5057E"], True)
    user.click_row(user.mode.below.problems.table, 0)
    user.press("End", "Ctrl+Backspace")
    user.type("3")
    assert user.problems == []


@pytest.fixture
def view(user, example):
    replace_in(example, "cash lt 2000", "2000 div cash > 1")
    replace_in(example, '<counter id="faults"', '<counter odd="1" id="faults"')
    replace_in(
        example,
        ' oneCorrelationMatch="deliverEvent">\n        <correlationPredicate expression="repaired',
        '>\n<correlationPredicate expression="repaired',
    )
    user.open(example)
    return user.mode.below.problems


def test_sorting_filtering_and_grouping(user, view):
    assert user.problems == ["CWMMV5034W", "CWMMV5030W", "CWMMV5022I"]
    header = view.table.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(3) + 20, 5))
    assert user.problems == ["CWMMV5022I", "CWMMV5030W", "CWMMV5034W"]
    user.fill(view.filter, "divisor")
    assert user.problems == ["CWMMV5034W"]
    user.fill(view.filter, "")
    user.click_button("Show notices")
    user.pick(view.grouping, "By severity")
    user.click_row(view.table, 0)
    assert view.table.rows == [("Warnings", 2, True)]


def test_help_and_fixes_in_the_list(user, view):
    user.click_row(view.table, 0, column=3)
    assert user.window.help.pane.topic == "problem-codes.md#cwmmv5034w"
    user.click_row(view.table, 1)
    assert user.window.help.pane.topic == "problem-codes.md#cwmmv5030w"
    user.click_row(view.table, 1, column=4)
    user.choose_offer("Deliver it")
    assert "CWMMV5030W" not in user.problems


def test_fixes_in_the_form_by_click_and_by_key(user, view):
    user.go_to("repaired")
    user.click_button("Deliver it")
    user.go_to("cash is low")
    user.enter("Condition")
    user.press("F1")
    assert user.window.help.pane.topic == "problem-codes.md#cwmmv5034w"
    user.enter("Condition")
    user.press("Ctrl+.", "Return")
    assert user.problems == ["CWMMV5022I"]


def test_one_problem_marks_the_tree_the_form_the_xml_and_the_graph(user, view):
    user.go_to("cash is low")
    assert not user.item("cash is low").icon(1).isNull()
    assert "divisor" in user.editor("Condition").error_notes.text()
    user.press("Alt+2", "Alt+3")
    assert "2000 div cash > 1" in [user.text[mark.start : mark.end] for mark in user.mode.source.underlines]
    marked = {element.id: node.severity for element, node in user.mode.flow.view.drawn.nodes.items() if node.severity}
    assert marked == {"cash_is_low": "warning", "repaired": "warning", "faults": "info"}


def test_changes_follow_the_editing_and_lead_to_their_field(user, example):
    user.open(example)
    user.menu("File", "Compare with Saved")
    user.go_to("cash is low")
    user.enter("Condition")
    user.type("0")
    user.go_to("cash")
    user.settle()
    changes = user.mode.below.changes
    assert [(str(each), each.new) for each in changes.rows] == [("condition of cash_is_low changed", "cash lt 20000")]
    user.click_row(changes, 0)
    assert user.editor("Condition").hasFocus()
