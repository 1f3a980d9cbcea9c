"""This module defines the errors that an expression can cause, when it is checked and when it runs."""

import decimal

from bamstudio.errors import InputError, did_you_mean
from bamstudio.expressions.types import Type


class ExpressionError(InputError):
    """This error reports a mistake in an expression. `start` and `end` are the offsets of the characters at fault."""

    def __init__(self, message: str, start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.args = (message, start, end)
        self.start = start
        self.end = end

    def __str__(self) -> str:
        return f"at character {self.start + 1}: {self.message}"


class ExpressionSyntaxError(ExpressionError):
    """This error says that a text is not an expression of the supported subset of XPath."""


class UnknownNameError(ExpressionError):
    """This error says that a path or a function name leads nowhere."""

    def __init__(self, message: str, start: int = 0, end: int = 0, nearest: str | None = None) -> None:
        """Create the error. `nearest` is the name that was probably meant, which the message then proposes."""
        super().__init__(message + did_you_mean(nearest), start, end)
        self.nearest = nearest


class WrongTypeError(ExpressionError):
    """This error says that an expression gives a value of another type than its place needs."""

    def __init__(self, message: str, start: int = 0, end: int = 0, actual_type: Type | None = None) -> None:
        super().__init__(message, start, end)
        self.actual_type = actual_type


class EvaluationError(Exception):
    """This error says that a value cannot be computed. Its message is a clause in lower case, to follow a colon."""


EVALUATION_ERRORS = (EvaluationError, ArithmeticError, RecursionError)


def cause_of(error: BaseException) -> str:
    """Describe one of `EVALUATION_ERRORS` in a user's words, as a clause in lower case."""
    if isinstance(error, EvaluationError):
        return str(error)
    if isinstance(error, RecursionError):
        return "the chain of triggers is too long"
    # Zero divided by zero is the only invalid operation that finite decimals can reach here.
    if isinstance(error, ZeroDivisionError | decimal.InvalidOperation):
        return "division by zero"
    return "a value is out of range"
