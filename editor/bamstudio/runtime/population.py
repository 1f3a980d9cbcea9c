"""This module holds all instances of an engine, and the journal with which a transaction is rolled back."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import datetime
from enum import Enum, auto
from operator import attrgetter
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.conversion import convert_in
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
"""The instances of KPI contexts are numbered from here, so that their timers run last among those due together."""


class Milestone(Enum):
    """A milestone is a journal entry which says that an instance was created or ended."""

    CREATED = auto()
    ENDED = auto()


Journal = list[tuple[Instance, list[Any] | Milestone]]
"""A journal lists, in order, each instance that a transaction touched, with its earlier values or a milestone."""


class Population:
    """The population is the set of all instances of one engine. It creates, finds, ends and evicts them."""

    def __init__(self, analysis: Analysis, resources: Resources, records_steps: bool = False) -> None:
        model = analysis.model
        self.resources = resources
        """These are the tables, code and scoring models that expressions can consult besides instances."""
        self.contexts = {element: Context(element, analysis, records_steps) for element in model.of_kind(kinds.CONTEXT)}
        self.instances: list[Instance] = []
        self.implicit = {
            context: _implicit(Context(context, analysis), position)
            for position, context in enumerate(model.of_kind(kinds.KPI_CONTEXT))
        }
        """This maps each KPI context to its one instance, which is not among `instances`."""
        self.journal: Journal = []
        self.ending: list[Instance] = []
        """These instances end once the present cascade is over."""
        self.admitted = 0
        self.on_eviction: Callable[[], None] | None = None
        self.has_all_roots = True
        """This says whether all instances are here. It is False on Spark, where other engines have some of them."""

    def context_of(self, element: Element) -> Context:
        assert element.context
        return self.contexts.get(element.context) or self.implicit[element.context].context

    def admit(self, instance: Instance) -> None:
        """Number and register a new instance whose key has been set."""
        context, key = instance.context, instance.key
        if None in key:
            raise EvaluationError(f"the key {context.key_columns[key.index(None)].id} of the new instance is empty")
        if lookup_key(key) in context.by_key:
            raise EvaluationError(f"an active instance of {context.id} already has the key {key_text(key)}")
        instance.number = self.admitted = self.admitted + 1
        self._register(instance)
        instance.touch()
        self.journal.append((instance, Milestone.CREATED))
        _set_active(instance, True)

    def remember(self, instance: Instance | None) -> None:
        """Journal the values that a cascade from an instance can change: its own and its ancestors'."""
        while instance:
            self.journal.append((instance, instance.values.copy()))
            instance.touch()
            instance = instance.parent

    def end_requested(self, at: datetime) -> None:
        """End the instances in `ending`, and their descendants, at the given time."""
        while self.ending:
            instance = self.ending.pop()
            if instance.is_active:
                self.journal += (instance, instance.values.copy()), (instance, Milestone.ENDED)
                for stopwatch in instance.context.stopwatches.values():
                    if instance.values[stopwatch.open] is not None:
                        stopwatch.end(instance.values, at)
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
                reindex(instance)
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
        """Replace all instances by these, in their present state, and rebuild the indexes."""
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
            self._register(instance)
            if instance.is_active:
                _set_active(instance, True)

    def evict(self, leaving: set[Instance]) -> None:
        """Remove ended instances from memory."""
        parents = {instance.parent for instance in leaving if instance.parent}
        listings = [self.instances, *(context.instances for context in self.contexts.values())]
        for listing in listings + [parent.children for parent in parents if parent.children]:
            listing[:] = [instance for instance in listing if instance not in leaving]
        for instance in leaving:
            instance.exists, instance.children = False, None
            instance.touch()
        if self.on_eviction:
            self.on_eviction()

    def numbered(self, number: int) -> Instance | None:
        """Return the instance with this number, or None if it is not in memory."""
        if number >= _FIRST_IMPLICIT_NUMBER:
            return next((instance for instance in self.implicit.values() if instance.number == number), None)
        position = bisect_left(self.instances, number, key=attrgetter("number"))
        return next(
            (instance for instance in self.instances[position : position + 1] if instance.number == number), None
        )

    def newest(self, context_id: str, written_key: Sequence[object]) -> Instance | None:
        """Return the newest instance with the context and key that a user wrote, or None if there is none.

        Raises `InputError` when the context or the key does not fit the model.
        """
        context, key = self.typed_key(context_id, written_key)
        ended = (instance for instance in reversed(context.instances) if instance.key == key)
        return context.by_key.get(lookup_key(key)) or next(ended, None)

    def typed_key(self, context_id: str, written_key: Sequence[object]) -> tuple[Context, list[Any]]:
        """Return the context that a user named, and their key converted to its types. Raises `InputError`."""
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
        """Return how often a key was used again after its instance had ended."""
        return len(self.instances) - len({(instance.context, *instance.key) for instance in self.instances})

    def _register(self, instance: Instance) -> None:
        instance.exists = True
        self.instances.append(instance)
        instance.context.instances.append(instance)
        if parent := instance.parent:
            parent.children = parent.children or []
            parent.children.append(instance)


def reindex(instance: Instance) -> None:
    """Update all indexes of the instance's context after its values or its state have changed."""
    for index in instance.context.indexes.values():
        index.reindex(instance)


def key_text(key: Sequence[Any]) -> str:
    """Return a key as quoted text, for messages."""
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
    reindex(instance)


def _key_part(column: Element, written: object) -> Any:
    assert column.value_type
    try:
        value: Any = convert_in(column.model_zone, column.value_type, written)
    except EvaluationError as error:
        raise InputError(f"For the key {column.id}, {error}.") from error
    return temporal.zoned(value) if value is not None and column.value_type in MOMENTS else value
