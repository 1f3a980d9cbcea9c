"""This module recognises the changes that no test could notice, since they provably make no difference to a run."""

import re
from collections.abc import Iterator

from bamstudio.analysis.correlation import full_key, instance_search
from bamstudio.expressions.parser import NAME
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.project.loading import Project
from bamstudio.scenarios.mutation.changes import Change, MutantKind

_SHOWN_ONLY = (fields.ACTIVITY, fields.LIFECYCLE, fields.CLOSED_AT, fields.ASSIGNED_FIELD)


def running_elements(project: Project) -> Iterator[Element]:
    """Yield the elements that decide what a test can see. Cubes and diagrams do not, nor what only they use."""
    analysis = project.analysis
    # Checked terms have their constants folded, so only the text tells which parameters are read.
    texts = (element.get(field) for element, field in analysis.terms if _runs(element) and has_effect(field))
    names = {name for text in texts for name in re.findall(NAME, text)}
    used = {shared for shared in project.model.of_kind(kinds.PARAMETER, kinds.CALENDAR) if shared.id in names}
    used.update(target for (element, _), target in analysis.targets.items() if _runs(element))
    for element in project.model.elements:
        if _runs(element) or element in used or (element.owner.kind is kinds.CALENDAR and element.owner in used):
            yield element


def has_effect(field: Field) -> bool:
    """Return whether a mistake in a field is one that a test could notice."""
    return field not in _SHOWN_ONLY


def is_equivalent(element: Element, change: Change, project: Project) -> bool:
    """Return whether the model provably behaves the same with this change."""
    match change.field:
        case fields.MANY_MATCHES:
            assert element.context
            return instance_search(element, project.analysis).probes.keys() >= set(full_key(element.context))
        case fields.IS_REPEATABLE:
            # The instance ends before such a trigger can be tested again.
            once = (kinds.ON_EVENT, *kinds.TIMERS)
            return element.flag(fields.TERMINATES) and all(source.kind in once for source in element.children)
        case fields.PARAMETER_VALUE:
            return element.id in project.overrides
        case fields.IS_ACCUMULATED:
            return not element.of_kind(kinds.START)
        case rule_kinds.REPEATS:
            return not element.of_kind(rule_kinds.FROM)
        case fields.KEEP | fields.DEFAULT:
            return element.flag(fields.IS_KEY)
        case fields.ONLY_STARTED:
            return element.flag(fields.ONLY_STOPPED)
    return change.kind is MutantKind.DROPPED and element.kind is kinds.MAP and _rewrites_key(element, project)


def _runs(element: Element) -> bool:
    return element.context is not None


def _rewrites_key(map_: Element, project: Project) -> bool:
    """Return whether a map only gives a key the value by which its instance was just found."""
    key, analysis = map_.owner, project.analysis
    return key.flag(fields.IS_KEY) and all(
        cause.kind is kinds.INBOUND
        and cause.choice(fields.NO_MATCH) != "createNewContext"
        and instance_search(cause, analysis).probes.get(key) == analysis.term(map_, fields.MAP_VALUE)
        for cause in project.causes.causes[map_]
    )
