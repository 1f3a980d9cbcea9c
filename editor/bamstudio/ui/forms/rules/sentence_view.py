"""This module shows a rule's sentence, and keeps its widgets while the sentence changes around them."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from bamstudio.editing.edit import Place
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.ui.forms.accessors import FieldAccessor
from bamstudio.ui.forms.expression_editor import ExpressionEditor
from bamstudio.ui.forms.notes import ProblemNotes
from bamstudio.ui.forms.rules.blank_edit import BlankEdit
from bamstudio.ui.forms.rules.parts import Blank, ExpressionLine, Line, Option, RuleState
from bamstudio.ui.forms.rules.sentences import lines_of
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.wrapping_row import WrappingRow
from bamstudio.ui.logs.value_counts import ValueCounts
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem, Severity, worst
from bamstudio.validation.rules import rule_without_role

_INDENT = 24


class _LineView(QWidget):
    """This widget shows one line of the sentence, with its note and its problems beneath it."""

    def __init__(self, session: Session, is_indented: bool) -> None:
        super().__init__()
        self.row, self.note, self.problems = (
            WrappingRow(),
            widgets.label(role="help", wraps=True),
            ProblemNotes(session),
        )
        margins = (_INDENT if is_indented else 0, 0, 0, 0)
        self.setLayout(widgets.column(self.row, self.note, self.problems, spacing=3, margins=margins))


class SentenceView(QFrame):
    """This frame shows one rule as a sentence with blanks, and each of the rule's problems at its blank."""

    rearranged = Signal()
    """This is emitted when blanks have come or gone, so that the Tab order has to be set again."""

    def __init__(self, session: Session, counts: ValueCounts, place: Place) -> None:
        super().__init__()
        self._session, self._counts, self._place = session, counts, place
        self.blanks: dict[str, BlankEdit] = {}
        self.expressions: dict[str, ExpressionEditor] = {}
        self.lines: dict[str, _LineView] = {}
        self._words: dict[tuple[str, int], QLabel] = {}
        self._opened: set[str] = set()
        self._problems: Sequence[Problem] = ()
        self._column = widgets.column(spacing=7)
        self.setProperty("role", "box")
        self._reading = widgets.label("Reading the logs for the lists…", "help")
        self.setLayout(widgets.column(self._column, self._reading, spacing=7, margins=(12, 12, 12, 12)))
        counts.changed.connect(self._follow_counts)
        session.stepped.connect(self._opened.clear)

    def refresh(self, problems: Sequence[Problem]) -> None:
        """Show the rule as the snapshot has it, with the problems that no other field of the form shows."""
        self._problems = problems
        snapshot = self._session.snapshot
        rule = snapshot.element(self._place)
        if rule is None or snapshot.project is None:
            return
        # New blanks would take the place of the one that is being typed in, as when typing adds a row to a table.
        if not any(blank.is_being_typed_in and blank.blank.is_cell for blank in self.blanks.values()):
            self._arrange(lines_of(RuleState(snapshot, rule, self._counts.of(snapshot), self._opened)))
        self._reading.setVisible(self._counts.is_reading)
        self._show_problems()

    def widget_at(self, element: Element, field: Field | None) -> QWidget | None:
        """Return the blank or the expression for a field, or for no field the element's first or the first to fill."""
        stops: list[tuple[Place | None, QWidget]] = [(blank.blank.place, blank) for blank in self.blanks.values()]
        stops += ((editor.slot.place._replace(field=editor.slot.field), editor) for editor in self.expressions.values())
        own = [(place.field, stop) for place, stop in stops if place and place.address == element.address]
        if field is None and element is element.owner:
            return next((blank for blank in self.blanks.values() if _is_missing(blank.blank)), None)
        fitting = [stop for its_field, stop in own if field in (its_field, None)]
        return next((stop for stop in fitting if stop.hasFocus()), fitting[0] if fitting else None)

    def _arrange(self, lines: list[Line | ExpressionLine]) -> None:
        before = [*self.blanks.values(), *self.expressions.values()]
        old = {*before, *self.lines.values(), *self._words.values()}
        focused = next((at for at, stop in enumerate(before) if stop.hasFocus()), None)
        blanks, expressions, views, words = self.blanks, self.expressions, self.lines, self._words
        self.blanks, self.expressions, self.lines, self._words = {}, {}, {}, {}
        for position, line in enumerate(lines):
            view: QWidget
            if isinstance(line, ExpressionLine):
                view = self.expressions[line.key] = self._expression(line, expressions.get(line.key))
            else:
                view = self.lines[line.key] = views.get(line.key) or _LineView(self._session, line.is_indented)
                view.row.set_items(list(self._items(line, blanks, words)))
                view.note.setText(line.note)
                view.note.setVisible(bool(line.note))
            if self._column.indexOf(view) != position:
                self._column.removeWidget(view)
                self._column.insertWidget(position, view)
                view.show()
        after = [*self.blanks.values(), *self.expressions.values()]
        if focused is not None and before[focused] not in after:
            after[min(focused, len(after) - 1)].setFocus()
        for gone in old - {*after, *self.lines.values(), *self._words.values()}:
            self._column.removeWidget(gone)
            widgets.discard(gone)
        if after != before:
            self.rearranged.emit()

    def _items(
        self, line: Line, blanks: dict[str, BlankEdit], words: dict[tuple[str, int], QLabel]
    ) -> Iterator[QWidget]:
        for position, part in enumerate(line.parts):
            if isinstance(part, str):
                label = self._words[line.key, position] = words.get((line.key, position)) or widgets.label()
                label.setText(part)
                yield label
                continue
            if (blank := blanks.get(part.key)) is None:
                blank = BlankEdit(self._session, part)
                blank.chosen.connect(self._follow_choice)
                blank.finished.connect(self._show_again)
            self.blanks[part.key] = blank
            blank.show_blank(part)
            yield blank

    def _expression(self, line: ExpressionLine, known: ExpressionEditor | None) -> ExpressionEditor:
        assert line.place.field
        self._opened.add(line.key)  # It stays while the user types, even when the blanks could show the text.
        accessor = FieldAccessor(line.place._replace(field=None), line.place.field)
        if known and known.slot == accessor:
            return known
        editor = ExpressionEditor(self._session, accessor)
        editor.setContentsMargins(_INDENT, 0, 0, 0)
        return editor

    def _show_problems(self) -> None:
        snapshot, unplaced = self._session.snapshot, list(self._problems)

        def take(place: Place | None) -> list[Problem]:
            found = [problem for problem in unplaced if _place_of(problem) == place]
            unplaced[:] = (problem for problem in unplaced if problem not in found)
            return found

        for editor in self.expressions.values():
            editor.refresh(editor.slot.element(snapshot), take(editor.slot.place._replace(field=editor.slot.field)))
        by_place = {place: take(place) for place in {blank.blank.place for blank in self.blanks.values()}}
        for position, line in enumerate(self.lines.values()):
            blanks = [item for item in line.row.items if isinstance(item, BlankEdit)]
            for blank in blanks:
                is_wrong = worst(by_place[blank.blank.place]) is Severity.ERROR
                widgets.set_role(blank, is_wrong or bool(blank.error) or _is_missing(blank.blank), "faulty")
            places = dict.fromkeys(blank.blank.place for blank in blanks if not _is_missing(blank.blank))
            problems = [problem for place in places for problem in by_place[place]] + ([] if position else unplaced)
            if error := next((blank.error for blank in blanks if blank.error), ""):
                line.problems.show_message(error)
            else:  # Where something is missing, the blank itself says what it wants.
                line.problems.show_problems([problem for problem in problems if problem.code != rule_without_role.CODE])

    def _show_again(self) -> None:
        if self._session.current and self.isVisible():
            self.refresh(self._problems)

    def _follow_counts(self) -> None:
        self._show_again()
        for blank in self.blanks.values():
            if blank.list:
                blank.open_list()

    def _follow_choice(self, option: Option) -> None:
        if option.plan is None:
            self._opened.clear()
            self._opened.add(option.leads_to)
        self._show_again()
        if following := self.blanks.get(option.leads_to) or self.expressions.get(option.leads_to):
            following.setFocus()
            if isinstance(following, BlankEdit) and not following.text():
                following.open_list()


def _is_missing(blank: Blank) -> bool:
    return blank.is_required and not blank.text


def _place_of(problem: Problem) -> Place:
    assert problem.finding
    return Place.of(problem.finding.element, problem.finding.field)
