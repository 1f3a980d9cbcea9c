"""This module runs a Python agent once.

The run changes nothing by itself: generated code applies what the agent asked for, once it has returned.
"""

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
    """These are the metrics that one run of an agent has set, and the events that it has emitted."""

    written: dict[Element, Value]
    emitted: list[Event]
    """These are the emitted events. The `file` of each is the path of its outbound event."""


class EventLayout(NamedTuple):
    """A layout gives an inbound event's type and the position of each field in its tuple, to build an `AgentEvent`."""

    type: str
    positions: Mapping[str, int]


class PythonAgent:
    """This class runs the code of one Python agent, and knows what that code may read, set and emit."""

    def __init__(
        self,
        element: Element,
        analysis: Analysis,
        population: Population,
        read_kpi: Callable[[Element, datetime], Any],
        layouts: Mapping[int, EventLayout],
    ) -> None:
        self.element, self.analysis, self.population, self.read_kpi = element, analysis, population, read_kpi
        self._layouts = layouts
        self.writable = metrics_set_by(element)
        self.readable = readable_by(element)
        emitted = events_emitted_by(element)
        self.outbound = {event.get(fields.EVENT_TYPE): event for event in emitted} | {
            event.id: event for event in emitted
        }
        self.fields = {
            event: {field.label: field for field in analysis.shapes[event].declared_fields()} for event in emitted
        }
        self.sources = {source.id: source for source in (*population.contexts, *population.resources.tables)}

    def run(
        self, instance: Instance, cause: int | None, items: tuple[Value, ...], at: datetime, now: datetime
    ) -> AgentEffects:
        """Run the agent on an instance. `cause` and `items` are the number and the fields of the inbound event."""
        invocation, event = _Invocation(self, instance, at, now), None
        if cause is not None:
            type_name, positions = self._layouts[cause]
            data = {label: to_python(items[position]) for label, position in positions.items()}
            event = AgentEvent(type=type_name, time=at, data=MappingProxyType(data))

        def process(agent_class: type[Agent]) -> None:
            agent = agent_class()
            agent._invocation = invocation
            agent.process(event)

        self.population.resources.code.call(self.element, process)
        return invocation.effects


class _InstanceValues(Mapping[str, Any]):
    """This is an agent's `self.instance`. It reads the instance's values, and only collects what is assigned."""

    __slots__ = ("_agent", "_at", "_instance", "_now", "_written")  # so that `self.instance.speed = 1` fails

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


class _Invocation:
    """This class serves the look-ups and collects the effects of one run of an agent."""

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
            raise TypeError(f"the key of {name} is [{', '.join(column.id for column in columns)}]")
        wanted = lookup_key(list(map(_typed, columns, key)))
        if source.kind is kinds.TABLE:
            row = population.resources.tables[source].get(wanted)
            values = dict(zip((column.id for column in source.children), row, strict=True)) if row else None
        else:
            if not population.has_all_roots:
                raise AcrossRootsError(f"The code of {self._agent.element.name} looks up an instance of {name}.")
            instance = population.contexts[source].by_key.get(wanted)
            values = instance.read_all(self._at) if instance else None
        return MappingProxyType({label: to_python(value) for label, value in values.items()}) if values else None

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


def _known(name: str, known: Mapping[str, Any], message: str) -> Any:
    if name not in known:
        raise LookupError(f"{message} {quoted(name)}.{suggestion(str(name), known)}")
    return known[name]


def _typed(element: Element, given: Any) -> Value:
    assert element.value_type
    try:
        return from_python(element.value_type, given)
    except ValueError as error:
        raise ValueError(f"for {element.id}, {error}") from None
