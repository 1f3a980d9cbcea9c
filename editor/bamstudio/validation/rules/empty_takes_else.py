"""A comparison with an empty metric is not true, so `if` takes its `else` without a word. Give the metric a default,
set it when the instance is created, or test it with `exists(…)`.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import ValueRead, tested_for_presence, values_read
from bamstudio.expressions.terms import Choice, Term
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

CODE = "CWMMV5035W"


def check(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        if "if" in element.get(field) and element.owner.kind is not kinds.VISUALIZATION:
            risky = (
                each
                for each in _compared(term)
                if not (_starts_filled(each, project) or _is_just_set(each, element, project))
            )
            if metric := next(risky, None):
                message = f"While {metric.name} is still empty, this takes 'else'. Give it a default, or use exists(…)."
                yield Finding(message, element, field)


def _compared(term: Term) -> Iterator[Element]:
    tested = {each.element for each in tested_for_presence(term) if isinstance(each, ValueRead)}
    for choice in term.walk():
        if isinstance(choice, Choice) and choice.otherwise.type is not Type.EMPTY:
            yield from (each for each in values_read(choice.test) if each.kind is kinds.METRIC and each not in tested)


def _starts_filled(metric: Element, project: Project) -> bool:
    assert metric.context
    if metric.flag(fields.IS_KEY) or metric.get(fields.DEFAULT).strip():
        return True
    cascades = project.cascades

    def fills(event: Element) -> bool:
        certain = cascades.following(event, lambda trigger: not trigger.get(fields.CONDITION).strip())
        return any(
            each.owner is metric and not _reads_itself(each, project)
            for step in certain
            for each in cascades.plan(step).maps
        )

    return all(map(fills, metric.context.creating_events))


def _is_just_set(metric: Element, element: Element, project: Project) -> bool:
    """Whether all that runs the element has written the metric."""
    causes = [cause for effect in (element, *element.children) for cause in project.causes.causes.get(effect, [])]

    def writes(cause: Element) -> bool:
        return cause is metric or (cause.kind not in kinds.VALUES and metric in project.cascades.plan(cause).written)

    return bool(causes) and metric is not element.owner and all(map(writes, causes))


def _reads_itself(element: Element, project: Project) -> bool:
    return element.owner in values_read(project.analysis.term(element, fields.MAP_VALUE))
