"""This module tracks what each instance of a context contributes to some totals."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from itertools import chain
from typing import Any

from bamstudio.model.elements import Element
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.runtime.aggregation.running_stopwatches import RunningStopwatches, ValueTest
from bamstudio.runtime.instances import Context, Instance

Reading = Callable[[Instance, datetime], Any]
"""A reading is a function that returns one value of an instance at a time."""
Selected = frozenset[Instance] | None
"""These are the instances of one context that may count, or None for all of them."""
Selector = Callable[[Context], Selected]
"""A selector is a function that returns the selected instances of any context."""


def select_all(_context: Context) -> Selected:
    return None


class ContributionTracker:
    """A tracker remembers the entry that each instance contributes to some totals, and replaces it when it changes.

    That happens only when the totals are wanted. A rollback touches its instances again, and needs nothing more.
    """

    def __init__(
        self,
        context: Context,
        entry_of: Reading,
        update_totals: Callable[[Sequence[Any], int], None],
        measured: Iterable[Element],
        tests: Sequence[ValueTest],
        is_volatile: bool = False,
    ) -> None:
        """Start to watch the instances of a context.

        `entry_of` gives None for an instance that does not count, and `update_totals` gets entries with a sign. An
        entry holds the `measured` values as `measuring` reads them. The `tests` decide whether there is one, and in
        which group. A volatile entry can change although its instance is not touched and none of its stopwatches runs.
        """
        self._entries: dict[Instance, Any] = {}
        """This has the entries of unselected instances too, so that a change of selection reads no instance."""
        self._context = context
        self._entry_of = entry_of
        self._update_totals = update_totals
        self._is_volatile = is_volatile
        self._running = [
            RunningStopwatches(context.stopwatches[value], {test.threshold for test in tests if test.value is value})
            for value in {*measured, *(test.value for test in tests)} & context.stopwatches.keys()
        ]
        self._can_enter_by_waiting = any(test.value in context.stopwatches for test in tests)
        self.now = BEFORE_TIME
        self._selected: Selected = None
        self._touched = context.watch()

    @property
    def entries(self) -> dict[Instance, Any]:
        """Return the entries that were in the totals at the last refresh. They must not be changed."""
        entries, selected = self._entries, self._selected
        return entries if selected is None else {instance: entries[instance] for instance in entries.keys() & selected}

    def start_from(self, twin: "ContributionTracker") -> None:
        """Copy the entries of a tracker that reads the same, so that the first refresh need not read them."""
        if not self._running:
            self._entries, self._selected = twin._entries.copy(), frozenset()
            self._touched.clear()
            self._touched |= twin._touched

    def close(self) -> None:
        self._context.unwatch(self._touched)

    def refresh(self, now: datetime, selected: Selected = None) -> None:
        """Bring the totals up to date as of `now`, counting only the selected instances."""
        if selected is not self._selected:
            self._select(selected)
        touched = self._changed()
        affected = self._affected_by_clock(now, touched) if self._running and now != self.now else ()
        self.now = now
        entries, entry_of = self._entries, self._entry_of
        leaving, entering = [], []
        # In order of creation, instances lie close together in memory.
        is_first = (
            not entries and len(touched) == len(self._context.instances) and touched.issuperset(self._context.instances)
        )
        for instance in self._context.instances if is_first else chain(touched, affected):
            old = entries.get(instance)
            new = entry_of(instance, now) if instance.exists else None
            if new == old:
                continue
            counts = selected is None or instance in selected
            if counts and old is not None:
                leaving.append(old)
            if new is None:
                del entries[instance]
            else:
                entries[instance] = new
                if counts:
                    entering.append(new)
        for running in self._running:
            running.forget(touched)
            running.track(touched if self._can_enter_by_waiting else filter(entries.__contains__, touched), now)
        touched.clear()
        self._change_totals(leaving, entering)

    def _select(self, selected: Selected) -> None:
        entries = self._entries
        old, new = (entries.keys() if own is None else entries.keys() & own for own in (self._selected, selected))
        self._selected = selected
        self._change_totals(list(map(entries.__getitem__, old - new)), list(map(entries.__getitem__, new - old)))

    def _change_totals(self, leaving: list[Any], entering: list[Any]) -> None:
        for changed, sign in ((leaving, -1), (entering, 1)):
            if changed:
                self._update_totals(changed, sign)

    def _changed(self) -> set[Instance]:
        self._context.notify_watchers()
        if self._is_volatile:
            self._touched.update(self._context.instances)
        return self._touched

    def _affected_by_clock(self, now: datetime, touched: set[Instance]) -> set[Instance]:
        """Return the untouched instances whose entries the move of the clock may have changed."""
        affected = {instance for running in self._running for instance in running.affected(self.now, now)}
        if now < self.now:  # The recorded offsets of their stopwatches may not hold at an earlier time.
            touched |= affected
        return affected - touched


def reading_of(context: Context, member: Element) -> Reading:
    """Return a function that reads one of the context's own values, at a fraction of the cost of `Instance.read`."""
    if stopwatch := context.stopwatches.get(member):
        read = stopwatch.read
        return lambda instance, now: read(instance.values, now)
    slot = context.slots[member]
    return lambda instance, _now: instance.values[slot]
