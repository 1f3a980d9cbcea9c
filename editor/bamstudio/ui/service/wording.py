"""This module formats a service's instances and values as text, using the names and types of its model."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any

from bamstudio.errors import counted
from bamstudio.expressions import lexical
from bamstudio.expressions.display import in_hours, readable
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.local_times import localized
from bamstudio.service.api import ContextOutline, InstanceRecord, ModelOutline, StatusReport, ValueOutline


def context_of(instance: InstanceRecord, outline: ModelOutline | None) -> ContextOutline:
    """Return the outline of an instance's context, or a bare one named by its id if the model has no such context."""
    return (outline and outline.contexts.get(instance.context)) or ContextOutline(instance.context, [], {})


def key_text(instance: InstanceRecord) -> str:
    return ", ".join(map(lexical.to_output, instance.key))


def title_of(instance: InstanceRecord, outline: ModelOutline | None) -> str:
    return f"{context_of(instance, outline).name} {key_text(instance)}"


def minute_text(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def values_text(values: dict[str, Any], context: ContextOutline, zone: tzinfo, has_details: bool = True) -> str:
    """Return the values as a list of names and values on one line, without the keys and perhaps the rules' details."""
    members = ((context.members.get(name) or ValueOutline(name, None), value) for name, value in values.items())
    return ", ".join(
        f"{member.name}: {_value_text(member, value, zone)}"
        for member, value in members
        if not member.is_key and (has_details or not member.is_detail)
    )


def delivery_problems(status: StatusReport) -> Iterator[str]:
    """Yield a message for each binding or source that holds up or has lost messages while the service is ready."""
    for name, binding in status.bindings.items():
        if binding.state == "retrying":
            yield f"The binding {name} cannot get through."
        elif binding.refused:
            yield f"The binding {name} has set {counted(binding.refused, 'message')} aside."
    yield from (f"The source {name} cannot be read." for name, source in status.sources.items() if source.problem)
    yield from (f"The source {name} has lost events." for name, source in status.sources.items() if source.gaps)


def _value_text(member: ValueOutline, value: Any, zone: tzinfo) -> str:
    if isinstance(value, str) and member.type:  # JSON has no times or durations.
        with suppress(EvaluationError):
            parsed = localized(lexical.parse(member.type, value), zone)
            return readable(in_hours(parsed) if member.is_working_time else parsed)
    return "none" if value is None else readable(value)
