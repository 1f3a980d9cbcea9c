"""This module tells the story of a rule that is violated by something that happens."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from bamstudio.analysis.rules import limit_of
from bamstudio.errors import counted
from bamstudio.model import rule_kinds
from bamstudio.runtime.rules.event_rules import AtMost, OrderRule
from bamstudio.simulator.snapshot import TraceLine
from bamstudio.simulator.stories.episodes import Change, Happening, is_violated
from bamstudio.simulator.stories.story import Story

_MOST_TOLD = 10


class EventStory(Story):
    """This story tells each violation of a requirement, a prohibition or an at-most rule, with what came before it."""

    def _title(self, position: int) -> str:
        if not is_violated(self._episodes[position]):
            return "Since the last violation"
        return f"Violation {position + 1:,} of {self._instance.values[self._rule.violations]:,}"

    def _episode(self, position: int) -> Iterator[TraceLine]:
        last = self._episodes[position][-1]
        so_far = (happening for episode in self._episodes[position::-1] for happening in reversed(episode))
        if isinstance(self._rule, AtMost):
            yield from self._counted(self._rule, last, so_far)
        else:
            assert isinstance(self._rule, OrderRule)
            yield from self._ordered(self._rule, last, so_far)
        if last.change is Change.VIOLATED and limit_of(self._element, self._causes.analysis):
            yield self._limit_line(last.transaction, "The limit was")

    def _ordered(self, rule: OrderRule, last: Happening, newest_first: Iterator[Happening]) -> Iterator[TraceLine]:
        on, after = self._roles(rule_kinds.ON), self._roles(rule_kinds.AFTER)
        earlier = next((happening for happening in newest_first if happening.change is Change.NOTED), None)
        if earlier:
            yield self._line(earlier, f"the latest {after} came", self._cause(earlier.transaction))
        if last.change is not Change.VIOLATED:
            return
        is_required = self._element.kind is rule_kinds.REQUIRES
        if earlier is None:
            text = f"{on} came with no {after} before it" if is_required else f"{on} came"
        else:
            gap = self._between(self._time(earlier.transaction), self._time(last.transaction))
            text = f"{on} came {gap} after {after}" + ", which is too long" * is_required
        yield self._line(last, f"violated, as {text}", self._cause(last.transaction))

    def _counted(self, rule: AtMost, last: Happening, newest_first: Iterator[Happening]) -> Iterator[TraceLine]:
        _, _, before, after = last.transaction
        on, is_violation = self._roles(rule_kinds.ON), last.change is Change.VIOLATED
        count, within = after[rule.seen], ""
        if after[rule.limit] is not None:
            # The rule keeps the latest times, which late events make differ from those of the latest deliveries.
            at = self._time(last.transaction)
            times = rule.closest(before[rule.times], at) if is_violation else after[rule.times][-rule.allowed :]
            count, within = len(times), f" within {self._between(min(times), max(times))}"
            newest_first = (
                happening for happening in newest_first if times[0] <= self._time(happening.transaction) <= times[-1]
            )
        told = list(islice(newest_first, min(count, _MOST_TOLD)))[::-1]
        if count > len(told):
            yield TraceLine(f"{on} counted {counted(count - len(told), 'time')} before these")
        for _, transaction in told[: len(told) - is_violation]:
            yield self._line(Happening(Change.NOTED, transaction), f"{on} counted", self._cause(transaction))
        if is_violation:
            text = f"violated, as {on} came {counted(count, 'time')}{within}"
            yield self._line(last, text, self._cause(last.transaction))

    def _outlook(self) -> Iterator[TraceLine]:
        if not self._instance.values[self._rule.violations]:
            on, after = self._roles(rule_kinds.ON), self._roles(rule_kinds.AFTER)
            if self._episodes:
                yield self._note(f"No {on} has violated it")
            elif self._element.kind is rule_kinds.FORBIDS and after:
                yield self._note(f"No {after} has come, so {on} is allowed")
            else:
                yield self._note(f"No {on} has come")

    def _between(self, start: datetime, end: datetime) -> str:
        calendar = self._rule.calendar
        return self._span(
            max(calendar.position(end) - calendar.position(start) if calendar else end - start, timedelta())
        )
