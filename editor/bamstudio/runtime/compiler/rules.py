"""This module generates the code that drives a rule, and that runs a stopwatch while a condition is true."""

from functools import cached_property

from bamstudio.analysis.plans import plan_for
from bamstudio.analysis.rules import alert_types, limit_of
from bamstudio.expressions.terms import Junction, Term
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.runtime.compiler.cascades import CascadeWriter, firing_name, late_roles
from bamstudio.runtime.compiler.frames import Frame
from bamstudio.runtime.compiler.linkage import Linkage
from bamstudio.runtime.compiler.usual_rounds import write_usual_pauses, write_usual_rounds
from bamstudio.runtime.rules import changes as bits
from bamstudio.runtime.rules.alerts import Alerts
from bamstudio.runtime.rules.timed_rules import OPEN, WARNED, Heartbeat, Promise, Sustained, TimedRule
from bamstudio.runtime.trace import StepKind

_NO_CASCADE_YET = "origin, cause, fields, occurrence = instance, None, (), None"
_CONDITIONS = {
    rule_kinds.PROMISE: {rule_kinds.PAUSED_WHILE: False},
    rule_kinds.SUSTAINED: {rule_kinds.CONDITION: False, rule_kinds.CLEARS_WHEN: True},
}
"""This has the conditions that a rule follows, each with what a blank one means."""


class RuleWriter:
    """This class writes the functions that pass a rule its roles, conditions and limit, and run what follows."""

    def __init__(self, linkage: Linkage, frame: Frame, element: Element) -> None:
        self._linkage, self._frame, self._source, self._element = linkage, frame, frame.source, element
        self._rule = linkage.population.context_of(element).rules[element]
        self._plan = plan_for(element, linkage.causes)
        self._limit = limit_of(element, linkage.analysis)

    def write_firing(self) -> None:
        """Write the function that emits the rule's alerts, and runs the cascade of its updates and its violation."""
        source, frame, element = self._source, self._frame, self._element
        cascade = CascadeWriter(self._linkage, frame)
        alerts = Alerts(self._rule, self._linkage.causes)
        with source.block(f"def {firing_name(element)}(instance, origin, cause, fields, at, now, changes, occurrence)"):
            source.add("values = instance.values")
            with cascade.guards.only_if(is_violated := f"changes & {bits.VIOLATED}"):
                frame.write_occurrence_step(element)
            for name in alert_types(element):
                alert = f"{source.bind(alerts.alert)}({source.bind(name)}, instance, changes, at, now)"
                alert = frame.observed(alert, StepKind.EMISSION, element)
                emit = f"{source.bind(self._linkage.emitted.append)}({alert})"
                with source.block(f"if changes & {bits.ALERT_BITS[name]}", element):
                    source.add(emit, element)
                    cascade.passages.write_raiser()
            cascade.guards.note(element, is_violated)
            cascade.passages.add(None, element, is_violated)
            for name, value in element.by_id.items():
                cascade.guards.note(value, f"changes & {bits.UPDATE_BITS[name]}")
            cascade.write_effects(self._plan)
            cascade.write_followers(self._plan)

    def write_late_tests(self) -> str:
        """Write the function that turns the bits of roles with a late test into ordinary ones, and return its name."""
        source, name = self._source, self._source.namespace.fresh("late")
        with source.block(f"def {name}(instance, origin, cause, fields, at, now, roles)"):
            source.add("values, occurrence = instance.values, None")
            for role, bit in late_roles(self._element, self._linkage.analysis).items():
                cascade = CascadeWriter(self._linkage, self._frame)
                with source.block(f"if roles & {bit} and {cascade.test(role, rule_kinds.ONLY_IF)}", role):
                    source.add(f"roles |= {bits.ROLE_BITS[role.kind]}")
                    for cause in self._linkage.causes.causes[role]:
                        cascade.passages.add(cause.owner, self._element)
                    cascade.passages.write()
            source.add(f"return roles & {bits.FIRST_FREE_ROLE - 1}")
        return name

    def write_turn(self) -> str:
        """Write the function with which the rule takes its turn at the end of a cascade, and return its name."""
        source, rule, name = self._source, self._rule, self._source.namespace.fresh("turn")
        with source.block(f"def {name}(instance, origin, cause, fields, at, now, roles)"):
            source.add("values, occurrence = instance.values, None")
            if isinstance(rule, Promise):
                if self._may_cut_short:
                    is_paused = self._test(rule_kinds.PAUSED_WHILE, if_blank=False)
                    write_usual_rounds(self._linkage, source, rule, self._limit_value, is_paused)
                needs_limit = f"roles & {bits.UNTIL | bits.CANCELLED_BY} and values[{rule.stage}]"
            else:
                needs_limit = "False" if isinstance(rule, TimedRule) else f"roles & {bits.ON}"
            limit = f"{self._limit_value} if {needs_limit} else None"
            with source.block(f"if roles != {bits.ENDS}"):
                self._write_change(f"{source.bind(rule.take_turn)}(values, roles, {limit}, at)", self._limit)
                if isinstance(rule, TimedRule):
                    with source.block(f"if changes & {bits.OPENED} and values[{rule.stage}]"):
                        self._write_following()
            if isinstance(rule, Promise):
                with source.block(f"if roles & {bits.ENDS} and values[{rule.stage}]"):
                    self._write_change(f"{source.bind(rule.end)}(values, at)")
        return name

    def write_watch(self) -> str:
        """Write the function that gives a timed rule its present conditions and limit, and return its name."""
        source, rule, name = self._source, self._rule, self._source.namespace.fresh("watch")
        assert isinstance(rule, TimedRule)
        applies = f"values[{rule.violations}] is not None" if isinstance(rule, Sustained) else f"values[{rule.stage}]"
        with source.block(f"def {name}(instance, at, now)"):
            source.add("values = instance.values")
            if (
                isinstance(rule, Promise)
                and self._may_cut_short
                and not self._linkage.activity  # The short way does not say whether it has changed anything.
                and self._linkage.analysis.term(self._element, rule_kinds.PAUSED_WHILE)
            ):
                is_paused = self._test(rule_kinds.PAUSED_WHILE, if_blank=False)
                write_usual_pauses(self._linkage, source, rule, self._limit_value, is_paused)
            with source.block(f"if {applies}"):
                source.add(_NO_CASCADE_YET)
                self._write_following()
                CascadeWriter(self._linkage, self._frame).passages.write_watched(self._element, "changes")
                if self._has_cascade:
                    self._linkage.write_finishing(self._frame)
        return name

    def write_timer(self) -> str:
        """Write the function that runs when a timed rule's deadline has come, and return its name."""
        source, rule, name = self._source, self._rule, self._source.namespace.fresh("timer")
        assert isinstance(rule, TimedRule)
        with source.block(f"def {name}(instance, now)"):
            source.add("values, at = instance.values, now")
            source.add(_NO_CASCADE_YET)
            self._frame.write_journaling()
            self._write_change(f"{source.bind(rule.fall_due)}(values, now)")
            self._write_deadline()
            self._linkage.write_finishing(self._frame)
            self._linkage.write_update_stale(source)
            source.add("return False")
        return name

    def _write_change(self, call: str, inputs: Term | None = None) -> None:
        self._frame.write_step("changes", call, StepKind.RULE, self._element, inputs)
        arguments = f"instance, {self._frame.cascade_arguments}, changes, occurrence"
        followed = "changes" if self._has_cascade else f"changes & {sum(bits.ALERT_BITS.values())}"
        self._source.add(f"if {followed}: {firing_name(self._element)}({arguments})", self._element)

    def _write_following(self) -> None:
        rule = self._rule
        assert isinstance(rule, Promise | Sustained | Heartbeat)
        conditions = _CONDITIONS.get(self._element.kind, {})
        arguments = "".join(f"{self._test(field, if_blank)}, " for field, if_blank in conditions.items())
        terms = [*(self._linkage.analysis.term(self._element, field) for field in conditions), self._limit]
        inputs = Junction(Type.BOOLEAN, "and", tuple(filter(None, terms)))
        self._write_change(f"{self._source.bind(rule.follow)}(values, {arguments}{self._limit_value}, at)", inputs)
        self._write_deadline()

    def _write_deadline(self) -> None:
        bind, deadlines, rule = self._source.bind, self._linkage.deadlines, self._rule
        assert isinstance(rule, TimedRule)
        [deadline], due = deadlines.of(self._element), f"{bind(rule.next_deadline)}(values)"
        if not rule.warning_share:
            due = f"values[{rule.exceeds}] if values[{rule.stage}] in {OPEN, WARNED} else None"
        with self._source.block(f"if (due := {due}) != values[{deadline.due}]"):
            self._source.add(f"{bind(deadlines.set_now)}({bind(deadline)}, instance, due, now)", self._element)

    @cached_property
    def _has_cascade(self) -> bool:
        """Tell whether anything in the model reads the rule's values. If not, only alerts and violations matter."""
        return not self._linkage.analysis.values_in_use.isdisjoint(self._plan.set_directly)

    @property
    def _may_cut_short(self) -> bool:
        """Tell whether nothing needs to know what a step has changed, so that the usual steps can be written out."""
        return not (self._frame.tracer or self._has_cascade)

    @property
    def _limit_value(self) -> str:
        return self._frame.generator.value(self._limit) if self._limit else "None"

    def _test(self, field: Field, if_blank: bool) -> str:
        condition = self._linkage.analysis.term(self._element, field)
        return self._frame.generator.test(condition) if condition else str(if_blank)


