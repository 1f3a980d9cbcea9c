"""This module lists the mistakes that can be planted inside an expression."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from bamstudio.document.text import Replacement, Span
from bamstudio.document.value import escape
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.parser import COMPARISONS, parse
from bamstudio.expressions.syntax import Call, Literal, Operation, Path, Syntax
from bamstudio.expressions.types import Type
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.scenarios.mutation.changes import Change, MutantKind, cited
from bamstudio.scenarios.mutation.neighbours import Amount, amount_text, becomes, neighbours

_LIMIT_FIELDS = (*rule_kinds.LIMITS, rule_kinds.COUNT, fields.DUE_DURATION, fields.DUE_TIME, fields.OPERAND)
_PAIRS = {
    MutantKind.COMPARISON: (("lt", "le"), ("gt", "ge"), ("eq", "ne"), ("<", "<="), (">", ">="), ("=", "!=")),
    MutantKind.LOGIC: (("and", "or"),),
    MutantKind.ARITHMETIC: (("+", "-"), ("*", "div"), ("idiv", "mod")),
}
_SWAPS = {old: (new, kind) for kind, pairs in _PAIRS.items() for pair in pairs for old, new in (pair, pair[::-1])}
_WORDS = {
    operator: words
    for words, operators in {
        "is below": ("lt", "<"),
        "is at most": ("le", "<="),
        "is above": ("gt", ">"),
        "is at least": ("ge", ">="),
        "is": ("eq", "="),
        "is not": ("ne", "!="),
        "plus": ("+",),
        "minus": ("-",),
        "times": ("*",),
        "divided by": ("div", "idiv"),
        "modulo": ("mod",),
    }.items()
    for operator in operators
}
_OTHER_FUNCTIONS = {"min": "max", "max": "min", "true": "false", "false": "true"}
_DURATION_FUNCTIONS = ("duration", "dayTimeDuration")
_BEFORE_OPERATOR = re.compile(r"(?:[\s)]|\(:.*?:\))*", re.DOTALL)
_LONGEST_OPERAND = 30


class ExpressionChanges:
    """This class lists the changes to the expression in one field, which must be free of errors."""

    def __init__(self, element: Element, field: Field) -> None:
        self._element = element
        self._field = field
        self._text = element.get(field)
        self._parts = list(parse(self._text).walk())

    def __iter__(self) -> Iterator[Change]:
        signed = {part.operands[0] for part in self._parts if _is_negation(part) and isinstance(part, Operation)}
        for part in self._parts:
            if (amount := _amount(part)) is not None and part not in signed:
                yield from self._moved(part, amount)
            if isinstance(part, Operation):
                yield from self._of_operation(part)
            elif isinstance(part, Call):
                yield from self._of_call(part)

    def _moved(self, part: Syntax, amount: Amount) -> Iterator[Change]:
        is_limit = self._field in _LIMIT_FIELDS or any(
            isinstance(outer, Operation) and outer.operator in COMPARISONS and part in outer.walk()
            for outer in self._parts
        )
        kind = MutantKind.LIMIT if is_limit else MutantKind.CONSTANT
        literal = part.arguments[0] if isinstance(part, Call) else part
        written = str(literal.value) if isinstance(literal, Literal) else ""
        for new in neighbours(amount, written):
            text = f"'{lexical.to_text(new)}'" if isinstance(part, Call) else f"({Decimal(str(new)):f})"
            change = self._change(kind, becomes(amount, new, written), literal.start, literal.end, text)
            yield change._replace(values=(amount, new))

    def _of_operation(self, part: Operation) -> Iterator[Change]:
        if _is_negation(part) and _amount(part) != 0:
            at = self._text.index("-", part.start)
            clause = f"the minus before {cited(self._shown(part.operands[0]) or 'the bracket')} is dropped"
            yield self._change(MutantKind.ARITHMETIC, clause, at, at + 1, " ")
        elif len(part.operands) == 2:
            (new, kind), (left, right) = _SWAPS[part.operator], part.operands
            gap = _BEFORE_OPERATOR.match(self._text, left.end)
            if gap and self._text.startswith(part.operator, gap.end()):
                operand = "" if kind is MutantKind.LOGIC else self._shown(right)
                before, after = (cited(f"{_WORDS.get(word, word)} {operand}".strip()) for word in (part.operator, new))
                at = gap.end()
                yield self._change(kind, f"{before} becomes {after}", at, at + len(part.operator), f" {new} ")

    def _of_call(self, part: Call) -> Iterator[Change]:
        prefix, _, name = part.name.rpartition(":")
        end = part.start + len(part.name)
        if prefix == "py":
            return
        if name == "not":
            yield self._change(MutantKind.LOGIC, "“not” is dropped", part.start, end, "boolean")
        elif (other := _OTHER_FUNCTIONS.get(name)) and len(part.arguments) != 1:
            kind = MutantKind.FUNCTION if part.arguments else MutantKind.LOGIC
            yield self._change(kind, f"{cited(name)} becomes {cited(other)}", end - len(name), end, other)

    def _shown(self, part: Syntax) -> str:
        """Return an operand as a sentence shows it, or nothing if it is too long for that."""
        if (amount := _amount(part)) is not None:
            return amount_text(amount, self._text[part.start : part.end])
        text = part.steps[-1].name if isinstance(part, Path) else " ".join(self._text[part.start : part.end].split())
        return text if len(text) <= _LONGEST_OPERAND else ""

    def _change(self, kind: MutantKind, clause: str, start: int, end: int, text: str) -> Change:
        value = self._element.value(self._field)
        assert value
        replacement = Replacement(*value.file_span(Span(start, end)), escape(text, value.quote))
        return Change(kind, self._field, clause, (replacement,))


def _is_negation(part: Syntax) -> bool:
    return isinstance(part, Operation) and part.operator == "-" and len(part.operands) == 1


def _amount(part: Syntax) -> Amount | None:
    """Return the number or the duration that a part spells out, or None if it is anything else."""
    match part:
        case Literal(type=Type.INTEGER | Type.DECIMAL, value=int() | Decimal() as number):
            return number
        case Operation(operator="-", operands=(Literal(value=int() | Decimal() as number),)):
            return -number
        case Call(arguments=(Literal(value=str(text)),)) if part.name.rpartition(":")[2] in _DURATION_FUNCTIONS:
            with suppress(EvaluationError):
                duration: Amount = lexical.parse(Type.DURATION, text)
                return duration
    return None
