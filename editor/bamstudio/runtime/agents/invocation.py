"""One run of a Python agent. It changes nothing: generated code applies what it asks for, once it has returned."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from types import MappingProxyType
from typing import Any, NamedTuple

from bamstudio.analysis.agents import events_emitted_by, metrics_set_by, readable_by
from bamstudio.analysis.analysis import Analysis
from bamstudio.errors import quoted, suggestion
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Value, to_python
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.agents.interface import Agent, AgentEvent
from bamstudio.runtime.agents.python_code import AcrossRootsError, from_python
from bamstudio.runtime.instances import Instance, lookup_key
from bamstudio.runtime.population import Population


class AgentEffects(NamedTuple):
    written: dict[Element, Value]
    emitted: list[Event]
    """The `file` of each is the path of its outbound event."""


class Arrival(NamedTuple):
    """How to make an `AgentEvent` of an inbound event's tuple of fields."""

    type: str
    positions: Mapping[str, int]


class PythonAgent:
    def __init__(
        self,
        element: Element,
        analysis: Analysis,
        population: Population,
        read_kpi: Callable[[Element, datetime], Any],
        arrivals: Mapping[int, Arrival],
    ) -> None:
        self.element, self.analysis, self.population, self.read_kpi = element, analysis, population, read_kpi
        self._arrivals = arrivals
        self.writable = metrics_set_by(element)
        self.readable = readable_by(element)
        emitted = events_emitted_by(element)
        self.outbound = {each.get(fields.EVENT_TYPE): each for each in emitted} | {each.id: each for each in emitted}
        self.fields = {each: {one.label: one for one in analysis.shapes[each].declared_fields()} for each in emitted}
        self.sources = {each.id: each for each in (*population.contexts, *population.resources.tables)}

    def run(
        self, instance: Instance, cause: int | None, items: tuple[Value, ...], at: datetime, now: datetime
    ) -> AgentEffects:
        turn, event = _Turn(self, instance, at, now), None
        if cause is not None:
            type_name, positions = self._arrivals[cause]
            data = {label: to_python(items[position]) for label, position in positions.items()}
            event = AgentEvent(type=type_name, time=at, data=MappingProxyType(data))

        def process(its_class: type[Agent]) -> None:
            agent = its_class()
            agent._turn = turn
            agent.process(event)

        self.population.resources.code.call(self.element, process)
        return turn.effects


class _InstanceValues(Mapping[str, Any]):
    __slots__ = ("_agent", "_at", "_instance", "_now", "_written")  # so that `self.instance.speed = 1` is not lost

    def __init__(
        self, agent: PythonAgent, instance: Instance, at: datetime, now: datetime, effects: AgentEffects
    ) -> None:
        self._agent, self._instance, self._at, self._now, self._written = agent, instance, at, now, effects.written

    def __getitem__(self, name: str) -> Any:
        member = self._member(name)
        if member in self._written:
            return to_python(self._written[member])
        if member.kind is kinds.PARAMETER:
            return to_python(self._agent.analysis.parameters[member])
        if member.kind is kinds.KPI:
            return to_python(self._agent.read_kpi(member, self._now))
        return to_python(self._instance.read(member, self._at))

    def __setitem__(self, name: str, value: Any) -> None:
        member = self._member(name)
        if member not in self._agent.writable:
            raise PermissionError(f"{name} is not among the metrics that {self._agent.element.id} may set")
        self._written[member] = _typed(member, value)

    def __contains__(self, name: object) -> bool:
        return name in self._agent.readable

    def __iter__(self) -> Iterator[str]:
        return iter(self._agent.readable)

    def __len__(self) -> int:
        return len(self._agent.readable)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._agent.readable else default

    def _member(self, name: str) -> Element:
        member: Element = _known(name, self._agent.readable, f"{self._instance.context.id} has no value")
        return member


class _Turn:
    def __init__(self, agent: PythonAgent, instance: Instance, at: datetime, now: datetime) -> None:
        self._agent, self._at = agent, at
        self.clock = now
        self.effects = AgentEffects({}, [])
        self.instance = _InstanceValues(agent, instance, at, now, self.effects)

    def lookup(self, name: str, key: tuple[Any, ...]) -> Mapping[str, Any] | None:
        population = self._agent.population
        source = _known(name, self._agent.sources, "there is no context or reference table")
        columns = source.keys if source.kind is kinds.TABLE else population.contexts[source].key_columns
        if len(key) != len(columns):
            raise TypeError(f"the key of {name} is [{', '.join(each.id for each in columns)}]")
        wanted = lookup_key(list(map(_typed, columns, key)))
        if source.kind is kinds.TABLE:
            row = population.resources.tables[source].get(wanted)
            values = dict(zip((each.id for each in source.children), row, strict=True)) if row else None
        else:
            if not population.has_all_roots:
                raise AcrossRootsError(f"The code of {self._agent.element.name} looks up an instance of {name}.")
            instance = population.contexts[source].by_key.get(wanted)
            values = instance.read_all(self._at) if instance else None
        return MappingProxyType({each: to_python(value) for each, value in values.items()}) if values else None

    def emit(self, name: str, data: Mapping[str, Any]) -> None:
        outbound = _known(name, self._agent.outbound, f"{self._agent.element.id} may emit no outbound event")
        event = Event(outbound.get(fields.EVENT_TYPE) or outbound.id, self.clock, {}, outbound.path)
        for label, value in flat_fields(dict(data)):
            field = _known(label, self._agent.fields[outbound], f"{event.type} has no field")
            try:
                field.write(event, from_python(field.type, value))
            except (ValueError, EvaluationError) as error:
                raise ValueError(f"for the field {label}, {error}") from None
        self.effects.emitted.append(event)


def _known(name: str, known: Mapping[str, Any], complaint: str) -> Any:
    if name not in known:
        raise LookupError(f"{complaint} {quoted(name)}.{suggestion(str(name), known)}")
    return known[name]


def _typed(element: Element, given: Any) -> Value:
    assert element.value_type
    try:
        return from_python(element.value_type, given)
    except ValueError as error:
        raise ValueError(f"for {element.id}, {error}") from None
