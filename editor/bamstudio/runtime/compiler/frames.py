"""This module generates the code with which an expression reads values and event fields.

All generated functions use the same variable names:

    instance, values   the instance that the function is about, and its values
    origin             the instance in which the cascade began
    cause, fields      the number of the inbound event that began it, and that event's fields
    occurrence         when tracing, the step of the delivery or firing that the function is about
    at, now            the time at which stopwatches are read, and the clock
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from bamstudio.analysis.correlation import contexts_down_to
from bamstudio.analysis.reads import Consultation, FieldRead, InstanceLookup, PythonCall, RecentRead, ValueRead
from bamstudio.expressions import numeric, temporal
from bamstudio.expressions.codegen import Code, Generator
from bamstudio.expressions.errors import ExpressionError
from bamstudio.expressions.terms import Constant, Read, Term
from bamstudio.expressions.types import MOMENTS, Type
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.runtime.compiler.field_tuples import FieldTuple
from bamstudio.runtime.compiler.source import SourceBuilder, tuple_or_single
from bamstudio.runtime.instances import values_around
from bamstudio.runtime.population import Population
from bamstudio.runtime.recent_events import memory_key
from bamstudio.runtime.trace import Site, StepKind, Tracer, Unread

KpiReader = Callable[[Element, datetime], Any]


@dataclass
class Frame:
    """A frame describes the scope of one generated function, and writes the expressions that are valid in it."""

    source: SourceBuilder
    population: Population
    tuples: dict[Element, FieldTuple]
    context: Element
    cause: Element | None = None
    """This is the inbound event being delivered, when that is known as the code is written."""
    is_chained: bool = False
    """This is True inside a firing or an agent's run, where only `cause` and `origin` tell how the cascade began."""
    reads_event_directly: bool = False
    """This is True where fields are read from the variable `event`, because there is no tuple yet."""
    reads_latest_events: bool = False
    """This is True where the variable `events` maps each inbound or outbound event to the event to read, if any."""
    tracer: Tracer | None = None
    read_kpi: KpiReader | None = None

    @cached_property
    def generator(self) -> Generator:
        return Generator(self.source.namespace, self._read)

    @cached_property
    def _lineage(self) -> list[Element]:
        return contexts_down_to(self.context)[::-1]

    @property
    def cascade_arguments(self) -> str:
        """Return the source of the arguments that pass the cascade on to a firing or an agent."""
        if self.is_chained:
            return "origin, cause, fields, at, now"
        return f"instance, {cause_number(self.cause)}, fields, at, now" if self.cause else "instance, None, (), at, now"

    def instance_of(self, element: Element) -> str:
        """Return source for the instance that holds an element of this context or of an enclosing one."""
        assert element.context
        return "instance" + ".parent" * self._lineage.index(element.context)

    def values_of(self, element: Element) -> str:
        return "values" if element.context is self.context else f"{self.instance_of(element)}.values"

    def slot_of(self, element: Element) -> str:
        return f"{self.values_of(element)}[{self.population.context_of(element).slots[element]}]"

    def write_journaling(self) -> None:
        """Write code that journals the values that a cascade from `instance` can change: its own and its ancestors'."""
        remember = self.source.bind(self.population.journal.append)
        for context in self._lineage:
            self.source.add(f"{remember}(({self.instance_of(context)}, {self.values_of(context)}.copy()))")
            watchers = self.source.bind(self.population.context_of(context).watchers)
            self.source.add(f"if {watchers}: {self.instance_of(context)}.touch()")

    def stored(self, term: Term) -> str:
        """Return source for the term's value, in the form in which it is stored."""
        code = self.generator.code(term)
        if term.type in MOMENTS and not term.is_in_utc:
            normalize = self.source.bind(temporal.in_utc if term.type is Type.DATE_TIME else temporal.zoned)
        elif term.type is Type.INTEGER and not isinstance(term, Constant | ValueRead):
            normalize = self.source.bind(numeric.bounded_integer)
        else:
            return code.or_else("None")
        return Code(f"{normalize}({code.value})", code.guards).or_else("None")

    def observed(
        self,
        source: str,
        kind: StepKind,
        element: Element,
        field: Field | None = None,
        term: Term | None = None,
        old: str = "None",
    ) -> str:
        """Return `source`, wrapped so that it also reports a step if the program is traced."""
        if self.tracer is None:
            return source
        return f"{self.source.bind(self.tracer.end)}({self._step(kind, element, field, term, old)}, {source})"

    def write_step(self, variable: str, work: str, kind: StepKind, element: Element, inputs: Term | None) -> None:
        """Write code that sets a variable, as a step that is the cause of what follows in a traced program."""
        if self.tracer:
            self.source.add(f"occurrence = {self._step(kind, element, None, inputs, 'values.copy()')}")
            work = f"{self.source.bind(self.tracer.end)}(occurrence, {work})"
        self.source.add(f"{variable} = {work}", element)

    def write_occurrence_step(self, element: Element, work: str = "", inputs: Term | None = None) -> None:
        """Write the statement `work`, if there is one, and in a traced program report the occurrence around it."""
        if self.tracer:
            self.source.add(f"occurrence = {self._step(StepKind.OCCURRENCE, element, None, inputs, 'None')}")
        if work:
            self.source.add(work, element)
        if self.tracer:
            self.source.add(f"{self.source.bind(self.tracer.end)}(occurrence, True)")

    def _step(self, kind: StepKind, element: Element, field: Field | None, term: Term | None, old: str) -> str:
        assert self.tracer
        has_instance = kind not in (StepKind.ROOT, StepKind.FILTER, StepKind.POLICY)
        parts = dict.fromkeys(term.walk()) if term else {}
        reads = tuple(
            part
            for part in parts
            if isinstance(part, FieldRead)
            or (has_instance and isinstance(part, ValueRead))
            or (kind is not StepKind.POLICY and isinstance(part, RecentRead | Consultation))
        )
        unread = self.source.bind(Unread.UNREAD)
        operands = "".join(
            f"{self.generator.value(read) if isinstance(read, FieldRead | ValueRead) else unread}, " for read in reads
        )
        instances = f"{'instance' if has_instance else None}, {'origin' if self.is_chained else None}"
        site = self.source.bind(Site(kind, element, field, reads))
        finds_own_cause = kind is StepKind.OCCURRENCE and element.kind in (kinds.INBOUND, kinds.TRIGGER)
        cause = "None" if finds_own_cause else "occurrence"
        return f"{self.source.bind(self.tracer.begin)}({site}, {cause}, {instances}, ({operands}), {old})"

    def _read(self, read: Read) -> Code:
        if isinstance(read, FieldRead):
            return self._read_field(read)
        if isinstance(read, RecentRead | Consultation):
            value = self._read_recent(read) if isinstance(read, RecentRead) else self._consult(read)
            if self.tracer:
                value = f"{self.source.bind(self.tracer.operand)}({self.source.bind(read)}, {value})"
            return self.generator.maybe_empty(value)
        assert isinstance(read, ValueRead)
        if read.element.kind is kinds.KPI:
            return self.generator.maybe_empty(
                f"{self.source.bind(self.read_kpi)}({self.source.bind(read.element)}, now)"
            )
        element, context = read.element, self.population.context_of(read.element)
        if element.context in self._lineage:
            holder = Code(self.values_of(element))
        elif self.is_chained:
            holder = self.generator.maybe_empty(
                f"{self.source.bind(values_around)}(origin, {self.source.bind(context)})"
            )
        else:
            return self.generator.maybe_empty("None")
        slot = f"{holder.value}[{context.slots[element]}]"
        is_never_empty = element.kind in (kinds.COUNTER, kinds.STOPWATCH)
        guards = holder.guards if is_never_empty else (*holder.guards, f"{slot} is None")
        if element.kind in kinds.RUNNING_VALUES:
            return Code(f"{self.source.bind(context.stopwatches[element].read)}({holder.value}, at)", guards)
        return Code(slot, guards)

    def _read_recent(self, read: RecentRead) -> str:
        memory = self.population.context_of(read.event).memories.get(memory_key(read))
        if memory is None:
            raise ExpressionError("The run remembers only the events, fields and durations that the model asks for.")
        method = {"count": memory.count, "sum": memory.sum, "avg": memory.average}.get(read.function, memory.folded)
        return f"{self.source.bind(method)}({self.values_of(read.event)}, now)"

    def _consult(self, read: Consultation) -> str:
        bind, resources, holder = self.source.bind, self.population.resources, read.consulted.parent
        if isinstance(read, PythonCall):
            return f"{bind(resources.function(read.consulted))}({', '.join(map(self.generator.value, read.arguments))})"
        assert holder
        rows = self.population.contexts[holder].by_key if isinstance(read, InstanceLookup) else resources.tables[holder]
        found = self.generator.maybe_empty(
            f"{bind(rows)}.get({tuple_or_single(list(map(self.stored, read.arguments)))})"
        )
        inner = (
            f".read({bind(read.consulted)}, at)"
            if isinstance(read, InstanceLookup)
            else f"[{holder.children.index(read.consulted)}]"
        )
        return Code(found.value + inner, found.guards).or_else("None")

    def _read_field(self, read: FieldRead) -> Code:
        if self.reads_latest_events:
            event = self.generator.maybe_empty(f"events.get({self.source.bind(read.event)})")
            value = Code(f"{self.source.bind(read.field.read)}({event.value})", event.guards)
            return self.generator.maybe_empty(value.or_else("None"))
        if read.event.kind is kinds.OUTBOUND or self.reads_event_directly:
            return self.generator.maybe_empty(f"{self.source.bind(read.field.read)}(event)")
        if not (self.is_chained or read.event is self.cause):
            return self.generator.maybe_empty("None")
        item = f"fields[{self.tuples[read.event].position(read.field)}]"
        if self.is_chained:
            return Code(item, (f"cause != {cause_number(read.event)}", f"{item} is None"))
        return Code(item, (f"{item} is None",))


def compiled(
    term: Term, population: Population, context: Element, read_kpi: KpiReader | None = None, as_stored: bool = False
) -> Callable[..., Any]:
    """Compile a term to a function of `instance, values, at, now`, for use between events."""
    frame = Frame(SourceBuilder(), population, {}, context, read_kpi=read_kpi)
    value = frame.stored(term) if as_stored else frame.generator.value(term)
    function: Callable[..., Any] = frame.source.namespace.evaluate(f"lambda instance, values, at, now: {value}")
    return function


def cause_number(element: Element) -> int:
    """Return a number that is this element's alone, for use in generated names."""
    return element.node.start
