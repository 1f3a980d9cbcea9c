"""This module makes up an alert with which a binding can be tried."""

from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from bamstudio.analysis.binding_links import emitters
from bamstudio.analysis.correlation import full_key
from bamstudio.connectivity.bindings import OutboundBinding
from bamstudio.connectivity.outbound.notices import Burst, Case
from bamstudio.events.event import Event
from bamstudio.expressions.types import NUMBERS, Date, Type
from bamstudio.model import rule_kinds
from bamstudio.project.loading import Project

_SENTENCE = "This is a test from BAM Studio. Nothing has happened."


def sample_burst(binding: OutboundBinding, project: Project, now: datetime) -> Burst:
    """Return one alert of a type that the binding sends, whose texts say that it is a test."""
    emitted = {
        (emitter, name): None
        for emitter, names in emitters(project.model).items()
        for name in names
        if not binding.types or name in binding.types
        if not (binding.rules and emitter.kind in rule_kinds.RULES) or emitter.id in binding.rules
    }
    emitter, type_name = next(iter(emitted), (None, next(iter(binding.types), "Test")))
    constants = dict.fromkeys(NUMBERS, 0) | {
        Type.BOOLEAN: False,
        Type.DURATION: timedelta(hours=1),
        Type.DATE_TIME: now,
        Type.DATE: Date(now.year, now.month, now.day),
        Type.TIME: now.timetz(),
    }
    data: dict[str, Any] = {}
    definition = project.catalog.find(type_name)
    for (*groups, name), field in definition.leaves() if definition else ():
        holder = data
        for group in groups:
            holder = holder.setdefault(group, {})
        holder[name] = constants.get(field.type, _SENTENCE if name == "message" else "TEST")
    if emitter and emitter.context and emitter.kind in rule_kinds.RULES:
        data |= {"rule": emitter.id, "context": emitter.context.id}
    context = emitter.context if emitter and not emitter.is_in_kpi_context else None
    case = Case(context.id, ["TEST"] * len(full_key(context))) if context else None
    return Burst(f"test{uuid4().hex}", [Event(type_name, now, data or {"message": _SENTENCE})], 1, [case])
