"""This module converts instances to and from their stored rows.

Values are stored under the ids of the model's elements, so that another version of the model can read them.
"""

from datetime import datetime
from hashlib import sha256
from typing import Any

from sqlalchemy import Row

from bamstudio.expressions import temporal
from bamstudio.expressions.lexical import to_output
from bamstudio.expressions.types import Type
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import WITH_DEADLINE_SLOTS, Context, Instance
from bamstudio.runtime.population import Population
from bamstudio.service.store.schema import from_microseconds, to_microseconds
from bamstudio.service.store.value_json import decode, encode, typed

RULE_DEADLINE = "/deadline"
"""A rule's deadline is stored under the rule's id with this suffix."""


class Layout:
    """A layout maps the slots of one context's values to the names under which they are stored."""

    def __init__(self, context: Context) -> None:
        self.context = context
        with_deadline = [element for element in context.slots if element.kind in WITH_DEADLINE_SLOTS]
        unusual = {*with_deadline, *context.stopwatches}
        self._plain = [
            (element.id, slot, element.value_type) for element, slot in context.slots.items() if element not in unusual
        ]
        self._plain += ((name, slot, type_) for name, (slot, type_) in context.layout.auxiliary.items())
        self.stopwatches = [(element.id, stopwatch) for element, stopwatch in context.stopwatches.items()]
        self.stopwatches += context.layout.auxiliary_stopwatches.items()
        self._deadlines = [(_name(element), context.slots[element]) for element in with_deadline]
        self._triggers = tuple(f"{trigger.id}/" for trigger in context.element.of_kind(kinds.TRIGGER))

    def state(self, instance: Instance, now: datetime) -> dict[str, Any]:
        """Return an instance's values by their stored names."""
        values = instance.values
        state = {name: values[slot] for name, slot, _ in self._plain}
        for name, stopwatch in self.stopwatches:
            state[name] = [values[stopwatch.total], *stopwatch.starts(values, now)]
        for name, slot in self._deadlines:
            state[name] = values[slot : slot + 3]
        return state

    def fill(self, instance: Instance, state: dict[str, Any]) -> None:
        """Set an instance's values from a stored state. Members that the state lacks keep their initial values."""
        values = instance.values
        for name, slot, type_ in self._plain:
            if name in state:
                values[slot] = typed(type_, state[name])
        for name, stopwatch in self.stopwatches:
            total, *starts = state.get(name, ["PT0S"])
            values[stopwatch.total] = typed(Type.DURATION, total)
            for start in starts:
                stopwatch.start(values, typed(Type.DATE_TIME, start))
        for name, slot in self._deadlines:
            due, stage, queued = state.get(name) or self._inherited_deadline(name, state)
            values[slot : slot + 3] = typed(Type.DATE_TIME, due), stage, typed(Type.DATE_TIME, queued)

    def unused_deadlines(self, state: dict[str, Any]) -> dict[str, list[Any]]:
        """Return the triggers' deadlines that `fill` has left in a state, since the model has no place for them."""
        present = dict(self._deadlines)
        return {name: value for name, value in state.items() if name.startswith(self._triggers) and name not in present}

    def _inherited_deadline(self, deadline: str, state: dict[str, Any]) -> list[Any]:
        """Return the state for a new deadline, taken from a removed deadline of the same trigger if there is one."""
        if not deadline.startswith(self._triggers):
            return [None] * 3
        trigger, present = deadline.rpartition("/")[0], dict(self._deadlines)
        gone = (name for name in state if name.startswith(f"{trigger}/") and name not in present)
        return list(state.pop(next(gone, ""), [None] * 3))


class Layouts:
    """This holds the layout of every context, and converts between instances and rows of the instances table."""

    def __init__(self, population: Population) -> None:
        contexts = [*population.contexts.values(), *(instance.context for instance in population.implicit.values())]
        self.of = {context: Layout(context) for context in contexts}
        self.by_id = {context.id: layout for context, layout in self.of.items()}

    def row(self, instance: Instance, now: datetime, changed: int) -> tuple[Any, ...]:
        context, key = instance.context, instance.key
        state = encode([key, self.of[context].state(instance, now)]).decode()
        times = to_microseconds(instance.created), to_microseconds(instance.ended)
        parent = instance.parent.number if instance.parent else None
        return instance.number, parent, *times, 1, changed, context.id, key_digest(key), state

    def instance(self, row: Row[Any], parent: Instance | None = None) -> tuple[Instance, list[Any]]:
        """Return the instance in a row, and its whole key, which an instance without its parent cannot give."""
        layout, (key, state) = self.by_id[row.context], decode(row.state)
        instance = Instance(layout.context, parent, from_microseconds(row.created))
        instance.number, instance.ended, instance.is_active = (
            row.number,
            from_microseconds(row.ended),
            row.ended is None,
        )
        layout.fill(instance, state)
        parts = zip(layout.context.key_columns, key, strict=True)
        return instance, [typed(column.value_type, part) for column, part in parts]


def key_digest(key: list[Any]) -> str:
    """Return a text for looking up a key. Equal keys give equal text, which is short enough for any index."""
    text = ascii([part if type(part) is str else to_output(_comparable(part)) for part in key])
    return text if len(text) <= 200 else sha256(text.encode()).hexdigest()


def _comparable(part: Any) -> Any:
    return temporal.in_utc(part) if type(part) is datetime and 1 < part.year < 9999 else part


def _name(deadline: Element) -> str:
    """Return the stored name of a deadline. It has no id, so the name holds a hash of its attributes' texts."""
    if deadline.kind in rule_kinds.RULES:
        return deadline.id + RULE_DEADLINE
    assert deadline.parent
    words = " ".join(sorted(deadline.texts.values())).split()
    return f"{deadline.parent.id}/{sha256(ascii(words).encode()).hexdigest()[:8]}"
