"""This module plays moves on a traced engine, and reads from the trace what they brought about."""

import sys
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from bamstudio.analysis.causes import CONTROLS
from bamstudio.cancellation import checkpoint
from bamstudio.expressions.errors import EVALUATION_ERRORS, EvaluationError, cause_of
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.terms import Choice
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.runtime.agenda import AgendaEntry
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Journal
from bamstudio.runtime.trace import StepKind, TraceStep
from bamstudio.scenarios.coverage import Coverage, items_of
from bamstudio.scenarios.search.facts import Fact, FactKind, Fault, Trial, Variant
from bamstudio.scenarios.search.lasting import LastingConditions
from bamstudio.scenarios.search.limits import Gauge, gauges_of
from bamstudio.scenarios.search.moves import Moves, Player, TooLongError
from bamstudio.scenarios.search.windows import Windows

_NEXT_TIMERS = 6
_LONG_TRACE, _TRACE_OF_A_STEP = 100, 15
"""In a large model, one event does the work of many steps, and is counted so."""
_TRIVIAL = (None, 0, ZERO, "")


@dataclass
class _Reading:
    """A reading holds what has been worked out once about the steps of one site."""

    gauges: list[Gauge]
    has_window: bool
    facts: dict[Any, list[Fact]] = field(default_factory=dict)


