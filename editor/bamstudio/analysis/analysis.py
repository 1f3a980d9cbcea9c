"""This module resolves every reference in a model and type-checks every expression."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, partial

from bamstudio.analysis.agents import event_priorities
from bamstudio.analysis.alert_fields import AlertScope, common_fields
from bamstudio.analysis.event_shapes import ShapeError, shape_of
from bamstudio.analysis.findings import AlreadyReportedError, Finding, FindingKind
from bamstudio.analysis.names import UnresolvedPathError, base_of, follow
from bamstudio.analysis.parameters import parameter_values
from bamstudio.analysis.reads import FieldRead, RecentRead, reads_time, values_read
from bamstudio.analysis.scope import ModelScope, Restriction
from bamstudio.analysis.working_time import WorkingTimes
from bamstudio.cancellation import checkpoint
from bamstudio.document.text import Span
from bamstudio.errors import did_you_mean
from bamstudio.events.catalog import Catalog
from bamstudio.events.shape import EventShape
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.checker import Checker
from bamstudio.expressions.errors import ExpressionError, ExpressionSyntaxError, UnknownNameError, WrongTypeError
from bamstudio.expressions.terms import Term
from bamstudio.expressions.types import Type
from bamstudio.model import connectivity_kinds, fields, kinds, rule_kinds
from bamstudio.model.calendars import calendar_of
from bamstudio.model.elements import Element
from bamstudio.model.emitted_types import possible_types
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.model.monitor import Model
from bamstudio.model.relevance import is_relevant
from bamstudio.model.written_values import FieldValueError

_EVENT_PATHS = (fields.SEQUENCE_PATH, fields.CREATION_TIME_PATH)
_FINDING_KINDS = {ExpressionSyntaxError: FindingKind.EXPRESSION_SYNTAX, UnknownNameError: FindingKind.EXPRESSION_NAME}
_FIXED_TYPES = {
    fields.CREATION_TIME_PATH: Type.DATE_TIME,
    fields.DUE_TIME: Type.DATE_TIME,
    fields.CLOSED_AT: Type.DATE_TIME,
    rule_kinds.COUNT: Type.INTEGER,
    **dict.fromkeys((fields.DUE_DURATION, *rule_kinds.LIMITS), Type.DURATION),
}
_RESTRICTIONS = {
    fields.CALCULATION: Restriction((kinds.KPI,), "KPIs and parameters"),
    **dict.fromkeys((fields.OPERAND, rule_kinds.COUNT), Restriction((), "parameters")),
    **dict.fromkeys(
        kinds.STEADY_CONDITIONS,
        Restriction(
            tuple(kind for kind in kinds.VALUES if kind not in kinds.RUNNING_VALUES),
            "parameters and values that do not change with the clock",
        ),
    ),
    **dict.fromkeys(
        (fields.SHARE_CONDITION, fields.CLOSED_AT, fields.DUE_TIME, fields.DUE_DURATION, *rule_kinds.LIMITS),
        Restriction(kinds.VALUES, "the instance's values and parameters"),
    ),
    **dict.fromkeys(
        (fields.ACTION_CONDITION, fields.TEXT_VALUE),
        Restriction((*kinds.VALUES, kinds.KPI), "values, KPIs and parameters"),
    ),
}


class Analysis:
    """An analysis holds a model's event shapes, resolved references and typed expressions.

    Whatever could not be resolved is absent from `shapes`, `targets` and `terms`, and has a finding instead.
    """

    def __init__(self, model: Model, catalog: Catalog, overrides: Mapping[str, object] | None = None) -> None:
        self.model = model
        self.catalog = catalog
        self.shapes: dict[Element, EventShape] = {}
        self.targets: dict[tuple[Element, Field | None], Element] = {}
        self.terms: dict[tuple[Element, Field], Term] = {}
        """This maps each expression field to its term, including the event paths that an inbound event inherits."""
        self.binding_conditions: dict[Element, Term] = {}
        """These are the conditions of outbound bindings. They are not among `terms`, as no engine runs them."""
        self.findings: dict[FindingKind, list[Finding]] = defaultdict(list)
        self.parameters, self.findings[FindingKind.PARAMETER] = parameter_values(model, overrides or {})
        self.calendars = {calendar.id: self._calendar(calendar) for calendar in model.root.of_kind(kinds.CALENDAR)}
        for event in model.of_kind(kinds.INBOUND, kinds.OUTBOUND):
            try:
                self.shapes[event] = shape_of(event, catalog)
            except ShapeError as error:
                self.findings[error.kind].append(error.finding)
        for element in model.elements:
            checkpoint()
            for field, text in element.texts.items():
                if field.kind is FieldKind.REFERENCE and text:
                    self._resolve_reference(element, field)
                elif (
                    field.kind is FieldKind.EXPRESSION
                    and text.strip()
                    and field not in _EVENT_PATHS
                    and is_relevant(element, field)
                ):
                    self._check(element, field, element)
            for field in _EVENT_PATHS if element.kind is kinds.INBOUND else ():
                self._check_event_path(element, field)

    def term(self, element: Element, field: Field) -> Term | None:
        """Return the checked expression in a field, or None if it is blank or has an error."""
        if field is connectivity_kinds.SEND_CONDITION:
            return self.binding_conditions.get(element)
        return self.terms.get((element, field))

    def target(self, element: Element, field: Field | None = None) -> Element | None:
        """Return the element that a reference field names. Without a field, use the element's first reference."""
        return self.targets.get((element, field or element.kind.reference))

    def calendar_counted_by(self, element: Element) -> Calendar | None:
        """Return the calendar whose open time a stopwatch or a rule counts, or None if it counts all time."""
        named = self.target(element, rule_kinds.CALENDAR) or self.target(element, fields.STOPWATCH_CALENDAR)
        return self.calendars[named.id] if named else None

    def is_unresolved(self, element: Element) -> bool:
        """Return whether the element has a reference or an expression that is filled in but could not be resolved."""
        return any(
            element.get(field).strip() and (element, field) not in self.targets
            if field.kind is FieldKind.REFERENCE
            else element.get(field).strip() and self.term(element, field) is None
            for field in element.kind.fields
            if field.kind in (FieldKind.REFERENCE, FieldKind.EXPRESSION)
        )

    @cached_property
    def working_times(self) -> WorkingTimes:
        return WorkingTimes(self)

    @cached_property
    def inbound_events(self) -> list[Element]:
        """Return the inbound events in the order in which they are tried, highest priority first."""
        return sorted(self.priorities, key=lambda event: -self.priorities[event])

    @cached_property
    def priorities(self) -> dict[Element, int]:
        """Return each inbound event's priority. A context's events precede nested ones; KPI contexts come last."""
        contexts = self.model.of_kind(kinds.CONTEXT) + self.model.of_kind(kinds.KPI_CONTEXT)
        events = [event for context in contexts for event in context.of_kind(kinds.INBOUND)]
        return event_priorities(events, self.model.of_kind(*kinds.AGENTS))

    @cached_property
    def recent_reads(self) -> list[RecentRead]:
        """Return the distinct `bs:recent-*` calls in the model's expressions."""
        parts = (
            part
            for (element, field), term in self.terms.items()
            if "recent-" in element.get(field)
            for part in term.walk()
        )
        return list(dict.fromkeys(read for read in parts if isinstance(read, RecentRead)))

    @cached_property
    def values_in_use(self) -> set[Element]:
        """Return the values that an expression or a reference names inside a monitoring context."""
        inside = {element for element, _ in (*self.terms, *self.targets) if _is_about_one_instance(element)}
        read = (value for (element, _), term in self.terms.items() if element in inside for value in values_read(term))
        return {*read, *(target for (element, _), target in self.targets.items() if element in inside)}

    @cached_property
    def correlated_events(self) -> list[Element]:
        """Return the inbound events that have to find their instance, which are those outside KPI contexts."""
        return [event for event in self.inbound_events if not event.is_in_kpi_context]

    def _calendar(self, element: Element) -> Calendar | None:
        try:
            return calendar_of(element)
        except FieldValueError as error:
            self.findings[FindingKind.CALENDAR].append(Finding.of_value(error))
            return None

    def _resolve_reference(self, element: Element, field: Field) -> None:
        if (base := base_of(element, field)) is None:
            return
        path = element.get(field).strip()
        names = path.removeprefix("/").split("/")
        try:
            target, used = follow(base, names, path.startswith("/"))
        except UnresolvedPathError as error:
            start = element.get(field).index("/".join(names)) + sum(len(name) + 1 for name in names[: error.step])
            part = Span(start, start + len(names[error.step]))
            finding = Finding(error.message + did_you_mean(error.nearest), element, field, part, nearest=error.nearest)
            self.findings[FindingKind.REFERENCE].append(finding)
            return
        if message := _reference_error(element, field, base, target, names[used:]):
            self.findings[FindingKind.REFERENCE].append(Finding(message, element, field))
        else:
            self.targets[element, field] = target

    def _check_event_path(self, element: Element, field: Field) -> None:
        holder = next((ancestor for ancestor in element.lineage() if ancestor.get(field).strip()), None)
        if holder:
            self._check(element, field, holder)

    def _check(self, element: Element, field: Field, holder: Element) -> None:
        is_of_binding = field is connectivity_kinds.SEND_CONDITION
        checker = Checker(self.alert_scope(element) if is_of_binding else self.scope(element, field, holder))
        text = holder.get(field)
        try:
            if field in kinds.CONDITIONS:
                term = checker.condition(text)
            else:
                term = checker.value(text, self.expected_type(element, field))
            if checker.malformed_constants:
                raise checker.malformed_constants[0]
            if field is fields.ASSIGNED_FIELD and not isinstance(term, FieldRead):
                raise UnknownNameError(f"This must be a field of {element.owner.id}.", 0, len(text))
            if field in kinds.STEADY_CONDITIONS and reads_time(term):
                message = "This is worked out only when what it reads is updated, so it cannot read the clock."
                raise ExpressionError(message, 0, len(text))
            if is_of_binding:
                self.binding_conditions[element] = term
            else:
                self.terms[element, field] = term
        except AlreadyReportedError:
            pass
        except ExpressionError as error:
            self._record(error, element, field, holder)

    def _record(self, error: ExpressionError, element: Element, field: Field, holder: Element) -> None:
        findings = self.findings[_FINDING_KINDS.get(type(error), FindingKind.EXPRESSION_TYPE)]
        is_inherited = holder is not element
        if is_inherited and any((finding.element, finding.field) == (holder, field) for finding in findings):
            return
        message = f"For {element.id}: {error.message}" if is_inherited else error.message
        nearest = error.nearest if isinstance(error, UnknownNameError) else None
        actual_type = error.actual_type if isinstance(error, WrongTypeError) else None
        part = Span(error.start, error.end)
        findings.append(Finding(message, holder, field, part, nearest=nearest, actual_type=actual_type))

    def scope(self, element: Element, field: Field, holder: Element) -> ModelScope:
        """Return the scope of an element's expression. `holder` has its text: the element, or one it inherits from."""
        owner = element.owner
        scope = partial(ModelScope, holder, base_of(holder, field), self.shapes, self.parameters, self.calendars)
        if owner.kind is kinds.INBOUND:
            return scope(owner, reads_only_own_event=field is not fields.CORRELATION)
        if field in (fields.FILTER, fields.ASSIGNED_FIELD):
            return scope(owner, reads_only_own_event=field is fields.ASSIGNED_FIELD)
        return scope(restriction=_RESTRICTIONS.get(field))

    def alert_scope(self, binding: Element) -> AlertScope:
        """Return the scope of an outbound binding's condition."""
        namespaces = {prefix: uri for prefix, uri in binding.node.namespaces.items() if prefix}
        return AlertScope(common_fields(possible_types(binding), self.catalog), namespaces)

    def expected_type(self, element: Element, field: Field) -> Type | None:
        """Return the type that the expression in a field must give, or None if no type is required or known."""
        if field is fields.ASSIGNED_VALUE:
            assigned = self.term(element, fields.ASSIGNED_FIELD)
            return assigned.type if assigned else None
        if field in _FIXED_TYPES:
            return _FIXED_TYPES[field]
        if field is fields.OPERAND and element.parent:
            compared = self.target(element.parent)
            if element.parent.get(fields.OPERATOR) in ("like", "notLike"):
                return Type.STRING
            type_ = compared.value_type if compared else None
            return Type.DECIMAL if type_ is Type.INTEGER else type_
        return element.owner.value_type if field in (fields.MAP_VALUE, fields.DEFAULT, fields.CALCULATION) else None


def _is_about_one_instance(element: Element) -> bool:
    return element.context is not None and not element.is_in_kpi_context


def _reference_error(element: Element, field: Field, base: Element, target: Element, surplus: list[str]) -> str | None:
    if surplus:
        return f"{target.id} has nothing inside it that can be named."
    if target.kind.tag not in field.targets:
        nameable = (*kinds.CONTEXT.child_kinds, kinds.KPI_CONTEXT, kinds.SHAPE_SET, *kinds.MONITOR.child_kinds)
        nouns = ("rule" if kind in rule_kinds.RULES else kind.noun for kind in nameable if kind.tag in field.targets)
        wanted = " or ".join(dict.fromkeys(nouns))
        return f"This must name one {wanted}, not the {target.kind.noun} {target.id}."
    if field in fields.CONTEXT_REFERENCES:
        return None
    if not element.is_within(base) or field in fields.OWN_REFERENCES:
        noun = "an outbound event" if field is fields.EMITTED_EVENT else "a value"
        return None if target.parent is base else f"{target.id} is not {noun} of {base.id}. Choose one that is."
    if not target.is_within(base):
        return f"{target.id} is outside this context. Only elements of this context, or of one inside it, can drive it."
    return None
