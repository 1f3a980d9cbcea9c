"""These functions give pages the figures and the lists of all the cases of a service, under any filter.

Each returns within about half a second. So an `Answer` may be missing or a little old, and its `notes` say so. They
raise `InputError` for a filter that does not fit the model, and `UnavailableError` if the store cannot be read.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

from bamstudio.explore.filters import CaseFilter
from bamstudio.explore.queries import Query
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.service.cases.live_figures import LiveFigures
from bamstudio.service.cases.mirror_process import MirrorProcess
from bamstudio.service.cases.questions import Answer, Board, Question, Value
from bamstudio.service.cases.sharing import Budget, Need, SharedAnswers
from bamstudio.service.writer import UnavailableError, Writer

_PATIENCE_SECONDS = 0.5
_LONGEST_SECONDS = 15
"""The window waits for 20 seconds."""
_FEW_EVENTS = 20_000
"""A service that has had no more events than this counts quickly, so its answers are always waited for."""
_OF_WRITER, _OF_MIRROR = Budget(0.02, 30), Budget(0.5, 10)


@dataclass
class _Answers:
    """These are the answers of one service: those of its own engine, and those of the mirror of its store."""

    live: SharedAnswers
    mirrored: SharedAnswers
    changes: int = 0


_answers: dict[Writer, _Answers] = {}
_lock = threading.Lock()


def figures(
    writer: Writer, gadgets: Sequence[Gadget], case_filter: CaseFilter, must_be_current: bool = False
) -> Answer[Board]:
    """Return a figure for each gadget, of the cases that a filter leaves. Current ones can take a long wait."""
    answers, need = _answers_of(writer), _need(writer, must_be_current)
    queries = tuple(gadget for gadget in gadgets if gadget.query)
    of_live = need._replace(version=object()) if queries else need  # What a query reads can change without an event.
    if not case_filter.conditions:
        return answers.live.get(Question(case_filter, tuple(gadgets)), of_live)
    answer: Answer[Board] = answers.mirrored.get(Question(case_filter, tuple(gadgets)), need)
    if not (answer.value and queries):
        return answer
    of_store: Answer[Board] = answers.live.get(
        Question(CaseFilter(), queries), of_live._replace(patience=need.patience / 2)
    )
    if not of_store.value:
        return Answer()
    found = dict(zip(queries, of_store.value.figures, strict=True))
    merged = [
        found[gadget]._replace(covers="the filter does not reach a query", is_beyond_filter=True)
        if gadget.query
        else own
        for gadget, own in zip(gadgets, answer.value.figures, strict=True)
    ]
    board, age = answer.value._replace(figures=merged), max(answer.age, of_store.age)
    return Answer(board, answer.count, answer.total, answer.clock, answer.limits, is_counting=False, age=age)


def ask(writer: Writer, case_filter: CaseFilter, query: Query[Value]) -> Answer[Value]:
    """Return the answer to any query of Explore but those about causes, for the cases that a filter leaves.

    `CasePage(Listing(search, column, is_descending), number)` gives a sorted page of the cases that a search finds.
    `ValueChoices`, `PathChoices` and `FoundConditions` give what a filter can choose, with counts.
    """
    return _answers_of(writer).mirrored.get(Question(case_filter, query), _need(writer))


def present_figures(writer: Writer, gadgets: Sequence[Gadget]) -> Board:
    """Return the figures of all cases as they are now. After a long wait, some may say that they are still counting."""
    need = _need(writer, must_be_current=True)
    answer: Answer[Board] = _answers_of(writer).live.get(Question(CaseFilter(), tuple(gadgets)), need)
    if not answer.value or answer.age:
        raise UnavailableError("The service is too busy to count its figures. Try again.")
    return answer.value


def outdate(writer: Writer) -> None:
    """Have all answers worked out again, since the store has changed without an event."""
    _answers_of(writer).changes += 1


def forget(writer: Writer) -> None:
    """Drop all that is remembered of a case that has just been erased from the store."""
    answers = _answers_of(writer)
    answers.live.forget()
    answers.mirrored.forget()


def _answers_of(writer: Writer) -> _Answers:
    with _lock:
        if writer not in _answers:
            live, mirrored = LiveFigures(writer), MirrorProcess(writer)
            _answers[writer] = _Answers(
                SharedAnswers(live, _OF_WRITER, writer.stopping), SharedAnswers(mirrored, _OF_MIRROR, writer.stopping)
            )
        return _answers[writer]


def _need(writer: Writer, must_be_current: bool = False) -> Need:
    writer.require_open()
    statistics, changes = writer.status.statistics, _answers_of(writer).changes
    events = sum(statistics["events"].values())
    version = events, changes, *(statistics[name] for name in ("clock", "active_instances", "alerts", "resubmitted"))
    waits = must_be_current or events <= _FEW_EVENTS
    return Need(version, _LONGEST_SECONDS if waits else _PATIENCE_SECONDS, is_strict=waits)
