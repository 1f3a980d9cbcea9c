"""This module puts simple expressions into words."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.reads import FieldRead, ParameterRead, ValueRead
from bamstudio.expressions.display import readable
from bamstudio.expressions.terms import Application, Constant, Junction, Read, Term
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

COMPARISONS = {
    ("eq", "="): "is",
    ("ne", "!="): "is not",
    ("lt", "<"): "is below",
    ("le", "<="): "is at most",
    ("gt", ">"): "is above",
    ("ge", ">="): "is at least",
}

Wording = Callable[[Element, Field, Causes], str]
"""A wording is a function that puts the expression in a field into words."""


def expression_text(element: Element, field: Field, causes: Causes) -> str:
    """Return the expression in a field in words if it is simple, and otherwise as it is written."""
    term = causes.analysis.term(element, field)
    return (term and in_words(term)) or " ".join(element.get(field).split())


def in_words(term: Term) -> str | None:
    """Put a term into words, or return None if it is clearer as it is written."""
    match term:
        case ValueRead() | ParameterRead():
            return term.element.name
        case FieldRead():
            return f"the event's {term.field.label}"
        case Constant(value=str()):
            return f"\N{LEFT DOUBLE QUOTATION MARK}{term.value}\N{RIGHT DOUBLE QUOTATION MARK}"
        case Constant(value=datetime() as time) if type(time) is datetime:
            return f"{readable(time)} {time.tzinfo or UTC}"
        case Constant():
            return readable(term.value)
        case Junction() if not any(isinstance(operand, Junction) for operand in term.operands):
            return _alternatives(term) or _joined(term.operator, term.operands)
        case Application(name="+" | "-", arguments=(ValueRead() | Constant(), ValueRead() | Constant())):
            return _joined("plus" if term.name == "+" else "minus", term.arguments)
        case Application():
            words = next((words for names, words in COMPARISONS.items() if term.name in names), None)
            return words and _joined(words, term.arguments)
    return None


def _alternatives(term: Junction) -> str | None:
    """Put comparisons of one value with several constants into words that name the value once."""
    subjects, choices = set(), []
    for operand in term.operands:
        match operand:
            case Application(name="=" | "eq", arguments=(Read() as subject, Constant() as choice)):
                subjects.add(in_words(subject))
                choices.append(choice)
            case _:
                return None
    name = subjects.pop()
    return f"{name} is {_joined('or', choices)}" if name and not subjects and term.operator == "or" else None


def _joined(words: str, terms: Iterable[Term]) -> str | None:
    parts = list(map(in_words, terms))
    return f" {words} ".join(filter(None, parts)) if all(parts) else None
