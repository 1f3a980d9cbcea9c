"""This module assembles the Steps tab, and turns what the user does there into edits of the scenario."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.editing.scenarios import changes
from bamstudio.editing.scenarios.accepting import accept, can_accept
from bamstudio.editing.scenarios.changes import StepPlace, TestPlace, WrittenStep
from bamstudio.editing.scenarios.rows import StepRow, step_rows
from bamstudio.editing.scenarios.vocabulary import Vocabulary
from bamstudio.editing.scenarios.yaml_text import YamlText
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.scenarios.step_results import StepResult, StepStatus
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.table import TableView
from bamstudio.ui.session import Session
from bamstudio.ui.testing.steps.commands import ViewCommands, button_for
from bamstudio.ui.testing.steps.editor import KINDS, Draft, StepEditor
from bamstudio.ui.testing.steps.table import StepTable
from bamstudio.ui.testing.steps.test_bar import TestBar

_NO_TEST = "No tests yet. Press New test to write one."
_NO_STEPS = "No steps yet. Press S to send an event, A to advance the clock, and E to expect values."


class StepPanel(QWidget):
    """The step panel shows the chosen test as the text has it now, and its results once they are of that text."""

    yaml_wanted = Signal(Path, int)
    """This asks for a line of a file to be shown in the YAML tab."""

    def __init__(self, session: Session, list_of_tests: TableView[ScenarioResult]) -> None:
        super().__init__()
        self._session, self._list = session, list_of_tests
        self.test: TestPlace | None = None
        self._listed: TestPlace | None = None
        """This is the test that the list had chosen when it was last asked. The list lags behind new tests."""
        self._error: InputError | None = None
        self._result: ScenarioResult | None = None
        self._seeks_failure = False
        self._words, self._words_of = Vocabulary(None), {Path(): ""}
        self.bar, self.table, self.editor = TestBar(session, list_of_tests), StepTable(), StepEditor(session)
        self.note = ElidedLabel("warning-text")
        self._commands = ViewCommands(self.table)
        panes = Splitter("steps", Qt.Orientation.Horizontal, {self.table: 540, self.editor: 380}, 0)
        panes.setChildrenCollapsible(False)
        layout = widgets.column(self.bar, self._tool_bar(), panes, spacing=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.table)
        self.bar.wanted.connect(self._show_test)
        self.bar.name.returnPressed.connect(self.table.setFocus)
        self.table.itemDoubleClicked.connect(self._edit)
        self.table.currentItemChanged.connect(self._commands.update)
        self.table.dropped.connect(self._drop)
        self.editor.finished.connect(self._write)
        self.editor.closed.connect(self._leave_editor)
        session.analysed.connect(self._refresh)
        session.edited.connect(self.note.clear)
        session.tests.changed.connect(self._refresh)

    def follow_list(self) -> None:
        """Show the test that the user has chosen in the list, or let the list catch up with the test on show."""
        chosen = next(map(self._place_of, self._list.chosen), None)
        if chosen and chosen != self._listed:
            self._listed = chosen
            self._show_test(chosen)
        elif chosen != self.test and not self._session.tests.is_running and any(map(self._is_shown, self._list.rows)):
            self._listed = self.test
            self._list.choose(self._is_shown)

    def showEvent(self, event: QShowEvent) -> None:
        self._seeks_failure = True
        self._refresh()

    def _tool_bar(self) -> QWidget:
        add, menu = self._commands.add, QMenu(self)
        for verb, kind in KINDS.items():
            menu.addAction(add(kind.title, kind.key, "", partial(self._add, verb), lambda: self._is_readable))
        self.add_button = QPushButton("Add a step")
        self.add_button.setMenu(menu)
        self._commands.separate()
        buttons = [
            add("Edit the step", "Return", "pencil-outline", self._edit, lambda: self._row),
            add("Move up", "Alt+Up", "arrow-up", partial(self._move, -1), partial(self._can_move, -1)),
            add("Move down", "Alt+Down", "arrow-down", partial(self._move, 1), partial(self._can_move, 1)),
            add("Duplicate the step", "Ctrl+D", "content-duplicate", self._duplicate, lambda: self._row),
            add("Delete the step", "Del", "trash-can-outline", self._delete, lambda: self._row),
            add("Show in the YAML", "Y", "code-braces", self._show_yaml, lambda: self._row or self._error),
        ]
        self.table.addAction(self.bar.new)
        add("Rename the test", "F2", "", self.bar.focus_name, lambda: self._is_readable)
        self._commands.separate()
        accepting = []
        for name, short, keys, glyph, positions in (
            ("Accept the actual values", "", "Ctrl+Return", "check", lambda: [self.table.position]),
            ("Accept all of the test", "Accept all", "Ctrl+Shift+Return", "check-all", lambda: range(len(self._steps))),
        ):
            action = add(name, keys, glyph, partial(self._accept, positions), partial(self._can_accept, positions))
            accepting.append(button_for(action, short or name))
        row = widgets.row(
            self.add_button, *map(button_for, buttons), self.note, *accepting, spacing=2, margins=(8, 4, 8, 4)
        )
        row.setStretchFactor(self.note, 1)
        return widgets.panel(row)

    @property
    def _row(self) -> StepRow | None:
        return self.table.rows[self.table.position] if 0 <= self.table.position < len(self.table.rows) else None

    @property
    def _steps(self) -> tuple[StepResult, ...]:
        return self._result.steps if self._result else ()

    @property
    def _is_readable(self) -> bool:
        return self.test is not None and self._error is None

    def _place_of(self, result: ScenarioResult) -> TestPlace:
        if result.case is None and self.test and self.test.file == result.file:
            return self.test
        return TestPlace(result.file, result.case.number if result.case else 0)

    def _is_shown(self, result: ScenarioResult) -> bool:
        return self._place_of(result) == self.test

    def _show_test(self, test: TestPlace) -> None:
        if test != self.test:
            self.test, self._seeks_failure = test, True
            self.editor.drop()
            self.note.clear()
            self.table.setCurrentIndex(self.table.rootIndex())
            self.table.scrollToTop()
        self._refresh()

    def _refresh(self) -> None:
        if not (self._session.current and self.isVisible()):
            return
        snapshot, tests = self._session.snapshot, self._session.tests
        if self.test is None or self.test.file not in snapshot.scenario_files:
            self.test = next((TestPlace(file, 0) for file in snapshot.scenario_files), None)
        name, rows = self._read(snapshot)
        draft = self.editor.draft
        if draft and (draft.test != self.test or draft.text != snapshot.texts.get(draft.place.file)):
            self.editor.drop()
        if snapshot.sources != self._words_of:
            self._words, self._words_of = Vocabulary(snapshot.project), snapshot.sources
        self._result = next(filter(self._is_shown, tests.results), None) if tests.is_current else None
        self.table.show_rows(rows, self._words, self._steps)
        self.bar.show_test(self.test if self._is_readable else None, name)
        self.add_button.setEnabled(self._is_readable)
        failed = next((at for at, step in enumerate(self._steps) if step.status is StepStatus.FAILED), None)
        if self._seeks_failure and failed is not None:
            self.table.go_to(failed)
        self._seeks_failure &= self._result is None
        self._commands.update()

    def _read(self, snapshot: ProjectSnapshot) -> tuple[str, list[StepRow]]:
        self._error, self.table.when_empty = None, _NO_STEPS if self.test else _NO_TEST
        if self.test is None:
            return "", []
        try:
            self.test, name, rows = step_rows(self.test, snapshot.texts[self.test.file])
        except InputError as error:
            where = f" at line {error.line}" * bool(error.line) + f", column {error.column}" * bool(error.column)
            advice = "Press Y to mend it in the YAML."
            self._error = error
            self.table.when_empty = f"{self.test.file.name} cannot be read{where}.\n{error.message}\n{advice}"
            return "", []
        return name, rows

    def _add(self, verb: str) -> None:
        """Open the form for a new step after the current one. Steps join the setup only from within it."""
        self._session.catch_up()
        if not (self.test and self._is_readable):
            return
        rows, at = self.table.rows, self.table.position + 1 or len(self.table.rows)
        own = StepPlace(self.test.file, ("tests", self.test.number, "steps"), 0)
        is_after_setup = at == sum(row.place.is_setup for row in rows)
        place = own if is_after_setup else rows[at - 1].place._replace(position=rows[at - 1].place.position + 1)
        text = self._session.snapshot.texts[place.file]
        self.editor.open(Draft(verb, {}, place, self.test, rows[:at], text), self._words)

    def _edit(self) -> None:
        self._session.catch_up()
        if not (self.test and (row := self._row)):
            return
        text = self._session.snapshot.texts[row.place.file]
        try:
            written = YamlText(text, row.place.file).get(row.place.path) if row.action else {}
        except InputError as error:
            self._session.refused.emit(str(error))
            return
        if verb := next((name for name in written if name in KINDS), None):
            before = self.table.rows[: self.table.position]
            self.editor.open(Draft(verb, written, row.place, self.test, before, text), self._words)
        else:
            self._show_yaml()

    def _write(self, draft: Draft, step: WrittenStep) -> None:
        plan = partial(changes.change_step if draft.written else changes.add_step, draft.place, step)
        if self._perform(plan, len(draft.before)):
            self.editor.drop()

    def _leave_editor(self) -> None:
        if self.editor.isAncestorOf(self.window().focusWidget()) or self.editor.hasFocus():
            self.table.setFocus()

    def _can_move(self, by: int) -> bool:
        row, to = self._row, self.table.position + by
        return bool(row and 0 <= to < len(self.table.rows) and self.table.rows[to].place.steps == row.place.steps)

    def _move(self, by: int) -> None:
        if row := self._row:
            self._perform(partial(changes.move_step, row.place, row.place.position + by), self.table.position + by)

    def _drop(self, position: int, before: int) -> None:
        by = before - position - (before > position)
        if by and self._can_move(by):
            self._move(by)
        elif by:
            self.note.setText("All tests share the setup, so steps do not move in or out.")

    def _duplicate(self) -> None:
        if row := self._row:
            self._perform(partial(changes.duplicate_step, row.place), self.table.position + 1)

    def _delete(self) -> None:
        if row := self._row:
            self._perform(partial(changes.delete_step, row.place), self.table.position)

    def _can_accept(self, positions: Callable[[], Collection[int]]) -> bool:
        return any(can_accept(step) for at, step in enumerate(self._steps) if at in positions())

    def _accept(self, positions: Callable[[], Collection[int]]) -> None:
        result, ran, edits = self._result, self._session.tests.snapshot, []

        def plan(snapshot: ProjectSnapshot) -> Edit:
            assert result
            assert ran
            edits.append(accept(result, positions(), ran, snapshot))
            return edits[0]

        if self._perform(plan, self.table.position):
            self.note.setText(edits[0].remark)

    def _perform(self, plan: EditPlanner, position: int) -> bool:
        """Make an edit, go to a row, and run the tests without the pause that follows typing."""
        assert self.test
        if self._session.place.file != self.test.file:
            self._session.select(Place(self.test.file))
        self._seeks_failure = False
        if is_done := self._session.perform(plan):
            self.table.go_to(position)
            self._session.tests.run()
        return is_done

    def _show_yaml(self) -> None:
        if self.test and (place := self._error or self._row):
            self.yaml_wanted.emit(self.test.file, place.line or 1)
