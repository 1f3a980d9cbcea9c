"""This module measures which of a model's possible outcomes its tests have brought about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bamstudio.analysis.agents import events_emitted_by, metrics_set_by
from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.causes import CONTROLS, Causes
from bamstudio.analysis.correlation import full_key, instance_search
from bamstudio.errors import quoted
from bamstudio.expressions.terms import Constant
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Address, Element
from bamstudio.runtime.trace import StepKind, TraceStep
from bamstudio.scenarios.rule_outcomes import outcomes_of, possible_outcomes
from bamstudio.sentences.rule_roles import role_text

MATCHES = {
    fields.NO_MATCH: "no instance matches",
    fields.ONE_MATCH: "one matches",
    fields.MANY_MATCHES: "several match",
}


class CoverageItem(NamedTuple):
    """A coverage item is one outcome of one element, such as a trigger's condition being true."""

    address: Address
    what: str


class Coverage:
    """Coverage holds the outcomes that a model can have, and those that traced tests have reached."""

    def __init__(self, analysis: Analysis) -> None:
        self.model = analysis.model
        self._causes = Causes(analysis)
        self.seen: set[CoverageItem] = set()
        self.possible = {
            CoverageItem(element.address, what): element
            for element in self.model.elements
            for what in (*_possible(element, analysis), *_possible_for_rules(element, self._causes))
        }

    @property
    def missed(self) -> list[tuple[Element, str]]:
        """Return each outcome that no test has reached, with its element."""
        return [(element, item.what) for item, element in self.possible.items() if item not in self.seen]

    def by_owner(self) -> dict[str, tuple[int, int]]:
        """Return, for each element's path, how many of its outcomes were seen and how many it has."""
        seen: dict[str, list[bool]] = defaultdict(list)
        for item, element in self.possible.items():
            seen[element.path].append(item in self.seen)
        return {path: (sum(flags), len(flags)) for path, flags in seen.items()}

    def note(self, steps: Iterable[TraceStep]) -> None:
        """Mark the outcomes of these trace steps as seen."""
        for step in steps:
            if step.is_done:
                self.seen.update(items_of(step, self._causes))


def items_of(step: TraceStep, causes: Causes) -> Iterator[CoverageItem]:
    """Yield the outcomes that a finished trace step stands for."""
    element = step.site.element
    outcomes = outcomes_of(element, step.new) if step.site.kind is StepKind.RULE else [_outcome(step, causes)]
    yield from (CoverageItem(element.address, outcome) for outcome in outcomes)
    if step.cause and step.cause.site.element.kind in kinds.AGENTS:
        yield CoverageItem(step.cause.site.element.address, _agent_effect(element))


def _outcome(step: TraceStep, causes: Causes) -> str:
    kind, element, field, _ = step.site
    if kind is StepKind.POLICY and field:
        return MATCHES[field]
    if element.kind in rule_kinds.ROLES:
        return _happened(element, causes) if step.new else ""
    if field is fields.RUNS_WHILE:
        return _switched(step.new) if kind is StepKind.WRITE else ""
    if kind is StepKind.CONDITION:
        return "" if step.new else _passed_over(element)
    if field in kinds.CONDITIONS and field:
        holder = element.owner if kind is StepKind.EMISSION else element
        if holder.get(field).strip():
            return _tested(field.label, bool(step.new))
    return _ran(element) if kind in (StepKind.WRITE, StepKind.EMISSION, StepKind.TEST) else ""


def _possible(element: Element, analysis: Analysis) -> Iterator[str]:
    field = fields.CONDITION if element.kind is kinds.TRIGGER else fields.FILTER
    test = analysis.term(element.owner if element.kind is kinds.EMISSION else element, field)
    if test and element.kind is not kinds.OUTBOUND:
        yield from (
            _tested(field.label, is_true)
            for is_true in ([bool(test.value)] if isinstance(test, Constant) else (True, False))
        )
    elif element.kind in (kinds.MAP, kinds.EMISSION, kinds.TRIGGER, *CONTROLS):
        yield _ran(element)
    if element.kind in kinds.AGENTS:
        yield from map(_agent_effect, (*metrics_set_by(element), *events_emitted_by(element)))
    if element.kind is kinds.INBOUND and element.context and not element.is_in_kpi_context:
        is_by_key = instance_search(element, analysis).probes.keys() >= set(full_key(element.context))
        yield from (what for policy, what in MATCHES.items() if not (is_by_key and policy is fields.MANY_MATCHES))


def _possible_for_rules(element: Element, causes: Causes) -> Iterator[str]:
    """Yield the outcomes of a rule, of one of its roles, or of a shortcut's condition."""
    analysis = causes.analysis
    if element.kind in rule_kinds.RULES:
        yield from possible_outcomes(element, analysis)
    elif element.kind in rule_kinds.ROLES:
        yield _happened(element, causes)
    elif (test := analysis.term(element, fields.CONTROL_IF)) and not isinstance(test, Constant):
        yield _passed_over(element)
    elif test := analysis.term(element, fields.RUNS_WHILE):
        yield from map(_switched, [True] * bool(test.value) if isinstance(test, Constant) else (True, False))


def _happened(role: Element, causes: Causes) -> str:
    return f"{role_text(role, causes)} counts as {quoted(role.kind.label)}"


def _switched(is_started: bool) -> str:
    return f"its condition {'starts' if is_started else 'stops'} it"


def _passed_over(control: Element) -> str:
    return f"the condition of {quoted(_ran(control))} is false"


def _agent_effect(target: Element) -> str:
    return f"it {'emits' if target.kind is kinds.OUTBOUND else 'sets'} {target.id}"


def _tested(label: str, is_true: bool) -> str:
    return f"its {label.lower()} is {'true' if is_true else 'false'}"


def _ran(element: Element) -> str:
    if element.kind is kinds.TRIGGER:
        return "it is tested"
    if element.kind in CONTROLS:
        return f"{element.kind.noun} {element.get(fields.CONTROL)}"
    return f"map {element.address[-1][1] + 1} runs"
