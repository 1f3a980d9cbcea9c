"""This module parses the supported subset of XPath, with a grammar built on elementpath's operator-precedence parser.

elementpath's ready-made XPath 2.0 grammar is not used: it evaluates while it parses, and reserves the names of its
functions, so it rejects expressions that monitor models rely on, such as `current-date() + duration('P30D')`.
"""

import re
import sys
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

from bamstudio import limits
from bamstudio.errors import quoted
from bamstudio.expressions.errors import ExpressionSyntaxError
from bamstudio.expressions.numeric import TOO_LARGE
from bamstudio.expressions.syntax import Call, Conditional, Literal, Operation, Path, PathStep, Syntax
from bamstudio.expressions.types import Type


def _import_without_package(package: str, name: str) -> ModuleType:
    """Import one module without its package.

    Importing all of elementpath would add a quarter of a second to each start.
    """
    outer = find_spec(package)
    spec = PathFinder.find_spec(f"{__name__}.{name}", outer.submodule_search_locations) if outer else None
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"No module named {package}.{name}")
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if TYPE_CHECKING:
    from elementpath import tdop
else:
    tdop = _import_without_package("elementpath", "tdop")

NAME = r"[^\W\d][\w.\-\u00b7\u0300-\u036f]*+"
STRING = r"""'(?:[^']|'')*+'|"(?:[^"]|"")*+\""""
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge", "=", "!=", "<", "<=", ">", ">=")
_COMPARISON_POWER = 30
_SIGN_POWER = 70
BINDING_POWERS = {
    "or": 20,
    "and": 25,
    **dict.fromkeys(COMPARISONS, _COMPARISON_POWER),
    **dict.fromkeys(("+", "-"), 40),
    **dict.fromkeys(("*", "div", "idiv", "mod"), 45),
}
_PUNCTUATION = ("(", ")", ",", "/", "//", "[", "]", "@", "..", ".", "then", "else", "if")
_ONE_VALUE = "Sequences are not supported: an expression gives one value. Only min((a, b)) and max((a, b)) take a list."
_TAKES_ITEMS = re.compile(r"(?!py:)(?:.+:)?(?:min|max)")
_ADVICE = {
    "//": "'//' is not supported. Write out each step of the path.",
    "$": "Variables, 'for', 'some' and 'every' are not supported.",
    "&": "Write 'and' to join conditions.",
    "|": "Write 'or' to join conditions.",
    "'": "This string has no closing quotation mark.",
    '"': "This string has no closing quotation mark.",
    "%": "Write 'mod' for a remainder.",
    "/": "'/' separates the steps of a path. Write 'div' to divide.",
    "!": "Write 'not(…)' to negate, or '!=' to compare.",
    "to": _ONE_VALUE,
    ",": _ONE_VALUE,
    "cast": "Use a constructor, such as integer(x), to change a value's type.",
}


@dataclass(frozen=True, slots=True)
class _Items(Syntax):
    """These are the items of a list such as `(a, b)`, on their way into the call that takes them."""

    items: tuple[Syntax, ...]


class _Token(tdop.Token[Any]):
    """This is a token of an expression. elementpath calls `nud` if it begins an operand, `led` if it follows one."""

    parser: "_Parser"

    @property
    def text(self) -> str:
        return "" if self.symbol == "(end)" else self.parser.source[slice(*self.span)]

    @property
    def is_name(self) -> bool:
        # XPath reserves no words: a metric may be called `mod`.
        return self.symbol == "(name)" or self.symbol.isalpha()

    def nud(self) -> Any:
        return self.parser.operand(self)

    def led(self, left: Any) -> Any:
        return self.parser.operation(left, self)

    def wrong_syntax(self, message: str | None = None) -> Any:
        if self.symbol == "(end)":
            end = len(self.parser.source.rstrip())
            return ExpressionSyntaxError(message or "The expression ends too early.", max(end - 1, 0), end)
        advice = _ADVICE.get(self.text) or message or f"{quoted(self.text)} is not expected here."
        return ExpressionSyntaxError(advice, *self.span)


