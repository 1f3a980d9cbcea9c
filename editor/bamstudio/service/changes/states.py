"""This module converts the stored state of one instance to a changed model."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.rules.timed_rules import OVERDUE, Promise
from bamstudio.service.changes import rule_states
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.kept_values import Kept
from bamstudio.service.changes.record import Entry, Role, member_named_in, type_of
from bamstudio.service.changes.workable_values import WorkableValues, is_derived
from bamstudio.service.store.stored_instances import RULE_DEADLINE, Layout

State = dict[str, Any]


class ContextConversion:
    """This class converts the states of one context's instances."""

    def __init__(self, change: ModelChange, engine: Engine, entry: Entry, element: Element) -> None:
        matching, causes = change.matching, change.project.causes
        self.entry, self.layout = entry, Layout(engine.population.context_of(element))
        self.failures: Counter[Element] = Counter()
        """This counts the instances for which a derived metric's expression fails."""
        self.dropped_rounds: Counter[Element] = Counter()
        """This counts the open rounds of each promise that are closed without being judged."""
        self._matching, self._clock = matching, change.progress.clock
        self._holders = _by_stored_id(entry)
        staying = {member: new for member in entry.members if (new := matching.element_of.get(member))}
        self.returning = {member: new for member, new in staying.items() if member.removed}
        values = element.of_kind(*kinds.VALUES)
        self._new = [value for value in values if value not in staying.values() or value in self.returning.values()]
        self._whole = [
            new
            for member, new in staying.items()
            if (new.value_type is Type.INTEGER and member.type != type_of(new))
            or (new.kind is kinds.COUNTER and member.definition != change.definition_of(new))
        ]
        """These are integers whose stored values may be decimals, and counters whose stored values may be empty."""
        self._missed = {member for member in self.returning.values() if change.has_missed_updates(member)}
        self._redefined = {member for member in staying.values() if change.is_redefined(member)}
        self._refolded = {member: new for member, new in staying.items() if member.keeps != new.choice(fields.KEEP)}
        rules = self.layout.context.rules
        settled = set(staying.values()) - self._redefined - set(self.returning.values())
        self._unsettled_rules = [rule for element, rule in rules.items() if element not in settled]
        """These rules are new, return, or watch other things than before."""
        self._workable = WorkableValues(
            engine, self.layout.context, [value for value in self._new if is_derived(value, causes)]
        )
        self.gone = [member for member in matching.gone(entry) if member.type]
        self.may_have_deadlines = bool(engine.deadlines.of(element)) or any(
            member.type for member in entry.members if member.role in (Role.TRIGGER, Role.RULE)
        )
        self.rewrites = bool(
            entry.id != element.id
            or self._new
            or self._whole
            or self.returning
            or self._refolded
            or self._unsettled_rules
            or matching.renamed(entry, Role.VALUE, Role.TRIGGER, Role.RULE)
            or self.gone
        )

    def renamed(self, state: State, kept: Kept) -> tuple[State, Kept]:
        """Return the state under the new ids and with what was kept for it, and the part of it that is to be kept."""
        staying, leaving = _split(state, self._holders, self._matching.element_of)
        for member, element in self.returning.items():
            for suffix, value in kept.get(member.number, {}).items():
                staying[element.id + suffix] = self._requeued(value) if is_deadline(member, suffix) else value
        for value in self._whole:
            if staying.get(value.id) is not None or value.kind is kinds.COUNTER:
                staying[value.id] = int(staying.get(value.id) or 0)
        return staying, leaving

    def complete(self, instance: Instance, state: State, ever_changed: Callable[[Entry], set[int]]) -> None:
        """Give an instance and its state what they lack, and adapt what they have to the members' new definitions."""
        adapted = [rule.element for rule in self._unsettled_rules if self._adapt_rule(rule, instance, state)]
        adapted += self._halt_returning_stopwatches(instance)
        if self._new or self._refolded:
            self._complete_metrics(instance, state, ever_changed)
        if ids := {member.id for member in adapted}:
            whole = self.layout.state(instance, self._now)
            state |= {name: value for name, value in whole.items() if member_named_in(name) in ids}

    @property
    def _now(self) -> datetime:
        assert self._clock
        return self._clock

    def _last_seen(self, member: Element, instance: Instance) -> datetime:
        """Return the time up to which a member has followed an instance."""
        removed = self._matching.entry_of[member].removed
        return min(filter(None, (removed.clock if removed else None, instance.ended, self._now)))

    def _adapt_rule(self, rule: Rule, instance: Instance, state: State) -> bool:
        """Adapt the values of a rule that is new, returns or watches other things, and tell if that was needed."""
        element = rule.element
        if element.by_id["violations"].id not in state:
            rule_states.exempt(rule, instance)
            return True
        if instance.is_active and element not in self._missed and element not in self._redefined:
            return False
        if isinstance(rule, Promise) and instance.values[rule.stage]:
            self.dropped_rounds[element] += instance.values[rule.stage] != OVERDUE
            rule_states.drop_round(rule, instance, self._last_seen(element, instance))
        if element in self._redefined:
            rule_states.forget_watched(rule, instance.values)
        rule_states.start_afresh(rule, instance, self._now)
        return True

    def _halt_returning_stopwatches(self, instance: Instance) -> Iterator[Element]:
        """Halt and yield the returning stopwatches whose instance has ended, or whose condition went unwatched."""
        for member in self.returning.values():
            if stopwatch := instance.context.stopwatches.get(member):
                if member in self._missed and member.get(fields.RUNS_WHILE).strip():
                    stopwatch.halt(instance.values, self._last_seen(member, instance))
                elif instance.ended:
                    stopwatch.end(instance.values, instance.ended)
                yield member

    def _complete_metrics(self, instance: Instance, state: State, ever_changed: Callable[[Entry], set[int]]) -> None:
        slots, values, initial = instance.context.slots, instance.values, self._workable.initial_values(instance)
        lacking = [value for value in self._new if value.id not in state and value.kind is kinds.METRIC]
        for metric in lacking:
            values[slots[metric]] = initial[slots[metric]]
        worked_out: set[Element] = set()

        def was_updated(value: Element) -> bool:
            if value in worked_out or values[slots[value]] != initial[slots[value]]:
                return True
            entry = self._matching.entry_of.get(value)
            return entry is not None and instance.number in ever_changed(entry)

        for entry, metric in self._refolded.items():
            if metric not in lacking:
                has_result = metric in self._workable.written_at_creation or was_updated(metric)
                _refold(state, metric, entry.keeps, has_result)
        for metric in self._workable.derived:
            if metric in lacking or (metric in self._missed and not self._ended_before_removal(instance, metric)):
                try:
                    worked_out.update([metric] if self._workable.work_out(metric, instance, was_updated) else [])
                except EVALUATION_ERRORS:
                    values[slots[metric]] = None
                    self.failures[metric] += 1
                state[metric.id] = values[slots[metric]]
        state |= {metric.id: values[slots[metric]] for metric in lacking}

    def _ended_before_removal(self, instance: Instance, metric: Element) -> bool:
        removed = self._matching.entry_of[metric].removed
        return bool(instance.ended and removed and removed.clock and instance.ended < removed.clock)

    def _requeued(self, deadline: list[Any]) -> list[Any]:
        """Return the state of a returning deadline. One that fell due meanwhile must not turn the clock back."""
        due, stage, queued = deadline
        return [due, stage, queued and self._clock and self._clock.isoformat()]


