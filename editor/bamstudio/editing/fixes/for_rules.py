"""This module has the quick fixes for rules and shortcuts, and for a duration that is written in words."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import partial

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.names import UnresolvedPathError, base_of, follow
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.structure import add_child, remove
from bamstudio.editing.fixes.simple_fixes import MAX_FIXES, adding, setting
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.refactorings.rename import rename_after
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, quoted
from bamstudio.expressions import lexical
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.sentences.durations import exact_duration, parse_typed_duration, says_working_time


def role_fixes(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    rule = finding.element
    missing = [kind for kind in rule_kinds.NEEDED_ROLES[rule.kind] if not rule.of_kind(kind)]
    return _role_choices(rule, missing[0])


def setting_fixes(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    rule, field = finding.element, finding.field
    if field and field in (rule_kinds.WARN_AT, rule_kinds.TARGET):
        is_target = field is rule_kinds.TARGET
        with suppress(InvalidOperation):
            percent = Decimal(rule.get(field).strip().removesuffix("%"))
            if 0 < percent < 100 or (is_target and percent == 100):
                share = lexical.to_text(percent / 100)
                yield setting(f"Change to {quoted(share)}", rule, field, share)
        yield setting("Remove the target" if is_target else "Remove the warning", rule, field, "")
    elif field is fields.ID:
        place, name = Place.of(rule), f"{rule.id} rule"
        yield QuickFix(
            "Give the rule another id", lambda snapshot: rename_after(snapshot, snapshot.require(place), name)
        )
    elif field and "-" in rule.get(field) and (positive := _without_sign(rule.get(field))) != rule.get(field):
        yield setting("Remove the minus sign", rule, field, positive)
    elif rule.kind is rule_kinds.FORBIDS and not rule.of_kind(rule_kinds.AFTER):
        yield from _role_choices(rule, rule_kinds.AFTER)
        yield setting("Remove the limit", rule, rule_kinds.WITHIN, "")


def shortcut_fixes(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    element, needed = finding.element, finding.actual_type
    if finding.field is fields.KEEP:
        if needed:
            yield setting(f"Make it {needed.with_article}", element, fields.VALUE_TYPE, needed)
        yield setting("Keep the latest value", element, fields.KEEP, "")
    else:
        place = Place.of(element)
        yield QuickFix(f"Remove {quoted(element.kind.label)}", lambda snapshot: remove(snapshot.require(place)))
        yield setting("Remove the condition", element.owner, fields.RUNS_WHILE, "")


def idle_part_fixes(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    rule, field = finding.element, finding.field
    if field is rule_kinds.REPEATS:
        yield from _role_choices(rule, rule_kinds.FROM)
    if field and field in (rule_kinds.REPEATS, rule_kinds.WARN_AT, rule_kinds.CALENDAR, rule_kinds.CLEARS_WHEN):
        yield setting("Remove it", rule, field, "")


def verdict_fixes(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    """Yield the fix for a reference that names a rule where it needs a value."""
    element, field = finding.element, finding.field
    if field and fields.RULE_VALUE_TAG in field.targets and (base := base_of(element, field)):
        path = element.get(field).strip()
        with suppress(UnresolvedPathError):
            if follow(base, path.removeprefix("/").split("/"), path.startswith("/"))[0].kind in rule_kinds.RULES:
                yield setting(f"Change to {quoted(f'{path}/verdict')}", element, field, f"{path}/verdict")


def duration_fixes(snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    """Yield the fixes for text such as `30 min` or `PT30M`, where an expression must give a duration."""
    assert snapshot.project
    element, field, analysis = finding.element, finding.field, snapshot.project.analysis
    if field is None or analysis.expected_type(element, field) is not Type.DURATION:
        return
    text = element.get(field).strip().strip("'\"")
    own = analysis.target(element, rule_kinds.CALENDAR)
    needs_one = not own and says_working_time(text) and element.kind in rule_kinds.RULES
    for named in element.root.of_kind(kinds.CALENDAR)[:MAX_FIXES] if needs_one else [own]:
        calendar = analysis.calendars[named.id] if named else None
        for words in (f"{text} {unit}" for unit in ("min", "h", "d")) if text.isdecimal() else filter(None, [text]):
            with suppress(InputError):
                duration = parse_typed_duration(words, calendar)
                edit = set_field(element, field, f"duration('{lexical.to_text(duration)}')")
                label = f"Make it {exact_duration(duration, calendar)}"
                if needs_one and named:
                    edit.merge(set_field(element, rule_kinds.CALENDAR, named.id))
                    label += f" of {named.name}"
                yield QuickFix(label, partial(_unless_changed, planned_on=snapshot, edit=edit))


def _unless_changed(current: ProjectSnapshot, planned_on: ProjectSnapshot, edit: Edit) -> Edit:
    return current.unless_changed(planned_on, edit)


def _without_sign(text: str) -> str:
    return text.strip().removeprefix("-").replace("'-P", "'P")


def _role_choices(rule: Element, kind: Kind) -> Iterator[QuickFix]:
    """Yield fixes that give a rule a role: one for each of the first events that it does not use, and a blank one."""
    assert rule.context
    used = {role.get(rule_kinds.SOURCE) for role in rule.children}
    events = [event for event in rule.context.of_kind(kinds.INBOUND) if event.id not in used]
    for event in sorted(events, key=rule.context.creating_events.__contains__)[:MAX_FIXES]:
        plan = partial(_add_role, place=Place.of(rule), kind=kind, source=event.id)
        yield QuickFix(f"Use {event.name} as {quoted(kind.label)}", plan)
    yield adding(f"Add {quoted(kind.label)}", rule, kind)


def _add_role(snapshot: ProjectSnapshot, place: Place, kind: Kind, source: str) -> Edit:
    return add_child(snapshot.require(place), kind, NewNode(kind.tag, {"ref": source}))
