"""This module reads a rule's role as an event or an activity with a further condition, and plans changes to it."""

from typing import NamedTuple

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.names import path_to
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.structure import add_child
from bamstudio.editing.rules.conditions import AND, IS, Comparison, Condition, read_condition
from bamstudio.editing.rules.log_values import ActivityFields, LogValues, fields_copied_by
from bamstudio.editing.rules.operands import Operand, event_fields, operands_of
from bamstudio.events.definitions import loose_name
from bamstudio.events.readers.tables.columns import COMPLETED
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind


class RoleReading(NamedTuple):
    """A role reading splits a role's condition into the activity that it picks, if any, and the rest."""

    condition: Condition | None
    """This is the whole condition, or None if it is not a list of comparisons."""
    activity: str = ""
    activity_length: int = 0
    """This many comparisons at the start of the condition pick the activity."""


def read_role(role: Element, analysis: Analysis, logs: LogValues) -> RoleReading:
    operands, source = operands_of(role, analysis), analysis.target(role)
    condition = read_condition(role.get(rule_kinds.ONLY_IF), operands)
    activity, lifecycle = activity_operands(source, role.owner, analysis, logs)
    if not (condition and condition.comparisons and activity) or condition.junction != AND:
        return RoleReading(condition)
    first, *others = condition.comparisons
    if first.test != IS or not isinstance(first.other, str) or not first.other:
        return RoleReading(condition)
    if first.path == activity.path:
        # In a log with a lifecycle, the name alone would also match the rows that only begin the activity.
        is_whole = lifecycle is None or others[:1] == [Comparison(lifecycle.path, IS, COMPLETED)]
        return RoleReading(condition, first.other, 2 if lifecycle else 1) if is_whole else RoleReading(condition)
    copied = fields_copied_by(operands[first.path].element, analysis)
    holds_activity = lifecycle is None and copied == [(source, activity.name)]
    holds_activity &= operands[first.path].element.choice(fields.KEEP) in fields.LATEST_KEEPS
    return RoleReading(condition, first.other, 1) if holds_activity else RoleReading(condition)


def activity_operands(
    source: Element | None, rule: Element, analysis: Analysis, logs: LogValues
) -> tuple[Operand | None, Operand | None]:
    """Return the field of an event that names the activity, and the one that says whether it is complete."""
    named = logs.activity_fields.get(source.get(fields.EVENT_TYPE), ActivityFields()) if source else ActivityFields()
    by_name = {
        loose_name(field.name): field for field in event_fields(source, rule, analysis) if field.type == "string"
    }
    return by_name.get(named.activity), by_name.get(named.lifecycle)


def choose_source(
    rule: Element, kind: Kind, position: int, source: Element, activity: str, analysis: Analysis, logs: LogValues
) -> Edit:
    """Plan making a role name a source, or one of its activities. A position after the last role adds one."""
    assert rule.context
    activity_field, lifecycle = activity_operands(source, rule, analysis, logs)
    picking = [Comparison(activity_field.path, IS, activity)] if activity and activity_field else []
    picking += [Comparison(lifecycle.path, IS, COMPLETED)] if picking and lifecycle else []
    roles, path, edit = rule.of_kind(kind), path_to(source, rule.context), Edit(f"Choose {activity or source.name}")
    if position >= len(roles):
        attributes = {"ref": path} | ({"if": str(Condition(tuple(picking)))} if picking else {})
        add_child(rule, kind, NewNode(kind.tag, attributes), edit).leads_to = None
        return edit
    role = roles[position]
    edit.merge(set_field(role, rule_kinds.SOURCE, path))
    edit.merge(set_field(role, rule_kinds.ONLY_IF, _condition_after(role, source, picking, analysis, logs)))
    return edit


def _condition_after(
    role: Element, source: Element, picking: list[Comparison], analysis: Analysis, logs: LogValues
) -> str:
    """Return a role's new condition, which keeps what the old one said beside the activity, if that can still hold."""
    old, reading = role.get(rule_kinds.ONLY_IF), read_role(role, analysis, logs)
    rest = Condition(reading.condition.comparisons[reading.activity_length :]) if reading.condition else None
    if reading.condition is None or reading.condition.junction != AND:
        kept = f"({old})" if picking else old
    else:
        kept = str(rest)
    old_source = analysis.target(role)
    if old_source is not source and any(field.path in kept for field in event_fields(old_source, role, analysis)):
        kept = ""
    return f" {AND} ".join(filter(None, [str(Condition(tuple(picking))), kept]))
