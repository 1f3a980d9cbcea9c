"""Turns derived attributes into maps that follow what they read."""

from collections import defaultdict

from bamstudio.importing.insights.business_types import BusinessType, BusinessTypes, TypeCategory
from bamstudio.importing.insights.contexts import EntityContext
from bamstudio.importing.insights.phrases import Phrase
from bamstudio.importing.insights.report import ImportReport, NotCarriedError
from bamstudio.importing.insights.routing import assignments
from bamstudio.importing.insights.solution import Derivation
from bamstudio.importing.insights.tokens import Cursor

_Inputs = dict[str, set[str]]
"""The metrics that each derived metric of a context reads."""


def derive(
    derivations: list[Derivation],
    shapes: BusinessTypes,
    contexts: dict[BusinessType, EntityContext],
    ledger: ImportReport,
) -> None:
    inputs: dict[BusinessType, _Inputs] = defaultdict(dict)
    for derivation in derivations:
        with ledger.attempt(f"The formula for {derivation.attribute} is left out."):
            for entity in shapes.find(derivation.entity, TypeCategory.ENTITY).family:
                ledger.count(derivation.entity.place, len(derivation.value))
                _derive(derivation, shapes, contexts[entity], inputs[entity])


def _derive(derivation: Derivation, shapes: BusinessTypes, context: EntityContext, inputs: _Inputs) -> None:
    name = derivation.attribute
    read: set[str] = set()

    def reading(metric: str) -> str:
        read.add(metric)
        return metric

    target = context.term().attribute(name)
    if target is None:
        raise NotCarriedError(name.place, f"{derivation.entity} has no attribute {name}.")
    subjects = dict.fromkeys((each.name.key for each in context.entity.lineage), context.term(reading))
    value = Phrase(Cursor(derivation.value, name.place), subjects, shapes.attribute_names).whole(target)
    for metric, text in list(assignments(target, value, context, name.place)):
        if metric in inputs or metric in _sources(read, inputs):
            raise NotCarriedError(name.place, f"{name} has a formula already, or depends on itself.")
        inputs[metric] = read
        if read:
            context.set(metric, text)
        # A default is no update, so it would not run the map above.
        if not read or any(child.tag == "defaultValue" for each in read for child in context.metrics[each].children):
            for creator in context.creators:
                context.set(metric, text, creator)


def _sources(metrics: set[str], inputs: _Inputs) -> set[str]:
    found, pending = set(metrics), list(metrics)
    while pending:
        new = inputs.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found
