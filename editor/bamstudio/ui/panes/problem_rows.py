"""This module filters, sorts and groups the rows of the Problems view."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bamstudio.validation.problems import FailedTest, Problem, Severity


def element_name(problem: Problem) -> str:
    if isinstance(problem, FailedTest):
        return problem.subject
    return problem.finding.element.owner.name if problem.finding else ""


GROUPINGS: dict[str, Callable[[Problem], str] | None] = {
    "Not grouped": None,
    "By severity": lambda problem: f"{problem.severity.name.capitalize()}s",
    "By element": lambda problem: element_name(problem) or problem.file.name,
    "By code": lambda problem: problem.code,
}
SORT_KEYS: list[Callable[[Problem], Any]] = [
    lambda problem: (list(Severity).index(problem.severity), problem.message.casefold()),
    lambda problem: element_name(problem).casefold(),
    lambda problem: (problem.file, problem.line, problem.column),
    lambda problem: problem.code,
]
"""This lists the sort key of each column, in column order."""


class Heading(NamedTuple):
    """A heading is the row above a group of problems, which can fold the group away."""

    title: str
    size: int
    is_folded: bool


@dataclass
class ProblemListOptions:
    """These options say how the user has filtered, grouped and sorted the problems."""

    words: list[str] = field(default_factory=list)
    hidden: set[Severity] = field(default_factory=set)
    grouping: str = "Not grouped"
    folded: set[str] = field(default_factory=set)
    sorted_by: int = -1
    is_descending: bool = False

    def rows(self, problems: list[Problem]) -> list[Problem | Heading]:
        """Return the problems that pass the filters, in order, and under headings if they are grouped."""
        shown = [problem for problem in problems if problem.severity not in self.hidden and self._has_words(problem)]
        if self.sorted_by in range(len(SORT_KEYS)):
            shown.sort(key=SORT_KEYS[self.sorted_by], reverse=self.is_descending)
        if (title_of := GROUPINGS[self.grouping]) is None:
            return list(shown)
        groups = defaultdict(list)
        for problem in shown:
            groups[title_of(problem)].append(problem)
        rows: list[Problem | Heading] = []
        for title, members in groups.items():
            rows.append(Heading(title, len(members), title in self.folded))
            rows += () if title in self.folded else members
        return rows

    def _has_words(self, problem: Problem) -> bool:
        return all(
            word in f"{problem.message} {element_name(problem)} {problem.code}".casefold() for word in self.words
        )
