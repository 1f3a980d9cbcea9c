"""This module defines what a test's run says about each of its steps."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, NamedTuple

KeyPath = tuple[str | int, ...]
"""A key path leads into YAML by the keys of mappings and the positions in lists."""


class Match(StrEnum):
    """A match says how one thing that a step expects relates to what the model did."""

    SAME = auto()
    DIFFERENT = auto()
    MISSING = auto()
    """The expected event or failure did not occur."""
    SURPLUS = auto()
    """An event or a failure occurred that is not listed. Its path gives the position at which it would stand."""
    NO_INSTANCE = auto()
    UNKNOWN_NAME = auto()


class Comparison(NamedTuple):
    """A comparison has one expected value, event or failure beside the actual one."""

    match: Match
    path: KeyPath
    """This leads from the step to the place where the expectation is written."""
    name: str
    expected: Any = None
    """A value has the type of the actual one if it can be read so, and is otherwise the text as written."""
    actual: Any = None
    message: str = ""


class Check(NamedTuple):
    """A check is the outcome of one step: all its comparisons and, if it failed, the message that sums them up."""

    comparisons: tuple[Comparison, ...] = ()
    message: str = ""


class StepStatus(StrEnum):
    """A step's status says whether it ran, and with what result."""

    PASSED = auto()
    FAILED = auto()
    NOT_RUN = auto()


@dataclass(frozen=True)
class StepResult:
    """This is the result of one step. A step that is no expectation has no comparisons, but can still fail."""

    line: int
    status: StepStatus
    message: str = ""
    comparisons: tuple[Comparison, ...] = ()

    @property
    def differences(self) -> list[Comparison]:
        return [comparison for comparison in self.comparisons if comparison.match is not Match.SAME]
