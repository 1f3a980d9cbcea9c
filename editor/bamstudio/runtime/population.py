"""All instances, and the transaction in which they change."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime
from enum import Enum, auto
from operator import attrgetter
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.conversion import convert
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import MOMENTS
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.runtime.instances import Context, Instance, lookup_key
from bamstudio.runtime.recent_events import NO_EVENTS
from bamstudio.runtime.resources import Resources

_FIRST_IMPLICIT_NUMBER = 2**60
"""Timers that are due together run in the order of their instances' numbers, and those of KPI contexts last."""


class Milestone(Enum):
    CREATED = auto()
    ENDED = auto()


Journal = list[tuple[Instance, list[Any] | Milestone]]
"""What a transaction touched, in order: each instance with its values from before, or with what happened to it."""


class Population:
    def __init__(self, analysis: Analysis, resources: Resources) -> None:
        model = analysis.model
        self.resources = resources
        """What expressions can consult besides instances."""
        self.contexts = {element: Context(element, analysis) for element in model.of_kind(kinds.CONTEXT)}
        self.instances: list[Instance] = []
        self.implicit = {
            each: _implicit(Context(each, analysis), position)
            for position, each in enumerate(model.of_kind(kinds.KPI_CONTEXT))
        }
        """The one instance of each KPI context, which is not among `instances`."""
        self.journal: Journal = []
        self.ending: list[Instance] = []
        """Instances that end once the present cascade is over."""
        self.admitted = 0
        self.has_all_roots = True
        """False when other engines have some of the instances."""

    def context_of(self, element: Element) -> Context:
        assert element.context
        return self.contexts.get(element.context) or self.implicit[element.context].context

    def admit(self, instance: Instance) -> None:
        """Take in a new instance whose key has been set."""
        context, key = instance.context, instance.key
        if None in key:
            raise EvaluationError(f"the key {context.key_columns[key.index(None)].id} of the new instance is empty")
        if lookup_key(key) in context.by_key:
            raise EvaluationError(f"an active instance of {context.id} already has the key {key_text(key)}")
        instance.number = self.admitted = self.admitted + 1
        self._list(instance)
        instance.touch()
        self.journal.append((instance, Milestone.CREATED))
        _set_active(instance, True)

    def end_requested(self, at: datetime) -> None:
        while self.ending:
            instance = self.ending.pop()
            if instance.is_active:
                self.journal += (instance, instance.values.copy()), (instance, Milestone.ENDED)
                for stopwatch in instance.context.stopwatches.values():
                    stopwatch.halt(instance.values, at)
                for memory in instance.context.memories.values():
                    instance.values[memory.slot] = NO_EVENTS
                _set_active(instance, False)
                instance.ended = at
                instance.touch()
                self.ending += instance.children or ()

    def roll_back(self) -> None:
        self.ending.clear()
        while self.journal:
            instance, before = self.journal.pop()
            instance.touch()
            if isinstance(before, list):
                instance.values[:] = before
                refile(instance)
            elif before is Milestone.ENDED:
                _set_active(instance, True)
                instance.ended = None
            else:
                _set_active(instance, False)
                self.instances.pop()
                instance.context.instances.pop()
                instance.exists = False
                if instance.parent and instance.parent.children:
                    instance.parent.children.pop()

    def refill(self, instances: list[Instance], admitted: int) -> None:
        """Have exactly these instances, as they are now."""
        for instance in set(self.instances).symmetric_difference(instances):
            instance.exists = False
            instance.touch()
        self.instances[:], self.admitted = [], admitted
        for context in self.contexts.values():
            context.instances.clear()
            context.by_key.clear()
            for index in context.indexes.values():
                index.clear()
        for instance in instances:
            instance.children = None
            self._list(instance)
            if instance.is_active:
                _set_active(instance, True)

    def evict(self, leaving: set[Instance]) -> None:
        """Forget ended instances."""
        families = {each.parent for each in leaving if each.parent}
        listings = [self.instances, *(each.instances for each in self.contexts.values())]
        for listing in listings + [each.children for each in families if each.children]:
            listing[:] = [each for each in listing if each not in leaving]
        for instance in leaving:
            instance.exists, instance.children = False, None
            instance.touch()

    def numbered(self, number: int) -> Instance | None:
        if number >= _FIRST_IMPLICIT_NUMBER:
            return next((each for each in self.implicit.values() if each.number == number), None)
        position = bisect_left(self.instances, number, key=attrgetter("number"))
        return next((each for each in self.instances[position : position + 1] if each.number == number), None)

    def newest(self, context_id: str, written_key: Sequence[object]) -> Instance | None:
        """The instance that a user names by context and key. Raises `InputError` when those do not fit the model."""
        context, key = self.typed_key(context_id, written_key)
        ended = (each for each in reversed(context.instances) if each.key == key)
        return context.by_key.get(lookup_key(key)) or next(ended, None)

    def typed_key(self, context_id: str, written_key: Sequence[object]) -> tuple[Context, list[Any]]:
        by_id = {context.id: context for context in self.contexts.values()}
        context = by_id.get(context_id)
        if context is None:
            raise InputError(f"The model has no context {quoted(context_id)}.{suggestion(context_id, by_id)}")
        if len(written_key) != len(context.key_columns):
            columns = ", ".join(column.id for column in context.key_columns)
            raise InputError(f"The key of {context_id} is [{columns}], but {len(written_key)} parts are given.")
        parts = zip(context.key_columns, written_key, strict=True)
        return context, [_key_part(column, part) for column, part in parts]

    def reused_keys(self) -> int:
        """How often a key was used again after its instance had ended."""
        return len(self.instances) - len({(each.context, *each.key) for each in self.instances})

    def _list(self, instance: Instance) -> None:
        instance.exists = True
        self.instances.append(instance)
        instance.context.instances.append(instance)
        if parent := instance.parent:
            parent.children = parent.children or []
            parent.children.append(instance)


def refile(instance: Instance) -> None:
    for index in instance.context.indexes.values():
        index.refile(instance)


def key_text(key: Sequence[Any]) -> str:
    return quoted(", ".join(map(lexical.to_output, key)))


def _implicit(context: Context, position: int) -> Instance:
    instance = Instance(context, None, BEFORE_TIME)
    instance.number = _FIRST_IMPLICIT_NUMBER + position
    return instance


def _set_active(instance: Instance, is_active: bool) -> None:
    instance.is_active = is_active
    if is_active:
        instance.context.by_key[lookup_key(instance.key)] = instance
    else:
        del instance.context.by_key[lookup_key(instance.key)]
    refile(instance)


def _key_part(column: Element, written: object) -> Any:
    assert column.value_type
    try:
        value: Any = convert(column.value_type, written)
    except EvaluationError as error:
        raise InputError(f"For the key {column.id}, {error}.") from error
    return temporal.zoned(value) if value is not None and column.value_type in MOMENTS else value
