"""This module puts any expression into a short form for reading, with names in place of paths."""

from dataclasses import replace

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.reads import Consultation, FieldRead, RecentRead, ValueRead
from bamstudio.events.fields import CREATION_TIME
from bamstudio.expressions.display import readable
from bamstudio.expressions.terms import Application, Choice, Clock, Constant, Junction, Term
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.sentences.expressions import COMPARISONS, in_words

_CHOICE, _OR, _AND, _COMPARISON, _SUM, _PRODUCT, _OPERAND = range(7)
_OPERATORS = {
    **{name: (words, _COMPARISON) for names, words in COMPARISONS.items() for name in names},
    "+": ("+", _SUM),
    "-": ("\N{MINUS SIGN}", _SUM),
    "*": ("\N{MULTIPLICATION SIGN}", _PRODUCT),
    "div": ("\N{DIVISION SIGN}", _PRODUCT),
    "idiv": ("idiv", _PRODUCT),
    "mod": ("mod", _PRODUCT),
}
_TESTS = {"exists": "has a value", "empty": "has no value"}
_RECENT = {"count": "number", "sum": "sum", "avg": "average", "min": "lowest", "max": "highest"}
_CONVERSIONS = ("decimal", "integer", "string", "duration", "dayTimeDuration")
"""These functions change only a value's type, which a reader need not know."""
_CLOCKS = {"current-dateTime": "now", "current-date": "today", "current-time": "the time of day"}
_MAX_LENGTH = 1000
UNKNOWN = "\N{OBJECT REPLACEMENT CHARACTER}"
"""This stands for an expression that cannot be put into words."""


def formula_text(element: Element, field: Field, causes: Causes) -> str:
    """Return the expression in a field for reading. It is `UNKNOWN` if it was not checked or is very long."""
    term, written = causes.analysis.term(element, field), element.get(field)
    if isinstance(term, Choice) and field is fields.MAP_VALUE:
        term = _without_keeping(term, element.owner)
    return _within(term, _CHOICE) if term and len(written) <= _MAX_LENGTH else written.strip() and UNKNOWN


def term_text(term: Term) -> str:
    """Return a term, such as a part of an expression, for reading."""
    return _within(term, _CHOICE)


def _without_keeping(term: Term, metric: Element) -> Term:
    """Drop the last branch of a choice if it only keeps the metric's value, which goes without saying."""
    if isinstance(term, Choice):
        return replace(term, otherwise=_without_keeping(term.otherwise, metric))
    return Constant(term.type, None) if isinstance(term, ValueRead) and term.element is metric else term


def _within(term: Term, precedence: int) -> str:
    """Return a term's text, in brackets if it binds less tightly than its place demands."""
    text, its_precedence = _text(term)
    return text if its_precedence >= precedence else f"({text})"


def _text(term: Term) -> tuple[str, int]:
    match term:
        case Choice(then=FieldRead() as read, otherwise=Constant(value=None)) if _is_test_for_text(term.test, read):
            return f"{_operand(read)}, unless empty", _CHOICE
        case Application(name="=" | "eq" | "!=" | "ne", arguments=(tested, Constant(value=""))):
            return f"{_within(tested, _SUM)} {_OPERATORS[term.name][0]} empty", _COMPARISON
        case Choice():
            otherwise = "" if _is_nothing(term.otherwise) else f", else {_within(term.otherwise, _CHOICE)}"
            return f"{_within(term.then, _OR)} if {_within(term.test, _OR)}{otherwise}", _CHOICE
        case Junction():
            operands = (_within(operand, _COMPARISON) for operand in term.operands)
            return f" {term.operator} ".join(operands), _OR if term.operator == "or" else _AND
        case Application(arguments=(left, right)) if term.name in _OPERATORS:
            words, precedence = _OPERATORS[term.name]
            return f"{_within(left, max(precedence, _SUM))} {words} {_within(right, precedence + 1)}", precedence
        case Application(arguments=(operand,)) if term.name.rpartition(":")[2] in _CONVERSIONS:
            return _text(operand)
        case Application(name="-" | "+", arguments=(operand,)):
            return f"{_OPERATORS[term.name][0]}{_within(operand, _OPERAND)}", _PRODUCT
        case Application(arguments=(operand,)) if test := _TESTS.get(term.name.rpartition(":")[2]):
            return f"{_within(operand, _OPERAND)} {test}", _COMPARISON
    return _operand(term), _OPERAND


def _operand(term: Term) -> str:
    arguments = ", ".join(_within(part, _CHOICE) for part in term.parts)
    match term:
        case Application():
            name = term.name.rpartition(":")[2]
            return _CLOCKS.get(name) or f"{name}({arguments})"
        case Clock():
            return "now"
        case FieldRead():
            return f"time of {term.event.name}" if term.field == CREATION_TIME else term.field.label
        case RecentRead():
            subject = term.field.label if term.field else term.event.name
            return f"{_RECENT[term.function]} of {subject} in the last {readable(term.length)}"
        case Consultation():
            return (
                f"{term.consulted.name} of {arguments}"
                if len(term.parts) == 1
                else f"{term.consulted.name}({arguments})"
            )
    return "nothing" if _is_nothing(term) else in_words(term) or "\N{HORIZONTAL ELLIPSIS}"


def _is_test_for_text(test: Term, read: FieldRead) -> bool:
    match test:
        case Application(name="!=" | "ne", arguments=(FieldRead() as tested, Constant(value=""))):
            return (tested.event, tested.field) == (read.event, read.field)
    return False


def _is_nothing(term: Term) -> bool:
    return isinstance(term, Constant) and term.value is None
