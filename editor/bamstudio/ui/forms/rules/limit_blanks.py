"""This module lays out a rule's limit as one blank or as a small table, and the choice of the time that counts."""

from collections.abc import Callable, Iterator
from functools import partial

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.editing.rules.conditions import TRUE, Name
from bamstudio.editing.rules.limit_edits import NEW_CALENDAR, LimitEditor
from bamstudio.editing.rules.limits import Limit
from bamstudio.editing.rules.operands import Operand, typed_constant
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.types import Type, Value
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.sentences.durations import exact_duration
from bamstudio.ui.forms.rules import parts
from bamstudio.ui.forms.rules.condition_blanks import constant_text, is_offered
from bamstudio.ui.forms.rules.parts import Blank, Clause, ExpressionLine, Line, Option, RuleState
from bamstudio.ui.kit.icons import ICON_STYLES, IconStyle, icon_style_of

_KEY = "limit"
_USUAL_TIMES = ("30 min", "4 working hours", "5 working days")
_FIRST_ROWS = 6
_TABLE = IconStyle("table")
_IN_WORKING_TIME = "The expression gives working time, in which duration('P1D') is 24 working hours."


class LimitBlanks:
    """This class builds the blanks of a rule's limit and of its calendar."""

    def __init__(self, state: RuleState) -> None:
        self._state = state
        self._editor = LimitEditor(state.snapshot, state.place)
        self._limit = self._editor.limit or Limit()
        self._place = Place.of(state.rule, self._editor.field)
        self._label = self._editor.field.label

    def clause(self, hint: str) -> Clause:
        if self._editor.limit is None or parts.expression_key(_KEY) in self._state.opened:
            blank = Blank(_KEY, self._label, "the time below", self._expression_options, style=parts.TYPE_IN)
            note = _IN_WORKING_TIME if self._editor.calendar else ""
            return Clause([blank], [ExpressionLine(parts.expression_key(_KEY), self._place)], note)
        if not self._limit.depends_on:
            return Clause([self._time(0, _KEY, self._label, hint)], note=self._note(0))
        operand = self._editor.operands[self._limit.depends_on]
        text = f"a time by {operand.name}"
        return Clause(
            [Blank(_KEY, self._label, text, self._table_options, self._place, style=_TABLE)], self._table(operand)
        )

    def calendar(self) -> Blank:
        rule = self._state.rule
        chosen = self._state.analysis.target(rule, rule_kinds.CALENDAR)
        style = ICON_STYLES[kinds.CALENDAR]

        def options() -> Iterator[Option]:
            yield Option("all time", self._plan(LimitEditor.choose_calendar, ""))
            calendars = rule.root.of_kind(kinds.CALENDAR)
            for calendar in calendars:
                plan = self._plan(LimitEditor.choose_calendar, calendar.id)
                yield Option(f"the open hours of {calendar.name}", plan, style=style)
            label = "the open hours of a new calendar" if calendars else "working hours"
            yield Option(label, self._plan(LimitEditor.choose_calendar, NEW_CALENDAR), "Mon to Fri, 9 to 17", parts.ADD)

        text = f"the open hours of {chosen.name}" if chosen else rule.get(rule_kinds.CALENDAR) or "all time"
        place = Place.of(rule, rule_kinds.CALENDAR)
        return Blank("calendar", rule_kinds.CALENDAR.label, text, options, place, style=style if chosen else None)

    def _table(self, operand: Operand) -> list[Line | ExpressionLine]:
        lines: list[Line | ExpressionLine] = []
        last = len(self._limit.rows) - 1
        for position, (comparison, _) in enumerate(self._limit.rows):
            key = f"{_KEY}/{position}"
            if comparison is None:
                key, text, name = f"{_KEY}/rest", "", f"Add a row for {operand.name}"
            else:
                text = "true" if comparison.test == TRUE else constant_text(comparison.other)
                name = f"Row {position + 1}: {operand.name}"
            value = Blank(
                key,
                name,
                text,
                partial(self._value_options, position, operand),
                hint="any other" if position == last else "choose or type…",
                typing=None if operand.type is Type.BOOLEAN else partial(self._type_value, position, operand),
                takes_any_text=operand.type is Type.STRING,
                is_cell=True,
            )
            time = self._time(position, f"{key}/time", f"Limit for {text or 'any other'}", "no limit")
            lines.append(Line(key, ["for", value, time], self._note(position), is_indented=True))
        return lines

    def _time(self, position: int, key: str, name: str, hint: str) -> Blank:
        time = self._limit.rows[position].time
        duration = self._editor.duration_of(time)
        operand = self._editor.operands[time.path] if isinstance(time, Name) else None
        text = operand.name if operand else ""
        is_plain = not self._limit.depends_on
        return Blank(
            key,
            name,
            text if duration is None else exact_duration(duration, self._editor.calendar),
            partial(self._time_options, position),
            self._place if is_plain else None,
            hint,
            lambda typed, snapshot: LimitEditor(snapshot, self._place).type_time(position, typed),
            style=icon_style_of(operand.element) if operand else None,
            is_required=is_plain and self._editor.field.is_required,
            is_cell=not is_plain,
        )

    def _note(self, position: int) -> str:
        parameter = self._editor.parameter_in(self._limit.rows[position].time)
        return parts.parameter_note(parameter, self._editor.other_users(parameter)) if parameter else ""

    def _time_options(self, position: int) -> Iterator[Option]:
        editor, time = self._editor, self._limit.rows[position].time
        duration, choosing = editor.duration_of(time), partial(self._plan, LimitEditor.choose_time, position)
        yield from (Option(text, self._plan(LimitEditor.type_time, position, text)) for text in _USUAL_TIMES)
        if time is not None and (self._limit.depends_on or not editor.field.is_required):
            yield Option("No limit", choosing(None), style=parts.REMOVE)
        if duration is not None and editor.parameter_in(time):
            yield Option("Use a fixed time", choosing(duration), "and leave the parameter", IconStyle("pin-outline"))
        elif duration is not None:
            plan = self._plan(LimitEditor.make_parameter, position)
            yield Option("Make it a parameter", plan, "which the dashboard shows", ICON_STYLES[kinds.PARAMETER])
        for operand in editor.operands.values():
            if operand.type is Type.DURATION and is_offered(operand):
                option, value = (
                    parts.operand_option(operand, choosing(Name(operand.path))),
                    editor.duration_of(Name(operand.path)),
                )
                yield option if value is None else option._replace(detail=exact_duration(value, editor.calendar))
        if not self._limit.depends_on:
            yield from self._dependence_options()
            yield parts.expression_option(_KEY)

    def _table_options(self) -> Iterator[Option]:
        yield Option("One time for all", self._plan(LimitEditor.make_plain), style=parts.REMOVE)
        yield from self._dependence_options()
        yield parts.expression_option(_KEY)

    def _expression_options(self) -> Iterator[Option]:
        if self._editor.limit is not None:
            yield Option("Choose from lists again", leads_to=_KEY)
        yield Option("Remove the expression", self._plan(LimitEditor.clear), style=parts.REMOVE)

    def _dependence_options(self) -> Iterator[Option]:
        for operand in self._editor.operands.values():
            value = operand.element
            if value.kind is not kinds.METRIC or value.flag(fields.IS_KEY):
                continue
            if operand.type in (Type.STRING, Type.INTEGER, Type.BOOLEAN):
                plan = partial(self._depend_on, operand)
                yield Option(f"a time by {operand.name}", plan, "a small table", _TABLE, f"{_KEY}/0/time")

    def _depend_on(self, operand: Operand, snapshot: ProjectSnapshot) -> Edit:
        if operand.path == self._limit.depends_on:
            return Edit("")
        frequent = [value for value, _ in self._values(operand)[:_FIRST_ROWS]]
        values = sorted(frequent, key=constant_text) or ["" if operand.type is Type.STRING else 1]
        return LimitEditor(snapshot, self._place).depend_on(operand.path, values)

    def _value_options(self, position: int, operand: Operand) -> Iterator[Option]:
        if position < len(self._limit.rows) - 1:
            yield Option("Remove the row", self._plan(LimitEditor.remove_row, position), style=parts.REMOVE)
        rows = (row for at, row in enumerate(self._limit.rows) if at != position)
        taken = [row.comparison.other for row in rows if row.comparison]
        for value, count in self._values(operand):
            if value not in taken:
                plan = self._plan(LimitEditor.set_value, position, value)
                yield Option(constant_text(value), plan, parts.event_count(count), leads_to=f"{_KEY}/{position}/time")

    def _values(self, operand: Operand) -> list[tuple[Value, int]]:
        texts = self._state.logs.texts_of(operand, self._state.analysis)
        if operand.type is Type.INTEGER:
            return [(int(text), count) for text, count in texts.items() if text.isdecimal() and len(text) < 19]
        return list(texts.items()) if operand.type is Type.STRING else []

    def _type_value(self, position: int, operand: Operand, text: str, snapshot: ProjectSnapshot) -> Edit:
        editor = LimitEditor(snapshot, self._place)
        if not text and self._limit.rows[position].comparison is None:
            return Edit("")
        return editor.set_value(position, typed_constant(text, operand))

    def _plan(self, method: Callable[..., Edit], *arguments: object) -> EditPlanner:
        return lambda snapshot: method(LimitEditor(snapshot, self._place), *arguments)
