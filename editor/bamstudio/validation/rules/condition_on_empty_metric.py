"""The condition of an `if` reads a metric that may still be empty. A comparison with an empty value is never true, so
the expression silently takes its `else` branch. Give the metric a default, set it when the instance is created, or test
it with `exists(…)`.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import ValueRead, tested_for_presence, values_read
from bamstudio.expressions.terms import Choice, Term
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

CODE = "CWMMV5035W"
_WATCHED = (*kinds.STEADY_CONDITIONS, *rule_kinds.LIMITS)
"""In these, 'else' is what is meant to hold until the metric has a value."""


def check(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        follows_updates = element.owner.kind is kinds.VISUALIZATION or field in _WATCHED
        if "if" in element.get(field) and not follows_updates:
            risky = (
                compared
                for compared in _compared(term)
                if not (_starts_filled(compared, project) or _is_just_set(compared, element, project))
            )
            if metric := next(risky, None):
                message = f"While {metric.name} is still empty, this takes 'else'. Give it a default, or use exists(…)."
                yield Finding(message, element, field)


def _compared(term: Term) -> Iterator[Element]:
    tested = {read.element for read in tested_for_presence(term) if isinstance(read, ValueRead)}
    for choice in term.walk():
        if isinstance(choice, Choice) and choice.otherwise.type is not Type.EMPTY:
            yield from (
                value for value in values_read(choice.test) if value.kind is kinds.METRIC and value not in tested
            )


def _starts_filled(metric: Element, project: Project) -> bool:
    assert metric.context
    if metric.flag(fields.IS_KEY) or metric.get(fields.DEFAULT).strip():
        return True
    cascades = project.cascades

    def fills(event: Element) -> bool:
        certain = cascades.following(event, _follows_for_certain)
        return any(
            metric_map.owner is metric and not _reads_itself(metric_map, project)
            for step in certain
            for metric_map in (*cascades.plan(step).maps, *cascades.plan(step).late_maps)
        )

    return all(map(fills, metric.context.creating_events))


def _follows_for_certain(follower: Element) -> bool:
    return follower.kind not in rule_kinds.RULES and not follower.get(fields.CONDITION).strip()


def _is_just_set(metric: Element, element: Element, project: Project) -> bool:
    """Return whether everything that can run the element has just written the metric."""
    causes = [cause for effect in (element, *element.children) for cause in project.causes.causes.get(effect, [])]

    def writes(cause: Element) -> bool:
        return cause is metric or (cause.kind not in kinds.VALUES and metric in project.cascades.plan(cause).written)

    return bool(causes) and metric is not element.owner and all(map(writes, causes))


def _reads_itself(element: Element, project: Project) -> bool:
    return element.owner in values_read(project.analysis.term(element, fields.MAP_VALUE))
