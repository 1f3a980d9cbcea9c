"""This module holds the pane beside the step table, in which one step is added or edited."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLayout, QPushButton, QScrollArea, QToolButton, QVBoxLayout, QWidget

from bamstudio.editing.scenarios.changes import StepPlace, TestPlace, WrittenStep
from bamstudio.editing.scenarios.rows import StepRow
from bamstudio.editing.scenarios.vocabulary import Vocabulary
from bamstudio.editing.scenarios.yaml_text import YamlText
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.replay.inputs import Send
from bamstudio.scenarios.observation import Observation, observe, observe_trusted
from bamstudio.scenarios.processes import ProjectSource
from bamstudio.scenarios.scenario_file import read_scenario
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.background import Background
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.session import Session
from bamstudio.ui.testing.steps.expectation_forms import expectation_form
from bamstudio.ui.testing.steps.input_forms import AdvanceForm, SendStepForm
from bamstudio.validation.problems import Severity


class StepKind(NamedTuple):
    """A step kind is a verb that has a form, with its title and the key that adds such a step."""

    title: str
    key: str


KINDS = {
    "send": StepKind("Send an event", "S"),
    "advance": StepKind("Advance the clock", "A"),
    "end": StepKind("End an instance", "N"),
    "expect": StepKind("Expect values", "E"),
    "expect_kpis": StepKind("Expect KPIs", "K"),
    "expect_events": StepKind("Expect alerts", "L"),
    "expect_failures": StepKind("Expect failures", "F"),
}


@dataclass(frozen=True)
class Draft:
    """A draft is a step that is being added, if nothing is `written`, or edited."""

    verb: str
    written: WrittenStep
    place: StepPlace
    test: TestPlace
    before: list[StepRow]
    """These are the rows above the step."""
    text: str
    """This is the file's text. The place means nothing in any other."""


class StepEditor(QWidget):
    """The step editor shows the form for a draft. Enter applies it, and Escape drops it."""

    finished = Signal(Draft, object)
    """This carries the draft, and the step that the form has made of it."""
    closed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.draft: Draft | None = None
        self.form: Any = None
        self._seen = Observation()
        self._background = Background(self)
        self._title, self.error, self._body = widgets.label("", "heading"), ErrorLabel(), QVBoxLayout()
        self.apply_button = widgets.button("Add", self._apply, "primary")
        head = widgets.row(self._title, None, self.apply_button, widgets.button("Cancel", self.drop))
        layout = widgets.column(widgets.column(head, self.error, margins=(12, 6, 12, 6)), self._body, spacing=0)
        layout.setStretch(1, 1)
        layout.setContentsMargins(0, 0, 0, 6)
        self.setLayout(layout)
        self.setProperty("role", "page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        session.closing.connect(self._background.close)
        self.hide()

    def open(self, draft: Draft, words: Vocabulary) -> None:
        snapshot = self._session.snapshot
        self.draft, self._seen = draft, Observation()
        self._title.setText(KINDS[draft.verb].title)
        self.apply_button.setText("Apply" if draft.written else "Add")
        self.error.hide()
        self.show()
        if draft.verb == "advance":
            self._background.cancel()
            self._put(AdvanceForm(draft.written))
            return
        if draft.verb == "send":
            sends = [row.place.path for row in draft.before if isinstance(row.action, Send)]
            previous = YamlText(draft.text, draft.place.file).get(sends[-1]) if sends else {}
            self._put(SendStepForm(draft.written, previous, snapshot, partial(self._active_keys, words)))
        else:
            self._put(None)
        if not snapshot.can_run or self._session.needs_trust:
            self._background.cancel()
            why = "Its Python code is not trusted yet." if snapshot.can_run else "It has errors."
            self._do_without(words, InputError(why))
        else:
            work = partial(_observation, snapshot, self._session.has_python, draft.test, len(draft.before))
            self._background.attempt(work, partial(self._fill, words), partial(self._do_without, words))

    def drop(self) -> None:
        if self.draft:
            self.draft = self.form = None
            self._background.cancel()
            self.closed.emit()
            widgets.clear(self._body)
            self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.drop()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            focused = QApplication.focusWidget()
            (focused if isinstance(focused, QPushButton | QToolButton) else self.apply_button).click()
        else:
            super().keyPressEvent(event)

    def _fill(self, words: Vocabulary, seen: Observation) -> None:
        self._seen = seen
        if self.draft and self.form is None:
            self._put(expectation_form(self.draft.verb, self.draft.written, words, seen))

    def _do_without(self, words: Vocabulary, error: InputError) -> None:
        if self.form is None:
            self.error.show_message(f"The model cannot fill in the values. {error.message}", Severity.WARNING)
            self._fill(words, Observation())

    def _put(self, form: QWidget | None) -> None:
        self.form = form
        self.setFocus()  # Keys that are typed meanwhile must not reach the table, where they would add steps.
        widgets.clear(self._body)
        shown = form or widgets.panel(widgets.column(widgets.label("Running the steps above…", "help"), None))
        self._body.addWidget(shown)
        shown.show()
        self.apply_button.setEnabled(form is not None)
        if form:
            form.setFocus()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Let Tab follow the layout. Qt would follow the order in which the inputs were made, and forms remake some."""
        widgets.put_in_tab_order(*_tab_stops(self))
        return super().focusNextPrevChild(forward)

    def _active_keys(self, words: Vocabulary, key: str) -> list[str]:
        context, part = words.key_parts.get(key, ("", 0))
        instances = self._seen.instances.get(context, [])
        return list(dict.fromkeys(instance.key[part] for instance in instances if instance.state == "active"))

    def _apply(self) -> None:
        try:
            step = self.form.step()
        except InputError as error:
            self.error.show_message(error.message)
            return
        self.finished.emit(self.draft, step)


def _tab_stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QScrollArea):
        yield from _tab_stops(part.widget())
    elif isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _tab_stops(item.widget() or item.layout())
    elif part is not None:
        is_stop = part.focusPolicy() & Qt.FocusPolicy.TabFocus
        yield from (part,) if is_stop else _tab_stops(part.layout())


def _observation(snapshot: ProjectSnapshot, has_python: bool, test: TestPlace, position: int) -> Observation:
    assert snapshot.project
    case = read_scenario(test.file, snapshot.texts[test.file]).cases[test.number]
    if case.error:
        raise case.error
    if has_python:
        source = ProjectSource(snapshot.path, snapshot.sources, trusts_code=True)
        return observe_trusted(source, test.file, case, position)
    return observe(snapshot.project, test.file, case, position)
