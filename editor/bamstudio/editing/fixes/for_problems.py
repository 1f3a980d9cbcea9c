"""This module finds the quick fixes for a validation problem, where the right edit is clear."""

from collections.abc import Callable, Iterator
from functools import partial

from bamstudio.analysis.findings import Finding
from bamstudio.document.text import Replacement
from bamstudio.document.value import escape
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.event_definitions import define, define_new, definitions_list, new_definitions_file
from bamstudio.editing.edits.table_columns import take_columns
from bamstudio.editing.fixes import for_rules
from bamstudio.editing.fixes.correlation import correlation_fixes, key_map_fixes
from bamstudio.editing.fixes.division_guard import guard_fixes
from bamstudio.editing.fixes.missing_definitions import missing_definitions, missing_types
from bamstudio.editing.fixes.simple_fixes import MAX_FIXES, adding, setting
from bamstudio.editing.identifiers import id_from
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import counted, quoted
from bamstudio.expressions.types import VALUE_TYPES
from bamstudio.model import fields, kinds
from bamstudio.model.metamodel import Field
from bamstudio.validation.problems import Problem, Severity
from bamstudio.validation.validator import rule_name

Fixer = Callable[[ProjectSnapshot, Finding], Iterator[QuickFix]]


def fixes_for(snapshot: ProjectSnapshot, problem: Problem) -> list[QuickFix]:
    finding = problem.finding
    if finding is None or problem.file != snapshot.path:
        return []
    fixer = _FIXERS.get(rule_name(problem.code))
    fixes = [*_nearest_name(snapshot, finding), *(fixer(snapshot, finding) if fixer else ())]
    if problem.severity is not Severity.ERROR:
        owner = finding.element.owner
        codes = f"{owner.get(fields.SILENCED)} {problem.code}".strip()
        fixes.append(setting("Silence it here", owner, fields.SILENCED, codes))
    return fixes


def _nearest_name(snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    name, value = finding.nearest, finding.element.value(finding.field) if finding.field else None
    if name and value:
        replacement = Replacement(*finding.span, escape(name, value.quote))
        edit = Edit(f"Change to {name}", {finding.element.file: [replacement]})
        yield QuickFix(f"Change to {quoted(name)}", lambda current: current.unless_changed(snapshot, edit))


def _event_types(snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    assert snapshot.project
    missing = missing_types(snapshot.project.analysis)
    creating = "" if definitions_list(snapshot) else f"Create {new_definitions_file(snapshot.path.parent).name} with"
    if finding.element.get(fields.EVENT_TYPE) in missing:
        what = quoted(missing[0]) if len(missing) == 1 else f"all {counted(len(missing), 'missing event type')}"
        yield QuickFix(f"{creating} {what}" if creating else f"Define {what} from the model's paths", _define_missing)
    elif finding.field is fields.EVENT_TYPE:
        yield QuickFix(f"{creating or 'Define'} a new event type", partial(define_new, near=Place.of(finding.element)))


def _define_missing(snapshot: ProjectSnapshot) -> Edit:
    assert snapshot.project
    edit = define(snapshot, missing_definitions(snapshot.project.analysis))
    edit.leads_to = None
    return edit


def _key_maps(snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    if finding.related:
        yield from key_map_fixes(snapshot, finding.related, finding.element)


def _creators(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    for event in finding.element.of_kind(kinds.INBOUND)[:MAX_FIXES]:
        yield setting(f"Let {event.name} create it", event, fields.NO_MATCH, "createNewContext")


def _valid_id(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    if new := kinds.FIXED_IDS.get(finding.element.kind) or id_from(finding.element.id):
        yield setting(f"Change to {quoted(new)}", finding.element, fields.ID, new)


def _first_child(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    element = finding.element
    if element.kind is kinds.STOPWATCH:
        yield adding("Add a start", element, kinds.START)
    elif element.kind is kinds.OUTBOUND:
        yield adding("Add a map", element, kinds.EMISSION)


def _fitting_type(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    for aggregation in finding.element.of_kind(kinds.AGGREGATION):
        function = aggregation.get(fields.KPI_FUNCTION)  # Choosing it again makes the type follow.
        yield setting("Give it that type", aggregation, fields.KPI_FUNCTION, function)


def _other_type(snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    metric, given = finding.element.owner, finding.actual_type
    if metric.kind is kinds.METRIC and finding.field is fields.MAP_VALUE and given and given in VALUE_TYPES:
        yield setting(f"Make it {given.with_article}", metric, fields.VALUE_TYPE, given)
    yield from for_rules.duration_fixes(snapshot, finding)


def _columns(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
    if not finding.element.children:
        yield QuickFix("Take the columns from the file", partial(take_columns, place=Place.of(finding.element)))


def _choosing(label: str, field: Field, text: str) -> Fixer:
    def fixer(_snapshot: ProjectSnapshot, finding: Finding) -> Iterator[QuickFix]:
        is_pointless = not text and not finding.element.get(fields.CONDITION).strip()
        if finding.field is field and not is_pointless:
            yield setting(label, finding.element, field, text)

    return fixer


_FIXERS: dict[str, Fixer] = {
    "event_type_not_found": _event_types,
    "key_gets_no_value": _key_maps,
    "context_never_created": _creators,
    "invalid_id": _valid_id,
    "fixed_id": _valid_id,
    "stopwatch_without_start": _first_child,
    "outbound_without_map": _first_child,
    "missing_correlation": lambda snapshot, finding: correlation_fixes(snapshot, finding.element),
    "unreadable_table": _columns,
    "expression_syntax": for_rules.duration_fixes,
    "unknown_name_in_expression": for_rules.duration_fixes,
    "expression_type": _other_type,
    "broken_reference": for_rules.verdict_fixes,
    "rule_without_role": for_rules.role_fixes,
    "invalid_rule": for_rules.setting_fixes,
    "invalid_shortcut": for_rules.shortcut_fixes,
    "ineffective_rule": for_rules.idle_part_fixes,
    "unguarded_division": guard_fixes,
    "aggregate_type": _fitting_type,
    "trigger_fires_once": _choosing("Make it repeatable", fields.IS_REPEATABLE, "true"),
    "flooding_timer": _choosing("Fire only when the condition turns true", fields.IS_REPEATABLE, ""),
    "event_never_delivered": _choosing("Deliver it", fields.ONE_MATCH, "deliverEvent"),
}
