"""This module declares the plan of a change, which the service, the command and the window share."""

from msgspec import Struct

from bamstudio.errors import ErrorCode, InputError


class Section(Struct):
    """A section of a plan has a heading and some sentences."""

    heading: str
    sentences: list[str]


class Question(Struct):
    """A question asks whether an element that a model no longer has was removed, or renamed to one that is new."""

    old: str
    """This is the element's id, after that of its context and a slash if it is in one."""
    candidates: list[str]


class Plan(Struct, tag=True):
    """A plan says what starting a service would do to its store. It has no sections if there is nothing to say."""

    summary: str
    sections: list[Section] = []
    is_change: bool = False
    questions: list[Question] = []
    """These must be answered before the rest can be planned."""

    def lines(self) -> list[str]:
        lines = [self.summary]
        for section in self.sections:
            lines += [f"{section.heading}:", *(f"  {sentence}" for sentence in section.sentences)]
        return lines


class UnclearChangeError(InputError):
    """This error means that only the user can tell a rename from a removal, or a renamed model from another one."""

    def __init__(self, message: str, code: ErrorCode, questions: list[Question]) -> None:
        first = questions[0]
        old = first.old.rpartition("/")[2]
        is_unique = sum(question.old.rpartition("/")[2] == old for question in questions) == 1
        fields = {"old": old if is_unique else first.old, "new": first.candidates[0]}
        super().__init__(message, code=code, fields=fields)
        self.plan = Plan(message, is_change=True, questions=questions)
