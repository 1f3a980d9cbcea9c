"""Whether a model gives the same results when its events are shared out among engines by the key of their root."""

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.correlation import contexts_down_to, instance_search, root_key_probes
from bamstudio.analysis.findings import Finding
from bamstudio.analysis.plans import key_maps
from bamstudio.analysis.reads import Consultation, FieldRead, InstanceLookup, ValueRead
from bamstudio.errors import InputError, quoted
from bamstudio.expressions.terms import Application, Clock, Constant, Junction, Term
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element, document_order
from bamstudio.project.formats.python_files import python_tree
from bamstudio.project.loading import Project

CAN_BE_PARTITIONED = "Its events can be shared out by root key, so it can be replayed on Spark."


def obstacle_to_partitioning(project: Project) -> Finding | None:
    """The project must be free of errors."""
    checks = (
        _correlations,
        _created_keys,
        _shared_events,
        _kpi_contexts,
        _time_paths,
        _lookups,
        _python_lookups,
        _feedback,
    )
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
        if event.context and event.choice(fields.NO_MATCH) == "createNewContext" and len(contexts_down_to(event)) == 1:
            probes = instance_search(event, project.analysis).probes
            maps = key_maps(event, project.causes)
            for key in event.context.keys:
                if all(each.owner is not key for each in maps):
                    message = f"{event.name} looks for one {key.name}, and gives a new instance the default instead."
                    yield Finding(message, key, fields.DEFAULT)
            for key_map in maps:
                if _recipe(project.analysis.terms[key_map, fields.MAP_VALUE]) != _recipe(probes[key_map.owner]):
                    message = f"{event.name} looks for one {key_map.owner.name}, and may give a new instance another."
                    yield Finding(f"{message} Use the same expression for both.", key_map, fields.MAP_VALUE)


def _shared_events(project: Project) -> Iterator[Finding]:
    takers = _takers(project.analysis)
    for type_name, own in takers.items():
        rivals = [*own.items(), *takers.get("", {}).items()] if type_name else list(own.items())
        for (root, recipe), event in own.items():
            for (other_root, other_recipe), other in rivals:
                if (root == other_root or not (root and other_root)) and recipe != other_recipe:
                    first, second = sorted((event, other), key=document_order)
                    message = f"{first.name} and {second.name} take the same events to different root keys."
                    yield Finding(message, second, fields.CORRELATION)


def _takers(analysis: Analysis) -> dict[str, dict[tuple[str, Hashable], Element]]:
    """By type, one inbound event for each root element and way to the key. Those under "" take any type."""
    takers: dict[str, dict[tuple[str, Hashable], Element]] = defaultdict(dict)
    for event in analysis.correlated_events:
        way = event.get(fields.ROOT_ELEMENT), key_recipe(event, analysis)
        takers[_type_of(event, analysis)].setdefault(way, event)
    return dict(takers)


def _kpi_contexts(project: Project) -> Iterator[Finding]:
    for context in project.model.of_kind(kinds.KPI_CONTEXT):
        for kind in (kinds.TRIGGER, kinds.PYTHON_AGENT, kinds.OUTBOUND, kinds.INBOUND):
            for element in context.of_kind(kind):
                message = (
                    f"The {kind.noun} {quoted(element.name)} is in a KPI context, which must see all instances at once."
                )
                yield Finding(message, element)


def _time_paths(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        if field is fields.CREATION_TIME_PATH and any(isinstance(each, Clock) for each in term.walk()):
            message = f"The creation time path of {element.name} reads the clock, which depends on all other events."
            yield Finding(message, element, field)


def _lookups(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        for lookup in (each for each in term.walk() if isinstance(each, InstanceLookup)):
            if not _is_root_key(list(lookup.arguments), element):
                owner, source = element.owner, lookup.consulted.context
                message = f"The {owner.kind.noun} {quoted(owner.name)} looks up an instance of {source and source.name}"
                yield Finding(f"{message} by another root key.", element, field)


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
    analysis, takers = project.analysis, _takers(project.analysis)
    for outbound in project.model.of_kind(kinds.OUTBOUND):
        type_name = _type_of(outbound, analysis) or outbound.id
        if type_name not in takers and not outbound.of_kind(kinds.EVENT_PART):
            continue
        for event in (*takers.get(type_name, {}).values(), *takers.get("", {}).values()):
            if outbound in project.causes.agents_of or not all(
                _keeps_key(each, event, analysis) for each in outbound.of_kind(kinds.EMISSION)
            ):
                message = f"{outbound.name} feeds back into {event.name}, and may reach another root key."
                yield Finding(message, outbound)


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