class Trials(Player):
    """This class runs trials of a model."""

    def __init__(self, project: Project, start: datetime) -> None:
        super().__init__(project, start)
        self.engine.set_tracing(True)
        self.engine.on_roll_back = self._note_roll_back
        self.outcomes = Coverage(project.analysis).possible
        self.windows = Windows(self.engine)
        self._readings: dict[int, _Reading] = {}
        self._gauges: dict[tuple[Element, Any], list[Gauge]] = {}
        self._trial = Trial(())
        self._emitters = project.model.of_kind(kinds.OUTBOUND, *rule_kinds.RULES)
        self._lasting = LastingConditions(self.engine, self.windows.fixed_lengths)
        self._fired: set[tuple[Instance | None, Element]] = set()
        self._policies: dict[Element, None] = {}
        self._undone_reasons: set[str] = set()

    def run(self, moves: Moves) -> Trial:
        """Return the trial of some moves. If they take too long to run, it has no facts."""
        checkpoint()
        engine, work = self.engine, self.work
        trial = self._trial = Trial(moves)
        for memory in (self.windows, self._lasting, self._fired, self._policies, self._undone_reasons):
            memory.clear()
        engine.tracer.take()
        try:
            with exact_arithmetic():
                for _ in self.play(moves):
                    self._read_trace()
                    self._lasting.note(engine.now, trial)
                    self._note_other_failures()
        except TooLongError:
            return Trial(moves)
        trial.work = round(self.work - work, 1)
        trial.dues = sorted({entry.due - engine.now for entry in engine.agenda.entries})[:_NEXT_TIMERS]
        trial.held = [value for instance in engine.population.instances[-3:] for value in instance.values if value]
        return trial

    def _before_entry(self, entry: AgendaEntry) -> None:
        self._read_trace()  # Steps do not say when they happened, so they are read before the clock moves on.
        super()._before_entry(entry)

    def _read_trace(self) -> None:
        now, facts = self.engine.agenda.clock, self._trial.facts
        steps = self.engine.tracer.take()
        self.work += len(steps) // _LONG_TRACE * _LONG_TRACE / _TRACE_OF_A_STEP
        for step in steps:
            reading = self._readings.get(id(step.site)) or self._reading(step)
            if not step.is_done:
                divisors = (gauge for gauge in reading.gauges if gauge.limit and gauge.limit.is_divisor)
                self._trial.read(step.site.element, divisors, step.operands, now)
                continue
            result = step.new if step.site.kind is StepKind.RULE else bool(step.new)
            key = result, step.is_undone, id(step.cause and step.cause.site)
            if key not in reading.facts:
                reading.facts[key] = self._facts_of(step)
            for fact in reading.facts[key]:
                facts[fact] = 0
            if not step.is_undone:
                with suppress(*EVALUATION_ERRORS):
                    self._look_closer(step, reading, now)

    def _reading(self, step: TraceStep) -> _Reading:
        kind, element, its_field, reads = step.site
        holder = element.owner if kind is StepKind.EMISSION else element
        term = self.project.analysis.term(holder, its_field) if its_field else None
        if (element, its_field) not in self._gauges:
            is_measured = term and its_field not in kinds.STEADY_CONDITIONS and kind is not StepKind.POLICY
            gauges = gauges_of(element, its_field, term, reads) if term and is_measured else ()
            self._gauges[element, its_field] = list(gauges)
        reading = self._readings[id(step.site)] = _Reading(self._gauges[element, its_field], self.windows.follows(step))
        return reading

    def _facts_of(self, step: TraceStep) -> list[Fact]:
        kind, element, _, _ = step.site
        items = (item for item in items_of(step, self.project.causes) if item in self.outcomes)
        facts = [Fact(FactKind.OUTCOME, self.outcomes[item], item.what) for item in items]
        is_emitted = kind is StepKind.EMISSION and step.new and element.owner.kind is kinds.OUTBOUND
        if not step.is_undone and (kind is StepKind.OCCURRENCE or is_emitted):
            facts.append(Fact(FactKind.HAPPENS, element.owner))
        return facts

    def _look_closer(self, step: TraceStep, reading: _Reading, now: datetime) -> None:
        kind, element, its_field, _ = step.site
        if kind is StepKind.POLICY and its_field and element.choice(its_field) in ("raiseException", "retry"):
            self._policies[element] = None
        if variant := self._variant(step):
            is_map = variant in (Variant.SETS, Variant.REPLACES)
            values = step.instance.values if is_map and step.instance else []
            self._trial.add(Fact(FactKind.VARIANT, element, variant), sum(map(values.count, step.operands)))
        if reading.has_window:
            self.windows.note(step, now, self._trial)
        # While a trigger that does not repeat stays true, a limit that is a little off changes nothing.
        if reading.gauges and not (kind is StepKind.TEST and step.old):
            self._trial.read(element, reading.gauges, step.operands, now, step.new)

    def _variant(self, step: TraceStep) -> Variant | None:
        """Name the way in which a step ran, if it is one that shows more mistakes than the first run of its element."""
        kind, element, _, _ = step.site
        if kind is StepKind.WRITE and element.kind in CONTROLS:
            return Variant.COUNTS_ON if step.old else None
        if kind in (StepKind.WRITE, StepKind.ASSIGNMENT):
            operands = [value for value in step.operands if not isinstance(value, bool)]
            is_telling = len(set(operands)) == len(operands) and not any(value in _TRIVIAL for value in operands)
            if is_telling and step.new != step.old and step.new is not None:
                return Variant.SETS if step.old is None else Variant.REPLACES
            is_choice = isinstance(self.project.analysis.term(element, fields.MAP_VALUE), Choice)
            return Variant.KEEPS if is_choice and step.new == step.old and step.old is not None else None
        if kind is StepKind.TEST and step.old and step.new:
            return Variant.STAYS_TRUE
        if kind is StepKind.OCCURRENCE and step.instance:
            is_again, active = (step.instance, element) in self._fired, step.instance.context.by_key
            self._fired.add((step.instance, element))
            if element.kind is kinds.INBOUND and len(active) > 1:
                return Variant.AMONG_SEVERAL if next(iter(active.values())) is step.instance else Variant.AMONG_OLDER
            return Variant.AGAIN if is_again else None
        return None

    def _note_roll_back(self, _journal: Journal, reason: str) -> None:
        self._trial.undone += 1
        self._undone_reasons.add(reason)
        steps, error = self.engine.tracer.open_steps, sys.exception()
        if not steps or error is None:
            return
        place = next((step for step in reversed(steps) if not step.is_done), steps[-1]).site.element
        emitted = (step for step in steps if step.site.kind is StepKind.EMISSION and step.new)
        undone = next((step.site.element.owner for step in emitted), None)
        # The text of an evaluation error can quote values, so it would make one fault look like many.
        cause = "" if isinstance(error, EvaluationError) else cause_of(error)
        self._add_failure(place, Fault(cause, undone, is_policy=False), reason)

    def _note_other_failures(self) -> None:
        """Note a failure that undid nothing. A policy asked for it, or outbound events went round in a loop."""
        reasons = [failure.reason for failure in self.engine.failures if failure.reason not in self._undone_reasons]
        if reasons and len(self._policies) == 1:
            self._add_failure(next(iter(self._policies)), Fault(reasons[0], None, is_policy=True), reasons[0])
        elif reasons and not self._policies and self.engine.outbound:
            self._trial.undone += 1
            place = next((one for one in self._emitters if one.path == self.engine.outbound[-1].file), None)
            if place:
                self._add_failure(place, Fault("", None, is_policy=False), reasons[0])
        if reasons:
            self._policies.clear()

    def _add_failure(self, place: Element, fault: Fault, reason: str) -> None:
        fact = Fact(FactKind.FAILS, place, fault)
        self._trial.add(fact)
        self._trial.notes.setdefault(fact, reason)
