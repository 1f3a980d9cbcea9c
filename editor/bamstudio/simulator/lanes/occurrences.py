"""This module sorts what has occurred at an instance and its descendants into tracks, by the activity log."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from bamstudio.events.event import Event
from bamstudio.expressions import lexical
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element, document_order
from bamstudio.runtime.instances import Instance
from bamstudio.simulator.lanes.data import Topic
from bamstudio.simulator.lanes.occurrence_tracks import AlertTrack, ChildTrack, EventTrack, FailureTrack, FiringTrack
from bamstudio.simulator.lanes.track import Track
from bamstudio.simulator.run import Run
from bamstudio.simulator.stories.episodes import time_of
from bamstudio.simulator.value_history import Transaction

_ACTING_KINDS = (kinds.INBOUND, kinds.OUTBOUND, kinds.TRIGGER, *kinds.AGENTS)
_MOST_EVENT_LANES = 40


class Occurrences:
    """This class has a track for each kind of event, each alert, each trigger and each descendant of one instance."""

    def __init__(self, run: Run) -> None:
        self._run, self._timeline = run, run.timeline
        self.children: dict[int, ChildTrack] = {}
        self._events: dict[Element | str, EventTrack] = {}
        self._other_events = EventTrack(run, Topic.EVENTS, "Other events", None)
        self._firings: dict[Element, FiringTrack] = {}
        self._emissions: dict[Element, AlertTrack] = {}
        self._rule_alerts = AlertTrack(run, Topic.ALERTS, "Alerts of rules", None)
        self._failures = FailureTrack(run, Topic.FAILURES, "Failures", None)
        self._numbered: tuple[int, dict[int, int]] = -1, {}
        """This is the last answer of `_alert_numbers`, with its moment."""
        sites = run.timeline.activity.log.sites
        self._actors = cache(
            lambda site: [target for source, target in sites[site] if not source and target.kind in _ACTING_KINDS]
        )

    @property
    def tracks(self) -> Iterator[Track]:
        yield from (self._rule_alerts, *self._emissions.values(), self._failures)
        yield from (*self._events.values(), self._other_events)
        yield from (self._firings[element] for element in sorted(self._firings, key=document_order))

    def read(self, instance: Instance, transactions: Sequence[Transaction], places: Iterable[tuple[int, int]]) -> None:
        """Read an instance's next transactions, each with its places in the activity log."""
        family = _with_descendants(instance) if transactions else []
        for child in family[1:]:
            if child.number not in self.children:
                self.children[child.number] = ChildTrack(self._run, child)
            self.children[child.number].follow(child)
        receivers, ancestor = {instance.number}, instance.parent
        while ancestor:  # An ancestor's event counts if it has touched the instance, as when it ends both.
            receivers.add(ancestor.number)
            ancestor = ancestor.parent
        for transaction, (start, end) in zip(transactions, places, strict=True):
            self._read_entries(transaction, range(start, end, 2), instance, receivers)
        self._read_rule_alerts(family, dict.fromkeys(transaction.moment for transaction in transactions))
        for failure in self._timeline.history.failures_of(instance)[len(self._failures.points.entries) :]:
            self._failures.add(*failure)

    def _read_entries(self, transaction: Transaction, places: range, instance: Instance, receivers: set[int]) -> None:
        own = instance.number
        entries, moment, event = self._timeline.activity.log.entries, transaction.moment, transaction.event
        delivered: list[Element] = []
        reached: list[int] = []
        for place in places:
            number = entries[place + 1]
            for element in self._actors(entries[place]):
                if element.kind is kinds.INBOUND:
                    if number in receivers:
                        delivered.append(element)
                    elif event and number in self.children and number not in reached:
                        reached.append(number)
                        self.children[number].add(
                            event, moment, self._run.name_of(event) if self._run.activity_of(event) else element.name
                        )
                elif element.kind is kinds.OUTBOUND:
                    if number == own or number in self.children:
                        self._add_emission(element, moment, place, self.children.get(number))
                elif number == own:
                    if element not in self._firings:
                        self._firings[element] = FiringTrack(self._run, Topic.TRIGGER, element.name, element)
                    self._firings[element].add(time_of(transaction, self._timeline), moment)
        if event and delivered:
            self._add_event(
                event, moment, delivered, _activity_in(transaction, instance) or self._run.activity_of(event)
            )

    def _add_event(self, event: Event, moment: int, inbounds: list[Element], activity: list[str]) -> None:
        """Add an event to the track of its activity or, if it has none, to that of each inbound event."""
        if activity:
            self._add_to(activity[0], activity[0], inbounds[-1], event, moment, ", ".join(activity[1:]))
            return
        for inbound in inbounds:
            self._add_to(inbound, inbound.name, inbound, event, moment, "")

    def _add_to(self, key: Element | str, name: str, inbound: Element, event: Event, moment: int, text: str) -> None:
        if key not in self._events:
            if len(self._events) >= _MOST_EVENT_LANES:
                self._other_events.add(event, moment, ", ".join(filter(None, (name, text))))
                return
            self._events[key] = EventTrack(self._run, Topic.EVENTS, name, inbound)
        self._events[key].add(event, moment, text)

    def _add_emission(self, outbound: Element, moment: int, place: int, child: ChildTrack | None) -> None:
        if outbound not in self._emissions:
            self._emissions[outbound] = AlertTrack(self._run, Topic.ALERTS, outbound.name, outbound)
        self._emissions[outbound].add(self._alert_numbers(moment)[place], child.name if child else "")

    def _alert_numbers(self, moment: int) -> dict[int, int]:
        """Map the place of each emission of a moment to its alert's number. Both come in the same order."""
        if self._numbered[0] != moment:
            timeline, activity = self._timeline, self._timeline.activity
            emissions = [
                (place, element.path)
                for place in range(activity.starts[moment], activity.starts[moment + 1], 2)
                for element in self._actors(activity.log.entries[place])
                if element.kind is kinds.OUTBOUND
            ]
            paths = {path for _, path in emissions}
            numbers = (number for number in timeline.alerts_at(moment) if timeline.alerts[number][1].file in paths)
            self._numbered = moment, dict(zip((place for place, _ in emissions), numbers, strict=True))
        return self._numbered[1]

    def _read_rule_alerts(self, family: list[Instance], moments: dict[int, None]) -> None:
        """Add the alerts of the family's rules. Such an alert names its rule and its instance's key."""
        texts = {
            (rule.path, ", ".join(map(lexical.to_output, member.key))): (
                f"{child.name}: {rule.name}" if (child := self.children.get(member.number)) else rule.name
            )
            for member in family
            for rule in member.context.rules
        }
        if not texts:
            return
        alerts, paths = self._timeline.alerts, {path for path, _ in texts}
        span = range(self._timeline.alerts_at(min(moments)).start, self._timeline.alerts_at(max(moments)).stop)
        for number in span:
            moment, alert = alerts[number]
            if moment in moments and alert.file in paths and (text := texts.get((alert.file, alert.data["key"]))):
                self._rule_alerts.add(number, text)


def _activity_in(transaction: Transaction, instance: Instance) -> list[str]:
    """Return the activity of a transaction's step, and any transition, if the context names its activities."""
    slot = instance.context.step_slot
    if slot is None or not instance.context.element.get(fields.ACTIVITY).strip():
        return []
    step = transaction.after[slot]
    if step is transaction.before[slot] or not (activity := lexical.to_output(step.activity)):
        return []
    return [activity, *filter(None, [lexical.to_output(step.transition)])]


def _with_descendants(instance: Instance) -> list[Instance]:
    found = [instance]
    for member in found:
        found += member.children or ()
    return found
