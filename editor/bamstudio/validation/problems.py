"""This module defines validation problems as users see them, and counts them by severity."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from bamstudio.analysis.findings import Finding
from bamstudio.errors import InputError, counted

UNREADABLE_MODEL = "CWMMV5000E"
FAILED_TEST = "Failed test"


class Severity(StrEnum):
    """A severity says how serious a problem is. The members are in order, with the worst first."""

    ERROR = "error"
    WARNING = "warning"
    NOTICE = "info"


_SEVERITIES = {"E": Severity.ERROR, "W": Severity.WARNING, "I": Severity.NOTICE}


@dataclass(frozen=True)
class Problem:
    """A problem is one result of validation: a code, a message and a place in a file."""

    code: str
    message: str
    file: Path
    line: int
    column: int
    finding: Finding | None = None
    """This is the finding behind the problem. It is None if the problem is in another file, or the text is no model."""
    end: tuple[int, int] | None = None
    """This is the line and the column just after the text at fault, if that is known."""

    @classmethod
    def from_error(cls, code: str, error: InputError) -> "Problem":
        return cls(code, error.message, Path(error.file or ""), error.line or 1, error.column or 1)

    @property
    def severity(self) -> Severity:
        return severity_of(self.code)

    @property
    def element(self) -> str | None:
        return self.finding.element.path if self.finding else None

    @property
    def message_for_xml(self) -> str:
        """Return the message for someone who works on the XML, with the path of a field that is missing there."""
        path = self.finding and self.finding.xml_path
        return f"{self.message.removesuffix('.')} ({path})." if path else self.message

    def as_record(self) -> dict[str, Any]:
        """Return the fields that `bamstudio validate --format json` prints."""
        return {
            "code": self.code,
            "severity": self.severity.value,
            "message": self.message_for_xml,
            "file": str(self.file),
            "line": self.line,
            "column": self.column,
            "element": self.element,
        }

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.code}: {self.message_for_xml}"


@dataclass(frozen=True)
class FailedTest(Problem):
    """A failed test is listed among the problems in the window. It is no error of the model, and stops nothing."""

    subject: str = ""
    """This is the name of the element whose value differs, if there is one."""

    @property
    def severity(self) -> Severity:
        return Severity.WARNING


def severity_of(code: str) -> Severity:
    return _SEVERITIES[code[-1]]


def worst(problems: Iterable[Problem]) -> Severity | None:
    """Return the highest severity among the problems, or None if there are none."""
    present = {problem.severity for problem in problems}
    return next((severity for severity in Severity if severity in present), None) if present else None


def tally(problems: Iterable[Problem]) -> str:
    """Return the numbers of problems as text, such as "1 error, 2 warnings"."""
    counts = Counter(problem.severity for problem in problems)
    parts = [counted(counts[severity], severity.name.lower()) for severity in Severity if counts[severity]]
    return ", ".join(parts) or "No problems"


def errors_among(problems: list[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity is Severity.ERROR]
