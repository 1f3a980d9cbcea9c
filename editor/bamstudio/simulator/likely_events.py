"""This module proposes the fields of an event that is sent from its node, as texts by the fields' labels."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.correlation import instance_search
from bamstudio.analysis.reads import FieldRead
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.local_times import localized
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.formats.traffic_plan import required_by
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.runtime.compiler.routes import subscribers
from bamstudio.runtime.instances import Context, Instance, lookup_key
from bamstudio.simulator.followed import holder_in, latest_delivery
from bamstudio.simulator.run import Run

_LAST_NUMBER = re.compile(r"\d{1,18}(?=\D*$)")


def only_opens(inbound: Element) -> bool:
    """Tell whether an inbound event creates instances, and has no use for the key of one that exists."""
    return inbound.choice(fields.NO_MATCH) == "createNewContext" and inbound.choice(fields.ONE_MATCH) != "deliverEvent"


def field_values(event: Event, its_fields: Iterable[EventField]) -> dict[str, Any]:
    values = {}
    for field in its_fields:
        with suppress(*EVALUATION_ERRORS):  # A field that the model never reads may hold anything.
            values[field.label] = field.read(event)
    return values


def sample_texts(inbound: Element, analysis: Analysis, samples: Iterable[Event]) -> dict[str, str]:
    """Return the fields of the first sample that has the values which the filter asks for, or else of the first."""
    its_fields = sendable_events(analysis)[inbound.get(fields.EVENT_TYPE) or inbound.id]
    by_type, required = subscribers(analysis), required_by(analysis.term(inbound, fields.FILTER))
    first: dict[str, str] = {}
    for sample in samples:
        if inbound in by_type.get(sample.type, by_type[None]):
            texts = _texts(field_values(sample, its_fields), analysis.model.zone)
            if required.items() <= texts.items():
                return texts
            first = first or texts
    return first


def fixed_texts(inbound: Element, analysis: Analysis, clock: datetime) -> dict[str, str]:
    """Return the values that the filter asks for, and the clock for a field that gives the event's time."""
    time = analysis.term(inbound, fields.CREATION_TIME_PATH)
    timed = _texts({time.field.label: clock}, analysis.model.zone) if isinstance(time, FieldRead) else {}
    return timed | required_by(analysis.term(inbound, fields.FILTER))


def texts_from_run(run: Run, inbound: Element, instance: Instance | None) -> dict[str, str]:
    """Return the fields of the latest delivery, with the instance's key or, to open another, with an unused one."""
    event = latest_delivery(run, inbound, instance) or latest_delivery(run, inbound, None)
    values = field_values(event, run.sendable[inbound.get(fields.EVENT_TYPE) or inbound.id]) if event else {}
    for key, probe in instance_search(inbound, run.project.analysis).probes.items():
        context = run.engine.population.context_of(key)
        if not isinstance(probe, FieldRead):
            continue
        if only_opens(inbound) and inbound.context and key is inbound.context.keys[-1] and context.instances:
            values[probe.field.label] = _unused_key(context)
        elif holder := holder_in(run, key.context, instance):
            values[probe.field.label] = holder.read(key, run.clock)
    return _texts(values, run.project.model.zone)


def _unused_key(context: Context) -> object:
    """Return the last part of the newest instance's key, counted up until no active instance has it."""
    *others, last = context.instances[-1].key
    if isinstance(last, bool) or not isinstance(last, str | int):
        return last
    while lookup_key([*others, last := _counted_up(last)]) in context.by_key:
        pass
    return last


def _counted_up(key: str | int) -> str | int:
    if isinstance(key, int):
        return key + 1
    counted, has_number = _LAST_NUMBER.subn(lambda number: f"{int(number[0]) + 1:0{len(number[0])}}", key)
    return counted if has_number else f"{key}-2"


def _texts(values: Mapping[str, Any], zone: tzinfo) -> dict[str, str]:
    return {label: lexical.to_output(localized(value, zone)) for label, value in values.items() if value is not None}