class _Parser(tdop.Parser[_Token]):
    """This parser builds a `Syntax` tree from the text of one expression."""

    token_base_class = _Token
    literals_pattern = re.compile(f"{STRING}|{NUMBER}")
    name_pattern = re.compile(f"{NAME}(?::{NAME})?")
    _depth = 0
    _items_start: int | None = None
    """This is the offset of the bracket that is about to be read, if it may open a list of items."""

    @staticmethod
    def unescape(string_literal: str) -> str:
        quote = string_literal[0]
        return string_literal[1:-1].replace(quote * 2, quote)

    def expression(self, rbp: int = 0) -> Any:
        self._depth += 1
        if self._depth > limits.EXPRESSION_DEPTH:
            raise too_deep(*self.next_token.span)
        tree = super().expression(rbp)
        self._depth -= 1
        return tree

    def operand(self, token: _Token) -> Syntax:
        start = token.span[0]
        if token.symbol == "(string)":
            return Literal(*token.span, Type.STRING, self.unescape(token.text))
        if token.symbol in ("(integer)", "(decimal)", "(float)"):
            return self._number(token)
        if token.symbol in ("+", "-"):
            signed = self.expression(_SIGN_POWER)
            return Operation(start, signed.end, token.symbol, (signed,))
        if token.symbol == "(":
            return self._parenthesized(start)
        if token.is_name and self._accept("("):
            return self._conditional(start) if token.symbol == "if" else self._call(token)
        return self._path(token)

    def operation(self, left: Syntax, token: _Token) -> Syntax:
        if token.symbol == "=" and self.next_token.symbol == "=":
            raise ExpressionSyntaxError("Write '=' or 'eq' to compare.", token.span[0], self.next_token.span[1])
        right = self.expression(token.lbp)
        if token.lbp == self.next_token.lbp == _COMPARISON_POWER:
            raise self.next_token.wrong_syntax("Comparisons cannot be chained. Join them with 'and'.")
        return Operation(left.start, right.end, token.symbol, (left, right))

    def _number(self, token: _Token) -> Literal:
        if self.next_token.is_name and self.next_token.span[0] == token.span[1]:
            raise self.next_token.wrong_syntax("Put a space between a number and the word after it.")
        exponent = token.text.lower().partition("e")[2]
        if len(exponent) > 6 or abs(Decimal(token.text).adjusted()) >= limits.NUMBER_DIGITS:
            raise token.wrong_syntax(f"{TOO_LARGE.capitalize()}.")
        if token.symbol == "(integer)":
            return Literal(*token.span, Type.INTEGER, token.value)
        return Literal(*token.span, Type.DECIMAL, Decimal(token.text))

    def _parenthesized(self, start: int) -> Syntax:
        may_be_items, self._items_start = start == self._items_start, None
        if self._accept(")"):
            return Literal(start, self.token.span[1], Type.EMPTY, None)
        inner: Syntax = self.expression()
        if may_be_items and self.next_token.symbol == ",":
            return self._items(start, inner)
        self._expect(")")
        # A call keeps its span, because errors find its name at the start of it.
        return inner if isinstance(inner, Call) else replace(inner, start=start, end=self.token.span[1])

    def _items(self, start: int, first: Syntax) -> "_Items":
        items = [first]
        while self._accept(","):
            items.append(self.expression())
        self._expect(")")
        if self.next_token.lbp:
            raise self.next_token.wrong_syntax(_ONE_VALUE)
        return _Items(start, self.token.span[1], tuple(items))

    def _conditional(self, start: int) -> Conditional:
        test = self.expression()
        self._expect(")")
        self._expect("then")
        then = self.expression()
        self._expect("else", " Write 'else ()' for no value.")
        otherwise = self.expression()
        return Conditional(start, otherwise.end, test, then, otherwise)

    def _call(self, name: _Token) -> Call:
        if _TAKES_ITEMS.fullmatch(name.text):
            return self._call_with_items(name)
        arguments = []
        if not self._accept(")"):
            arguments.append(self.expression())
            while self._accept(","):
                arguments.append(self.expression())
            self._expect(")")
        return Call(name.span[0], self.token.span[1], name.text, tuple(arguments))

    def _call_with_items(self, name: _Token) -> Call:
        """Parse a call of `min` or `max`. The items of its one argument become the arguments of the node."""
        advice = f"Write the items in brackets of their own, as in {name.text}((a, b))."
        if self.next_token.symbol == ")":
            raise ExpressionSyntaxError(advice, name.span[0], self.next_token.span[1])
        self._items_start = self.next_token.span[0] if self.next_token.symbol == "(" else None
        argument = self.expression()
        if self.next_token.symbol == ",":
            raise ExpressionSyntaxError(advice, *self.next_token.span)
        self._expect(")")
        items = argument.items if isinstance(argument, _Items) else (argument,)
        return Call(name.span[0], self.token.span[1], name.text, items)

    def _path(self, first: _Token) -> Path:
        is_absolute = first.symbol == "/"
        if is_absolute:
            self.advance()
        steps = [self._step(self.token)]
        while self._accept("/"):
            self.advance()
            if self.token.text == "text" and self._accept("("):
                self._expect(")")
                break
            steps.append(self._step(self.token))
        return Path(first.span[0], self.token.span[1], tuple(steps), is_absolute)

    def _step(self, token: _Token) -> PathStep:
        start = token.span[0]
        if token.symbol in ("..", ".", "*"):
            return PathStep(*token.span, token.symbol)
        is_attribute = token.symbol == "@"
        if is_attribute:
            self.advance()
        name = self.token
        if not name.is_name:
            after_slash = self.source[:start].rstrip().endswith("/")
            raise name.wrong_syntax(_ADVICE["/"] if after_slash else None)
        return PathStep(start, name.span[1], name.text, is_attribute, self._position() if self._accept("[") else None)

    def _position(self) -> int:
        self.advance()
        position = self.token
        if position.symbol != "(integer)" or position.value < 1:
            raise position.wrong_syntax("Only a position, counted from 1, may stand in brackets: item[2].")
        self._expect("]")
        return int(position.value)

    def _accept(self, symbol: str) -> bool:
        found = self.next_token.symbol == symbol
        if found:
            self.advance()
        return found

    def _expect(self, symbol: str, advice: str = "") -> None:
        if not self._accept(symbol):
            raise self.next_token.wrong_syntax(f"'{symbol}' is missing here.{advice}")


