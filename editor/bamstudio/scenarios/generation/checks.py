"""This module chooses what each generated test expects, and spells out its steps.

A test expects every outbound event and failure. Of the values, it expects those that it is about, those that its last
step changes, those that show a planted mistake, and those whose kind of change the file has not yet checked. A test
that is about nothing in particular expects every change, and at its end every value.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from bamstudio.analysis.reads import values_read
from bamstudio.events.event import Event
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.temporal import ZERO
from bamstudio.model import kinds, rule_kinds
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import Advance, End, Send
from bamstudio.scenarios.generation.drafts import Draft
from bamstudio.scenarios.search.moves import Step
from bamstudio.scenarios.search.observations import (
    EVENTS,
    FAILURES,
    KPIS,
    STATE,
    TOLERANCE,
    Observation,
    Subject,
    is_inexact,
)

_Entry = dict[str, Any]
_FEW_SUBJECTS = 5
_LAST_STEPS = 20
"""In a long test, the values that it is about are checked only in this many steps at its end."""


class Checks:
    """This class writes the steps of the tests of one file, and remembers what they have checked."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._checked: set[tuple[Any, ...]] = set()
        contexts = project.model.of_kind(kinds.CONTEXT)
        self._keys = {context.id: {key.id for key in context.keys} for context in contexts}

    def steps(self, draft: Draft, observed: list[Observation]) -> list[_Entry]:
        differences = [mistake.observer.difference(draft.moves, observed) for mistake in draft.mistakes]
        needed = {(found.position, found.subject, found.name) for found in differences if found}
        own, entries = self._own_values(draft), list[_Entry]()
        before: dict[Subject, dict[str, Any]] = {}
        has_failures = any(one.failures for one in observed)  # Otherwise any failure fails the test by itself.
        for position, now in enumerate(observed):
            if now.step != Advance(ZERO):
                entries.append(self._input(now.step))
            is_last = position == len(observed) - 1
            if now.failures or (has_failures and (position, FAILURES, "") in needed):
                entries.append({"expect_failures": now.failures})
            # A check just before an alert shows that it does not come too early.
            if is_last or now.events or observed[position + 1].events or (position, EVENTS, "") in needed:
                entries.append(self._events(now))
            for subject, values in now.values.items():
                old, steps_left = before.get(subject, {}), len(observed) - 1 - position
                is_in_focus = steps_left < _LAST_STEPS and (
                    len(now.values) <= _FEW_SUBJECTS or subject not in before or subject == KPIS
                )
                names = []
                for name, value in values.items():
                    is_own, is_changed = (subject[0], name) in own, _is_changed(name, old, value)
                    is_wanted = is_changed and (is_own or is_last or not draft.subjects)
                    is_wanted |= is_last and (is_own or not draft.subjects)
                    if (
                        (is_changed and self._is_new(now.step, subject, name, old.get(name), value))
                        or (position, subject, name) in needed
                        or (is_wanted and is_in_focus and name not in self._keys.get(subject[0], ()))
                    ):
                        names.append(name)
                if names:
                    entries.append(self._values(subject, {name: values[name] for name in names}))
            before = now.values
        return entries or [{"expect_events": []}]

    def _own_values(self, draft: Draft) -> set[tuple[str, str]]:
        """Return the values that a draft's subjects are, give, read or change, each by its context's id and its own."""
        terms = (term for (element, _), term in self._project.analysis.terms.items() if element.owner in draft.subjects)
        values = [*draft.subjects, *(value for term in terms for value in values_read(term))]
        values += (
            effect.owner
            for subject in draft.subjects
            if subject.kind is kinds.TRIGGER
            for effect in self._project.causes.effects(subject)
        )
        rules = (subject for subject in draft.subjects if subject.kind in rule_kinds.RULES)
        values += (rule.by_id[name] for rule in rules for name in ("verdict", "violations"))
        return {("" if one.is_in_kpi_context else one.context.id, one.id) for one in values if one.context}

    def _is_new(self, step: Step, subject: Subject, name: str, old: Any, value: Any) -> bool:
        """Tell whether the file has yet to check this kind of step with this change of a value, and count it."""
        kind = step.type if isinstance(step, Send) else type(step), subject[0], name, bool(old), bool(value)
        is_new = kind not in self._checked
        self._checked.add(kind)
        return is_new

    def _input(self, step: Step) -> _Entry:
        if isinstance(step, End):
            return {"end": step.context, "key": self._key(step.key)}
        if isinstance(step, Advance):
            return {"advance": step.duration}
        return {"send": step.type, **({"data": self._written(step.data)} if step.data else {})}

    def _events(self, now: Observation) -> _Entry:
        events = [self._event(event, now.clock if isinstance(now.step, Send) else None) for event in now.events]
        return {"expect_events": events, **_tolerance([event.data for event in now.events])}

    def _event(self, event: Event, clock: datetime | None) -> _Entry:
        time = {} if event.time == clock else {"time": self._written(event.time)}
        return {"type": event.type, **time, **({"data": self._written(event.data)} if event.data else {})}

    def _values(self, subject: Subject, values: dict[str, Any]) -> _Entry:
        if subject == KPIS:
            return {"expect_kpis": self._written(values), **_tolerance(values)}
        state = {"state": values.pop(STATE)} if STATE in values else {}
        listed = {"values": self._written(values)} if values else {}
        return {"expect": subject[0], "key": self._key(list(subject[1])), **state, **listed, **_tolerance(values)}

    def _key(self, key: list[Any]) -> Any:
        parts = localized(key, self._project.model.zone)
        return parts[0] if len(parts) == 1 else parts

    def _written(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._written(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self._written, value))
        return value.quantize(TOLERANCE) if is_inexact(value) else localized(value, self._project.model.zone)


def _is_changed(name: str, old: dict[str, Any], value: Any) -> bool:
    """Tell whether a step changed a value. That a new instance is active and has zeros goes without saying."""
    return bool(value != old[name]) if name in old else name != STATE and (value is False or bool(value))


def _tolerance(values: Any) -> _Entry:
    return {"within": TOLERANCE} if any(map(is_inexact, _leaves(values))) else {}


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value
