"""This module gives each alert a key that is the same whenever that alert is worked out, as after a restore.

The key is made of the alert's content and its cause. It leaves out the alert's own time, which is that of the clock
and so differs for an event that comes late.
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from itertools import islice
from typing import Any

from sqlalchemy import Connection, select

from bamstudio.connectivity.bindings import outbound_bindings
from bamstudio.events.event import Event
from bamstudio.events.fields import envelope_id
from bamstudio.runtime.deadlines import Deadline
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.population import Journal
from bamstudio.runtime.rules.timed_rules import TimedRule
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import internal_table
from bamstudio.service.store.value_json import encode

ALERT_REPEATS = internal_table("alert_repeats", "digest", "digest alerts")
"""This table counts the alerts with each content and cause, so that equal ones get different keys."""
_DIGESTS_PER_QUERY = 500


class AlertKeys:
    """This class notes what causes each of an engine's alerts, and makes their keys when they are stored."""

    def __init__(self, engine: Engine, connection: Connection) -> None:
        self._engine, self._connection = engine, connection
        self._is_needed = bool(outbound_bindings(engine.project))
        self._cause: Any = None
        self._causes: dict[int, Any] = {}
        """This maps the `id` of each alert that is not stored yet to its cause."""

    def note(self, journal: Journal) -> None:
        """Note the cause of the alerts of the transaction that is being committed."""
        engine, event = self._engine, self._engine.cause
        if not (self._is_needed and engine.emitting):
            return
        if event is None:
            self._cause = self._timer(journal)
        elif event.file not in engine.program.feeds_back:  # One that is fed back has the cause of what emitted it.
            self._cause = envelope_id(event.extra) or event.time, event.type, event.data, event.xml
        self._causes |= dict.fromkeys(map(id, engine.emitting), self._cause)

    def take(self, alerts: Sequence[Event]) -> list[str]:
        """Return the keys of new alerts, and count the alerts in the store. Without bindings, the keys are blank."""
        if not self._is_needed:
            return [""] * len(alerts)
        digests = [
            sha256(encode([self._causes.pop(id(alert), alert.time), alert.type, alert.data, alert.extra])).digest()
            for alert in alerts
        ]
        numbers = [int.from_bytes(digest[:8], signed=True) for digest in digests]
        counts, keys = self._stored_counts(numbers), []
        for digest, number in zip(digests, numbers, strict=True):
            counts[number] += 1
            keys.append(f"{digest.hex()}/{counts[number]}")
        put_rows(self._connection, ALERT_REPEATS, list(counts.items()), replacing=True)
        return keys

    def _stored_counts(self, numbers: list[int]) -> Counter[int]:
        counts: Counter[int] = Counter()
        remaining = iter(set(numbers))
        while chunk := list(islice(remaining, _DIGESTS_PER_QUERY)):
            found = self._connection.execute(select(ALERT_REPEATS).where(ALERT_REPEATS.c.digest.in_(chunk)))
            counts.update({row.digest: row.alerts for row in found})
        return counts

    def _timer(self, journal: Journal) -> Any:
        """Describe the running timer by its instance and by what set it."""
        engine = self._engine
        trigger, entry = engine.timers.running_trigger(), engine.agenda.running
        if trigger is None or entry is None:
            return engine.clock
        instance, deadlines = entry.subject, engine.deadlines.of(trigger)
        if not deadlines or deadlines[0].timer.schedules:
            return instance.key, engine.clock
        earlier = (values for touched, values in journal if touched is instance and isinstance(values, list))
        values = next(earlier, instance.values)
        return instance.key, [self._setting(deadline, values) for deadline in deadlines]

    def _setting(self, deadline: Deadline, values: list[Any]) -> Any:
        """Return what fixes a deadline in time, even if it was already past when it was set."""
        if isinstance(rule := deadline.context.rules.get(deadline.element), TimedRule):
            return values[rule.opened]
        watched = self._engine.project.analysis.target(deadline.element)
        offset = deadline.context.stopwatches[watched].offset(values, self._engine.now) if watched else None
        return values[deadline.due] if offset is None else offset
