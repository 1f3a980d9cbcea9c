"""This module finds the instance that the user follows, and the events that last reached it."""

from collections.abc import Iterator
from itertools import chain

from bamstudio.events.event import Event
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.alerts import key_text
from bamstudio.simulator.activity import relatives_of
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.run import Run

_MOMENTS_SEARCHED = 20_000


def reference_to(instance: Instance) -> InstanceRef:
    return InstanceRef(instance.number, instance.context.id, tuple(instance.key), instance.label)


def has_text(instance: Instance, search: str) -> bool:
    texts = (value for value in instance.values if isinstance(value, str))
    return not search or any(search.casefold() in text.casefold() for text in (*texts, instance.label))


def followed(run: Run, chosen: InstanceRef | None) -> Instance | None:
    """Return the chosen instance if it exists at this moment. With none chosen, return the one last reached."""
    population, position = run.engine.population, run.timeline.position
    if chosen is None:
        reached = (reached_at(run, moment) for moment in range(position)[: -_MOMENTS_SEARCHED - 1 : -1])
        return next(filter(None, reached), None) if population.instances else None
    numbered = population.numbered(chosen.number)
    if numbered and tuple(numbered.key) == chosen.key and numbered.context.id == chosen.context:
        return numbered
    alike = (instance for instance in reversed(population.instances) if tuple(instance.key) == chosen.key)
    return next((instance for instance in alike if instance.context.id == chosen.context), None)


def reached_at(run: Run, moment: int) -> Instance | None:
    """Return the instance that a moment stopped in, or else its first. That of a KPI context does not count."""
    timer, stopped_in = run.timeline.moments[moment].timer, run.timeline.moments[moment].stopped_in
    acting = (number for _, number in run.timeline.activity.entries(moment))
    numbers = chain([] if stopped_in is None else [stopped_in], acting, [timer[1]] if timer else [])
    found = map(run.engine.population.numbered, numbers)
    return next((instance for instance in found if instance and instance.context.key_columns), None)


def holder_in(run: Run, context: Element | None, instance: Instance | None) -> Instance | None:
    """Return a context's instance that goes with the followed one: itself, an ancestor or its newest descendant."""
    if context is None or context.kind is kinds.KPI_CONTEXT:
        return run.engine.population.implicit.get(context) if context else None
    while instance and not context.is_within(instance.context.element) and instance.context.element is not context:
        instance = instance.parent
    return next(_newest_within(instance, context), None) if instance else None


def latest_delivery(run: Run, inbound: Element, instance: Instance | None) -> Event | None:
    """Return the event that an inbound event last delivered, to the relatives of an instance or else to any."""
    timeline = run.timeline
    found = timeline.activity.latest(inbound, timeline.position, None if inbound.is_in_kpi_context else instance)
    if found is None or (receiver := run.engine.population.numbered(found[1])) is None:
        return None
    return _first_for(run, inbound, reversed(timeline.history.events_of(receiver, found[0])))


def latest_arrival(run: Run, inbound: Element) -> Event | None:
    """Return the latest event of a type that an inbound event takes, whether or not that was delivered."""
    moments, position = run.timeline.moments, run.timeline.position
    actions = (moments[number].action for number in range(position)[: -_MOMENTS_SEARCHED - 1 : -1])
    return _first_for(run, inbound, (action for action in actions if isinstance(action, Event)))


def latest_alert(run: Run, origin: Element, instance: Instance | None) -> int | None:
    """Return the number of the last alert that an outbound event emitted or a rule's violation raised."""
    timeline = run.timeline
    found = timeline.activity.latest(origin, timeline.position, None if origin.is_in_kpi_context else instance)
    if found is None:
        return None
    # Timers of several instances can raise alerts at one moment, and do so in the order of their entries.
    sites = timeline.activity.log.sites
    acting = [number for site, number in timeline.activity.entries(found[0]) if (None, origin) in sites[site]]
    alerts = [
        number
        for number in timeline.alerts_at(found[0])
        if (alert := timeline.alerts[number][1]).file == origin.path
        and (origin.kind is kinds.OUTBOUND or alert.type == rule_kinds.VIOLATED_ALERT)
    ]
    return dict(zip(acting, alerts, strict=False)).get(found[1])


def latest_alert_of(run: Run, instance: Instance) -> int | None:
    """Return the number of the last alert of any kind that an instance, its ancestors or its descendants raised."""
    outbound_events = (event for event in run.project.model.of_kind(kinds.OUTBOUND) if not event.is_in_kpi_context)
    numbers = [latest_alert(run, event, instance) for event in outbound_events]
    numbers.append(next(_alerts_of_rules(run, instance), None))
    return max((number for number in numbers if number is not None), default=None)


def _alerts_of_rules(run: Run, instance: Instance) -> Iterator[int]:
    """Yield the numbers of the alerts that rules raised for the relatives of an instance, newest first."""
    timeline, rules = run.timeline, {rule.path for rule in run.project.model.of_kind(*rule_kinds.RULES)}
    names = {(relative.context.id, key_text(relative)) for relative in relatives_of(instance)}
    for moment in reversed(timeline.activity.moments(instance, 0, timeline.position)):
        for number in reversed(timeline.alerts_at(moment)):
            alert = timeline.alerts[number][1]
            if alert.file in rules and (alert.data["context"], alert.data["key"]) in names:
                yield number


def _first_for(run: Run, inbound: Element, events: Iterator[Event]) -> Event | None:
    by_type = run.subscribers
    return next((event for event in events if inbound in by_type.get(event.type, by_type[None])), None)


def _newest_within(instance: Instance, context: Element) -> Iterator[Instance]:
    if instance.context.element is context:
        yield instance
    elif context.is_within(instance.context.element):
        for child in reversed(instance.children or ()):
            yield from _newest_within(child, context)
