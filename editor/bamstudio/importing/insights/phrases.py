"""Translates conditions and values from IBM's business language into ours."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from datetime import timedelta

from bamstudio import limits
from bamstudio.errors import quoted
from bamstudio.expressions import lexical
from bamstudio.expressions.types import MOMENTS, NUMBERS, Type
from bamstudio.importing.insights.report import NotCarriedError
from bamstudio.importing.insights.terms import BUILT_IN_NAMES, TypedExpression
from bamstudio.importing.insights.tokens import Cursor, Name, TokenKind
from bamstudio.importing.nodes import literal

# Longer wordings stand before those that they begin with.
_COMPARISONS = {
    **dict.fromkeys(("after or the same as", "at least", "more than or equal to", "greater than or equal to"), ">="),
    **dict.fromkeys(("before or the same as", "at most", "less than or equal to"), "<="),
    **dict.fromkeys(("more than", "greater than", "after", "longer than"), ">"),
    **dict.fromkeys(("less than", "before", "shorter than"), "<"),
    **dict.fromkeys(("equal to", "the same as", "at the same time as"), "="),
}
_SIGNS = {"equals": "=", "=": "=", "<=": "<=", ">=": ">=", "<": "<", ">": ">"}
_TEXT_TESTS = {
    **dict.fromkeys(("contains", "contain"), "contains"),
    **dict.fromkeys(("starts with", "start with"), "starts-with"),
    **dict.fromkeys(("ends with", "end with"), "ends-with"),
}
_LISTS = {
    "all of the following conditions are true": "and",
    "any of the following conditions is true": "or",
    "none of the following conditions are true": "nor",
}
_UNITS = tuple(unit + end for unit in ("second", "minute", "hour", "day", "week") for end in ("", "s"))
_CONSTANTS = {
    "true": TypedExpression("true()", Type.BOOLEAN),
    "false": TypedExpression("false()", Type.BOOLEAN),
    "null": TypedExpression("()", Type.EMPTY),
    "now": TypedExpression("current-dateTime()", Type.DATE_TIME),
}
_LONGEST_NUMBER = 40
_MOST_OPERANDS = 100


def read_length(cursor: Cursor) -> timedelta:
    place, length = cursor.place, timedelta()
    while True:
        number = cursor.take_sort(TokenKind.NUMBER)
        if not number or not (unit := cursor.take(*_UNITS)):
            raise cursor.unexpected("a number of seconds, minutes, hours, days or weeks")
        try:
            length += timedelta(**{f"{unit.removesuffix('s')}s": float(number)})
        except OverflowError as error:
            raise NotCarriedError(place, "This length of time is too great.") from error
        if not (cursor.token and cursor.token.sort is TokenKind.NUMBER):
            return length


def length_text(length: timedelta) -> str:
    return f"duration('{lexical.to_text(length)}')"


class Phrase:
    def __init__(
        self, cursor: Cursor, subjects: Mapping[str, TypedExpression], attribute_names: Collection[str]
    ) -> None:
        """`subjects` are what may follow `this`. An attribute with no `of` belongs to the first."""
        self._cursor = cursor
        self._subjects = subjects
        self._attribute_names = attribute_names
        self._depth = self._operands = self._open_lists = 0

    def whole(self, wanted: TypedExpression | None = None) -> TypedExpression:
        """All that is left of the words. Those for the possible values of `wanted` are understood too."""
        term = self._either(wanted)
        self._cursor.finish()
        if len(term.text) > limits.EXPRESSION_CHARACTERS:
            raise self._failure(f"This is longer than {limits.EXPRESSION_CHARACTERS:,} characters as an expression.")
        return term

    def condition(self) -> TypedExpression:
        return self._truth(self.whole())

    def value(self, wanted: TypedExpression | None = None) -> TypedExpression:
        self._operands += 1
        if self._operands > _MOST_OPERANDS:
            raise self._failure(f"This has more than {_MOST_OPERANDS} operands.")
        cursor, constants = self._cursor, {**_CONSTANTS, **(wanted.constants if wanted else {})}
        if word := cursor.take_known(constants.__contains__):
            return constants[word]
        if cursor.take("("):
            inner = self._deeper(lambda: self._either(wanted))
            cursor.expect(")")
            return inner
        if cursor.take("this"):
            if subject := cursor.take_known(self._subjects.__contains__):
                return self._subjects[subject]
            raise cursor.unexpected(quoted(next(iter(self._subjects))))
        return self._deeper(self._attribute) if cursor.take("the") else self._literal()

    def _either(self, wanted: TypedExpression | None = None) -> TypedExpression:
        return self._joined("or", lambda: self._joined("and", lambda: self._negation(wanted)))

    def _joined(self, joint: str, read: Callable[[], TypedExpression]) -> TypedExpression:
        terms = [read()]
        while self._cursor.take(joint):
            terms.append(read())
        return self._junction(joint, terms)

    def _junction(self, joint: str, terms: list[TypedExpression]) -> TypedExpression:
        if len(terms) == 1:
            return terms[0]
        return TypedExpression(
            f" {joint} ".join(self._truth(term).operand for term in terms), Type.BOOLEAN, is_compound=True
        )

    def _negation(self, wanted: TypedExpression | None) -> TypedExpression:
        cursor = self._cursor
        if cursor.take("it is not true that") or (not wanted and cursor.take("not")):
            return _negated(self._truth(self._deeper(lambda: self._negation(None))))
        if heading := cursor.take(*_LISTS):
            return self._deeper(lambda: self._listed(_LISTS[heading]))
        return self._test(self._sum(wanted))

    def _listed(self, joint: str) -> TypedExpression:
        if self._open_lists:
            raise self._failure("A list of conditions inside another is ambiguous.")
        self._open_lists += 1
        self._cursor.expect(": -")
        terms = [self._truth(self._either())]
        while self._cursor.take("-", ", -"):
            terms.append(self._truth(self._either()))
        self._open_lists -= 1
        return _negated(self._junction("or", terms)) if joint == "nor" else self._junction(joint, terms)

    def _test(self, left: TypedExpression) -> TypedExpression:
        cursor = self._cursor
        if cursor.take("is not"):
            return _negated(self._predicate(left))
        if cursor.take("is"):
            return self._predicate(left)
        if cursor.take("does not equal", "!="):
            return _negated(self._compared(left, "="))
        if sign := cursor.take(*_SIGNS):
            return self._compared(left, _SIGNS[sign])
        if cursor.take("does not"):
            return _negated(self._text_test(left))
        return self._text_test(left) if cursor.at(*_TEXT_TESTS) else left

    def _predicate(self, left: TypedExpression) -> TypedExpression:
        cursor = self._cursor
        if cursor.take("null"):
            return TypedExpression(f"empty({self._plain(left).text})", Type.BOOLEAN)
        if cursor.take("one of {"):
            options = [self._compared(left, "=")]
            while cursor.expect(",", "}") == ",":
                options.append(self._compared(left, "="))
            return self._junction("or", options)
        if cursor.take("between"):
            lower = self._compared(left, ">=")
            cursor.expect("and")
            return self._junction("and", [lower, self._compared(left, "<=")])
        has_attributes = left.type is Type.GROUP or (left.slot and left.slot.related)
        if has_attributes and (adjective := self._adjective(left)):
            return adjective
        if left.type is Type.STRING and "empty" not in left.constants and cursor.take("empty"):
            return TypedExpression(f"string-length({left.text}) = 0", Type.BOOLEAN, is_compound=True)
        return self._compared(left, _COMPARISONS.get(cursor.take(*_COMPARISONS), "="))

    def _adjective(self, owner: TypedExpression) -> TypedExpression | None:
        place = self._cursor.place
        self._cursor.take("a", "an")
        key = self._cursor.take_known(self._attribute_names.__contains__)
        return self._truth(self._attribute_of(owner, Name(key, place))) if key else None

    def _text_test(self, left: TypedExpression) -> TypedExpression:
        function, right = _TEXT_TESTS[self._cursor.expect(*_TEXT_TESTS)], self._sum(None)
        if {left.type, right.type} != {Type.STRING}:
            raise self._failure("Only text can be searched for text.")
        return TypedExpression(f"{function}({left.text}, {right.text})", Type.BOOLEAN)

    def _compared(self, left: TypedExpression, operator: str) -> TypedExpression:
        right = self._plain(self._sum(self._plain(left)))
        if left.type != right.type and not {left.type, right.type} <= set(NUMBERS):
            raise self._failure(f"This compares {left.type.with_article} with {right.type.with_article}.")
        return TypedExpression(f"{left.operand} {operator} {right.operand}", Type.BOOLEAN, is_compound=True)

    def _sum(self, wanted: TypedExpression | None) -> TypedExpression:
        term = self._product(wanted)
        while not self._is_at_bullet() and (sign := self._cursor.take("+", "-")):
            term = self._calculated(term, sign, self._product(None))
        return term

    def _is_at_bullet(self) -> bool:
        token = self._cursor.token
        return bool(self._open_lists and token and token.text == "-" and token.starts_line)

    def _product(self, wanted: TypedExpression | None) -> TypedExpression:
        term = self.value(wanted)
        while sign := self._cursor.take("*", "/"):
            term = self._calculated(term, "div" if sign == "/" else sign, self.value())
        if term.type is Type.DURATION and (side := self._cursor.take("after", "before")):
            return self._calculated(self.value(), "+" if side == "after" else "-", term)
        return term

    def _calculated(self, left: TypedExpression, operator: str, right: TypedExpression) -> TypedExpression:
        types = left.type, right.type
        if operator == "+" and Type.STRING in types:
            return TypedExpression(f"concat({self._plain(left).text}, {self._plain(right).text})", Type.STRING)
        if set(types) <= set(NUMBERS):
            gives = Type.DECIMAL if Type.DECIMAL in types or operator == "div" else Type.INTEGER
        elif operator in ("+", "-") and right.type is Type.DURATION and left.type in (*MOMENTS, Type.DURATION):
            gives = left.type
        elif operator == "-" and left.type is right.type and left.type in MOMENTS:
            gives = Type.DURATION
        else:
            raise self._failure(f"This calculates with {left.type.with_article} and {right.type.with_article}.")
        return TypedExpression(f"{left.operand} {operator} {right.operand}", gives, is_compound=True)

    def _attribute(self) -> TypedExpression:
        cursor, place = self._cursor, self._cursor.place
        key = cursor.take_known(lambda run: run in self._attribute_names or run in BUILT_IN_NAMES)
        if not key:
            raise cursor.unexpected("the name of an attribute")
        owner = self.value() if cursor.take("of") else next(iter(self._subjects.values()))
        return self._attribute_of(owner, Name(key, place))

    def _attribute_of(self, owner: TypedExpression, name: Name) -> TypedExpression:
        if term := owner.attribute(name):
            return term
        raise NotCarriedError(name.place, f"There is no attribute {name} here.")

    def _literal(self) -> TypedExpression:
        cursor = self._cursor
        text = cursor.take_sort(TokenKind.TEXT)
        if len(text) > 1 and text[-1] in '"\u201d':
            return TypedExpression(literal(re.sub(r"""\\(["'\\])""", r"\1", text[1:-1])), Type.STRING)
        sign, number = cursor.take("-"), cursor.take_sort(TokenKind.NUMBER)
        if text or not number or len(number) > _LONGEST_NUMBER:
            cursor.position -= sum(map(bool, (text, sign, number)))
            raise cursor.unexpected("a value")
        if cursor.at(*_UNITS):
            cursor.position -= 1
            length = read_length(cursor)
            return TypedExpression(length_text(-length if sign else length), Type.DURATION)
        term = TypedExpression(number, Type.DECIMAL if "." in number else Type.INTEGER)
        return replace(term, text=sign + number, is_compound=bool(sign))

    def _deeper(self, read: Callable[[], TypedExpression]) -> TypedExpression:
        self._depth += 1
        if self._depth > limits.INSIGHTS_DEPTH:
            raise self._failure(f"This is nested deeper than the limit of {limits.INSIGHTS_DEPTH} levels.")
        term = read()
        self._depth -= 1
        return term

    def _truth(self, term: TypedExpression) -> TypedExpression:
        if term.type is not Type.BOOLEAN:
            raise self._failure(f"A condition is needed here, not {term.type.with_article}.")
        return term

    def _plain(self, term: TypedExpression) -> TypedExpression:
        if term.type is Type.GROUP:
            raise self._failure("A single value is needed here, not a whole event, entity or concept.")
        return term

    def _failure(self, reason: str) -> NotCarriedError:
        return NotCarriedError(self._cursor.place, reason)


def _negated(term: TypedExpression) -> TypedExpression:
    """Not `!=`, which would be false for an empty value."""
    return TypedExpression(f"not({term.text})", Type.BOOLEAN)
