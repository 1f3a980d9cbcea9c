"""This module turns derived attributes into maps, which run when the metrics that they read change."""

from collections import defaultdict

from bamstudio.importing.insights.business_types import BusinessType, BusinessTypes, TypeCategory
from bamstudio.importing.insights.contexts import EntityContext
from bamstudio.importing.insights.phrases import PhraseTranslator
from bamstudio.importing.insights.report import ImportReport, NotImportedError
from bamstudio.importing.insights.routing import assignments
from bamstudio.importing.insights.solution import Derivation
from bamstudio.importing.insights.tokens import Cursor

_Inputs = dict[str, set[str]]
"""This maps each derived metric of a context to the metrics that it reads."""


def derive(
    derivations: list[Derivation],
    business_types: BusinessTypes,
    contexts: dict[BusinessType, EntityContext],
    report: ImportReport,
) -> None:
    """Add the maps for each derived attribute to its entity's context, and to those of the entity's subtypes."""
    inputs: dict[BusinessType, _Inputs] = defaultdict(dict)
    for derivation in derivations:
        with report.attempt(f"The formula for {derivation.attribute} is left out."):
            for entity in business_types.find(derivation.entity, TypeCategory.ENTITY).family:
                report.count(derivation.entity.location, len(derivation.value))
                _derive(derivation, business_types, contexts[entity], inputs[entity])


def _derive(derivation: Derivation, business_types: BusinessTypes, context: EntityContext, inputs: _Inputs) -> None:
    name = derivation.attribute
    read: set[str] = set()

    def reading(metric: str) -> str:
        read.add(metric)
        return metric

    target = context.expression().attribute(name)
    if target is None:
        raise NotImportedError(name.location, f"{derivation.entity} has no attribute {name}.")
    subjects = dict.fromkeys((ancestor.name.key for ancestor in context.entity.lineage), context.expression(reading))
    value = PhraseTranslator(Cursor(derivation.value, name.location), subjects, business_types.attribute_names).whole(
        target
    )
    for metric, text in list(assignments(target, value, context, name.location)):
        if metric in inputs or metric in _sources(read, inputs):
            raise NotImportedError(name.location, f"{name} has a formula already, or depends on itself.")
        inputs[metric] = read
        if read:
            context.set(metric, text)
        # A default is no update, so it would not run the map above.
        if not read or any(
            child.tag == "defaultValue" for source in read for child in context.metrics[source].children
        ):
            for creator in context.creators:
                context.set(metric, text, creator)


def _sources(metrics: set[str], inputs: _Inputs) -> set[str]:
    found, pending = set(metrics), list(metrics)
    while pending:
        new = inputs.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found
