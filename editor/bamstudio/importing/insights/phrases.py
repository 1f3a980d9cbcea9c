"""This module translates conditions and values from IBM's business language into the expression language."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from datetime import timedelta

from bamstudio import limits
from bamstudio.errors import quoted
from bamstudio.expressions import lexical
from bamstudio.expressions.types import MOMENTS, NUMBERS, Type
from bamstudio.importing.insights.report import NotImportedError
from bamstudio.importing.insights.tokens import Cursor, Name, TokenKind
from bamstudio.importing.insights.typed_expressions import BUILT_IN_NAMES, TypedExpression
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
_MAX_NUMBER_LENGTH = 40
_MAX_OPERANDS = 100


def read_duration(cursor: Cursor) -> timedelta:
    """Read a duration such as `2 hours 30 minutes` at the cursor."""
    location, duration = cursor.location, timedelta()
    while True:
        number = cursor.take_kind(TokenKind.NUMBER)
        if not number or not (unit := cursor.take(*_UNITS)):
            raise cursor.unexpected("a number of seconds, minutes, hours, days or weeks")
        try:
            duration += timedelta(**{f"{unit.removesuffix('s')}s": float(number)})
        except OverflowError as error:
            raise NotImportedError(location, "This duration is too long.") from error
        if not (cursor.token and cursor.token.kind is TokenKind.NUMBER):
            return duration


def duration_text(duration: timedelta) -> str:
    """Return the expression for a constant duration."""
    return f"duration('{lexical.to_text(duration)}')"


class PhraseTranslator:
    """A phrase translator parses one phrase of the business language, and gives the equivalent typed expression."""

    def __init__(
        self, cursor: Cursor, subjects: Mapping[str, TypedExpression], attribute_names: Collection[str]
    ) -> None:
        """Create a translator in which `subjects` may follow `this`. An attribute with no `of` belongs to the first."""
        self._cursor = cursor
        self._subjects = subjects
        self._attribute_names = attribute_names
        self._depth = self._operands = self._open_lists = 0

    def whole(self, wanted: TypedExpression | None = None) -> TypedExpression:
        """Translate all the remaining words. The names of the possible values of `wanted` are understood too."""
        expression = self._either(wanted)
        self._cursor.finish()
        if len(expression.text) > limits.EXPRESSION_CHARACTERS:
            raise self._failure(f"This is longer than {limits.EXPRESSION_CHARACTERS:,} characters as an expression.")
        return expression

    def condition(self) -> TypedExpression:
        """Translate all the remaining words, which must give a boolean."""
        return self._require_boolean(self.whole())

    def value(self, wanted: TypedExpression | None = None) -> TypedExpression:
        """Translate one operand: a constant, a subject, an attribute, a literal or a phrase in brackets."""
        self._operands += 1
        if self._operands > _MAX_OPERANDS:
            raise self._failure(f"This has more than {_MAX_OPERANDS} operands.")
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

    def _joined(self, conjunction: str, read: Callable[[], TypedExpression]) -> TypedExpression:
        expressions = [read()]
        while self._cursor.take(conjunction):
            expressions.append(read())
        return self._junction(conjunction, expressions)

    def _junction(self, conjunction: str, expressions: list[TypedExpression]) -> TypedExpression:
        if len(expressions) == 1:
            return expressions[0]
        return TypedExpression(
            f" {conjunction} ".join(self._require_boolean(expression).operand for expression in expressions),
            Type.BOOLEAN,
            is_compound=True,
        )

    def _negation(self, wanted: TypedExpression | None) -> TypedExpression:
        cursor = self._cursor
        if cursor.take("it is not true that") or (not wanted and cursor.take("not")):
            return _negated(self._require_boolean(self._deeper(lambda: self._negation(None))))
        if heading := cursor.take(*_LISTS):
            return self._deeper(lambda: self._listed(_LISTS[heading]))
        return self._test(self._sum(wanted))

    def _listed(self, conjunction: str) -> TypedExpression:
        if self._open_lists:
            raise self._failure("A list of conditions inside another is ambiguous.")
        self._open_lists += 1
        self._cursor.expect(": -")
        expressions = [self._require_boolean(self._either())]
        while self._cursor.take("-", ", -"):
            expressions.append(self._require_boolean(self._either()))
        self._open_lists -= 1
        return (
            _negated(self._junction("or", expressions))
            if conjunction == "nor"
            else self._junction(conjunction, expressions)
        )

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
            return TypedExpression(f"empty({self._require_single_value(left).text})", Type.BOOLEAN)
        if cursor.take("one of {"):
            options = [self._compared(left, "=")]
            while cursor.expect(",", "}") == ",":
                options.append(self._compared(left, "="))
            return self._junction("or", options)
        if cursor.take("between"):
            lower = self._compared(left, ">=")
            cursor.expect("and")
            return self._junction("and", [lower, self._compared(left, "<=")])
        has_attributes = left.type is Type.GROUP or (left.resolved_attribute and left.resolved_attribute.related)
        if has_attributes and (adjective := self._adjective(left)):
            return adjective
        if left.type is Type.STRING and "empty" not in left.constants and cursor.take("empty"):
            return TypedExpression(f"string-length({left.text}) = 0", Type.BOOLEAN, is_compound=True)
        return self._compared(left, _COMPARISONS.get(cursor.take(*_COMPARISONS), "="))

    def _adjective(self, owner: TypedExpression) -> TypedExpression | None:
        location = self._cursor.location
        self._cursor.take("a", "an")
        key = self._cursor.take_known(self._attribute_names.__contains__)
        return self._require_boolean(self._attribute_of(owner, Name(key, location))) if key else None

    def _text_test(self, left: TypedExpression) -> TypedExpression:
        function, right = _TEXT_TESTS[self._cursor.expect(*_TEXT_TESTS)], self._sum(None)
        if {left.type, right.type} != {Type.STRING}:
            raise self._failure("Only text can be searched for text.")
        return TypedExpression(f"{function}({left.text}, {right.text})", Type.BOOLEAN)

    def _compared(self, left: TypedExpression, operator: str) -> TypedExpression:
        right = self._require_single_value(self._sum(self._require_single_value(left)))
        if left.type != right.type and not {left.type, right.type} <= set(NUMBERS):
            raise self._failure(f"This compares {left.type.with_article} with {right.type.with_article}.")
        return TypedExpression(f"{left.operand} {operator} {right.operand}", Type.BOOLEAN, is_compound=True)

    def _sum(self, wanted: TypedExpression | None) -> TypedExpression:
        expression = self._product(wanted)
        while not self._is_at_bullet() and (sign := self._cursor.take("+", "-")):
            expression = self._calculated(expression, sign, self._product(None))
        return expression

    def _is_at_bullet(self) -> bool:
        token = self._cursor.token
        return bool(self._open_lists and token and token.text == "-" and token.starts_line)

    def _product(self, wanted: TypedExpression | None) -> TypedExpression:
        expression = self.value(wanted)
        while sign := self._cursor.take("*", "/"):
            expression = self._calculated(expression, "div" if sign == "/" else sign, self.value())
        if expression.type is Type.DURATION and (side := self._cursor.take("after", "before")):
            return self._calculated(self.value(), "+" if side == "after" else "-", expression)
        return expression

    def _calculated(self, left: TypedExpression, operator: str, right: TypedExpression) -> TypedExpression:
        types = left.type, right.type
        if operator == "+" and Type.STRING in types:
            return TypedExpression(
                f"concat({self._require_single_value(left).text}, {self._require_single_value(right).text})",
                Type.STRING,
            )
        if set(types) <= set(NUMBERS):
            result_type = Type.DECIMAL if Type.DECIMAL in types or operator == "div" else Type.INTEGER
        elif operator in ("+", "-") and right.type is Type.DURATION and left.type in (*MOMENTS, Type.DURATION):
            result_type = left.type
        elif operator == "-" and left.type is right.type and left.type in MOMENTS:
            result_type = Type.DURATION
        else:
            raise self._failure(f"This calculates with {left.type.with_article} and {right.type.with_article}.")
        return TypedExpression(f"{left.operand} {operator} {right.operand}", result_type, is_compound=True)

    def _attribute(self) -> TypedExpression:
        cursor, location = self._cursor, self._cursor.location
        key = cursor.take_known(lambda run: run in self._attribute_names or run in BUILT_IN_NAMES)
        if not key:
            raise cursor.unexpected("the name of an attribute")
        owner = self.value() if cursor.take("of") else next(iter(self._subjects.values()))
        return self._attribute_of(owner, Name(key, location))

    def _attribute_of(self, owner: TypedExpression, name: Name) -> TypedExpression:
        if expression := owner.attribute(name):
            return expression
        raise NotImportedError(name.location, f"There is no attribute {name} here.")

    def _literal(self) -> TypedExpression:
        cursor = self._cursor
        text = cursor.take_kind(TokenKind.TEXT)
        if len(text) > 1 and text[-1] in '"\u201d':
            return TypedExpression(literal(re.sub(r"""\\(["'\\])""", r"\1", text[1:-1])), Type.STRING)
        sign, number = cursor.take("-"), cursor.take_kind(TokenKind.NUMBER)
        if text or not number or len(number) > _MAX_NUMBER_LENGTH:
            cursor.position -= sum(map(bool, (text, sign, number)))
            raise cursor.unexpected("a value")
        if cursor.at(*_UNITS):
            cursor.position -= 1
            duration = read_duration(cursor)
            return TypedExpression(duration_text(-duration if sign else duration), Type.DURATION)
        expression = TypedExpression(number, Type.DECIMAL if "." in number else Type.INTEGER)
        return replace(expression, text=sign + number, is_compound=bool(sign))

    def _deeper(self, read: Callable[[], TypedExpression]) -> TypedExpression:
        self._depth += 1
        if self._depth > limits.INSIGHTS_DEPTH:
            raise self._failure(f"This is nested deeper than the limit of {limits.INSIGHTS_DEPTH} levels.")
        expression = read()
        self._depth -= 1
        return expression

    def _require_boolean(self, expression: TypedExpression) -> TypedExpression:
        if expression.type is not Type.BOOLEAN:
            raise self._failure(f"A condition is needed here, not {expression.type.with_article}.")
        return expression

    def _require_single_value(self, expression: TypedExpression) -> TypedExpression:
        if expression.type is Type.GROUP:
            raise self._failure("A single value is needed here, not a whole event, entity or concept.")
        return expression

    def _failure(self, reason: str) -> NotImportedError:
        return NotImportedError(self._cursor.location, reason)


def _negated(expression: TypedExpression) -> TypedExpression:
    """Wrap a condition in `not()`. Using `!=` instead would give false for an empty value."""
    return TypedExpression(f"not({expression.text})", Type.BOOLEAN)
