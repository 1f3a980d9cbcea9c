"""This module holds the inputs from which the forms of steps are made."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from bamstudio.editing.scenarios.accepting import as_written
from bamstudio.editing.scenarios.changes import WrittenStep
from bamstudio.editing.scenarios.rows import shown
from bamstudio.editing.scenarios.vocabulary import Term, Terms
from bamstudio.errors import InputError, shortened
from bamstudio.events.conversion import convert
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.sentences.durations import parse_typed_duration
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.duration_text import editable_duration

MARGINS = (12, 2, 12, 6)
_FEW = 5


class ValueLine(QLineEdit):
    """A value line shows a written value as people type it, and gives it back unchanged unless it is edited."""

    def __init__(self, name: str, type_: Type | None, written: Any, hint: str = "empty") -> None:
        value = Term(name, type_).read(written)
        text = editable_duration(value) if isinstance(value, timedelta) else written
        super().__init__(text if isinstance(text, str) else "", placeholderText=hint)
        self.setAccessibleName(name)
        self.setCursorPosition(0)
        self._type, self._written, self._untouched = type_, written, self.text()

    def written(self) -> Any:
        """Return the value as it is to be written, or take the focus and raise `InputError`."""
        text = self.text()
        if text == self._untouched:
            return self._written
        try:
            return as_written(self._parsed(text)) if text else None
        except (EvaluationError, InputError) as error:
            self.setFocus()
            self.selectAll()
            raise InputError(f"In {self.accessibleName()}, {str(error).removesuffix('.')}.") from error

    def _parsed(self, text: str) -> Any:
        if self._type is Type.DURATION:
            return (-1 if text.startswith("-") else 1) * parse_typed_duration(text.removeprefix("-"))
        return convert(self._type or Type.STRING, text)


class ValueRows(QWidget):
    """These rows each have a tick that says whether a value is checked, and the value to expect."""

    def __init__(
        self, terms: Terms, actual: Mapping[str, Any], written: Mapping[str, Any], ticked: Collection[str] = ()
    ) -> None:
        """Values that are `written` come first and are ticked. The others are filled in from `actual`."""
        super().__init__()
        self.ticks: dict[str, QCheckBox] = {}
        self.lines: dict[str, ValueLine] = {}
        rows = QGridLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setVerticalSpacing(3)
        others = sorted(terms, key=lambda name: terms[name].is_minor)
        names = dict.fromkeys([*written, *ticked, *others])
        if len(names) > _FEW:
            none = widgets.link("Tick none", icons.NONE, partial(self._tick_all, False))
            every = widgets.link("Tick all", icons.NONE, partial(self._tick_all, True))
            rows.addLayout(widgets.row(none, every, None), 0, 0, 1, 2)
        for row, name in enumerate(names, 1):
            term = terms.get(name, Term(f"{name} (unknown)"))
            tick = self.ticks[name] = QCheckBox(widgets.without_mnemonic(shortened(term.name, 26)))
            tick.setToolTip(widgets.tooltip(f"{term.name} ({name})"))
            tick.setChecked(name in written or name in ticked)
            line = self.lines[name] = ValueLine(term.name, term.type, written.get(name, as_written(actual.get(name))))
            if name in actual:
                line.setToolTip(widgets.tooltip(f"The model gives: {shown(actual[name])}"))
            line.textEdited.connect(lambda _, tick=tick: tick.setChecked(True))
            rows.addWidget(tick, row, 0)
            rows.addWidget(line, row, 1)

    def _tick_all(self, is_ticked: bool) -> None:
        for tick in self.ticks.values():
            tick.setChecked(is_ticked)

    def written(self) -> dict[str, Any]:
        return {name: line.written() for name, line in self.lines.items() if self.ticks[name].isChecked()}


def with_entries(written: WrittenStep, **entries: Any) -> WrittenStep:
    """Return a step with these entries. An empty one is left out, unless it is written just so."""
    merged = written | entries
    return {name: value for name, value in merged.items() if value or (name in written and written[name] == value)}
