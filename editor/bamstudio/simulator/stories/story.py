"""This module has what the stories of all rules share. Each of their lines leads to its event or its element."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from copy import copy
from datetime import datetime, timedelta
from itertools import islice

from bamstudio.analysis.reads import ParameterRead, ValueRead, values_read
from bamstudio.analysis.rules import limit_of
from bamstudio.errors import shortened
from bamstudio.events.display import readable_fields
from bamstudio.expressions.errors import ExpressionError
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.terms import Choice, Term
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.replay.inputs import End
from bamstudio.runtime.inspection import Inspection
from bamstudio.runtime.instances import Instance
from bamstudio.sentences.durations import exact_duration
from bamstudio.sentences.rule_roles import roles_text
from bamstudio.sentences.rules import demand_text
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import TraceLine, WhyRule, WhyValue
from bamstudio.simulator.stories.episodes import Change, Happening, episodes, is_violated, time_of
from bamstudio.simulator.trace_text import shown
from bamstudio.simulator.value_history import Transaction

_MOST_CHARACTERS = 70
"""An event is shown by the beginning of its fields. The line leads to all of them."""


class Story(ABC):
    """A story tells one or two episodes of a rule, and links to the others. An episode is a round or a violation."""

    def __init__(self, run: Run, instance: Instance, element: Element) -> None:
        self._run, self._instance, self._element = run, instance, element
        self._rule = instance.context.rules[element]
        self._causes = run.project.causes
        self._episodes = episodes(self._rule, instance, run.timeline)
        self._day = ""

    def lines(self, question: WhyRule) -> Iterator[TraceLine]:
        element, verdict = self._element, self._instance.values[self._rule.verdict]
        title = f"{element.name} {f'is {verdict}' if verdict else 'has not begun'} for {self._instance.label}"
        yield TraceLine(title, "", element.address, is_heading=True)
        yield TraceLine(f"It {demand_text(element, self._causes)}", "", element.address)
        told, count = self._chosen(question), len(self._episodes)
        for position in told:
            self._day = ""
            if count > 1:
                yield TraceLine(self._title(position), is_heading=True)
            yield from self._episode(position)
        if not told or told[-1] == count - 1:
            yield from self._outlook()
        neighbours = {"Earlier": told[0] - 1, "Later": told[0] + 1} if told else {}
        for word, position in neighbours.items():
            if 0 <= position < count and position not in told:
                other = WhyRule(question.instance, question.rule, position)
                yield TraceLine(f"{word}: {self._title(position)}", question=other)

    def _chosen(self, question: WhyRule) -> list[int]:
        """Return the positions of the episodes to tell. The verdict needs the latest violated one, and the last."""
        positions = range(len(self._episodes))
        if question.episode is not None and question.episode in positions:
            return [question.episode]
        if (moment := question.moment) is not None:
            begun = [at for at in positions if self._episodes[at][0].transaction.moment <= moment]
            return [at for at in begun if self._episodes[at][-1].transaction.moment >= moment][:1] or begun[-1:]
        violated = (at for at in reversed(positions) if is_violated(self._episodes[at]))
        return sorted({*islice(violated, 1), *positions[-1:]})

    @abstractmethod
    def _title(self, position: int) -> str: ...

    @abstractmethod
    def _episode(self, position: int) -> Iterator[TraceLine]: ...

    @abstractmethod
    def _outlook(self) -> Iterator[TraceLine]:
        """Yield the lines that say how the rule stands now."""

    def _line(self, happening: Happening, text: str, detail: str = "", time: datetime | None = None) -> TraceLine:
        """Return a line that begins with its time, and that leads to the steps of its moment."""
        transaction = happening.transaction
        text = f"{self._when(time or self._time(transaction))}: {text}"
        return TraceLine(text, detail, self._element.address, moment=transaction.moment, change=happening.change)

    def _when(self, time: datetime) -> str:
        """Return the time with which a line begins. Its day is left out if the line before had the same."""
        day, _, time_of_day = self._shown(time).partition(" ")
        is_new, self._day = day != self._day, day
        return f"{day} {time_of_day}" if is_new else time_of_day

    def _note(self, text: str, detail: str = "") -> TraceLine:
        return TraceLine(text, detail, self._element.address)

    def _limit_line(self, transaction: Transaction, opening: str) -> TraceLine:
        """Return the line that gives a limit, and the parameter or the values that it came from."""
        limit, term = transaction.after[self._rule.limit], limit_of(self._element, self._causes.analysis)
        then = self._as_of(transaction)
        while isinstance(term, Choice) and (holds := self._holds(term.test, then, transaction)) is not None:
            term = term.then if holds else term.otherwise
        parameters = [part.element for part in term.walk() if isinstance(part, ParameterRead)] if term else []
        source = term.element if isinstance(term, ValueRead) else next(iter(parameters), None)
        origin = f", from {'the parameter ' * bool(parameters)}{source.name}" if source else ""
        line = TraceLine(f"{opening} {'none' if limit is None else self._limit_text(limit)}{origin}")
        read = values_read(limit_of(self._element, self._causes.analysis))
        holders = ((value, self._instance.holder_of(value)) for value in read)
        questions = (
            WhyValue(holder.number, value.id, (transaction.moment + 1, 0)) for value, holder in holders if holder
        )
        return line._replace(
            detail=self._values(read, transaction),
            address=(source or self._element).address,
            question=next(questions, None),
            change=Change.LIMITED,
        )

    def _holds(self, test: Term, then: Instance, transaction: Transaction) -> bool | None:
        try:
            inspection = Inspection(self._run.engine, then.context.element, test)
            return bool(inspection.value(then, self._time(transaction)))
        except ExpressionError:
            return None

    def _as_of(self, transaction: Transaction) -> Instance:
        """Return a copy of the instance and of its ancestors, with the values that they had after a transaction."""
        timeline, then = self._run.timeline, copy(self._instance)
        then.values, child = transaction.after, then
        while parent := child.parent:
            child.parent = copy(parent)
            child = child.parent
            child.values = timeline.history.after(parent, transaction.moment, timeline.position)
        return then

    def _values(self, members: list[Element], transaction: Transaction) -> str:
        then, at = self._as_of(transaction), self._time(transaction)
        return ", ".join(f"{member.name} = {self._shown(then.shown(member, at))}" for member in members)

    def _cause(self, transaction: Transaction) -> str:
        if event := transaction.event:
            content = shortened(readable_fields(localized(event.data, self._element.model_zone)), _MOST_CHARACTERS)
            return f"{event.type or 'An event'}{content and f' ({content})'}"
        return "Ended by hand" if isinstance(self._run.timeline.moments[transaction.moment].action, End) else ""

    def _has_ended(self, transaction: Transaction) -> bool:
        return transaction.after is self._instance.values and not self._instance.is_active

    def _roles(self, kind: Kind) -> str:
        return roles_text(self._element, kind, self._causes)

    def _time(self, transaction: Transaction) -> datetime:
        return time_of(transaction, self._run.timeline)

    def _limit_text(self, limit: timedelta) -> str:
        return exact_duration(limit, self._rule.calendar)

    def _span(self, duration: timedelta) -> str:
        """Return counted time in words, without the microsecond by which a limit is exceeded."""
        return self._limit_text(duration - duration % timedelta(milliseconds=1))

    def _shown(self, value: object) -> str:
        return shown(value, self._element.model_zone)
