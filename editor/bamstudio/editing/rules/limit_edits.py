"""This module plans the changes to a rule's limit, together with those to its calendar and its parameters."""

from collections.abc import Iterable
from datetime import timedelta

from bamstudio.analysis.rules import limit_field
from bamstudio.document.rewriting import NewNode
from bamstudio.document.text import splice
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import schema_type_name, set_field
from bamstudio.editing.edits.structure import add_child
from bamstudio.editing.identifiers import free_name, id_from, taken_ids
from bamstudio.editing.refactorings.usages import users
from bamstudio.editing.rules.conditions import IS, TRUE, Comparison, Name
from bamstudio.editing.rules.limits import Limit, LimitRow, Time, read_limit, recounted
from bamstudio.editing.rules.operands import operands_of
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, quoted
from bamstudio.expressions import lexical
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.types import Type, Value
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.calendars import calendar_of
from bamstudio.model.elements import Element
from bamstudio.model.monitor import Model
from bamstudio.project.loading import Project
from bamstudio.sentences.durations import parse_typed_duration, says_working_time

NEW_CALENDAR = "\0new"
"""This stands in place of a calendar's id for one that is to be added."""


class LimitEditor:
    """A limit editor reads one rule's limit from a snapshot, and plans one edit to it."""

    def __init__(self, snapshot: ProjectSnapshot, place: Place) -> None:
        assert snapshot.project
        self._snapshot, self._analysis = snapshot, snapshot.project.analysis
        self.rule = snapshot.require(place)
        self.field = limit_field(self.rule)
        self.operands = operands_of(self.rule, self._analysis)
        self.limit = read_limit(self.rule.get(self.field), self.operands)
        """This is None if the expression is too complex for a table."""
        self.calendar = self._analysis.calendar_counted_by(self.rule)
        self._edit = Edit("Change the limit")
        self._parameter_values: dict[Element, timedelta] = {}

    def parameter_in(self, time: Time) -> Element | None:
        operand = self.operands[time.path] if isinstance(time, Name) else None
        return operand.element if operand and operand.is_parameter else None

    def duration_of(self, time: Time) -> timedelta | None:
        """Return how long a time is, or None if there is no limit or each case has its own."""
        parameter = self.parameter_in(time)
        value = self._analysis.parameters.get(parameter) if parameter else time
        return value if isinstance(value, timedelta) else None

    def other_users(self, parameter: Element) -> list[Element]:
        return [user for user in users(self._snapshot, parameter) if user is not self.rule]

    def type_time(self, position: int, text: str) -> Edit:
        """Plan giving a row the time that was typed. If the row names a parameter, that gets the time.

        Working time switches a calendar on. Plain words switch it off, unless other rows of a table need it.
        """
        limit = self._table
        if not text.strip():
            return self.choose_time(position, None)
        calendar_id = self.rule.get(rule_kinds.CALENDAR).strip()
        if says_working_time(text):
            calendar_id = calendar_id or next(iter(self._analysis.calendars), NEW_CALENDAR)
        elif not limit.depends_on:
            calendar_id = ""
        calendar = self._count_by(calendar_id)
        try:
            duration = parse_typed_duration(text, calendar)
        except InputError as error:
            raise InputError(f"{error.message} Type one such as 30 min, 4 working hours or 5 days.") from error
        limit = self._recounted(limit, calendar)
        if parameter := self.parameter_in(limit.rows[position].time):
            self._parameter_values[parameter] = duration
            return self._write(limit)
        return self._write(limit.with_row(position, limit.rows[position]._replace(time=duration)))

    def choose_time(self, position: int, time: Time) -> Edit:
        return self._write(self._table.with_row(position, self._table.rows[position]._replace(time=time)))

    def choose_calendar(self, calendar_id: str) -> Edit:
        """Plan counting a calendar's open time, or all time for "". Each time keeps its number of days."""
        self._edit.label = "Change the time that counts"
        calendar = self._count_by(calendar_id)
        return self._write(self._recounted(self.limit, calendar)) if self.limit else self._edit

    def make_parameter(self, position: int, name: str = "", note: str = "") -> Edit:
        """Plan moving a row's duration into a new parameter, which is named after the rule unless a name is given."""
        root, (comparison, time) = self.rule.root, self._table.rows[position]
        suffix = f" {comparison.other}" if comparison and comparison.other is not None else ""
        name = id_from(free_name(name or f"{self.rule.id} limit{suffix}", taken_ids(root, kinds.PARAMETER)))
        attributes = {
            "id": name,
            "type": schema_type_name(root, Type.DURATION, self._edit),
            "value": lexical.to_output(self.duration_of(time)),
        } | ({"description": note} if note else {})
        add_child(root, kinds.PARAMETER, NewNode(kinds.PARAMETER.tag, attributes), self._edit)
        return self.choose_time(position, Name(name))

    def depend_on(self, path: str, values: Iterable[Value]) -> Edit:
        """Plan a table with a row for each of these values. All rows begin with the time of the last."""
        last = self._table.rows[-1]
        is_flag = self.operands[path].type is Type.BOOLEAN
        comparisons = [Comparison(path, TRUE)] if is_flag else [Comparison(path, IS, value) for value in values]
        return self._write(
            Limit((*(LimitRow(comparison, self._copy_of(last.time)) for comparison in comparisons), last))
        )

    def make_plain(self) -> Edit:
        times = (row.time for row in reversed(self._table.rows) if row.time is not None)
        return self._write(Limit((LimitRow(None, next(times, None)),)))

    def clear(self) -> Edit:
        return self._write(Limit())

    def set_value(self, position: int, value: Value) -> Edit:
        """Plan changing the value that chooses a row. At the last row's position, a row is added before it."""
        limit, comparison = self._table, Comparison(self._table.depends_on, IS, value)
        *rows, last = limit.rows
        if any(row.comparison == comparison for at, row in enumerate(rows) if at != position):
            raise InputError(f"The table has a row for {quoted(value)} already.")
        if position < len(rows):
            return self._write(limit.with_row(position, rows[position]._replace(comparison=comparison)))
        return self._write(Limit((*rows, LimitRow(comparison, self._copy_of(last.time or rows[-1].time)), last)))

    def remove_row(self, position: int) -> Edit:
        return self._write(self._table.with_row(position, None)) if len(self._table.rows) > 2 else self.make_plain()

    @property
    def _table(self) -> Limit:
        """Return the limit. An expression that is too complex for a table is replaced as if there were none."""
        return self.limit or Limit()

    def _copy_of(self, time: Time) -> Time:
        """Return a time for a new row. It gets no parameter, or typing in one row would change the others."""
        return self.duration_of(time) if self.parameter_in(time) else time

    def _count_by(self, calendar_id: str) -> Calendar | None:
        if calendar_id == NEW_CALENDAR:
            adding, added = _new_calendar(self.rule.root)
            self._edit.merge(adding)
            calendar_id, calendar = added.id, calendar_of(added)
        else:
            calendar = self._analysis.calendars.get(calendar_id)
        if calendar_id and calendar is None:
            raise InputError(f"The calendar {calendar_id} is missing or has a problem. Put that right first.")
        self._edit.merge(set_field(self.rule, rule_kinds.CALENDAR, calendar_id))
        return calendar

    def _recounted(self, limit: Limit, calendar: Calendar | None) -> Limit:
        """Return the limit under another calendar. A parameter follows, but if others use it, it is left to them."""
        for position, row in enumerate(limit.rows):
            old, parameter = self.duration_of(row.time), self.parameter_in(row.time)
            if old is None or (new := recounted(old, self.calendar, calendar)) == old:
                continue
            if parameter and not self.other_users(parameter):
                self._parameter_values[parameter] = new
            else:
                limit = limit.with_row(position, row._replace(time=new))
        return limit

    def _write(self, limit: Limit) -> Edit:
        for parameter, duration in self._parameter_values.items():
            if duration != self._analysis.parameters.get(parameter):
                self._edit.merge(set_field(parameter, fields.PARAMETER_VALUE, lexical.to_output(duration)))
        if limit != self.limit:
            self._edit.merge(set_field(self.rule, self.field, str(limit)))
        self._edit.leads_to = None
        return self._edit


def working_calendar(project: Project) -> Calendar | None:
    """Return the calendar by which a new limit in working time counts: the model's first, or the one to be added."""
    return next(iter(project.analysis.calendars.values()), None) or calendar_of(_new_calendar(project.model.root)[1])


def _new_calendar(root: Element) -> tuple[Edit, Element]:
    """Plan adding a calendar, and also return it as it will be."""
    adding = add_child(root, kinds.CALENDAR)
    text, _ = splice(root.node.source, adding.changes[root.file])
    return adding, Model(text, root.file).root.of_kind(kinds.CALENDAR)[-1]
