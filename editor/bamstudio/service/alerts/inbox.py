"""This module gives each of an engine's alerts an entry in the inbox, and resolves those whose cause is over."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select

from bamstudio.events.event import Event
from bamstudio.expressions.lexical import to_output
from bamstudio.model.rule_kinds import AT_RISK_ALERT, CLEARED_ALERT
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Journal
from bamstudio.runtime.rules.timed_rules import OVERDUE, WARNED, TimedRule
from bamstudio.service.alerts import entries
from bamstudio.service.alerts.api import Act, AlertState, MuteRecord, Resolution
from bamstudio.service.alerts.entries import Entry
from bamstudio.service.alerts.kpi_triggers import KpiTrigger, kpi_triggers
from bamstudio.service.alerts.mutes import Mutes
from bamstudio.service.store.schema import ALERTS, INBOX, to_microseconds
from bamstudio.service.store.stored_events import event_of
from bamstudio.service.store.value_json import encode


class _Watch(NamedTuple):
    """A watch names the alert that describes the present stage of a rule's round."""

    alert: int
    stage: str


class Inbox:
    """The inbox follows an engine's transactions, and counts the stored alerts in each state.

    In memory it keeps only the alerts that can still resolve themselves: at most one for each rule of an active case,
    and for each alert on a KPI.
    """

    def __init__(self, engine: Engine, connection: Connection) -> None:
        self._engine, self._connection = engine, connection
        self.mutes = Mutes(connection)
        self._counts: Counter[str] = Counter()
        contexts = engine.population.contexts.values()
        self._rules = {element.path: rule for context in contexts for element, rule in context.rules.items()}
        self._watches: dict[Instance, dict[TimedRule, _Watch]] = {}
        self._kpi_triggers = kpi_triggers(engine)
        self._breaches: dict[int, KpiTrigger] = {}
        """This has the alerts whose KPI is still beyond its limit, by their numbers."""
        self._new: dict[int, Entry] = {}
        self._unwatched: dict[int, tuple[Resolution | None, int | None]] = {}
        """This has the stored alerts whose watch has ended since the last write, with their resolution and its time."""

    @property
    def counts(self) -> dict[str, int]:
        """Return the number of stored alerts in each state."""
        return {state.value: self._counts[state] for state in AlertState}

    def resume(self) -> None:
        """Load the counts, the mutes and the watches, once the engine has its instances."""
        counting = select(INBOX.c.state, func.count()).group_by(INBOX.c.state)
        self._counts = Counter(dict(self._connection.execute(counting).all()))
        self.mutes.resume()
        self._watches.clear()
        self._breaches.clear()
        watched = select(INBOX.c.id, INBOX.c.instance, INBOX.c.context, INBOX.c.rule, INBOX.c.type)
        rows = self._connection.execute(watched.where(INBOX.c.is_watched.is_not(None)))
        for number, instance, context_id, rule_id, type_name in rows:
            if trigger := self._kpi_triggers.get((context_id, type_name)):
                self._breaches[number] = trigger
                continue
            watch, case = _Watch(number, _stage_told_by(type_name)), self._engine.population.numbered(instance or 0)
            rules = case.context.rules.items() if case else ()
            rule = next((rule for element, rule in rules if element.id == rule_id), None)
            if case and isinstance(rule, TimedRule):
                self._watches.setdefault(case, {})[rule] = watch
            else:
                self._end_watch(watch)
        for case in list(self._watches):  # A change of the model may have closed rounds.
            self._check(case)

    def note(self, journal: Journal, first_number: int) -> None:
        """Take in the transaction that is being committed, whose alerts are numbered from `first_number`."""
        if self._breaches:
            self._check_breaches()
        for number, alert in enumerate(self._engine.emitting, first_number):
            self._add(number, alert)
        if watches := self._watches:
            for instance, _ in journal:
                if instance in watches:
                    self._check(instance)

    def write(self) -> list[Entry]:
        """Store what has changed since the last write, and return the entries of the new alerts, in their order."""
        self._check_breaches()
        new, self._new = list(self._new.values()), {}
        entries.store(self._connection, new, replacing=False)
        self._counts.update(entry.state for entry in new)
        for mute in {entry.mute for entry in new if entry.mute} & self.mutes.active.keys():
            self.mutes.save(self.mutes.active[mute])
        for entry in self.changing(self._unwatched):
            entry.is_watched, (resolution, time) = None, self._unwatched[entry.id]
            if resolution:
                entry.resolve(resolution, time)
        self._unwatched.clear()
        return new

    def changing(self, numbers: Iterable[int]) -> Iterator[Entry]:
        """Yield the stored entries with these numbers, and store and count what the caller does to them."""
        for chunk in entries.load(self._connection, numbers):
            self._counts.subtract(entry.state for entry in chunk)
            yield from chunk
            self._counts.update(entry.state for entry in chunk)
            entries.store(self._connection, chunk, replacing=True)

    def delete(self, condition: ColumnElement[bool]) -> int:
        """Delete the alerts whose entries meet a condition on the inbox's table, and return how many there were."""
        counting = select(INBOX.c.state, func.count()).where(condition).group_by(INBOX.c.state)
        deleted = dict(self._connection.execute(counting).all())
        self._counts.subtract(deleted)
        self._connection.execute(delete(ALERTS).where(ALERTS.c.id.in_(select(INBOX.c.id).where(condition))))
        self._connection.execute(delete(INBOX).where(condition))
        return sum(deleted.values())

    def end_mute(self, mute: MuteRecord, act: Act) -> None:
        """End a mute, and open the alerts that it has muted and that are still true, unless another mute has them."""
        self.mutes.end(mute, act)
        is_muted = (INBOX.c.mute == mute.id) & (INBOX.c.resolution == Resolution.MUTED.value)
        still_true = select(INBOX.c.id, ALERTS.c.body).join(ALERTS, ALERTS.c.id == INBOX.c.id)
        bodies = dict(self._connection.execute(still_true.where(INBOX.c.is_watched.is_not(None), is_muted)).all())
        for entry in self.changing(bodies):
            case = self._engine.population.numbered(entry.instance or 0)
            if other := self.mutes.matching(event_of(bodies[entry.id], 0), entry.rule, case, self._engine.now):
                entry.mute = other.id
            else:
                entry.reopen()

    def end_due_mutes(self) -> bool:
        """End the mutes whose time is over, and tell whether there were any."""
        due = [mute for mute in self.mutes.active.values() if mute.until <= datetime.now(UTC)]
        for mute in due:
            self.end_mute(mute, Act(None, mute.until))
        return bool(due)

    def _add(self, number: int, alert: Event) -> None:
        engine, rule = self._engine, self._rules.get(alert.file)
        entry = self._new[number] = Entry(number, anchor=to_microseconds(alert.time), type=alert.type)
        if case := engine.population.numbered(alert.raised_by):
            entry.context, entry.key = case.context.id, encode(list(map(to_output, case.key))).decode()
            entry.instance = case.number if case.context.element in engine.population.contexts else None
        if rule:
            entry.rule = rule.element.id
        if case and isinstance(rule, TimedRule):
            self._follow_round(entry, case, rule)
        elif (trigger := self._kpi_triggers.get((entry.context, entry.type))) and trigger.holds:
            entry.is_watched, self._breaches[number] = 1, trigger
        if self.mutes.active and (mute := self.mutes.matching(alert, entry.rule, case, engine.now)):
            entry.mute, mute.muted = mute.id, mute.muted + 1
            entry.resolve(Resolution.MUTED, None)

    def _follow_round(self, entry: Entry, case: Instance, rule: TimedRule) -> None:
        """Resolve the alert that a timed rule's new one outdates, and watch the new one in its place."""
        watches, is_cleared = self._watches.setdefault(case, {}), entry.type == CLEARED_ALERT
        if earlier := watches.pop(rule, None):
            self._end_watch(earlier, Resolution.CLEARED if is_cleared else Resolution.VIOLATED)
        if is_cleared:
            entry.resolve(Resolution.NOTICE, None)
        else:
            entry.anchor, entry.is_watched = to_microseconds(case.values[rule.opened]), 1
            watches[rule] = _Watch(entry.id, _stage_told_by(entry.type))

    def _check(self, case: Instance) -> None:
        """End the watches of a case whose rounds have moved on without an alert."""
        watches = self._watches[case]
        for rule, watch in list(watches.items()):
            if not case.is_active or case.values[rule.stage] != watch.stage:
                self._end_watch(watches.pop(rule))
        if not watches:
            del self._watches[case]

    def _check_breaches(self) -> None:
        """Resolve the alerts whose KPI has come back. A test that finds it back makes no transaction of its own."""
        emitting = self._engine.emitting
        for number, trigger in list(self._breaches.items()):
            fires_again = (
                alert.raised_by == trigger.instance.number
                and self._kpi_triggers.get((trigger.instance.context.id, alert.type)) == trigger
                for alert in emitting
            )
            if not trigger.holds or any(fires_again):
                del self._breaches[number]
                self._end_watch(_Watch(number, OVERDUE), Resolution.CLEARED)

    def _end_watch(self, watch: _Watch, resolution: Resolution | None = None) -> None:
        """Stop watching an alert. A violation that has not cleared is left for people to resolve."""
        if resolution is None and watch.stage == WARNED:
            resolution = Resolution.NO_LONGER_AT_RISK
        time = to_microseconds(self._engine.clock)
        if (entry := self._new.get(watch.alert)) is None:
            self._unwatched[watch.alert] = resolution, time
            return
        entry.is_watched = None
        if resolution:
            entry.resolve(resolution, time)


def _stage_told_by(type_name: str | None) -> str:
    return WARNED if type_name == AT_RISK_ALERT else OVERDUE
