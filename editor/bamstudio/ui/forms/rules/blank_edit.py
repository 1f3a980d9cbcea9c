"""This module defines the widget of one blank in a rule's sentence."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QMouseEvent, QMoveEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit

from bamstudio.editing.edit import Edit
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.errors import InputError
from bamstudio.ui.forms.rules.option_list import OptionList
from bamstudio.ui.forms.rules.parts import ADD, TYPE_IN, Blank, Option
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.undo_keys import UndoPassesOn
from bamstudio.ui.session import Session

_Key = Qt.Key
_ICON, _PADDING, _CELL_WIDTH = 16, 16, 170


class BlankEdit(QLineEdit):
    """This field is as wide as its text, and drops down a list that typing narrows.

    Where the blank takes typed text, each keystroke that makes sense is written to the document at once.
    """

    chosen = Signal(object)
    """This carries the option that was chosen, after its edit has been made."""
    finished = Signal()
    """This is emitted when typing has ended, and `error` may have changed."""

    def __init__(self, session: Session, blank: Blank) -> None:
        super().__init__(maxLength=2**30)
        self._session, self.blank = session, blank
        self.list: OptionList | None = None
        self.error = ""
        """This says why the text on show was not accepted."""
        self._before: Blank | None = None
        """While the user types, this is the blank from before the first keystroke, against which each is planned."""
        self._run = object()
        self._refusal = ""
        self._has_moved_in_list = self._is_selecting = False
        self.setProperty("role", "blank")
        UndoPassesOn(self)
        self.textEdited.connect(self._take_typing)
        self.textChanged.connect(self.updateGeometry)
        session.stepped.connect(self._forget_typing)

    @property
    def is_being_typed_in(self) -> bool:
        return self._before is not None

    def show_blank(self, blank: Blank) -> None:
        self.blank = blank
        self.setAccessibleName(blank.name)
        self.setPlaceholderText(blank.hint)
        self.setToolTip(widgets.tooltip(blank.name))
        self.setTextMargins(_ICON + 2 if blank.style else 0, 0, 0 if self._is_plus else _ICON - 4, 0)
        widgets.set_role(self, not blank.text, "unfilled")
        if not (self.is_being_typed_in or self.error) and self.text() != blank.text:
            self.setText(blank.text)
            self.selectAll() if self.hasFocus() else self.setCursorPosition(0)
        self.updateGeometry()
        self.update()

    def open_list(self) -> None:
        """Drop the list down, with only the options that have the typed words, if any have been typed."""
        if self.list is None:
            self.list = OptionList(self, self.close_list)
            self.list.picked.connect(self._pick_row)
        blank, self._has_moved_in_list = self._before or self.blank, False
        options, typed = list(blank.options()), self.text() if self.is_being_typed_in else ""
        if not typed.strip():
            current = "" if self.is_being_typed_in else blank.text
            self.list.offer(options, next((at for at, option in enumerate(options) if option.label == current), -1))
            return
        found = _matching(options, typed)
        # A time or a number that the blank has taken stays on Enter, unless the user moves into the list.
        is_taken = blank.typing is not None and not self._refusal and not blank.takes_any_text
        if blank.typing and blank.takes_any_text and found and all(option.label != typed for option in found):
            found.append(Option(typed, partial(blank.typing, typed), "as typed"))
        rest = [option for option in options if option.style == TYPE_IN and option not in found]
        self.list.offer(found + rest, 0 if found and not is_taken else -1)

    def close_list(self) -> None:
        if self.list:
            widgets.discard(self.list)
            self.list = None

    def sizeHint(self) -> QSize:
        margins = self.textMargins()
        width = self.fontMetrics().horizontalAdvance(self.text() or self.placeholderText())
        width += margins.left() + margins.right() + (_PADDING if width else _PADDING // 2)
        return QSize(max(width, _CELL_WIDTH if self.blank.is_cell else 0), super().sizeHint().height())

    def event(self, event: QEvent) -> bool:
        is_tab = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() == _Key.Key_Tab
        option = self.list.chosen if is_tab and self.list else None
        if option and (self.is_being_typed_in or self._has_moved_in_list):
            self._pick(option)
            if not self.hasFocus():
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in (_Key.Key_Return, _Key.Key_Enter):
            self._enter()
        elif key == _Key.Key_Escape:
            self._cancel()
        elif self.list and self.list.take_key(event):
            self._has_moved_in_list = True
        elif key in (_Key.Key_Down, _Key.Key_F4) or (
            key == _Key.Key_Space and event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self.open_list()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The first click selects the text and drops the list down. The next places the cursor, or closes the list."""
        self._is_selecting = False
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self.list is None:
            self.selectAll()
            self.open_list()
        elif self.blank.typing and event.position().x() < self.width() - _ICON:
            self._is_selecting = True
            super().mousePressEvent(event)
        else:
            self.close_list()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_selecting:  # Otherwise the slightest slip in the first click would undo its selection.
            super().mouseMoveEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if not self.is_being_typed_in:
            self.selectAll()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.close_list()
        if self.window().focusWidget() is not self:
            self._finish()

    def hideEvent(self, event: QHideEvent) -> None:
        self.close_list()

    def moveEvent(self, event: QMoveEvent) -> None:
        if self.list:
            self.list.place()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        top = (self.height() - _ICON) // 2
        with QPainter(self) as painter:
            if self.blank.style:
                icons.icon(*self.blank.style).paint(painter, 5, top, _ICON, _ICON)
            if not self._is_plus:
                icons.icon("menu-down").paint(painter, self.width() - _ICON - 2, top, _ICON, _ICON)

    @property
    def _is_plus(self) -> bool:
        return self.blank.style == ADD

    def _take_typing(self, text: str) -> None:
        self._before = self._before or self.blank
        if self._before.typing:
            try:
                self._type(partial(self._before.typing, text))
                self._refusal = ""
            except InputError as error:
                self._refusal = error.message
                self._undo_typing()
        self.open_list()

    def _type(self, plan: EditPlanner) -> None:
        self._session.type(plan, self.blank.place or self._session.place, self._run)

    def _undo_typing(self) -> None:
        """Take back the earlier keystrokes, which only led up to a text that is not wanted."""
        if self._session.model.folder.history.continues(self._run):
            with suppress(InputError):
                self._type(lambda _snapshot: Edit(""))

    def _enter(self) -> None:
        if self.list and (option := self.list.chosen):
            self._pick(option)
        elif self.is_being_typed_in or self.list:
            self.close_list()
            self._finish()
            self.selectAll()
        else:
            self.open_list()

    def _cancel(self) -> None:
        self.close_list()
        self._undo_typing()
        self._forget_typing()
        self._session.catch_up()
        self.finished.emit()

    def _finish(self) -> None:
        """End a run of keystrokes. Text that was refused stays on show with the reason, and a cleared choice goes."""
        blank, refusal = self._before, self._refusal
        if blank is None or self._session.current is None:
            return
        self._forget_typing()
        self.error = refusal
        if blank.removal and not self.text().strip():
            self._session.perform(blank.removal)
        self._session.catch_up()  # The other blanks plan their edits from what the sentence now says.
        self.finished.emit()

    def _forget_typing(self) -> None:
        self._before, self._run, self._refusal, self.error = None, object(), "", ""

    def _pick_row(self, row: int) -> None:
        if self.list:
            self._pick(self.list.options[row])

    def _pick(self, option: Option) -> None:
        self.close_list()
        if option.plan and self._session.model.folder.history.continues(self._run):
            try:  # The choice joins the undo step of the keystrokes that looked for it.
                self._type(option.plan)
            except InputError as error:
                self._session.refused.emit(str(error))
            self._forget_typing()
            self._session.catch_up()
        else:
            self._undo_typing()
            self._forget_typing()
            if option.plan:
                self._session.perform(option.plan)
        self.chosen.emit(option)


def _matching(options: list[Option], typed: str) -> list[Option]:
    """Return the options that have all the typed words: first an exact match, then those that begin so."""
    loose = typed.casefold().strip()
    found = [option for option in options if all(word in option.label.casefold() for word in loose.split())]
    return sorted(
        found,
        key=lambda option: (
            option.label != typed,
            option.label.casefold() != loose,
            not option.label.casefold().startswith(loose),
        ),
    )
