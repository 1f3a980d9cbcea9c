"""This module checks that a model gives the same results when its events are shared out among engines by root key."""

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.correlation import contexts_down_to, full_key, instance_search, root_key_probes
from bamstudio.analysis.findings import Finding
from bamstudio.analysis.plans import key_maps
from bamstudio.analysis.reads import Consultation, FieldRead, InstanceLookup, ValueRead
from bamstudio.analysis.rules import alert_types
from bamstudio.errors import InputError, quoted
from bamstudio.events.fields import EventField
from bamstudio.expressions.terms import Application, Clock, Constant, Junction, Term
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, document_order
from bamstudio.project.formats.python_files import python_tree
from bamstudio.project.loading import Project

CAN_BE_PARTITIONED = "Its events can be shared out by root key, so it can be replayed on Spark."


def obstacle_to_partitioning(project: Project) -> Finding | None:
    """Return the first reason why the model cannot be partitioned, or None. The project must be free of errors."""
    checks = (
        _correlations,
        _created_keys,
        _shared_events,
        _kpi_contexts,
        _time_paths,
        _lookups,
        _python_lookups,
        _feedback,
        _subscribed_alerts,
    )
    return next((finding for check in checks for finding in check(project)), None)


def verdict(finding: Finding | None) -> str:
    """Return the sentences that tell a user whether the model can be replayed on Spark, and if not, why."""
    return f"It cannot be replayed on Spark. {finding.message}" if finding else CAN_BE_PARTITIONED


def key_signature(event: Element, analysis: Analysis) -> Hashable:
    """Return a value that is equal for two inbound events that take the same root key from any one event."""
    return tuple(map(_signature, root_key_probes(event, analysis)))


def _correlations(project: Project) -> Iterator[Finding]:
    for event in project.analysis.correlated_events:
        root, probes = contexts_down_to(event)[0], instance_search(event, project.analysis).probes
        for key in root.keys:
            if key not in probes:
                message = (
                    f"The correlation of {event.name} does not test that {key.name}, the key of {root.name}, equals"
                )
                yield Finding(f"{message} something in the event.", event, fields.CORRELATION)
            elif any(isinstance(term, Clock | InstanceLookup) for term in probes[key].walk()):
                message = f"The correlation of {event.name} needs more than the event to find the key of {root.name}."
                yield Finding(message, event, fields.CORRELATION)


def _created_keys(project: Project) -> Iterator[Finding]:
    for event in project.analysis.correlated_events:
        if event.context and event.choice(fields.NO_MATCH) == "createNewContext" and len(contexts_down_to(event)) == 1:
            probes = instance_search(event, project.analysis).probes
            maps = key_maps(event, project.causes)
            for key in event.context.keys:
                if all(key_map.owner is not key for key_map in maps):
                    message = f"{event.name} looks for one {key.name}, and gives a new instance the default instead."
                    yield Finding(message, key, fields.DEFAULT)
            for key_map in maps:
                if _signature(project.analysis.terms[key_map, fields.MAP_VALUE]) != _signature(probes[key_map.owner]):
                    message = f"{event.name} looks for one {key_map.owner.name}, and may give a new instance another."
                    yield Finding(f"{message} Use the same expression for both.", key_map, fields.MAP_VALUE)


def _shared_events(project: Project) -> Iterator[Finding]:
    subscribers = _subscribers(project.analysis)
    for type_name, own in subscribers.items():
        others = [*own.items(), *subscribers.get("", {}).items()] if type_name else list(own.items())
        for (root, signature), event in own.items():
            for (other_root, other_signature), other in others:
                if (root == other_root or not (root and other_root)) and signature != other_signature:
                    first, second = sorted((event, other), key=document_order)
                    message = f"{first.name} and {second.name} take the same events to different root keys."
                    yield Finding(message, second, fields.CORRELATION)


def _subscribers(analysis: Analysis) -> dict[str, dict[tuple[str, Hashable], Element]]:
    """Return, by type, one inbound event for each root element and key signature. Those under "" take any type."""
    subscribers: dict[str, dict[tuple[str, Hashable], Element]] = defaultdict(dict)
    for event in analysis.correlated_events:
        variant = event.get(fields.ROOT_ELEMENT), key_signature(event, analysis)
        subscribers[_type_of(event, analysis)].setdefault(variant, event)
    return dict(subscribers)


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
        if field is fields.CREATION_TIME_PATH and any(isinstance(part, Clock) for part in term.walk()):
            message = f"The creation time path of {element.name} reads the clock, which depends on all other events."
            yield Finding(message, element, field)


