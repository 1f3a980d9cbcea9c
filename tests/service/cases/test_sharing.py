"""Requests share answers, and are told when one is missing or old."""

import threading

import pytest

from bamstudio.errors import InputError
from bamstudio.explore.filter_choices import CaseCount
from bamstudio.explore.filters import CaseFilter
from bamstudio.service.cases.questions import Answer, Question
from bamstudio.service.cases.sharing import Budget, Need, SharedAnswers
from tests.support.serving import eventually

FIRST, SECOND, WRONG = (Question(CaseFilter(name), CaseCount()) for name in ("first", "second", "wrong"))


class Counting:
    """This source answers with the number of its updates, while it is let. Each answer costs an hour."""

    is_live = False

    def __init__(self):
        self.may_answer, self.has_begun = threading.Event(), threading.Event()
        self.updates = self.answers = self.closings = 0

    def update(self):
        self.updates += 1
        return 0

    def answer(self, question):
        self.has_begun.set()
        self.may_answer.wait()
        if question == WRONG:
            raise InputError("There is no such context.")
        self.answers += 1
        return Answer(self.updates, is_counting=False), 3600

    def close(self):
        self.closings += 1


@pytest.fixture
def parts():
    source, stopping = Counting(), threading.Event()
    yield source, SharedAnswers(source, Budget(0.5, 3600), stopping)
    stopping.set()
    source.may_answer.set()


def answered(shared, question, version):
    return eventually(lambda: (answer := shared.get(question, Need(version, 0, False))).value and answer)


def test_an_answer_is_shared_and_says_when_it_is_missing_or_old(parts):
    source, shared = parts
    assert shared.get(FIRST, Need(1, 0, False)).notes == ["The cases are still being counted."]
    source.may_answer.set()
    assert [answered(shared, FIRST, 1).notes for _ in range(10)] == [[]] * 10
    assert (source.updates, source.answers) == (1, 1)

    # The budget is spent, so only a new question or a strict request is worked on.
    for question in (FIRST, SECOND):
        answer = answered(shared, question, 2)
        assert answer.value == 1
        assert answer.notes[0].startswith("These figures are from ")
    assert source.answers == 2
    with pytest.raises(InputError, match="no such context"):
        answered(shared, WRONG, 2)
    answer = shared.get(FIRST, Need(2, 60, True))
    assert (answer.value, answer.notes) == (2, [])


def test_no_answer_from_before_an_erasure_is_given_even_if_it_was_under_way(parts):
    source, shared = parts
    shared.get(FIRST, Need(1, 0, False))
    source.has_begun.wait()
    shared.forget()
    source.may_answer.set()
    assert (answered(shared, FIRST, 1).value, source.closings) == (2, 1)
    source.may_answer.clear()
    shared.forget()
    assert shared.get(FIRST, Need(1, 0, False)).value is None
