"""Quick fixes: the edits that mend a problem, where the mend is clear."""

from collections.abc import Callable, Iterator
from functools import partial

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.missing_definitions import missing_definitions, missing_types
from bamstudio.document.text import Replacement
from bamstudio.document.value import escape
from bamstudio.editing.correlating import correlation_offers, key_map_offers
from bamstudio.editing.definitions import define, define_new, definitions_home, new_definitions_file
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.field_changes import change_field
from bamstudio.editing.guarding import guard_offers
from bamstudio.editing.identifiers import id_from
from bamstudio.editing.offers import Offer
from bamstudio.editing.structure import add_child
from bamstudio.editing.study import Study
from bamstudio.editing.table_columns import take_columns
from bamstudio.errors import counted, quoted, suggested_in
from bamstudio.expressions.types import VALUE_TYPES
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Kind
from bamstudio.validation.problems import Problem, Severity
from bamstudio.validation.validator import rule_name

Fixer = Callable[[Study, Finding], Iterator[Offer]]
_MOST_OFFERS = 3


def fixes_for(study: Study, problem: Problem) -> list[Offer]:
    finding = problem.finding
    if finding is None or problem.file != study.path:
        return []
    fixer = _FIXERS.get(rule_name(problem.code))
    offers = [*_nearest_name(study, finding), *(fixer(study, finding) if fixer else ())]
    if problem.severity is not Severity.ERROR:
        owner = finding.element.owner
        codes = f"{owner.get(fields.SILENCED)} {problem.code}".strip()
        offers.append(_setting("Silence it here", owner, fields.SILENCED, codes))
    return offers


def _setting(label: str, element: Element, field: Field, text: str) -> Offer:
    place = Place.of(element)
    return Offer(label, lambda study: change_field(study, study.require(place), field, text))


def _adding(label: str, element: Element, kind: Kind) -> Offer:
    place = Place.of(element)
    return Offer(label, lambda study: add_child(study.require(place), kind))


def _nearest_name(study: Study, finding: Finding) -> Iterator[Offer]:
    name, value = suggested_in(finding.message), finding.element.value(finding.field) if finding.field else None
    if name and value and finding.field is not fields.TABLE_FILE:  # There, the name is that of a column.
        replacement = Replacement(*finding.span, escape(name, value.quote))
        edit = Edit(f"Change to {name}", {finding.element.file: [replacement]})
        yield Offer(f"Change to {quoted(name)}", lambda current: current.unless_changed(study, edit))


def _event_types(study: Study, finding: Finding) -> Iterator[Offer]:
    assert study.project
    missing = missing_types(study.project.analysis)
    creating = "" if definitions_home(study) else f"Create {new_definitions_file(study.path.parent).name} with"
    if finding.element.get(fields.EVENT_TYPE) in missing:
        what = quoted(missing[0]) if len(missing) == 1 else f"all {counted(len(missing), 'missing event type')}"
        yield Offer(f"{creating} {what}" if creating else f"Define {what} from the model's paths", _define_missing)
    elif finding.field is fields.EVENT_TYPE:
        yield Offer(f"{creating or 'Define'} a new event type", partial(define_new, near=Place.of(finding.element)))


def _define_missing(study: Study) -> Edit:
    assert study.project
    edit = define(study, missing_definitions(study.project.analysis))
    edit.leads_to = None
    return edit


def _key_maps(study: Study, finding: Finding) -> Iterator[Offer]:
    assert finding.element.context
    for event in finding.element.context.creating_events:
        if f"{event.path} " in finding.message:
            yield from key_map_offers(study, event, finding.element)


def _creators(_study: Study, finding: Finding) -> Iterator[Offer]:
    for event in finding.element.of_kind(kinds.INBOUND)[:_MOST_OFFERS]:
        yield _setting(f"Let {event.name} create it", event, fields.NO_MATCH, "createNewContext")


def _valid_id(_study: Study, finding: Finding) -> Iterator[Offer]:
    if new := kinds.FIXED_IDS.get(finding.element.kind) or id_from(finding.element.id):
        yield _setting(f"Change to {quoted(new)}", finding.element, fields.ID, new)


def _first_child(_study: Study, finding: Finding) -> Iterator[Offer]:
    element = finding.element
    if element.kind is kinds.STOPWATCH:
        yield _adding("Add a start", element, kinds.START)
    elif element.kind is kinds.OUTBOUND:
        yield _adding("Add a map", element, kinds.EMISSION)


def _fitting_type(_study: Study, finding: Finding) -> Iterator[Offer]:
    for aggregation in finding.element.of_kind(kinds.AGGREGATION):
        function = aggregation.get(fields.KPI_FUNCTION)  # Choosing it again makes the type follow.
        yield _setting("Give it that type", aggregation, fields.KPI_FUNCTION, function)


def _type_of_map(_study: Study, finding: Finding) -> Iterator[Offer]:
    metric = finding.element.owner
    if metric.kind is kinds.METRIC and finding.field is fields.MAP_VALUE:
        for given in VALUE_TYPES:
            if finding.message.startswith(f"This gives {given.with_article}, but"):
                yield _setting(f"Make it {given.with_article}", metric, fields.VALUE_TYPE, given)


def _columns(_study: Study, finding: Finding) -> Iterator[Offer]:
    if not finding.element.children:
        yield Offer("Take the columns from the file", partial(take_columns, place=Place.of(finding.element)))


def _choosing(label: str, field: Field, text: str) -> Fixer:
    def fixer(_study: Study, finding: Finding) -> Iterator[Offer]:
        is_vain = not text and not finding.element.get(fields.CONDITION).strip()
        if finding.field is field and not is_vain:
            yield _setting(label, finding.element, field, text)

    return fixer


_FIXERS: dict[str, Fixer] = {
    "event_type_not_found": _event_types,
    "key_gets_no_value": _key_maps,
    "context_never_created": _creators,
    "invalid_id": _valid_id,
    "fixed_id": _valid_id,
    "stopwatch_without_start": _first_child,
    "outbound_without_map": _first_child,
    "missing_correlation": lambda study, finding: correlation_offers(study, finding.element),
    "unreadable_table": _columns,
    "expression_type": _type_of_map,
    "unguarded_division": guard_offers,
    "aggregate_type": _fitting_type,
    "trigger_fires_once": _choosing("Make it repeatable", fields.IS_REPEATABLE, "true"),
    "flooding_timer": _choosing("Fire only when the condition turns true", fields.IS_REPEATABLE, ""),
    "event_never_delivered": _choosing("Deliver it", fields.ONE_MATCH, "deliverEvent"),
}
