"""This module generates the code of cascades: all that follows from an event's delivery or a trigger's firing."""

from typing import NoReturn

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.plans import ExecutionPlan, plan_for
from bamstudio.analysis.reads import FieldRead, values_read
from bamstudio.events.event import Event
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.terms import Term
from bamstudio.expressions.types import Type, Value
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.model.metamodel import Field, Kind
from bamstudio.runtime.compiler.frames import Frame, cause_number
from bamstudio.runtime.compiler.guards import ALWAYS, Guards, both
from bamstudio.runtime.compiler.linkage import Linkage
from bamstudio.runtime.compiler.passages import PassageWriter
from bamstudio.runtime.deadlines import Deadline
from bamstudio.runtime.population import reindex
from bamstudio.runtime.rules.changes import FIRST_FREE_ROLE, ROLE_BITS
from bamstudio.runtime.timers import Timer
from bamstudio.runtime.trace import StepKind

_COUNTING = {kinds.SET_TO_ZERO: "0", kinds.INCREMENT: "{} + 1", kinds.DECREMENT: "{} - 1"}


class CascadeWriter:
    """This class writes the controls, maps, emissions and trigger tests that a delivery or a firing leads to."""

    def __init__(self, linkage: Linkage, frame: Frame) -> None:
        self._linkage = linkage
        self._frame = frame
        self._source = frame.source
        self._is_only_role = False
        """If the cascade ends with its only role, the rule takes its turn at once, which is quicker than noting it."""
        self.guards = Guards(frame.source)
        self.passages = PassageWriter(linkage, frame.source, self.guards)

    def write_firing(self, trigger: Element) -> None:
        """Write the function that runs when a trigger fires."""
        with self._source.block(f"def {firing_name(trigger)}(instance, origin, cause, fields, at, now)"):
            self._source.add("values = instance.values")
            if trigger.flag(fields.TERMINATES):
                self._source.add(f"{self._source.bind(self._linkage.population.ending.append)}(instance)")
            self.write_occurrence(trigger)

    def write_timer_test(self, timer: Timer) -> str:
        """Write the function with which a timer tests its trigger, and return its name."""
        frame, source = self._frame, self._source
        name = source.namespace.fresh("timer")
        with source.block(f"def {name}(instance, now)"):
            source.add("values, at = instance.values, now")
            self.passages.add_timers(timer)
            self._write_test(timer.trigger, begins_cascade=True)
            stopwatches = frame.population.context_of(timer.trigger).stopwatches
            stopped = [f"values[{stopwatches[value].open}] is None" for value in timer.inputs if value in stopwatches]
            source.add(f"return {' and '.join([str(timer.may_sleep), *stopped])}")
        return name

    def write_deadline(self, deadline: Deadline) -> str:
        """Write the function that computes a deadline's due time, and return its name."""
        frame, source = self._frame, self._source
        assert deadline.term
        name, due = source.namespace.fresh("deadline"), frame.stored(deadline.term)
        if deadline.field is fields.DUE_DURATION:
            due = f"{source.bind(deadline.time_for_duration)}(values, {due}, now)"
        with source.block(f"def {name}(instance, now)"):
            source.add("values, at = instance.values, now")
            observed = frame.observed(
                due, StepKind.DEADLINE, deadline.element, deadline.field, deadline.term, f"values[{deadline.due}]"
            )
            source.add(f"return {observed}", deadline.element)
        return name

    def write_occurrence(self, occurrence: Element, is_first: bool = False) -> None:
        """Write the statements that a delivery or a firing runs, in the order of its plan.

        `is_first` says that nothing in the cascade comes before it.
        """
        plan = plan_for(occurrence, self._linkage.causes)
        self._is_only_role = is_first and len(plan.roles) == 1 and not (plan.emissions or plan.followers)
        self._frame.write_occurrence_step(occurrence)
        self._write_remembering(occurrence)
        self.guards.note(occurrence, ALWAYS)
        self.passages.add(None, occurrence)
        self.write_effects(plan)
        self.write_followers(plan)

    def write_effects(self, plan: ExecutionPlan) -> None:
        """Write a plan up to its followers. `guards` must know of the occurrence and of the values that it has set."""
        for control in plan.controls:
            self._write_control(control, self._guard(control))
            # Of several controls that do the same, the plan has only one.
            self.passages.add_effects(alike for alike in control.owner.children if alike.kind is control.kind)
        for element in plan.maps:
            self._write_map(element)
        tests: dict[tuple[Element, Kind], list[tuple[Element, str]]] = {}
        for control in plan.late_controls:
            test = self.guards.evaluated(both(self._guard(control), self.test(control, fields.CONTROL_IF)), control)
            tests.setdefault((control.owner, control.kind), []).append((control, test))
            self.passages.add_effects([control], test)
        for alike in tests.values():  # Of several controls that do the same, only the first that applies runs.
            for position, (control, test) in enumerate(alike):
                self._write_control(control, " and not ".join([test, *(other for _, other in alike[:position])]))
        for element in plan.late_maps:
            self._write_map(element)
        self._write_invalidations(plan.written)
        for role in plan.roles:
            self._write_role(role)
        self.passages.write()
        for emission in plan.emissions:
            with self.guards.only_if(self._guard(emission)):
                self._write_emission(emission)

    def write_followers(self, plan: ExecutionPlan) -> None:
        for follower in plan.followers:
            with self.guards.only_if(self._guard(*follower.of_kind(*kinds.SOURCES))):
                self._write_follower(follower)

    def test(self, element: Element, field: Field) -> str:
        """Return source that tests the condition of a control, a role or a stopwatch. A blank one is true."""
        condition = self._linkage.analysis.term(element, field)
        test = self._frame.generator.test(condition) if condition else ALWAYS
        return self._frame.observed(test, StepKind.CONDITION, element, field, condition)

    def _guard(self, *effects: Element) -> str:
        return self.guards.any_of(cause for effect in effects for cause in self._linkage.causes.causes[effect])

    def _write_role(self, role: Element) -> None:
        late_bit = late_roles(role.owner, self._linkage.analysis).get(role)
        test = ALWAYS if late_bit else self.test(role, rule_kinds.ONLY_IF)
        test = both(self._guard(role), test)
        if self.passages.is_on and test != ALWAYS:
            test = self.guards.evaluated(test, role)
        if not late_bit:
            self.passages.add_effects([role], test)
        with self._source.block(f"if {test}", role):
            bit, origin = late_bit or ROLE_BITS[role.kind], "origin" if self._frame.is_chained else "instance"
            holder, rank = self._frame.instance_of(role), self._linkage.turns.ranks[role.owner]
            if self._is_only_role and not late_bit:
                self._source.add(f"turns[{rank}]({holder}, {self._frame.cascade_arguments}, {bit})")
            else:
                self._linkage.write_noting(self._source, role.owner, bit, holder, origin)

    def _write_follower(self, follower: Element) -> None:
        """Write the test of a trigger, or the call of an agent, that comes next in the cascade."""
        self.passages.add_effects(follower.of_kind(*kinds.SOURCES))
        if follower.kind is kinds.TRIGGER:
            self._write_test(follower, begins_cascade=False)
        else:
            self.passages.write()
            arguments = f"{self._frame.instance_of(follower)}, {self._frame.cascade_arguments}, occurrence"
            self._source.add(f"{firing_name(follower)}({arguments})", follower)

    def _write_remembering(self, occurrence: Element) -> None:
        for memory in self._linkage.population.context_of(occurrence).memories.values():
            if memory.event is occurrence:
                field = memory.field
                value = self._frame.stored(FieldRead(field.type, occurrence, field)) if field else "1"
                self._source.add(f"{self._source.bind(memory.remember)}(values, {value}, at, now)", occurrence)

    def _write_control(self, control: Element, guard: str) -> None:
        self.guards.note(control.owner, guard)
        self.passages.add(None, control.owner, guard)
        with self.guards.only_if(guard):
            self._write_action(control)

    def _write_action(self, control: Element) -> None:
        frame, bind, owner = self._frame, self._source.bind, control.owner
        if owner.kind is kinds.COUNTER:
            slot = frame.slot_of(owner)
            new = frame.observed(_COUNTING[control.kind].format(slot), StepKind.WRITE, control, old=slot)
            self._source.add(f"{slot} = {new}", owner)
            return
        stopwatch, arguments = (
            self._linkage.population.context_of(owner).stopwatches[owner],
            f"({frame.values_of(owner)}, at)",
        )
        action = {kinds.START: stopwatch.start, kinds.STOP: stopwatch.stop, kinds.RESET: stopwatch.reset}[control.kind]
        self._source.add(
            frame.observed(bind(action) + arguments, StepKind.WRITE, control, old=bind(stopwatch.read) + arguments),
            owner,
        )

    def _write_map(self, element: Element) -> None:
        frame, source, metric = self._frame, self._source, element.owner
        term, slot, guard = self._term(element, fields.MAP_VALUE), frame.slot_of(metric), self._guard(element)
        value = frame.stored(term)
        if fold := self._linkage.population.context_of(metric).folds.get(metric):
            test = "not in (None, '')" if fold.is_latest and metric.value_type is Type.STRING else "is not None"
            guard = self.guards.evaluated(both(guard, f"(result := {value}) {test}"), metric)
            value = "result" if fold.is_latest else f"{source.bind(fold.folded)}({frame.values_of(metric)}, result)"
        value = frame.observed(value, StepKind.WRITE, element, fields.MAP_VALUE, term, slot)
        self.passages.add(None, metric, guard)
        self.passages.add_effects([element], guard if fold else ALWAYS)
        self.guards.note(metric, guard)
        with self.guards.only_if(guard):
            if metric.flag(fields.IS_KEY):
                source.add(f"if (key := {value}) != {slot}: {source.bind(_refuse_key)}({slot}, key)", metric)
            else:
                source.add(f"{slot} = {value}", metric)

    def _write_invalidations(self, written: list[Element]) -> None:
        by_guard: dict[str, list[Element]] = {}
        for value in written:
            by_guard.setdefault(self.guards.any_of([value]), []).append(value)
        for guard, values in by_guard.items():
            with self.guards.only_if(guard):
                self.write_invalidation(values)

    def write_invalidation(self, written: list[Element]) -> None:
        """Write code that refreshes the timers, indexes, watches and deadlines that depend on the written values."""
        bind, timers = self._source.bind, self._linkage.timers
        changed = {value for value in written if not value.flag(fields.IS_KEY)}
        for context in dict.fromkeys(map(self._linkage.population.context_of, written)):
            instance = self._frame.instance_of(context.element)
            sleepers = (timer for timer in timers.of_context[context.element] if timer.may_sleep)
            if bits := sum(timer.bit for timer in sleepers if changed.intersection(timer.inputs)):
                self._source.add(f"if {instance}.asleep & {bits}: {bind(timers.wake)}({instance}, {bits})")
            if any(changed.intersection(columns) for columns in context.indexes):
                self._source.add(f"{bind(reindex)}({instance})")
            own = {value for value in changed if value.context is context.element}
            for watch in (watch for watch in self._linkage.watches.by_element.values() if own & watch.inputs):
                stage = watch.needed_slot if watch.context is context else None
                with self.guards.only_if(ALWAYS if stage is None else f"{instance}.values[{stage}]"):
                    self._linkage.write_mark_stale(self._source, [watch], instance)
            stale = (deadline for deadline in self._linkage.deadlines.all if own & deadline.inputs)
            self._linkage.write_mark_stale(self._source, stale, instance)

    def _write_emission(self, emission: Element) -> None:
        source, outbound = self._source, emission.owner
        type_name = outbound.get(fields.EVENT_TYPE) or outbound.id
        source.add(f"event = {source.bind(Event)}({source.bind(type_name)}, now, {{}}, {source.bind(outbound.path)})")
        for assignment in emission.of_kind(kinds.ASSIGNMENT):
            assigned = self._term(assignment, fields.ASSIGNED_FIELD)
            assert isinstance(assigned, FieldRead)
            term = self._term(assignment, fields.ASSIGNED_VALUE)
            value = self._frame.observed(
                self._frame.stored(term), StepKind.ASSIGNMENT, assignment, fields.ASSIGNED_VALUE, term
            )
            source.add(f"{source.bind(assigned.field.write)}(event, {value})", outbound)
        self.passages.add_effects([emission])
        self.write_emitting(emission)

    def write_emitting(self, emission: Element) -> None:
        """Write code that emits the variable `event`, unless the outbound event's filter holds it back."""
        source, outbound = self._source, emission.owner
        emit = f"{source.bind(self._linkage.emitted.append)}(event)"
        condition = self._linkage.analysis.term(outbound, fields.FILTER)
        test = self._frame.generator.test(condition) if condition else "True"
        test = self._frame.observed(test, StepKind.EMISSION, emission, fields.FILTER, condition)
        with source.block(f"if {test}", outbound):
            source.add(emit)
            self.passages.write_raiser()
            self.passages.add(None, outbound)
            self.passages.write()

    def _write_test(self, trigger: Element, begins_cascade: bool) -> None:
        frame, source = self._frame, self._source
        condition = self._linkage.analysis.term(trigger, fields.CONDITION)
        test = frame.generator.test(condition) if condition else "True"
        was_true = None if trigger.flag(fields.IS_REPEATABLE) else frame.slot_of(trigger)
        test = frame.observed(test, StepKind.TEST, trigger, fields.CONDITION, condition, was_true or "None")
        if was_true:
            with source.block(f"if not {test}", trigger):
                if begins_cascade:  # This write is not journaled, but a store must still learn of it.
                    source.add(f"if {was_true}: {frame.instance_of(trigger)}.touch()")
                source.add(f"{was_true} = False")
        with source.block(f"elif not {was_true}" if was_true else f"if {test}", trigger):
            if begins_cascade:
                frame.write_journaling()
            if was_true:
                source.add(f"{was_true} = True")
            self.passages.write()
            source.add(f"{firing_name(trigger)}({frame.instance_of(trigger)}, {frame.cascade_arguments})", trigger)
            if begins_cascade:
                self._linkage.write_finishing(frame)
                self._linkage.write_update_stale(source)
                source.add("return False")

    def _term(self, element: Element, field: Field) -> Term:
        return self._linkage.analysis.terms[element, field]


def late_roles(rule: Element, analysis: Analysis) -> dict[Element, int]:
    """Return a bit for each role whose condition reads a rule, and is therefore tested only at its own rule's turn."""
    late = (
        role
        for role in rule.children
        if any(isinstance(value, RuleValue) for value in values_read(analysis.term(role, rule_kinds.ONLY_IF)))
    )
    return {role: FIRST_FREE_ROLE << position for position, role in enumerate(late)}


def firing_name(element: Element) -> str:
    """Return the name of the generated function that fires a trigger, runs an agent or follows a rule's change."""
    return f"fire_{cause_number(element)}"


def _refuse_key(old: Value, new: Value) -> NoReturn:
    raise EvaluationError(f"a key cannot change, here from {lexical.to_text(old)!r} to {lexical.to_text(new)!r}")