def _lookups(project: Project) -> Iterator[Finding]:
    for (element, field), term in project.analysis.terms.items():
        for lookup in (part for part in term.walk() if isinstance(part, InstanceLookup)):
            if not _is_root_key(list(lookup.arguments), element):
                owner, source = element.owner, lookup.consulted.context
                message = f"The {owner.kind.noun} {quoted(owner.name)} looks up an instance of {source and source.name}"
                yield Finding(f"{message} by another root key.", element, field)


def _python_lookups(project: Project) -> Iterator[Finding]:
    """Yield a finding for each look-up of an instance that an agent's source shows. Others are caught at run time."""
    contexts = {context.id for context in project.model.of_kind(kinds.CONTEXT)}
    for agent in project.model.of_kind(kinds.PYTHON_AGENT):
        with suppress(InputError):
            for node in ast.walk(python_tree(project, agent)):
                match node:
                    case ast.Call(ast.Attribute(_, "lookup"), [ast.Constant(str(name)), *_]) if name in contexts:
                        place = f"{agent.get(fields.PYTHON_FILE)}, line {node.lineno}"
                        yield Finding(f"The code of {agent.name} looks up an instance of {name} ({place}).", agent)


def _feedback(project: Project) -> Iterator[Finding]:
    analysis, subscribers = project.analysis, _subscribers(project.analysis)
    for outbound in project.model.of_kind(kinds.OUTBOUND):
        type_name = _type_of(outbound, analysis) or outbound.id
        if type_name not in subscribers and not outbound.of_kind(kinds.EVENT_PART):
            continue
        for event in (*subscribers.get(type_name, {}).values(), *subscribers.get("", {}).values()):
            if outbound in project.causes.agents_of or not all(
                _keeps_key(emission, event, analysis) for emission in outbound.of_kind(kinds.EMISSION)
            ):
                message = f"{outbound.name} feeds back into {event.name}, and may reach another root key."
                yield Finding(message, outbound)


def _subscribed_alerts(project: Project) -> Iterator[Finding]:
    subscribers = _subscribers(project.analysis)
    for rule in project.model.of_kind(*rule_kinds.RULES):
        for type_name in (name for name in alert_types(rule) if name in subscribers):
            for event in (*subscribers[type_name].values(), *subscribers.get("", {}).values()):
                if not _finds_own_root(rule, event, project.analysis):
                    message = f"The alerts of {rule.name} feed back into {event.name}, and may reach another root key."
                    yield Finding(message, event, fields.CORRELATION)


def _finds_own_root(rule: Element, event: Element, analysis: Analysis) -> bool:
    """Return whether an alert's `key` is the very root key of its instance, and the event goes by just that."""
    assert rule.context
    match root_key_probes(event, analysis):
        case [FieldRead(field=field)] if type(field) is EventField and field.label == "key":
            return field.type is Type.STRING and [key.value_type for key in full_key(rule.context)] == [Type.STRING]
    return False


def _keeps_key(emission: Element, event: Element, analysis: Analysis) -> bool:
    assigned = {
        _signature(analysis.terms[assignment, fields.ASSIGNED_FIELD]): analysis.terms[assignment, fields.ASSIGNED_VALUE]
        for assignment in emission.of_kind(kinds.ASSIGNMENT)
    }
    return _is_root_key([assigned.get(_signature(probe)) for probe in root_key_probes(event, analysis)], emission)


def _is_root_key(terms: list[Term | None], holder: Element) -> bool:
    read = [term.element if isinstance(term, ValueRead) else None for term in terms]
    return read == contexts_down_to(holder)[0].keys


def _type_of(event: Element, analysis: Analysis) -> str:
    definition = analysis.shapes[event].definition
    return definition.name if definition else event.get(fields.EVENT_TYPE)


def _signature(term: Term) -> Hashable:
    """Return a value that is equal for terms that differ only in which event they read."""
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
    return own, term.type, tuple(map(_signature, term.parts))
