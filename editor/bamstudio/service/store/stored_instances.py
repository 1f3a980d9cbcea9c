"""Instances as a store keeps them: by the ids of the model's elements, so that another version can read them."""

from datetime import datetime
from hashlib import sha256
from typing import Any

from sqlalchemy import Row

from bamstudio.expressions import temporal
from bamstudio.expressions.lexical import to_output
from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.population import Population
from bamstudio.service.store.schema import moment, stamp
from bamstudio.service.store.value_json import decode, encode, typed


class Layout:
    """Which slots of a context's values go under which name."""

    def __init__(self, context: Context) -> None:
        self.context = context
        unusual = {each for each in context.slots if each.kind in kinds.DEADLINES} | context.stopwatches.keys()
        self._plain = [(each.id, slot, each.value_type) for each, slot in context.slots.items() if each not in unusual]
        self.stopwatches = [(each.id, stopwatch) for each, stopwatch in context.stopwatches.items()]
        self._deadlines = [(_name(each), slot) for each, slot in context.slots.items() if each.kind in kinds.DEADLINES]

    def state(self, instance: Instance, now: datetime) -> dict[str, Any]:
        values = instance.values
        state = {name: values[slot] for name, slot, _ in self._plain}
        for name, stopwatch in self.stopwatches:
            state[name] = [values[stopwatch.total], *stopwatch.starts(values, now)]
        for name, slot in self._deadlines:
            state[name] = values[slot : slot + 3]
        return state

    def fill(self, instance: Instance, state: dict[str, Any]) -> None:
        values = instance.values
        for name, slot, type_ in self._plain:
            values[slot] = typed(type_, state.get(name, values[slot]))
        for name, stopwatch in self.stopwatches:
            total, *starts = state.get(name, ["PT0S"])
            values[stopwatch.total] = typed(Type.DURATION, total)
            for start in starts:
                stopwatch.start(values, typed(Type.DATE_TIME, start))
        for name, slot in self._deadlines:
            due, stage, queued = state.get(name) or self._before_edit(name, state)
            values[slot : slot + 3] = typed(Type.DATE_TIME, due), stage, typed(Type.DATE_TIME, queued)

    def _before_edit(self, deadline: str, state: dict[str, Any]) -> list[Any]:
        """A deadline that is new takes over from one of its trigger that is gone."""
        trigger, present = deadline.rpartition("/")[0], dict(self._deadlines)
        gone = (name for name in state if name.startswith(f"{trigger}/") and name not in present)
        return list(state.pop(next(gone, ""), [None] * 3))


class Layouts:
    def __init__(self, population: Population) -> None:
        contexts = [*population.contexts.values(), *(each.context for each in population.implicit.values())]
        self.of = {each: Layout(each) for each in contexts}
        self.by_id = {each.id: layout for each, layout in self.of.items()}

    def row(self, instance: Instance, now: datetime, changed: int) -> tuple[Any, ...]:
        context, key = instance.context, instance.key
        state = encode([key, self.of[context].state(instance, now)]).decode()
        times = stamp(instance.created), stamp(instance.ended)
        parent = instance.parent.number if instance.parent else None
        return instance.number, parent, *times, 1, changed, context.id, key_digest(key), state

    def instance(self, row: Row[Any], parent: Instance | None = None) -> tuple[Instance, list[Any]]:
        """With its whole key, which an instance without its parent cannot give."""
        layout, (key, state) = self.by_id[row.context], decode(row.state)
        instance = Instance(layout.context, parent, moment(row.created))
        instance.number, instance.ended, instance.is_active = row.number, moment(row.ended), row.ended is None
        layout.fill(instance, state)
        parts = zip(layout.context.key_columns, key, strict=True)
        return instance, [typed(column.value_type, part) for column, part in parts]


def key_digest(key: list[Any]) -> str:
    """Equal keys give equal text, which is short enough for any index."""
    text = ascii([each if type(each) is str else to_output(_comparable(each)) for each in key])
    return text if len(text) <= 200 else sha256(text.encode()).hexdigest()


def _comparable(part: Any) -> Any:
    return temporal.in_utc(part) if type(part) is datetime and 1 < part.year < 9999 else part


def _name(deadline: Element) -> str:
    """It has no id, so it goes by what it says."""
    assert deadline.parent
    words = " ".join(sorted(deadline.texts.values())).split()
    return f"{deadline.parent.id}/{sha256(ascii(words).encode()).hexdigest()[:8]}"