def write_stopwatch_watch(linkage: Linkage, frame: Frame, element: Element) -> str:
    """Write the function that starts or stops a stopwatch as its condition says, and return its name."""
    assert element.kind is kinds.STOPWATCH
    source, cascade = frame.source, CascadeWriter(linkage, frame)
    name, context = source.namespace.fresh("watch"), linkage.population.context_of(element)
    stopwatch, (switched, _) = context.stopwatches[element], context.layout.auxiliary[f"{element.id}/switched"]
    with source.block(f"def {name}(instance, at, now)"):
        source.add("values = instance.values")
        source.add(f"runs = bool({cascade.test(element, fields.RUNS_WHILE)})", element)
        with source.block(f"if runs == (values[{stopwatch.open}] is None)"):
            # An event that arrives late must not start it within a run that has been counted.
            source.add(f"latest = values[{switched}] = {source.bind(max)}(at, values[{switched}] or at)")
            start, stop = source.bind(stopwatch.start), source.bind(stopwatch.stop)
            action = f"({start}(values, latest) if runs else {stop}(values, at)) or runs"
            shown = f"{source.bind(stopwatch.read)}(values, at)"
            condition = linkage.analysis.term(element, fields.RUNS_WHILE)
            source.add(frame.observed(action, StepKind.WRITE, element, fields.RUNS_WHILE, condition, shown), element)
            cascade.write_invalidation([element])
            cascade.passages.write_watched(element)
            cascade.passages.add(None, element)
            cascade.passages.write()
    return name
