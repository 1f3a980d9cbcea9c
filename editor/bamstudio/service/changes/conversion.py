"""This module converts the stored instances to a changed model, or only tries that out for the plan."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from sqlalchemy import Connection, Row, select

from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.model import kinds
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.deadline_forecast import DeadlineForecast
from bamstudio.service.changes.kept_values import OF_KPI_CONTEXTS, Kept, forget, keep, read_kept
from bamstudio.service.changes.record import Entry, Role
from bamstudio.service.changes.states import ContextConversion, State, is_deadline, to_be_kept
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import HISTORY, INSTANCES, from_microseconds, read_note, write_note
from bamstudio.service.store.value_json import decode, encode

_CHUNK = 2_000


class Conversion:
    """A conversion goes once through the stored instances that a change affects."""

    def __init__(self, change: ModelChange, engine: Engine) -> None:
        """Prepare a conversion. The engine lends its compiled model, and is left as it is."""
        self._change, self._connection = change, change.connection
        self.contexts = {
            entry.id: ContextConversion(change, engine, entry, element) for entry, element in change.filled_contexts()
        }
        self.deadlines = DeadlineForecast(engine, change.progress.clock, change.options.follows_wall)
        self._parents: dict[int, Instance] = {}

    def run(self, writes: bool) -> None:
        """Convert the instances, and count what happens to them. They are stored only if `writes` is true."""
        mark = read_note(self._connection, "counts", {}).get("commits", 0) + 1  # So that they are published again.
        with exact_arithmetic():
            for rows in self._chunks():
                changed, leaving = self._converted(rows, mark)
                if writes:
                    put_rows(self._connection, INSTANCES, changed, replacing=True, only=("changed", "context", "state"))
                    keep(self._connection, leaving)
            self._convert_kpi_contexts(writes)
        if writes:
            forget(self._connection, self._returning)

    @property
    def _returning(self) -> list[Entry]:
        """Return the returning members for which anything may have been kept."""
        contexts = () if self._change.is_from_version_2 else self.contexts.values()
        return [member for context in contexts for member in context.returning]

    def _chunks(self) -> Iterator[Sequence[Row[Any]]]:
        """Yield the instances that are rewritten, the active ones with deadlines, and the ancestors of both."""

        def with_ancestors(wanted: Callable[[ContextConversion], bool]) -> list[str]:
            elements = [context.layout.context.element for context in self.contexts.values() if wanted(context)]
            return [
                id_
                for id_, context in self.contexts.items()
                if any(element.is_within(context.layout.context.element) for element in elements)
            ]

        whole = with_ancestors(lambda context: context.rewrites)
        timed = with_ancestors(lambda context: context.may_have_deadlines)
        is_wanted = INSTANCES.c.context.in_(whole) | (INSTANCES.c.context.in_(timed) & INSTANCES.c.ended.is_(None))
        admitted = read_note(self._connection, "engine", {}).get("admitted", 0)
        for first in range(1, admitted + 1, _CHUNK) if whole or timed else ():
            chunk = select(INSTANCES).where(INSTANCES.c.number.between(first, first + _CHUNK - 1), is_wanted)
            if rows := self._connection.execute(chunk.order_by(INSTANCES.c.number)).all():
                yield rows

    def _converted(self, rows: Sequence[Row[Any]], mark: int) -> tuple[list[tuple[Any, ...]], dict[int, Kept]]:
        first, last = rows[0].number, rows[-1].number
        kept = read_kept(self._connection, self._returning, first, last)
        ever_changed = cache(partial(_ever_changed, self._connection, first, last))
        changed, leaving = [], {}
        for row in rows:
            conversion, (key, state) = self.contexts[row.context], decode(row.state)
            context = conversion.layout.context
            instance = Instance(context, self._parents.get(row.parent), from_microseconds(row.created))
            instance.number, instance.ended = row.number, from_microseconds(row.ended)
            instance.is_active = row.ended is None
            state, leaving[row.number] = self._convert(conversion, instance, state, kept[row.number], ever_changed)
            if context.element.of_kind(kinds.CONTEXT):
                self._parents[row.number] = instance
            if conversion.rewrites:
                new = {"changed": mark, "context": context.id, "state": encode([key, state]).decode()}
                changed.append(tuple((row._asdict() | new).values()))
        return changed, leaving if changed else {}

    def _convert(
        self,
        conversion: ContextConversion,
        instance: Instance,
        stored: State,
        kept: Kept,
        ever_changed: Callable[[Entry], set[int]],
    ) -> tuple[State, Kept]:
        state, leaving = conversion.renamed(stored, kept)
        unread = dict(state)
        conversion.layout.fill(instance, unread)
        conversion.complete(instance, state, ever_changed)
        if instance.is_active:
            removed = {
                member.id + suffix: value
                for member in conversion.gone
                for suffix, value in leaving.get(member.number, {}).items()
                if is_deadline(member, suffix)
            }
            self.deadlines.note(instance, conversion.layout.unused_deadlines(unread) | removed)
        return state, leaving

    def _convert_kpi_contexts(self, writes: bool) -> None:
        progress = read_note(self._connection, "engine")
        if not (progress and progress["clock"]):
            return
        stored, states, leaving = decode(progress["kpi_contexts"]), {}, Kept()
        kept = read_kept(self._connection, self._returning, OF_KPI_CONTEXTS, OF_KPI_CONTEXTS)[OF_KPI_CONTEXTS]
        for entry in (entry for entry in self._change.contexts if entry.role is Role.KPI_CONTEXT):
            state = {} if entry.removed else stored.get(entry.id, {})
            if entry in self._change.matching.element_of:
                conversion = self.contexts[entry.id]
                instance = Instance(conversion.layout.context, None, progress["started"])
                states[instance.context.id], gone = self._convert(conversion, instance, state, kept, lambda _: set())
            else:
                gone = to_be_kept(entry, state)
            leaving |= gone
        if writes:
            write_note(self._connection, "engine", progress | {"kpi_contexts": encode(states).decode()})
            keep(self._connection, {OF_KPI_CONTEXTS: leaving})


def _ever_changed(connection: Connection, first: int, last: int, value: Entry) -> set[int]:
    """Return the instances in a range whose histories show that the value changed after their creation."""
    names_it = HISTORY.c.changes.contains(f"{encode(value.id).decode()}:", autoescape=True)
    steps = select(HISTORY.c.instance, HISTORY.c.changes).where(HISTORY.c.instance.between(first, last), names_it)
    decoded = ((instance, decode(changes)) for instance, changes in connection.execute(steps))
    return {instance for instance, changes in decoded if value.id in changes["values"] and "created" not in changes}
