"""This module plans an alert on a KPI that passes its target or leaves a range, and keeps it up with that limit."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.chaining import followed_by
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.flow.alerts import add_alert
from bamstudio.editing.flow.new_nodes import NewElement, holding
from bamstudio.editing.rules.operands import written
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.kpi_scales import Scale, scale_of
from bamstudio.model.written_values import FieldValueError

LIMIT_FIELDS = (fields.TARGET, fields.RANGE_START, fields.RANGE_END, fields.RANGE_TYPE)
_MINUTES_BETWEEN_TESTS = 5
_UNITS = (
    (timedelta(days=1), "d"),
    (timedelta(hours=1), "h"),
    (timedelta(minutes=1), "min"),
    (timedelta(seconds=1), "s"),
)


class Breach(NamedTuple):
    """A breach is a way in which a KPI can go wrong, with the expressions that notice it and word it."""

    words: str
    """These complete "when it …"."""
    name: str
    condition: str
    message: str
    ending: str
    """These words end the message, and state the limit."""


def breaches(snapshot: ProjectSnapshot, kpi: Element) -> list[Breach]:
    """Return the breaches of a KPI's target and ranges. It has none while those are invalid."""
    assert snapshot.project
    with suppress(FieldValueError):
        return list(_breaches(kpi, scale_of(kpi, kpi in snapshot.project.analysis.working_times)))
    return []


def trigger_for(kpi: Element, breach: Breach) -> Element | None:
    """Return the trigger that already notices a breach, if there is one."""
    triggers = kpi.context.of_kind(kinds.TRIGGER) if kpi.context else ()
    return next((trigger for trigger in triggers if trigger.get(fields.CONDITION) == breach.condition), None)


def add_kpi_alert(place: Place, breach: Breach, snapshot: ProjectSnapshot) -> Edit:
    """Plan a trigger for a breach, with its outbound event. Not being repeatable, it fires once for each breach."""
    rows = [
        NewNode(kinds.PERIOD.tag, {"minutes": str(_MINUTES_BETWEEN_TESTS)}),
        holding(fields.CONDITION, breach.condition),
    ]
    first = NewElement(kinds.TRIGGER, breach.name, rows).add(snapshot.require(place), Edit("Add alert on KPI"))
    [trigger] = first.added
    return followed_by(snapshot, first, lambda between: add_alert(between, between.require(trigger), breach.message))


def with_alerts_following(snapshot: ProjectSnapshot, kpi: Element, edit: Edit) -> Edit:
    """Extend an edit of a KPI's limits to the alerts whose conditions are still as they were made from those."""
    before = {breach.words: breach for breach in breaches(snapshot, kpi) if trigger_for(kpi, breach)}

    def follow(between: ProjectSnapshot) -> Edit:
        changed, following = between.require(Place.of(kpi)), Edit("")
        assert changed.context
        for new in breaches(between, changed):
            if (old := before.get(new.words)) and old != new and (trigger := trigger_for(changed, old)):
                following.merge(set_field(trigger, fields.CONDITION, new.condition))
                was, now = written(old.ending)[1:-1], written(new.ending)[1:-1]
                maps = (row for row in changed.context.walk() if row.get(fields.EMIT_TRIGGER) == trigger.id)
                for row in (row for emission in maps for row in emission.children):
                    if was in (text := row.get(fields.ASSIGNED_VALUE)):
                        following.merge(set_field(row, fields.ASSIGNED_VALUE, text.replace(was, now)))
        return following

    return followed_by(snapshot, edit, follow) if before and edit.changes else edit


def _breaches(kpi: Element, scale: Scale) -> Iterator[Breach]:
    def message(limit: Any, ending: str) -> str:
        value, unit = _rounded(kpi, scale, limit)
        return f"concat({written(f'{kpi.name} is ')}, string({value}), {written(f'{unit}, {ending}')})"

    if (target := scale.target) is not None:
        for verb, side, test in (("falls", "below", "lt"), ("rises", "above", "gt")):
            ending = f"{side} its target of {scale.text(target)}."
            condition = f"{kpi.id} {test} {written(target)}"
            yield Breach(
                f"{verb} {side} its target", f"{kpi.name} {side} target", condition, message(target, ending), ending
            )
    for band in scale.ranges:
        span = f"{scale.text(band.start)} to {scale.text(band.end)}"
        name = f"\N{LEFT DOUBLE QUOTATION MARK}{band.name}\N{RIGHT DOUBLE QUOTATION MARK}" if band.name else span
        # A range leaves out its end, but nobody wants an alert that a share has reached 100%.
        beyond = "gt" if scale.is_percent and band.end == 1 else "ge"
        condition = f"{kpi.id} lt {written(band.start)} or {kpi.id} {beyond} {written(band.end)}"
        ending = f"outside the range {name}" + f" ({span})" * bool(band.name) + "."
        own_name = f"{kpi.name} not {band.name or 'in range'}"
        yield Breach(f"leaves the range {name}", own_name, condition, message(band.start or band.end, ending), ending)


def _rounded(kpi: Element, scale: Scale, limit: Any) -> tuple[str, str]:
    """Return an expression for the KPI as a short number, and the unit that follows it, which suits the limit."""
    value, unit = kpi.id, f" {scale.currency}".rstrip()
    if kpi.value_type is Type.DURATION:
        units = _UNITS[scale.is_working_time :]
        length, name = next(((length, name) for length, name in units if abs(limit) >= length), units[-1])
        value, unit = f"{kpi.id} div {written(length)}", f" {name}"
    elif scale.is_percent:
        value, unit = f"{kpi.id} * 100", "%"
    return f"round-half-to-even({value}, {2 if scale.places is None else scale.places})", unit
