"""This module chooses, from the model alone, the values and steps that may explain an outcome, not just tell it."""

from collections.abc import Iterator
from typing import NamedTuple

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.cascades import Cascades
from bamstudio.analysis.causes import Causes
from bamstudio.analysis.reads import FieldRead, reads_time, values_read
from bamstudio.events.definitions import loose_name
from bamstudio.explore.case_log import CaseLog
from bamstudio.explore.columns import name_of
from bamstudio.expressions.terms import Constant, Term
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element

_TYPES = (Type.STRING, Type.BOOLEAN, *NUMBERS)


class UsableValue(NamedTuple):
    """A usable value is a metric from which factors are made."""

    metric: Element
    column: str
    field: str
    """This is the name that users know it by."""
    is_written_in_steps: bool
    """This is True if only the events of its own context write it, so that the time of each change is known."""


class RuleDefinition(NamedTuple):
    """This record has what a rule is defined by. That goes with its violations as a matter of course."""

    activities: frozenset[str] = frozenset()
    columns: frozenset[str] = frozenset()


def usable_values(log: CaseLog) -> list[UsableValue]:
    """Return the visible labels and numbers that are not computed from a rule, the clock, a count or the ending."""
    analysis = log.engine.project.analysis
    cascades, telling = Cascades(Causes(analysis)), _values_that_tell_progress(log.context.element, analysis)
    return [
        UsableValue(
            metric,
            column.name,
            _field_name(metric, column.title, analysis),
            all(
                origin.kind is kinds.INBOUND and origin.context is metric.context for origin in cascades.origins(metric)
            ),
        )
        for column in log.columns.values()
        if (metric := column.element) and metric.kind is kinds.METRIC and column.type in _TYPES
        if not metric.is_hidden and metric not in telling and [metric] != log.context.key_columns
    ]


def definition_of(rule: Element, analysis: Analysis) -> RuleDefinition:
    """Return the activities that a rule's roles name, and the values that its conditions read."""
    assert rule.context
    roles = rule.of_kind(*rule_kinds.ROLES)
    sources = [source for role in roles if (source := analysis.target(role))]
    terms = [
        *(analysis.term(role, rule_kinds.ONLY_IF) for role in roles),
        *(analysis.term(source, field) for source in sources for field in (fields.FILTER, fields.CONDITION)),
        *(analysis.term(rule, field) for field in (rule_kinds.CONDITION, rule_kinds.CLEARS_WHEN)),
    ]
    texts = {str(part.value) for term in terms if term for part in term.walk() if isinstance(part, Constant)}
    return RuleDefinition(
        frozenset({*texts, *(source.name for source in sources)}),
        frozenset(name_of(value, rule.context) for term in terms for value in values_read(term)),
    )


def _values_that_tell_progress(context: Element, analysis: Analysis) -> set[Element]:
    """Return the values that say how far a case has got or how it ended, and all that is computed from those."""
    terms_of = {metric: list(_terms(metric, analysis)) for metric in analysis.model.of_kind(kinds.METRIC)}
    of_steps = (analysis.term(context, field) for field in (fields.ACTIVITY, fields.LIFECYCLE, fields.CLOSED_AT))
    found = {value for term in of_steps for value in values_read(term)}
    found |= {metric for metric, terms in terms_of.items() if any(map(reads_time, terms))}
    inputs = {metric: {value for term in terms for value in values_read(term)} for metric, terms in terms_of.items()}
    found |= {value for read in inputs.values() for value in read if value.kind is not kinds.METRIC}
    while more := {metric for metric, read in inputs.items() if metric not in found and not found.isdisjoint(read)}:
        found |= more
    return found


def _terms(metric: Element, analysis: Analysis) -> Iterator[Term]:
    return filter(None, (analysis.term(map_, fields.MAP_VALUE) for map_ in metric.of_kind(kinds.MAP)))


def _field_name(metric: Element, title: str, analysis: Analysis) -> str:
    """Return "team" for the metric "last team" that copies an event's team, since its earlier values count too."""
    parts = (part for term in _terms(metric, analysis) for part in term.walk())
    copied = {loose_name(part.field.label) for part in parts if isinstance(part, FieldRead)}
    column = title.removeprefix("last ")
    return column if "".join(filter(str.isalnum, column.casefold())) in copied else title
