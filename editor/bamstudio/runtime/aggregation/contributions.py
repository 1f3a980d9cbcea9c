"""What each instance of a context contributes to some totals."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from itertools import chain
from operator import attrgetter
from typing import Any

from bamstudio.model.elements import Element
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.runtime.aggregation.running_stopwatches import Running, Test
from bamstudio.runtime.instances import Context, Instance

Reading = Callable[[Instance, datetime], Any]


class ContributionTracker:
    """When an instance has been touched, its old entry leaves the totals and a new one enters them.

    That happens only when the totals are wanted. Undoing a transaction touches its instances again, and needs no more.
    """

    def __init__(
        self,
        context: Context,
        entry_of: Reading,
        post: Callable[[Sequence[Any], int], None],
        measured: Iterable[Element],
        tests: Sequence[Test],
        is_volatile: bool = False,
    ) -> None:
        """`entry_of` gives None for an instance that does not count, and `post` gets entries with a sign.

        An entry holds the `measured` values as `measuring` reads them. The `tests` decide whether there is
        one, and in which group. A volatile entry can change although its instance is not touched and none of its
        stopwatches runs.
        """
        self.entries: dict[Instance, Any] = {}
        self._context = context
        self._entry_of = entry_of
        self._post = post
        self._is_volatile = is_volatile
        self._running = [
            Running(context.stopwatches[value], {each.threshold for each in tests if each.value is value})
            for value in {*measured, *(each.value for each in tests)} & context.stopwatches.keys()
        ]
        self._can_enter_by_waiting = any(each.value in context.stopwatches for each in tests)
        self.now = self._created_after = BEFORE_TIME
        self._touched = context.watch()

    def close(self) -> None:
        self._context.unwatch(self._touched)

    def restart(self, post: Callable[[Sequence[Any], int], None]) -> None:
        """With other totals, which all instances enter at the next refresh."""
        self._post = post
        self.entries.clear()
        self._touched.update(self._context.instances)

    def refresh(self, now: datetime, created_after: datetime = BEFORE_TIME) -> None:
        touched = self._changed(created_after)
        overtaken = self._overtaken(now, touched) if self._running and now != self.now else ()
        self.now = now
        entries, entry_of = self.entries, self._entry_of
        leaving, entering = [], []
        for instance in chain(touched, overtaken):
            old = entries.get(instance)
            new = entry_of(instance, now) if instance.exists and instance.created > created_after else None
            if new == old:
                continue
            if old is not None:
                leaving.append(old)
            if new is None:
                del entries[instance]
            else:
                entries[instance] = new
                entering.append(new)
        for running in self._running:
            running.forget(touched)
            running.note(touched if self._can_enter_by_waiting else filter(entries.__contains__, touched), now)
        touched.clear()
        for changed, sign in ((leaving, -1), (entering, 1)):
            if changed:
                self._post(changed, sign)

    def _changed(self, created_after: datetime) -> set[Instance]:
        touched, instances = self._touched, self._context.instances
        self._context.tell_watchers()
        if self._is_volatile:
            touched.update(instances)
        elif created_after != self._created_after:
            bounds = (created_after, self._created_after)
            first, last = sorted(bisect_right(instances, each, key=attrgetter("created")) for each in bounds)
            touched.update(instances[first:last])
        self._created_after = created_after
        return touched

    def _overtaken(self, now: datetime, touched: set[Instance]) -> set[Instance]:
        """The others whose entries the move of the clock may have changed."""
        affected = {instance for each in self._running for instance in each.affected(self.now, now)}
        if now < self.now:  # What is known of their stopwatches may not hold so early.
            touched |= affected
        return affected - touched


def reading_of(context: Context, member: Element) -> Reading:
    """`Instance.read` for one of the context's own values, at a fraction of its cost."""
    if stopwatch := context.stopwatches.get(member):
        read = stopwatch.read
        return lambda instance, now: read(instance.values, now)
    slot = context.slots[member]
    return lambda instance, _now: instance.values[slot]
