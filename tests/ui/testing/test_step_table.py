"""A test is written, broken and mended in the step table, with real keys."""

import shutil

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent

from tests.support.folders import ROOT


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(ROOT / "models" / "atm", tmp_path / "atm")


def await_results(user):
    user.settle()
    user.wait(lambda: user.session.tests.is_current)
    return [result.failure and result.failure.message for result in user.session.tests.results]


def open_form(user, key):
    user.press(key)
    editor = user.window.modes.tests.steps.editor
    user.wait(lambda: editor.form)
    return editor.form


def cells(user, row):
    return [[line.text for line in cell] for cell in user.window.modes.tests.steps.table.cells[row]]


def test_a_test_is_written_in_the_table_fails_in_problems_and_accepts_the_new_value(user, project):
    (project / "alerts.scenario.yaml").unlink()
    user.session.tests.runs_in_all_modes = True
    user.open(project)
    user.press("Ctrl+4")
    steps = user.window.modes.tests.steps
    user.click(steps.table)
    user.press("Ins")
    user.type("low: cash")
    user.press("Return", "S")
    user.type("Refilled")
    user.press("Tab")
    user.type("007")
    user.press("Tab", "Tab")
    user.type("lots")
    user.press("Return")
    assert steps.editor.error.text() == "In cash, 'lots' is not an integer."
    user.type("2200")
    user.press("Return", "A")
    user.type("30 min")
    user.press("Return", "S")
    user.type("Paid")
    user.press("Tab", "Tab")  # The key is filled in from the step before.
    user.type("300")
    user.press("Return")
    form = open_form(user, "E")
    assert (form.key[0].text(), form.values.lines["cash"].text()) == ("007", "1900")
    user.press("Tab", "Tab", "Space", "Tab", "Tab", "Space", "Return")  # Tick none, and then the first value.
    open_form(user, "L")
    user.press("Return", "Ctrl+S")
    assert await_results(user) == [None]
    file = project / "tests.scenario.yaml"
    written = file.read_text()
    assert written.endswith("""\
  - name: "low: cash"
    steps:
      - {send: Refilled, data: {machine: "007", cash: 2200}}
      - advance: PT30M
      - {send: Paid_Out, data: {machine: "007", amount: 300}}
      - {expect: Machine, key: "007", values: {cash: 1900}}
      - expect_events:
          - {type: Low_Cash, data: {machine: "007", place: null, cash: 1900}}
""")

    user.press("Ctrl+1")
    user.go_to("cash")
    user.place_cursor("cash - ")
    user.type("2 * ")
    assert "cash - 2 * paid_out" in user.text
    await_results(user)
    problems = user.mode.below.problems.table
    user.wait(lambda: any("cash is 1600, not 1900" in problem.message for problem in problems.rows))

    user.press("Ctrl+4")
    assert steps.table.position == 3
    assert cells(user, 3) == [["Expect Machine 007"], ["cash: 1,900"], ["1,600"]]
    user.click_row(steps.table, 3)
    user.press("Ctrl+Return")
    assert await_results(user) == ["cash of Low_Cash is 1600, not 1900."]
    user.press("Ctrl+Z")
    await_results(user)
    user.press("Ctrl+Shift+Return", "Ctrl+S")
    assert await_results(user) == [None]
    assert file.read_text() == written.replace("1900", "1600")
    user.wait(lambda: not problems.rows)


SCENARIO = """\
model: CashMachines.mm
setup:
  - {send: Refilled, data: {machine: M1, cash: 9000}}
tests:
  # The only one.
  - name: paying
    steps:
      - {send: Paid_Out, data: {machine: M1, amont: 1, amount: 0100}}  # typo
      - feed: monday.jsonl
      - {expect: Machine, key: M1, values: {payments: 1}, within: 0.50}
"""


