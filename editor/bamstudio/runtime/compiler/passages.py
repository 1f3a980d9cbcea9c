"""This module writes the code that fills the activity log. For an engine without such a log, it writes nothing."""

from collections.abc import Iterable

from bamstudio.analysis.rules import watched_values
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.activity import Passage
from bamstudio.runtime.compiler.guards import ALWAYS, Guards, both
from bamstudio.runtime.compiler.linkage import Linkage
from bamstudio.runtime.compiler.source import SourceBuilder
from bamstudio.runtime.timers import Timer


class PassageWriter:
    """This class collects the passages of one occurrence with their conditions, and writes code that notes them."""

    def __init__(self, linkage: Linkage, source: SourceBuilder, guards: Guards) -> None:
        self._linkage, self._source, self._guards = linkage, source, guards
        self._log = linkage.activity
        self._tests: dict[Passage, dict[str, None]] = {}

    @property
    def is_on(self) -> bool:
        return self._log is not None

    def add(self, source: Element | None, target: Element, test: str = ALWAYS) -> None:
        """Collect a passage that happens if a test is true. The test must keep its result until `write`."""
        if self._log:
            self._tests.setdefault(Passage(source, target), {})[test] = None

    def add_effects(self, effects: Iterable[Element], test: str = ALWAYS) -> None:
        """Collect the passages to these effects from those of their causes that have happened."""
        for effect in effects if self._log else ():
            for cause in self._linkage.causes.causes[effect]:
                for has_happened in self._guards.tests_of(cause):
                    self.add(cause.owner, effect.owner, has_happened if test == ALWAYS else both(has_happened, test))

    def add_timers(self, timer: Timer) -> None:
        """Collect the passages to a trigger from those of its schedules and deadlines that are due now."""
        trigger, bind = timer.trigger, self._source.bind
        if self._log is None:
            return
        if len(timers := trigger.of_kind(*kinds.TIMERS)) == 1:
            self.add(timers[0], trigger)
            return
        for element, schedule in zip(trigger.of_kind(*kinds.SCHEDULES), timer.schedules, strict=True):
            self.add(
                element, trigger, f"{bind(schedule.next_after)}(now - {bind(MICROSECOND)}, instance.created) == now"
            )
        for deadline in self._linkage.deadlines.of(trigger):
            self.add(
                deadline.element, trigger, f"{bind(self._linkage.deadlines.is_running)}({bind(deadline)}, instance)"
            )

    def write(self) -> None:
        """Write code that notes the collected passages, with one entry for all that have the same condition."""
        if self._log is None:
            return
        by_test: dict[str, list[Passage]] = {}
        for passage, tests in self._tests.items():
            test = ALWAYS if ALWAYS in tests else " or ".join(f"({test})" for test in tests)
            by_test.setdefault(test, []).append(passage)
        self._tests = {}
        for test, passages in by_test.items():
            note = f"{self._source.bind(self._log.entries.extend)}(({self._log.site(passages)}, instance.number))"
            self._source.add(note if test == ALWAYS else f"if {test}: {note}")

    def write_raiser(self) -> None:
        """Write code that notes, on the alert that has just been emitted, which instance raised it."""
        if self._log or self._linkage.notes_raisers:
            self._source.add(f"{self._source.bind(self._linkage.emitted)}[-1].raised_by = instance.number")

    def write_watched(self, watcher: Element, test: str = ALWAYS) -> None:
        """Write code that notes, if a test is true, which of the values that a watcher reads have just been updated."""
        if log := self._log:
            sources = {value.owner for value in watched_values(watcher, self._linkage.analysis)} - {watcher}
            sites = {source: log.site([Passage(source, watcher)]) for source in sources}
            self._source.add(
                f"if {test}: {self._source.bind(log.note_if_updated)}({self._source.bind(sites)}, instance)"
            )
