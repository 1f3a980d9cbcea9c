"""This module plans adding a rule that was drafted on the process map, with its parameter and its tile."""

import re

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import inbound_events_read
from bamstudio.document.rewriting import NewNode
from bamstudio.document.value import xml_safe
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.chaining import followed_by
from bamstudio.editing.edits.rule_tiles import add_rule_tile
from bamstudio.editing.flow.new_nodes import NewElement, row
from bamstudio.editing.rules.limit_edits import LimitEditor
from bamstudio.editing.rules.operands import path_in, syntax_of, written
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, quoted, shortened
from bamstudio.events.readers.tables.columns import COMPLETED
from bamstudio.explore.columns import context_named
from bamstudio.explore.rule_drafts import Demand, RuleDraft
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Kind

_KINDS = {
    Demand.WITHIN: (rule_kinds.PROMISE, rule_kinds.FROM, rule_kinds.UNTIL),
    Demand.NEVER: (rule_kinds.FORBIDS, rule_kinds.AFTER, rule_kinds.ON),
    Demand.ONLY_AFTER: (rule_kinds.REQUIRES, rule_kinds.AFTER, rule_kinds.ON),
}
"""This has the kind of each demand's rule, and the roles of its first and its second activity."""
_MAX_NAME_LENGTH = 48


def add_drafted_rule(
    snapshot: ProjectSnapshot, context_id: str, draft: RuleDraft, limit: str = "", completions_vary: bool = False
) -> Edit:
    """Plan adding a draft to a context. A promise's `limit` is a time as it is typed, which goes into a parameter."""
    if not (snapshot.project and snapshot.can_run):
        raise InputError("The model has errors, so a new rule could not run. Put them right first.")
    context, analysis = context_named(snapshot.project.model, context_id), snapshot.project.analysis
    kind, first_role, second_role = _KINDS[draft.demand]
    before, after = (
        _roles(role, activity, context, analysis, completions_vary) if activity is not None else []
        for role, activity in ((first_role, draft.first), (second_role, draft.then))
    )
    worded = RuleDraft(draft.demand, draft.first and _short(draft.first), _short(draft.then))
    roles = [*before, *after] if kind is rule_kinds.PROMISE else [*after, *before]
    edit = NewElement(kind, worded.name, roles).add(context)
    [place] = edit.added
    if kind is rule_kinds.PROMISE:
        name, note = f"limit for {worded.then}", f"From {worded.first or 'the start'}"
        edit = followed_by(snapshot, edit, lambda later: LimitEditor(later, place).type_time(0, limit))
        edit = followed_by(snapshot, edit, lambda later: LimitEditor(later, place).make_parameter(0, name, note))
    return followed_by(snapshot, edit, lambda later: add_rule_tile(later, later.require(place).id))


def _short(activity: str) -> str:
    return shortened(" ".join(activity.split()), _MAX_NAME_LENGTH)


def _roles(kind: Kind, activity: str, context: Element, analysis: Analysis, completions_vary: bool) -> list[NewNode]:
    """Return a role for each of a context's inbound events by which an activity can happen."""
    roles = []
    for event in context.of_kind(kinds.INBOUND):
        name, stage = (_text_for(event, field, analysis) for field in (fields.ACTIVITY, fields.LIFECYCLE))
        if name or event.name == activity:
            tests = [_is_named(name, activity)] if name else []
            tests += [_is_complete(stage, completions_vary)] if stage else []
            roles.append(row(kind, event.id, **{"if": " and ".join(tests)} if tests else {}))
    if not roles:
        raise InputError(f"{context.name} no longer has the activity {quoted(activity)}.")
    return roles


def _text_for(event: Element, field: Field, analysis: Analysis) -> str:
    """Return the context's activity or lifecycle as an operand of type string, or "" if it is not about this event."""
    assert event.context
    term, expression = analysis.term(event.context, field), event.context.get(field).strip()
    if term is None or ((read := inbound_events_read(term)) and event not in read):
        return ""
    if term.type is not Type.STRING:
        return f"string({expression})"
    tree = syntax_of(expression)
    return expression if tree and path_in(tree) else f"({expression})"


def _is_named(operand: str, activity: str) -> str:
    if xml_safe(activity) == activity:
        return f"{operand} = {written(activity)}"
    # XML cannot hold a control character in any form, so a class of characters stands for it.
    parts = (re.sub(r"[\\|.?*+(){}^$\[\]-]", r"\\\g<0>", own) if xml_safe(own) == own else "[^ -~]" for own in activity)
    pattern = f"^{''.join(parts)}$"
    return f"matches({operand}, {written(pattern)})"


def _is_complete(operand: str, completions_vary: bool) -> str:
    """Return the test of the lifecycle. The plain one is preferred, since a rule's form can read it."""
    if completions_vary:
        return f"(empty({operand}) or {operand} = '' or lower-case({operand}) = {written(COMPLETED)})"
    return f"{operand} = {written(COMPLETED)}"