def is_deadline(member: Entry, suffix: str) -> bool:
    """Return whether a state has a deadline under the member's id with this suffix."""
    return suffix == RULE_DEADLINE if member.role is Role.RULE else member.role is Role.TRIGGER and bool(suffix)


def _refold(state: State, metric: Element, kept_before: str, has_result: bool) -> None:
    """Let a metric go on from its stored value in another way. Only a value that was a result counts as one."""
    count, total = f"{metric.id}/results", f"{metric.id}/total"
    keeps, old_total = metric.choice(fields.KEEP), state.pop(total, None)
    state.pop(count, None)
    if keeps == "sum" and old_total is not None:
        state[metric.id] = int(old_total) if metric.value_type is Type.INTEGER else old_total
    elif keeps not in (*fields.LATEST_KEEPS, "sum") and kept_before not in ("sum", "average") and has_result:
        state[count] = 1
        if keeps == "average":
            state[total] = state.get(metric.id)


def to_be_kept(context: Entry, state: State) -> Kept:
    """Return what is to be kept of the state of a context that is removed as a whole."""
    return _split(state, _by_stored_id(context), {})[1]


def _by_stored_id(context: Entry) -> dict[str, Entry]:
    """Return the members under whose ids a state can have something. Only a version 2 store leaves removed ones."""
    in_state = (member for member in context.members if not (member.removed and member.removed.is_known))
    return {member.id: member for member in sorted(in_state, key=lambda member: not member.removed)}


def _split(state: State, holders: dict[str, Entry], element_of: dict[Entry, Element]) -> tuple[State, Kept]:
    staying: State = {}
    leaving: Kept = {}
    for name, value in state.items():
        if member := holders.get(member_named_in(name)):
            suffix = name.removeprefix(member.id)
            if element := element_of.get(member):
                staying[element.id + suffix] = value
            else:
                leaving.setdefault(member.number, {})[suffix] = value
    return staying, leaving
