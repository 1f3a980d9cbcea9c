"""A service's instances and values in the names and types of its model."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.expressions.errors import EvaluationError
from bamstudio.service.outline import ContextOutline, Member, Outline
from bamstudio.ui.service.answers import Instance


def context_of(instance: Instance, outline: Outline | None) -> ContextOutline:
    return (outline and outline.contexts.get(instance.context)) or ContextOutline(instance.context, [], {})


def key_text(instance: Instance) -> str:
    return ", ".join(map(lexical.to_output, instance.key))


def title_of(instance: Instance, outline: Outline | None) -> str:
    return f"{context_of(instance, outline).name} {key_text(instance)}"


def values_text(values: dict[str, Any], context: ContextOutline) -> str:
    members = ((context.members.get(name) or Member(name, None), value) for name, value in values.items())
    return ", ".join(f"{each.name}: {_value_text(each, value)}" for each, value in members if not each.is_key)


def time_text(time: datetime | None) -> str:
    return f"{readable(time)} UTC" if time else "Not started"


def _value_text(member: Member, value: Any) -> str:
    if isinstance(value, str) and member.type:  # JSON has no times or durations.
        with suppress(EvaluationError):
            return readable(lexical.parse(member.type, value))
    return "none" if value is None else readable(value)
