"""This module compiles a whole model."""

from collections.abc import Callable, Hashable, Sequence
from datetime import datetime
from typing import Any

from bamstudio.analysis.rules import alert_types
from bamstudio.events.event import Event
from bamstudio.expressions.errors import cause_of
from bamstudio.expressions.types import Value
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.compiler.agents import AgentWriter
from bamstudio.runtime.compiler.cascades import CascadeWriter
from bamstudio.runtime.compiler.field_tuples import field_tuples
from bamstudio.runtime.compiler.frames import Frame
from bamstudio.runtime.compiler.linkage import Linkage, Route
from bamstudio.runtime.compiler.receivers import ReceiverWriter, retry_route_name
from bamstudio.runtime.compiler.routes import RouteWriter, subscribers
from bamstudio.runtime.compiler.rules import RuleWriter, write_stopwatch_watch
from bamstudio.runtime.compiler.source import SourceBuilder
from bamstudio.runtime.deadlines import Deadline
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.timers import Test, Timer
from bamstudio.runtime.trace import Tracer
from bamstudio.runtime.watches import Watch


class Program:
    """A program is a model compiled to Python functions, which are bound to one engine's state."""

    def __init__(self, linkage: Linkage, tracer: Tracer | None = None) -> None:
        self._linkage = linkage
        self._tracer = tracer
        self._source = SourceBuilder()
        self._source.namespace.variables["occurrence"] = None  # outside any cascade
        analysis = linkage.analysis
        self._tuples = field_tuples(analysis)
        self._subscribers = subscribers(analysis)

        timer_tests = self._write_cascades()
        deadlines = {
            deadline: CascadeWriter(linkage, self._frame(deadline.element)).write_deadline(deadline)
            for deadline in linkage.deadlines.all
            if deadline.term
        }
        turns = {rule: self._rule_writer(rule).write_turn() for rule in linkage.turns.ranks}
        late_tests = {rule: self._rule_writer(rule).write_late_tests() for rule in linkage.turns.ranks}
        watches = {watch: self._write_watch(element) for element, watch in linkage.watches.by_element.items()}
        writer = RouteWriter(linkage, self._source, self._frame)
        retrying = [event for event in analysis.correlated_events if event.choice(fields.NO_MATCH) == "retry"]
        for event in retrying:
            writer.write_route(retry_route_name(event), [event])
        per_type = [
            self._write_per_type(write)
            for write in (writer.write_route, writer.write_creation_time, writer.write_sequence_place)
        ]
        self._source.execute()

        self.timer_tests: dict[Timer, Test] = self._functions(timer_tests)
        self.deadline_times: dict[Deadline, Callable[[Instance, datetime], datetime | None]] = self._functions(
            deadlines
        )
        self.turns: list[Callable[..., None]] = list(self._functions(turns).values())
        self.late_tests: list[Callable[..., int]] = list(self._functions(late_tests).values())
        self._source.namespace.variables["turns"] = self.turns
        self.watches: dict[Watch, Callable[[Instance, datetime, datetime], None]] = self._functions(watches)
        self.routes: dict[str | None, Route]
        self._creation_times: dict[str | None, Callable[[Event, datetime], datetime | None]]
        self._sequence_places: dict[str | None, Callable[[Event, datetime], tuple[Hashable, Value] | None]]
        self.routes, self._creation_times, self._sequence_places = map(self._functions, per_type)
        self.untyped_route = self.routes[None]
        self.retry_routes: dict[str, Route] = self._functions(
            {event.path: retry_route_name(event) for event in retrying}
        )
        self.has_time_paths = any(field is fields.CREATION_TIME_PATH for _, field in analysis.terms)
        self.feeds_back = {event.path for event in analysis.model.of_kind(kinds.OUTBOUND) if self._is_subscribed(event)}
        """These are the paths of the outbound events, and of the rules, whose events the model subscribes to."""
        self.feeds_back.update(rule.path for rule in turns if self._subscribers.keys() & alert_types(rule))

    def creation_time(self, event: Event, now: datetime) -> datetime | None:
        """Return the time that a creation time path reads from the event, or None if none finds one."""
        return self._creation_times.get(event.type, self._creation_times[None])(event, now)

    def place_in_sequence(self, event: Event, now: datetime) -> tuple[Hashable, Value] | None:
        """Return the event's group and sequence indicator, or None if no inbound event accepts it."""
        return self._sequence_places.get(event.type, self._sequence_places[None])(event, now)

    def explain(self, error: BaseException) -> str:
        """Describe an error of generated code, with the path of the element at fault if that is known."""
        element = self._source.element_at_fault(error)
        return f"{element.path}: {cause_of(error)}" if element else cause_of(error)

    def _write_cascades(self) -> dict[Timer, str]:
        linkage = self._linkage
        receivers = [ReceiverWriter(linkage, self._frame(event), event) for event in linkage.analysis.inbound_events]
        for receiver in receivers:
            receiver.write()
        for trigger in linkage.analysis.model.of_kind(kinds.TRIGGER):
            CascadeWriter(linkage, self._frame(trigger, is_chained=True)).write_firing(trigger)
        for agent in linkage.analysis.model.of_kind(*kinds.AGENTS):
            AgentWriter(linkage, self._frame(agent, is_chained=True), agent).write()
        for rule in linkage.turns.ranks:
            self._rule_writer(rule).write_firing()
        return {timer: self._write_timer(timer) for timers in linkage.timers.of_context.values() for timer in timers}

    def _write_timer(self, timer: Timer) -> str:
        if timer.trigger.kind in rule_kinds.RULES:
            return self._rule_writer(timer.trigger).write_timer()
        return CascadeWriter(self._linkage, self._frame(timer.trigger)).write_timer_test(timer)

    def _write_watch(self, element: Element) -> str:
        if element.kind in rule_kinds.RULES:
            return self._rule_writer(element).write_watch()
        return write_stopwatch_watch(self._linkage, self._frame(element), element)

    def _rule_writer(self, rule: Element) -> RuleWriter:
        return RuleWriter(self._linkage, self._frame(rule, is_chained=True), rule)

    def _write_per_type(self, write: Callable[[str, Sequence[Element]], None]) -> dict[str | None, str]:
        names = {type_name: self._source.namespace.fresh("per_type") for type_name in self._subscribers}
        for type_name, name in names.items():
            write(name, self._subscribers[type_name])
        return names

    def _frame(self, element: Element, is_chained: bool = False) -> Frame:
        assert element.context
        cause = element if element.kind is kinds.INBOUND else None
        return Frame(
            self._source,
            self._linkage.population,
            self._tuples,
            element.context,
            cause,
            is_chained,
            tracer=self._tracer,
            read_kpi=self._linkage.read_kpi,
        )

    def _functions(self, names: dict[Any, str]) -> dict[Any, Any]:
        return {key: self._source.namespace.variables[name] for key, name in names.items()}

    def _is_subscribed(self, outbound: Element) -> bool:
        # An inbound event without a type reads XML parts, so only an outbound event with parts can be meant for it.
        reaches_untyped = bool(self._subscribers[None] and outbound.of_kind(kinds.EVENT_PART))
        return reaches_untyped or outbound.get(fields.EVENT_TYPE) in self._subscribers
