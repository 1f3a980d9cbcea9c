"""This module generates random events by a traffic plan. The same plan and seed always give the same events."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from heapq import heappop, heappush
from random import Random
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.conversion import convert
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.expressions import temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import MOMENTS, NUMBERS, Type
from bamstudio.project.formats.traffic_plan import COUNT, KEY, TIME, Traffic, TrafficStep
from bamstudio.replay.sendable_events import sendable_events

_RANGE = re.compile(r"(-?\d{1,18}(?:\.\d{1,9})?)\s*\.\.\s*(-?\d{1,18}(?:\.\d{1,9})?)")


@dataclass
class _Actor:
    """An actor is one simulated key, such as an order, with the number of events that it has sent."""

    number: int
    sent: int = 0


_Draw = Callable[[Random, _Actor, datetime], Any]
"""A draw is a function that picks the value of one field of a random event."""


def generate(traffic: Traffic, analysis: Analysis, start: datetime) -> Iterator[tuple[datetime, Event]]:
    """Yield each random event with its arrival time. Raises `InputError` at once for a plan that does not fit."""
    if not traffic.steps:
        raise InputError("The plan has no steps. It needs an inbound event with a defined type.")
    known = sendable_events(analysis)
    draws = [_field_draws(step, known) for step in traffic.steps]
    return _disordered(_in_time_order(traffic, draws, start), traffic)


def _in_time_order(traffic: Traffic, draws: list[list[tuple[EventField, _Draw]]], time: datetime) -> Iterator[Event]:
    random, steps = Random(traffic.seed), traffic.steps
    weights = [step.weight for step in steps] if any(step.weight for step in steps) else None
    pool: dict[int, _Actor] = {}
    last_number = traffic.keys
    for line in range(1, traffic.events + 1):
        pool_index = random.randrange(traffic.keys)
        actor = pool.setdefault(pool_index, _Actor(pool_index + 1))
        position = actor.sent if traffic.in_order or not actor.sent else random.choices(range(len(steps)), weights)[0]
        actor.sent += 1
        event = Event(steps[position].type, time, {}, "random", line)
        for field, draw in draws[position]:
            field.write(event, draw(random, actor, time))
        yield event
        if traffic.in_order and actor.sent == len(steps):
            pool[pool_index] = _Actor(last_number := last_number + 1)
        try:
            time += timedelta(milliseconds=round(random.expovariate(traffic.per_hour / 3_600_000)))
        except OverflowError:
            return


def _disordered(events: Iterator[Event], traffic: Traffic) -> Iterator[tuple[datetime, Event]]:
    random = Random(f"disorder {traffic.seed}")
    in_transit: list[tuple[datetime, int, Event]] = []
    for event in events:
        assert event.time
        while in_transit and in_transit[0][0] <= event.time:
            yield heappop(in_transit)[::2]
        heappush(in_transit, (event.time + traffic.disorder * random.random(), event.line, event))
    yield from (arrival[::2] for arrival in sorted(in_transit))


def _field_draws(step: TrafficStep, known: dict[str, list[EventField]]) -> list[tuple[EventField, _Draw]]:
    if step.type not in known:
        raise InputError(f"The model takes no event of the type {quoted(step.type)}.{suggestion(step.type, known)}")
    by_label = {field.label: EventField(field.steps, field.type) for field in known[step.type]}
    draws = []
    for label, text in step.data.items():
        if label not in by_label:
            raise InputError(f"{step.type} has no field {quoted(label)}.{suggestion(label, by_label)}")
        try:
            draws += [(by_label[label], _draw(text.strip(), by_label[label].type))] if text.strip() else []
        except EvaluationError as error:
            raise InputError(f"For {label} of {step.type}, {error}.") from error
    return draws


def _draw(text: str, type_: Type) -> _Draw:
    if text == KEY and type_ is Type.STRING:
        return lambda _random, actor, _time: f"K{actor.number:03}"
    if text in (KEY, COUNT) and type_ in NUMBERS:
        return lambda _random, actor, _time: actor.number if text == KEY else actor.sent
    if text == TIME and type_ in MOMENTS:
        parts: dict[Type, Callable[[datetime], Any]] = {Type.DATE: temporal.date_of, Type.TIME: datetime.timetz}
        return lambda _random, _actor, time: parts[type_](time) if type_ in parts else time
    if bounds := _RANGE.fullmatch(text):
        places = max(len(bound.partition(".")[2]) for bound in bounds.groups())
        low, high = sorted(int(Decimal(bound).scaleb(places)) for bound in bounds.groups())
        convert(type_, Decimal(low + 1).scaleb(-places))
        return lambda random, _actor, _time: convert(type_, Decimal(random.randint(low, high)).scaleb(-places))
    values = [convert(type_, choice.strip()) for choice in text.split(",")]
    return lambda random, _actor, _time: random.choice(values)
