"""This module says which columns the cases of a context have."""

from typing import NamedTuple

from bamstudio.analysis.correlation import contexts_down_to
from bamstudio.analysis.cubes import named
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.model.monitor import Model

# No id can begin with @.
STATE, START, END, DURATION, LATEST_ACTIVITY = "@state", "@start", "@end", "@duration", "@activity"


class Column(NamedTuple):
    """A column is a value that every case of a context has."""

    name: str
    """This is the id of the context's own value, the path of an ancestor's, or one of the names above."""
    title: str
    type: Type
    element: Element | None = None

    @property
    def is_verdict(self) -> bool:
        return isinstance(self.element, RuleValue) and not self.element.is_hidden


_OF_ANY_CASE = (
    Column(STATE, "state", Type.STRING),
    Column(START, "start", Type.DATE_TIME),
    Column(END, "end", Type.DATE_TIME),
    Column(DURATION, "duration", Type.DURATION),
    Column(LATEST_ACTIVITY, "latest activity", Type.STRING),
)


def columns_of(context: Element) -> dict[str, Column]:
    """Return the columns by name: those of any case, the context's values with its rules', and its ancestors'."""
    values = (value for holder in reversed(contexts_down_to(context)) for value in holder.values)
    declared = (
        Column(name_of(value, context), _title(value, context), value.value_type, value)
        for value in values
        if value.value_type
    )
    return {column.name: column for column in (*_OF_ANY_CASE, *declared)}


def name_of(value: Element, context: Element) -> str:
    """Return the name of the column in which a context's cases have this value."""
    return value.id if value.context is context else value.path


def context_named(model: Model, id_: str) -> Element:
    """Return the context with this id or, for "", the first that names its activities, or else the first of all.

    Raises `InputError` if there is none.
    """
    contexts = model.of_kind(kinds.CONTEXT)
    if not id_ and contexts:
        return next((context for context in contexts if context.get(fields.ACTIVITY).strip()), contexts[0])
    return named({context.id: context for context in contexts}, id_, "The model has no context")


def _title(value: Element, context: Element) -> str:
    return value.name if value.context is context or not value.context else f"{value.context.name}: {value.name}"
