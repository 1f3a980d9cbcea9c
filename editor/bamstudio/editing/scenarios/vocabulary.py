"""This module looks up the names and types that a model gives to what a step mentions."""

from contextlib import suppress
from typing import Any, NamedTuple

from bamstudio.events.conversion import convert
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.project.loading import Project
from bamstudio.replay.sendable_events import sendable_events


class Term(NamedTuple):
    """A term is a value, a KPI, a key or a field, with its name for people and its type."""

    name: str
    type: Type | None = None
    is_minor: bool = False
    """A test seldom checks a minor value, such as a key or a rule's inner count."""

    def read(self, written: Any) -> Any:
        """Return a written value in this term's type or, if it has none or the value does not fit, as it is."""
        with suppress(EvaluationError):
            return convert(self.type, written) if self.type and self.type is not Type.GROUP else written
        return written


Terms = dict[str, Term]


class Vocabulary:
    """A vocabulary has a model's terms by the ids with which a scenario names them."""

    def __init__(self, project: Project | None) -> None:
        self.contexts: dict[str, str] = {}
        self.keys: dict[str, list[Term]] = {}
        self.key_parts: dict[str, tuple[str, int]] = {}
        """This maps the path of a key to its context's id and its position in that context's whole key."""
        self.values: dict[str, Terms] = {}
        self.kpis: Terms = {}
        self.sent: dict[str, Terms] = {}
        self.emitted: dict[str, Terms] = {}
        if project:
            self._read(project)

    def _read(self, project: Project) -> None:
        model = project.model
        for context in model.of_kind(kinds.CONTEXT):
            nesting = [outer for outer in context.lineage() if outer.kind is kinds.CONTEXT]
            self.contexts[context.id] = context.name
            keys = [key for outer in reversed(nesting) for key in outer.keys]
            self.keys[context.id] = list(map(_term, keys))
            self.key_parts |= {key.path: (context.id, at) for at, key in enumerate(keys) if key in context.keys}
            self.values[context.id] = {value.id: _term(value, value in context.keys) for value in context.values}
        self.kpis = {kpi.id: _term(kpi) for kpi in model.of_kind(kinds.KPI)}
        for name, its_fields in sendable_events(project.analysis).items():
            self.sent[name] = {field.label: Term(field.label, field.type) for field in its_fields}
        for event in model.of_kind(kinds.OUTBOUND):
            declared = project.analysis.shapes[event].declared_fields()
            terms = {field.label: Term(field.label, field.type) for field in declared if field.type is not Type.GROUP}
            self.emitted[event.get(fields.EVENT_TYPE) or event.id] = terms
        if model.of_kind(*rule_kinds.RULES):
            alert = {name: Term(name, Type.STRING, name in ("context", "message")) for name in rule_kinds.ALERT_FIELDS}
            self.emitted |= dict.fromkeys(rule_kinds.ALERT_TYPES, alert)


def _term(element: Element, is_key: bool = False) -> Term:
    name = f"{element.short_name} of {element.rule.name}" if isinstance(element, RuleValue) else element.name
    return Term(name, element.value_type, is_key or element.is_hidden)
