"""Whether a model gives the same results when its events are shared out among engines by the key of their root."""

import ast
from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import combinations

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.correlation import contexts_down_to, instance_search, root_key_probes
from bamstudio.analysis.findings import Finding
from bamstudio.analysis.plans import key_maps
from bamstudio.analysis.reads import Consultation, FieldRead, InstanceLookup, ValueRead
from bamstudio.errors import InputError
from bamstudio.expressions.terms import Application, Clock, Constant, Junction, Term
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.project.python_files import python_tree

CAN_BE_PARTITIONED = "Its events can be shared out by root key, so it can be replayed on Spark."


def obstacle_to_partitioning(project: Project) -> Finding | None:
    """The project must be free of errors."""
    checks = (_correlations, _created_keys, _shared_events, _kpi_contexts, _lookups, _python_lookups, _feedback)
    return next((finding for check in checks for finding in check(project)), None)


def verdict(obstacle: Finding | None) -> str:
    return f"It cannot be replayed on Spark. {obstacle.message}" if obstacle else CAN_BE_PARTITIONED


def key_recipe(event: Element, analysis: Analysis) -> Hashable:
    """Equal for two inbound events that take the same root key from any one event."""
    return tuple(map(_recipe, root_key_probes(event, analysis)))


def _correlations(project: Project) -> Iterator[Finding]:
    for event in project.analysis.correlated_events:
        root, probes = contexts_down_to(event)[0], instance_search(event, project.analysis).probes
        for key in root.keys:
            if key not in probes:
                message = (
                    f"The correlation of {event.name} does not test that {key.name}, the key of {root.name}, equals"
                )
                yield Finding(f"{message} something in the event.", event, fields.CORRELATION)
            elif any(isinstance(each, Clock | InstanceLookup) for each in probes[key].walk()):
                message = f"The correlation of {event.name} needs more than the event to find the key of {root.name}."
                yield Finding(message, event, fields.CORRELATION)


def _created_keys(project: Project) -> Iterator[Finding]:
    for event in project.analysis.correlated_events:
        if event.context and event in event.context.creating_events and len(contexts_down_to(event)) == 1:
            probes = instance_search(event, project.analysis).probes
            for key_map in key_maps(event, project.causes):
                if _recipe(project.analysis.terms[key_map, fields.MAP_VALUE]) != _recipe(probes[key_map.owner]):
                    message = f"{event.name} looks for one {key_map.owner.name}, and may give a new instance another."
                    yield Finding(f"{message} Use the same expression for both.", key_map, fields.MAP_VALUE)


def _shared_events(project: Project) -> Iterator[Finding]:
    analysis = project.analysis
    distinct = {
        (_type_of(each, analysis), each.get(fields.ROOT_ELEMENT), key_recipe(each, analysis)): each
        for each in analysis.correlated_events
    }
    for first, second in combinations(distinct, 2):
        if first[2] != second[2] and all(
            one == other or not (one and other) for one, other in zip(first[:2], second[:2], strict=True)
        ):
            message = f"{distinct[first].name} and {distinct[second].name} take the same events to different root keys."
            yield Finding(message, distinct[second], fields.CORRELATION)


def _kpi_contexts(project: Project) -> Iterator[Finding]:
    for context in project.model.of_kind(kinds.KPI_CONTEXT):
        for kind in (kinds.TRIGGER, kinds.PYTHON_AGENT, kinds.OUTBOUND, kinds.INBOUND):
            for element in context.of_kind(kind):
                message = f"The {kind.noun} {element.name} is in a KPI context, which must see all instances at once."
                yield Finding(message, element)


def _lookups(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        for lookup in (each for each in term.walk() if isinstance(each, InstanceLookup)):
            if not _is_root_key(list(lookup.arguments), element):
                source = lookup.consulted.context
                message = f"{element.owner.name} looks up an instance of {source and source.name} by another root key."
                yield Finding(message, element, field)


def _python_lookups(project: Project) -> Iterator[Finding]:
    """What only running the code would show is caught then."""
    contexts = {each.id for each in project.model.of_kind(kinds.CONTEXT)}
    for agent in project.model.of_kind(kinds.PYTHON_AGENT):
        with suppress(InputError):
            for node in ast.walk(python_tree(project, agent)):
                match node:
                    case ast.Call(ast.Attribute(_, "lookup"), [ast.Constant(str(name)), *_]) if name in contexts:
                        place = f"{agent.get(fields.PYTHON_FILE)}, line {node.lineno}"
                        yield Finding(f"The code of {agent.name} looks up an instance of {name} ({place}).", agent)


def _feedback(project: Project) -> Iterator[Finding]:
    analysis = project.analysis
    for outbound in project.model.of_kind(kinds.OUTBOUND):
        for event in analysis.correlated_events:
            if _can_reach(outbound, event, analysis) and (
                outbound in project.causes.agents_of
                or not all(_keeps_key(each, event, analysis) for each in outbound.of_kind(kinds.EMISSION))
            ):
                yield Finding(
                    f"{outbound.name} feeds back into {event.name}, and may reach another root key.", outbound
                )


def _can_reach(outbound: Element, event: Element, analysis: Analysis) -> bool:
    if taken := _type_of(event, analysis):
        return taken == _type_of(outbound, analysis)
    subscribed = {_type_of(each, analysis) for each in analysis.inbound_events} - {""}
    return bool(outbound.of_kind(kinds.EVENT_PART)) or _type_of(outbound, analysis) in subscribed


def _keeps_key(emission: Element, event: Element, analysis: Analysis) -> bool:
    assigned = {
        _recipe(analysis.terms[each, fields.ASSIGNED_FIELD]): analysis.terms[each, fields.ASSIGNED_VALUE]
        for each in emission.of_kind(kinds.ASSIGNMENT)
    }
    return _is_root_key([assigned.get(_recipe(probe)) for probe in root_key_probes(event, analysis)], emission)


def _is_root_key(terms: list[Term | None], holder: Element) -> bool:
    read = [each.element if isinstance(each, ValueRead) else None for each in terms]
    return read == contexts_down_to(holder)[0].keys


def _type_of(event: Element, analysis: Analysis) -> str:
    definition = analysis.shapes[event].definition
    return definition.name if definition else event.get(fields.EVENT_TYPE)


def _recipe(term: Term) -> Hashable:
    """The term, whichever event it reads."""
    own: Hashable = None
    match term:
        case FieldRead():
            own = term.field
        case Constant():
            own = term.value
        case Application():
            own = term.name, term.overload.python
        case Junction():
            own = term.operator
        case Consultation():
            own = term.consulted
        case _ if not term.parts:
            own = term
    return own, term.type, tuple(map(_recipe, term.parts))
