"""This module defines the parts of a rule's sentence as plain data: words, blanks, and what each blank offers."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from bamstudio.analysis.analysis import Analysis
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.editing.rules.log_values import LogValues
from bamstudio.editing.rules.operands import Operand
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import counted
from bamstudio.model.elements import Element
from bamstudio.ui.kit.icons import IconStyle, icon_style_of

REMOVE, TYPE_IN, ADD = IconStyle("close"), IconStyle("function-variant"), IconStyle("plus")
Typing = Callable[[str, ProjectSnapshot], Edit]
"""This plans the edit for a text that was typed, or raises `InputError`."""


class Option(NamedTuple):
    """An option is a row in a blank's list. Choosing it makes an edit, or shows a further part of the sentence."""

    label: str
    plan: EditPlanner | None = None
    detail: str = ""
    style: IconStyle | None = None
    leads_to: str = ""
    """This is the key of the blank that gets the focus next. Without a plan, it is that of the part to show."""


@dataclass(frozen=True)
class Blank:
    """A blank is a place in the sentence that is filled from a list or, if it has `typing`, also by typing."""

    key: str
    """This stays the same while the sentence changes around the blank, so that the blank keeps the focus."""
    name: str
    text: str
    options: Callable[[], Iterable[Option]]
    place: Place | None = None
    """This is the field whose problems the blank shows."""
    hint: str = ""
    typing: Typing | None = None
    removal: EditPlanner | None = None
    style: IconStyle | None = None
    is_required: bool = False
    takes_any_text: bool = False
    """If this is true, any text is valid, so a few typed letters are taken as a search among the options."""
    is_cell: bool = False
    """If this is true, the blank has a least width, so that the rows of a table line up."""


class Line(NamedTuple):
    """A line is one clause of the sentence. It wraps, and its note and its problems stand beneath it."""

    key: str
    parts: list[str | Blank]
    note: str = ""
    is_indented: bool = False


class ExpressionLine(NamedTuple):
    """An expression line shows a field as an expression, because the user asked or the blanks cannot show it."""

    key: str
    place: Place


@dataclass
class Clause:
    """A clause is the words and blanks for one field, with the lines that follow the one that they stand in."""

    parts: list[str | Blank] = field(default_factory=list)
    below: list[Line | ExpressionLine] = field(default_factory=list)
    note: str = ""


class RuleState(NamedTuple):
    """This is all that a rule's sentence is made from."""

    snapshot: ProjectSnapshot
    rule: Element
    logs: LogValues
    opened: Set[str]
    """These are the keys of the parts that the user has asked to see, such as an expression."""

    @property
    def analysis(self) -> Analysis:
        assert self.snapshot.project
        return self.snapshot.project.analysis

    @property
    def place(self) -> Place:
        return Place.of(self.rule)


def expression_option(key: str) -> Option:
    return Option("Type an expression", style=TYPE_IN, leads_to=expression_key(key))


def expression_key(key: str) -> str:
    return f"{key}/expression"


def operand_option(operand: Operand, plan: EditPlanner, leads_to: str = "") -> Option:
    detail = f"field of {operand.element.name}" if operand.is_field else operand.element.kind.noun
    return Option(operand.name, plan, detail, icon_style_of(operand.element), leads_to)


def event_count(count: int) -> str:
    return counted(count, "event") if count else ""


def parameter_note(parameter: Element, other_users: list[Element]) -> str:
    others = f", also for {', '.join(user.name for user in other_users)}" if other_users else ""
    return f"This is the parameter {parameter.id}. Typing here changes the parameter{others}."