def test_steps_and_tests_are_rearranged_and_every_change_is_undone(user, project):
    file = project / "alerts.scenario.yaml"
    file.write_text(SCENARIO)
    user.open(project)
    user.press("Ctrl+4")
    mode, document = user.window.modes.tests, user.session.model.folder.document(file)
    table = mode.steps.table
    await_results(user)
    assert cells(user, 0)[0] == ["Setup: Send Refilled with machine M1, cash 9,000"]
    assert cells(user, 1)[0][1] == "Paid_Out has no field 'amont'. Did you mean 'amount'?"
    assert cells(user, 3)[1:] == [["payments: 1", "within 0.50"], ["not run", ""]]

    user.click_row(table, 3)
    open_form(user, "Return")
    user.press("Return")
    assert document.text == SCENARIO
    user.click_row(table, 1)
    user.fill(open_form(user, "Return").inputs["amont"], "")
    user.press("Return", "Alt+Up")  # It cannot join the setup.
    assert document.text == SCENARIO.replace("amont: 1, ", "")
    user.press("Alt+Down", "Ctrl+D")
    assert document.text.count("0100}}  # typo\n") == 2
    user.press("Del")
    above = QPointF(table.visualItemRect(table.topLevelItem(2)).topLeft()) + QPointF(30, 2)
    table.dropEvent(QDropEvent(above, Qt.MoveAction, QMimeData(), Qt.LeftButton, Qt.NoModifier))
    assert [row.action.__class__.__name__ for row in table.rows] == ["Send", "Feed", "Expect", "Send"]
    user.press("Up", "Return")
    assert mode.source.hasFocus()
    assert mode.source.textCursor().block().text() == "      - feed: monday.jsonl"

    user.type("\t")
    user.settle()
    user.click_tab(mode.editors, "Steps")
    assert "alerts.scenario.yaml cannot be read at line" in table.when_empty
    user.press("Ctrl+Z")
    await_results(user)
    user.click_row(mode.results, 0)
    user.press("Ctrl+D")
    user.type("again")
    await_results(user)
    assert [result.name for result in mode.results.rows] == ["paying", "again"]
    assert mode.chosen.name == "again"
    user.click_button("Delete the test")
    kept = document.text
    for answer, text in (("Cancel", kept), ("Delete the file", "")):  # The setup would go with the last test.
        user.with_dialog(
            lambda: user.click_button("Delete the test"),
            lambda box, answer=answer: user.click(next(each for each in box.buttons() if answer in each.text())),
        )
        assert document.text == text
    assert (user.session.problems, mode.difference.text) == ([], f"Saving removes what is now empty: {file.name}.")
    user.press("Ctrl+S")
    assert await_results(user) == []
    assert not file.exists()
    while user.session.model.folder.history.undo_label:
        user.press("Ctrl+Z")
    user.press("Ctrl+S")
    assert file.read_text() == SCENARIO


def test_tests_are_listed_and_edited_while_they_cannot_run_and_results_take_nothing_away(user, project):
    file, model = project / "alerts.scenario.yaml", project / "CashMachines.mm"
    file.write_text(text := SCENARIO + "  - {name: second, steps: []}\n")
    sound = model.read_text()
    model.write_text(sound.replace("<monitor", "<<monitor", 1))
    user.open(project)
    user.press("Ctrl+4")
    mode = user.window.modes.tests
    assert [row.name for row in mode.results.rows] == ["paying", "second"]
    user.click_row(mode.results, 1)
    user.click(mode.steps.table.viewport())
    form = open_form(user, "A")
    user.session.type_text(model, sound, None)
    user.settle()
    added = user.session.add_tests("added", text)
    assert len(await_results(user)) == 4
    assert (mode.steps.editor.form, mode.chosen.file, mode.chosen.name) == (form, file, "second")

    user.press("Escape", "Ctrl+Z")
    await_results(user)
    assert added not in user.session.snapshot.scenario_files
    user.click_tab(mode.editors, "YAML")
    user.click(mode.source.viewport())
    user.press("Ctrl+A", "Ctrl+X")
    assert await_results(user) == []
    user.press("Ctrl+V")
    assert user.session.model.folder.document(file).text == text
