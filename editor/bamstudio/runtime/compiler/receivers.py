"""This module generates the code that handles an event once it has passed an inbound event's filter."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

from bamstudio.analysis.correlation import Search, contexts_down_to, instance_search, parent_search
from bamstudio.analysis.plans import key_maps
from bamstudio.analysis.reads import inbound_events_read
from bamstudio.expressions.errors import EVALUATION_ERRORS, EvaluationError
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.runtime.compiler.cascades import CascadeWriter
from bamstudio.runtime.compiler.frames import Frame, cause_number
from bamstudio.runtime.compiler.linkage import Linkage
from bamstudio.runtime.compiler.source import tuple_or_single
from bamstudio.runtime.instances import Index, Instance
from bamstudio.runtime.outcomes import Fate
from bamstudio.runtime.rules.changes import BEGINS
from bamstudio.runtime.steps import Step
from bamstudio.runtime.trace import StepKind

_MATCHES = {
    fields.NO_MATCH: "no instance matches",
    fields.ONE_MATCH: "an instance already matches",
    fields.MANY_MATCHES: "several instances match",
}


def receiver_name(event: Element) -> str:
    return f"receive_{cause_number(event)}"


def retry_route_name(event: Element) -> str:
    return f"retry_{cause_number(event)}"


class ReceiverWriter:
    """This class writes the functions of one inbound event that correlate an event, apply the policy and deliver it."""

    def __init__(self, linkage: Linkage, frame: Frame, event: Element) -> None:
        self._linkage = linkage
        self._frame = frame
        self._source = frame.source
        self._event = event
        self._context = linkage.population.context_of(event)
        self._deliver = f"deliver_{cause_number(event)}"
        self._creates = event.choice(fields.NO_MATCH) == "createNewContext" and not event.is_in_kpi_context
        self._search = instance_search(event, linkage.analysis)
        self._parent_search = parent_search(event, linkage.analysis) if self._creates else None
        # Cascades keep the indexes up to date, so all of them must exist before any cascade is written.
        for search in filter(None, (self._search, self._parent_search)):
            if search.probes and not self._is_by_key(search):
                columns = tuple(search.probes)
                linkage.population.contexts[search.context].indexes.setdefault(columns, Index(columns))

    def write(self) -> None:
        source = self._source
        with source.block(f"def {self._deliver}(instance, fields, at, now)"):
            source.add(f"{source.bind(self._linkage.reached)}[{source.bind(self._event.path)}] = True")
            source.add("values = instance.values")
            self._frame.write_journaling()
            if self._context.step_slot is not None:
                journal, depth = self._linkage.population.journal, len(contexts_down_to(self._event))
                source.add(f"values_before = {source.bind(journal)}[-{depth}][1]")
            CascadeWriter(self._linkage, self._frame).write_occurrence(self._event, is_first=not self._creates)
            if self._context.step_slot is not None:
                self._write_step()
            self._linkage.write_finishing(self._frame)
            source.add(f"return {Fate.DELIVERED:d}")
        with source.block(f"def {receiver_name(self._event)}(fields, at, now)"):
            if implicit := self._linkage.population.implicit.get(self._context.element):
                source.add(f"return {self._deliver}({source.bind(implicit)}, fields, at, now)")
                return
            if self._is_by_key(self._search) and not self._search.rest:
                source.add(f"instance = {self._by_key(self._search)}", self._event)
                with source.block("if instance is None"):
                    self._write_policy(fields.NO_MATCH)
            else:
                self._write_correlation()
            self._write_policy(fields.ONE_MATCH)

    def _write_step(self) -> None:
        """Write code that adds the delivery to the instance's steps. That must never make the event fail."""
        source, generator = self._source, self._frame.generator
        activity, lifecycle = (
            self._linkage.analysis.term(self._context.element, field) for field in (fields.ACTIVITY, fields.LIFECYCLE)
        )
        read = inbound_events_read(activity)
        is_named = activity is not None and (not read or self._event in read)
        name = generator.value(activity) if activity and is_named else source.bind(self._event.name)
        step = f"values[{self._context.step_slot}] = {source.bind(Step)}({{}}, at, values_before)"
        with source.block("try"):
            source.add(step.replace("{}", f"{name}, {generator.value(lifecycle) if lifecycle else None}"))
        with source.block(f"except {source.bind(EVALUATION_ERRORS)}"):
            source.add(step.replace("{}", "None, None"))

    def _write_correlation(self) -> None:
        source = self._source
        self._write_search(self._search, finds_all=self._event.choice(fields.MANY_MATCHES).startswith("deliver"))
        with source.block("if not matches"):
            self._write_policy(fields.NO_MATCH)
        with source.block("if len(matches) > 1"):
            self._write_policy(fields.MANY_MATCHES)
        source.add("instance = matches[0]")

    def _write_search(self, search: Search, finds_all: bool) -> None:
        source, context = self._source, self._linkage.population.contexts[search.context]
        if self._is_by_key(search):
            candidates = f"filter(None, [{self._by_key(search)}])"
        elif search.probes:
            columns = tuple(search.probes)
            candidates = f"{source.bind(context.indexes[columns].find)}({self._probe(search, columns)})"
        else:
            candidates = f"{source.bind(context.by_key)}.values()"
        generator = replace(self._frame, context=search.context).generator
        source.add("matches = []")
        with source.block(f"for instance in {candidates}", self._event):
            source.add("values = instance.values")
            with source.block(f"if {' and '.join(map(generator.test, search.rest)) or 'True'}", self._event):
                source.add("matches.append(instance)")
                if not finds_all:
                    source.add("if len(matches) > 1: break")

    def _write_policy(self, policy: Field) -> None:
        source, event = self._source, self._event
        unresolved, by_age = source.bind(self._linkage.unresolved.append), source.bind(attrgetter("number"))
        undelivered = Fate.UNMATCHED if policy is fields.NO_MATCH else Fate.IGNORED
        if self._frame.tracer:
            predicate = self._linkage.analysis.term(event, fields.CORRELATION)
            source.add(self._frame.observed("True", StepKind.POLICY, event, policy, predicate))
        match event.choice(policy):
            case "createNewContext":
                self._write_creation()
            case "deliverEvent":
                pass
            case "deliverToAny":
                source.add(f"instance = min(matches, key={by_age})")
            case "deliverToAll":
                with source.block(f"for instance in sorted(matches, key={by_age})"):
                    source.add(f"if instance.is_active: {self._deliver}(instance, fields, at, now)")
                source.add(f"return {Fate.DELIVERED:d}")
                return
            case choice:
                if choice == "raiseException":
                    source.add(f"{unresolved}({source.bind(f'{event.path}: {_MATCHES[policy]}')})")
                elif choice == "retry":
                    source.add(f"{unresolved}({retry_route_name(event)})")
                source.add(f"return {undelivered:d}")
                return
        source.add(f"return {self._deliver}(instance, fields, at, now)")

    def _write_creation(self) -> None:
        source, frame, analysis = self._source, self._frame, self._linkage.analysis
        parent = "None"
        if self._parent_search:
            self._write_search(self._parent_search, finds_all=False)
            parent = f"{source.bind(_only_parent)}(matches, {source.bind(self._parent_search.context.id)})"
        source.add(f"instance = {source.bind(Instance)}({source.bind(self._context)}, {parent}, now)", self._event)
        source.add("values = instance.values")
        first_values = [(metric, fields.DEFAULT) for metric in self._context.element.of_kind(kinds.METRIC)]
        first_values += [(key_map, fields.MAP_VALUE) for key_map in key_maps(self._event, self._linkage.causes)]
        for element, field in first_values:
            if term := analysis.term(element, field):
                # A key's map runs again in the cascade, and is traced there.
                value = (
                    frame.observed(frame.stored(term), StepKind.WRITE, element, field, term)
                    if field is fields.DEFAULT
                    else frame.stored(term)
                )
                source.add(f"{frame.slot_of(element.owner)} = {value}", element.owner)
        source.add(f"{source.bind(self._linkage.population.admit)}(instance)", self._event)
        source.add(f"{source.bind(self._linkage.timers.start)}(instance)")
        deadlines = (deadline for deadline in self._linkage.deadlines.of(self._context.element) if deadline.term)
        watches = (
            watch
            for watch in self._linkage.watches.of(self._context.element)
            if watch.element.kind in (kinds.STOPWATCH, rule_kinds.SUSTAINED)
        )
        self._linkage.write_mark_stale(source, (*deadlines, *watches), "instance")
        for rule in self._context.element.of_kind(rule_kinds.PROMISE, rule_kinds.HEARTBEAT):
            if not rule.of_kind(rule_kinds.FROM):
                self._linkage.write_noting(source, rule, BEGINS, "instance", "instance")

    def _is_by_key(self, search: Search) -> bool:
        return search.probes.keys() == set(self._linkage.population.contexts[search.context].key_columns)

    def _by_key(self, search: Search) -> str:
        context = self._linkage.population.contexts[search.context]
        return f"{self._source.bind(context.by_key.get)}({self._probe(search, context.key_columns)})"

    def _probe(self, search: Search, columns: Sequence[Element]) -> str:
        return tuple_or_single([self._frame.stored(search.probes[column]) for column in columns])


def _only_parent(matches: list[Instance], context_id: str) -> Instance:
    if len(matches) != 1:
        found = "several instances" if matches else "no active instance"
        raise EvaluationError(f"{found} of {context_id} can be the parent of the new instance")
    return matches[0]
