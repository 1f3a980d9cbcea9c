"""This module defines a change: one small mistake in one element, as replacements in the model's text."""

from enum import StrEnum
from typing import NamedTuple

from bamstudio.document.text import Replacement
from bamstudio.errors import shortened
from bamstudio.model.metamodel import Field

_LONGEST_CITATION = 80


class MutantKind(StrEnum):
    """A mutant's kind says what sort of mistake it has."""

    LIMIT = "limit"
    """A number or a duration that decides when something happens is moved by one."""
    CONSTANT = "constant"
    """A number or a duration that is only calculated with is moved by one."""
    COMPARISON = "comparison"
    LOGIC = "logic"
    ARITHMETIC = "arithmetic"
    DROPPED = "dropped"
    POLICY = "policy"
    FUNCTION = "function"


class Change(NamedTuple):
    """A change is a mistake in a field, or in a whole element if `field` is None."""

    kind: MutantKind
    field: Field | None
    clause: str
    """This says what changes, as in "1,000 becomes 999"."""
    replacements: tuple[Replacement, ...]
    values: tuple[object, ...] = ()
    """These are the old and the new value of a limit or a constant."""


def cited(words: str) -> str:
    """Return a name or some words of a model on one line and in quotation marks, for a sentence about a change."""
    return f"“{shortened(' '.join(words.split()), _LONGEST_CITATION)}”"