for _symbol in ("(string)", "(integer)", "(decimal)", "(float)", "(name)", *_PUNCTUATION):
    _Parser.register(_symbol)
for _symbol, _power in BINDING_POWERS.items():
    _Parser.register(_symbol, lbp=_power)
_Parser.build()

_STRING_OR_COMMENT = re.compile(rf"{STRING}|\(:")
_COMMENT_MARK = re.compile(r"\(:|:\)")
_LONG_NUMBER = re.compile(rf"{STRING}|(?P<digits>[0-9]{{{limits.NUMBER_DIGITS + 1},}})|[0-9]+")


@lru_cache(maxsize=8192)
def parse(text: str) -> Syntax:
    if len(text) > limits.EXPRESSION_CHARACTERS:
        message = f"The expression is over the limit of {limits.EXPRESSION_CHARACTERS:,} characters."
        raise ExpressionSyntaxError(message, limits.EXPRESSION_CHARACTERS, len(text))
    source = _blank_comments(text)
    if not source.strip():
        raise ExpressionSyntaxError("The expression is empty.", 0, len(text))
    for found in _LONG_NUMBER.finditer(source):
        if found["digits"]:
            raise ExpressionSyntaxError(f"{TOO_LARGE.capitalize()}.", *found.span())
    tree: Any = _Parser().parse(source)
    return tree  # type: ignore[no-any-return]


def too_deep(start: int, end: int) -> ExpressionSyntaxError:
    """Return the error for an expression that is nested deeper than the limit."""
    message = f"The expression is nested deeper than the limit of {limits.EXPRESSION_DEPTH} levels."
    return ExpressionSyntaxError(message, start, end)


def _blank_comments(text: str) -> str:
    """Replace comments with spaces, which keeps every offset right. Comments nest, so a tokenizer cannot skip them."""
    position = 0
    while found := _STRING_OR_COMMENT.search(text, position):
        position = found.end()
        if found[0] == "(:":
            position = _comment_end(text, found.start())
            text = text[: found.start()] + " " * (position - found.start()) + text[position:]
    return text


def _comment_end(text: str, start: int) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "(:" else -1
        if not depth:
            return mark.end()
    raise ExpressionSyntaxError("This comment has no closing ':)'.", start, start + 2)
