"""This module reads an instance's life into tracks. As the run goes on, it reads only what is new."""

from collections.abc import Iterator
from datetime import datetime
from itertools import compress
from operator import itemgetter, ne

from bamstudio.model import kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.timed_rules import TimedRule
from bamstudio.simulator.followed import reference_to
from bamstudio.simulator.lanes.limit_tracks import DeadlineTrack
from bamstudio.simulator.lanes.occurrences import Occurrences
from bamstudio.simulator.lanes.rule_tracks import EventRuleTrack, TimedRuleTrack
from bamstudio.simulator.lanes.track import Latest, Track
from bamstudio.simulator.lanes.value_tracks import SlotTrack, StopwatchTrack, ValueTrack
from bamstudio.simulator.run import Run
from bamstudio.simulator.value_history import Transaction


class Life:
    """A life has the tracks of one instance up to the end of a run. The engine must be there while it is read."""

    def __init__(self, run: Run, instance: Instance) -> None:
        self._run = run
        self.instance = reference_to(instance)
        self.parent = reference_to(instance.parent) if instance.parent else None
        self.context: Element = instance.context.element
        self.created = instance.created
        self.latest = Latest([], instance.created, None)
        self.closed: datetime | None = None
        """This is when the case was closed, if it is and its context says when."""
        self.occurrences = Occurrences(run)
        self._slot_tracks: list[SlotTrack] = []
        self._count = 0
        """This is the number of transactions that have been read."""

    @property
    def tracks(self) -> Iterator[Track]:
        """Yield all tracks but those of descendants."""
        for track in self._slot_tracks:
            yield track
            if isinstance(track, TimedRuleTrack):
                yield track.limits
        yield from self.occurrences.tracks

    def read(self, instance: Instance) -> None:
        timeline, values = self._run.timeline, instance.values.copy()
        transactions = list(timeline.history.transactions(instance, timeline.position, self._count))
        if transactions:
            transactions[-1] = transactions[-1]._replace(after=values)  # The engine goes on changing its own list.
        if not self._count:
            self._slot_tracks = list(self._new_tracks(instance, transactions[0]))
        states = [transaction.before for transaction in transactions] + [values]
        for track in self._slot_tracks:
            own = list(map(itemgetter(*track.slots), states))
            for transaction in compress(transactions, map(ne, own, own[1:])):
                track.take(transaction)
        self.occurrences.read(instance, transactions, timeline.history.places_of(instance, self._count))
        self._count += len(transactions)
        ending = timeline.history.moments_of(instance.number)[-1] if instance.ended else None
        self.closed = instance.closed_at(self._run.clock) if instance.context.closed_at else None
        self.latest = Latest(values, instance.ended or self._run.clock, ending)

    def _new_tracks(self, instance: Instance, creation: Transaction) -> Iterator[SlotTrack]:
        run, context = self._run, instance.context
        for rule in context.rules.values():
            yield TimedRuleTrack(run, rule) if isinstance(rule, TimedRule) else EventRuleTrack(run, rule)
        for deadline in run.engine.deadlines.of(context.element):
            if deadline.element.kind in kinds.DEADLINES:
                yield DeadlineTrack(run, deadline)
        for member in context.columns.shown[len(context.key_columns) :]:
            if member.kind is kinds.STOPWATCH:
                yield StopwatchTrack(run, context, member)
            elif not isinstance(member, RuleValue):
                yield ValueTrack(run, context, member, creation)
