"""The XML tab shows and edits the text of the selected element's file."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QToolTip

from bamstudio.document.text import Lines, Span, difference, newline_of
from bamstudio.editing.assist.markup import assist_markup
from bamstudio.editing.assist.scenarios import assist_scenario
from bamstudio.editing.assist.suggestions import Assistance
from bamstudio.editing.edit import Place
from bamstudio.editing.refactorings.usages import definition_at
from bamstudio.model.elements import Outline
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.undo_keys import UndoPassesOn
from bamstudio.ui.session import Session
from bamstudio.ui.text.assist_popup import AssistPopup
from bamstudio.ui.text.code_view import CodeView
from bamstudio.ui.text.positions import PARAGRAPH, Positions, as_in_qt
from bamstudio.ui.text.tokens import Mark
from bamstudio.validation.problems import Problem, Severity
from bamstudio.validation.rules import outdated_name

_NAME = re.compile(r"[\w/.-]+")


class SourceEditor(CodeView):
    """This editor keeps its text and cursor in step with the session's document and selection."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._file: Path | None = None
        self._raw = ""
        self._messages: list[str] = []
        self._is_following = False
        self._typing_run = object()
        self._typed_up_to = -1
        self.setAccessibleName("XML")
        UndoPassesOn(self)
        self.assist = AssistPopup(self, self._assistance, self._opens_assist)
        self.textChanged.connect(self._take_typing)
        self.cursorPositionChanged.connect(self._select_at_cursor)
        session.edited.connect(self._show_text)
        session.analysed.connect(self._show_problems)
        session.tests.changed.connect(self._show_failures)
        session.selected.connect(self._follow)

    def reveal(self, problem: Problem) -> None:
        self._go_quietly(self._span_of(problem, Lines(self.text)))
        self.setFocus()

    def messages_at(self, offset: int) -> list[str]:
        pairs = zip(self.underlines, self._messages, strict=True)
        return [message for mark, message in pairs if mark.start <= offset <= mark.end]

    def go_to_definition(self) -> None:
        self._session.catch_up()
        if outline := self._outline:
            element = outline.at(self.offset)
            spans = ((field, element.span(field)) for field in element.kind.fields)
            for field in [field for field, span in spans if span.start <= self.offset <= span.end]:
                if place := definition_at(self._session.snapshot, element, field, self.offset):
                    self._session.select(place)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.go_to_definition()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow(None)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        offset = self.positions.in_python(self.cursorForPosition(event.pos()).position())
        QToolTip.showText(event.globalPos(), widgets.tooltip("\n".join(self.messages_at(offset))), self)
        return True

    @property
    def _outline(self) -> Outline | None:
        """Return the file's outline, or None unless it was parsed from exactly the text that is shown."""
        outline = self._session.snapshot.outlines.get(self._session.place.file)
        return outline if outline and outline.text == self.text else None

    @property
    def _is_scenario(self) -> bool:
        return bool(self._file and self._file.name.endswith(SCENARIO_SUFFIX))

    def _opens_assist(self, typed: str) -> bool:
        return typed.isalpha() if self._is_scenario else self.is_xml and typed == "<"

    def _assistance(self) -> Assistance:
        if self._is_scenario:
            return assist_scenario(self._session.snapshot.project, self.text, self.offset)
        return assist_markup(self._session.snapshot, self._session.place.file, self.text[: self.offset])

    def _show_text(self) -> None:
        session = self._session
        if not (self.isVisible() and session.current):
            return
        file = session.place.file
        text = session.model.folder.document(file).text
        if (file, text) == (self._file, self.text):
            return
        self._is_following = True
        self.underlines, self._messages = [], []
        if is_same_file := file == self._file:
            self._replace_what_differs(text)
        else:
            self._file, self.is_python = file, file.suffix.lower() == ".py"
            self.is_xml = not self.is_python and (text.lstrip().startswith("<") or ".xsl" in file.suffix.lower())
            self.is_yaml = file.suffix.lower() in (".yaml", ".yml")
            self.set_file_text(text)
            self.setPlainText(text)
        self._raw = self.document().toRawText()
        self._is_following = False
        if not is_same_file:  # or the cursor, left at the top, would select the root
            self._go_to_selected()
        self.colour()

    def _replace_what_differs(self, text: str) -> None:
        start, end, new = difference(self._raw, as_in_qt(text))
        positions, cursor = Positions(self._raw), self.textCursor()
        cursor.setPosition(positions.in_qt(start))
        cursor.setPosition(positions.in_qt(end), QTextCursor.MoveMode.KeepAnchor)
        self.set_file_text(text)
        cursor.insertText(new)
        self.setTextCursor(cursor)

    def _take_typing(self) -> None:
        """Pass what the user has typed on to the document, in the file's own line breaks."""
        if self._is_following or self._file is None or (raw := self.document().toRawText()) == self._raw:
            return
        change, old_positions = difference(self._raw, raw), Positions(self._raw)
        start, end = (self.positions.in_python(old_positions.in_qt(offset)) for offset in change[:2])
        new = change.text.replace(PARAGRAPH, newline_of(self.text))
        if not start - 1 <= self._typed_up_to <= end + 1 or PARAGRAPH in change.text:
            self._typing_run = object()
        self._raw, self._typed_up_to = raw, start + len(new)
        self._shift_underlines(start, len(new) - (end - start))
        self.set_file_text(self.text[:start] + new + self.text[end:])
        self.colour()
        self._session.type_text(self._file, self.text, self._typing_run)

    def _shift_underlines(self, after: int, distance: int) -> None:

        def moved(offset: int) -> int:
            return offset + distance if offset > after else offset

        self.underlines = [mark._replace(start=moved(mark.start), end=moved(mark.end)) for mark in self.underlines]

    def _show_problems(self) -> None:
        if not (self.isVisible() and self._session.current):
            return
        problems = [problem for problem in self._session.snapshot.problems if problem.file == self._file]
        lines = Lines(self.text if any(problem.finding is None for problem in problems) else "")
        self.underlines = [
            Mark(*self._span_of(problem, lines), problem.severity, is_underline=True) for problem in problems
        ]
        self._messages = [problem.message_for_xml for problem in problems]
        for start, end, message in self._failing_spans(problems):
            self.underlines.append(Mark(start, end, Severity.ERROR, is_underline=True))
            self._messages.append(message)
        selected, outline = self._session.element, self._outline
        if not (selected and outline and outline.at(self.offset).owner is selected.owner):  # It may name a field too.
            self._select_at_cursor()
        self.colour()

    def _show_failures(self) -> None:
        if self._is_scenario and self._session.current and not self._session.model.is_stale:
            self._show_problems()

    def _failing_spans(self, problems: list[Problem]) -> Iterator[tuple[int, int, str]]:
        """Yield the places at which the tests of this file fail, but for the lines that have a problem already."""
        taken = {problem.line for problem in problems}
        for result, places, *_ in self._session.tests.sites:
            if result.file != self._file or not result.failure:
                continue
            yield from ((place.start, place.end, place.message) for place in places if place.line not in taken)
            if (line := result.failure.line or 1) not in taken and not places:
                start = Lines(self.text).offset(line, result.failure.column or 1)
                yield start, start + len(self.text[start:].partition("\n")[0].rstrip()), result.failure.message

    def _span_of(self, problem: Problem, lines: Lines) -> Span:
        if problem.finding:
            start, end = problem.finding.span
            return Span(start, end) if start < end else Span(start - 1, end + 1)
        if problem.column == 1 and problem.file in self._session.snapshot.code_files:  # Only the line is known.
            start = min(lines.offset(problem.line, 1), len(self.text))
            line = self.text[start:].partition("\n")[0].rstrip()
            return Span(start + len(line) - len(line.lstrip()), start + len(line))
        if problem.code == outdated_name.CODE and (
            name := _NAME.match(self.text, lines.offset(problem.line, problem.column))
        ):
            return Span(*name.span())
        # The parser names the place at which it gave up, which is often just past the end of a line.
        offset = min(lines.offset(problem.line, problem.column), len(self.text))
        return Span(max(offset - 1, lines.offset(problem.line, 1)), offset + 1)

    def _follow(self, origin: object) -> None:
        if not (self.isVisible() and self._session.current):
            return
        if origin is not self:
            self._show_text()
            self._go_to_selected()
            self._show_problems()
        element = self._session.element
        has_bar = element and self._outline and element.owner.parent
        self.marked_span = Span(element.owner.node.start, element.owner.node.end) if element and has_bar else Span(0, 0)
        self.viewport().update()

    def _go_to_selected(self) -> None:
        element, outline = self._session.element, self._outline
        if element and outline and outline.at(self.offset).owner is not element.owner:
            start = element.span(field).start if (field := self._session.place.field) else element.node.start
            self._go_quietly(Span(start, start))

    def _go_quietly(self, span: Span) -> None:
        """Move the cursor without changing the session's selection."""
        self._is_following = True
        self.go_to(span)
        self._is_following = False

    def _select_at_cursor(self) -> None:
        is_typed_in = self.document().characterCount() - 1 != self.positions.in_qt(len(self.text))
        with_find_bar = self.parentWidget() or self
        is_moved_by_user = with_find_bar.isAncestorOf(self.window().focusWidget() or self.window())
        if is_moved_by_user and not (self._is_following or is_typed_in) and (outline := self._outline):
            self._session.select(Place.of(outline.at(self.offset).owner), self)
