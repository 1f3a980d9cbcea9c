"""This module reads the query parameters and the bodies that many routes share."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar

import msgspec
from flask import request

from bamstudio import limits
from bamstudio.errors import InputError, quoted
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.times import TimeReader
from bamstudio.expressions.errors import EvaluationError
from bamstudio.service.queries import PageRequest

_Body = TypeVar("_Body")
LIMIT = {"limit": f"How many items, up to {limits.PAGE_ROWS:,}.", "after": "The `next` of the page before."}
PAGING = LIMIT | {"order": "oldest or newest first."}


def page_in_request() -> PageRequest:
    return PageRequest(
        number_in("after", 0, range(2**62)), limit_in_request(), choice_in("order", ("oldest", "newest")) == "newest"
    )


def limit_in_request() -> int:
    return number_in("limit", 100, range(1, limits.PAGE_ROWS + 1))


def number_in(name: str, default: int, span: range) -> int:
    number = request.args.get(name, -1, type=int) if name in request.args else default
    if number not in span:
        raise InputError(f"{name} must be a number from {span[0]:,} to {span[-1]:,}, not {quoted(request.args[name])}.")
    return number


def choice_in(name: str, choices: Sequence[str]) -> str:
    """Return a query parameter that must be one of `choices`, the first of which is the default."""
    if (chosen := request.args.get(name, choices[0])) not in choices:
        raise InputError(
            f"{name} must be one of {', '.join(dict.fromkeys(filter(None, choices)))}, not {quoted(chosen)}."
        )
    return chosen


def time_in(name: str, options: ReadOptions) -> datetime | None:
    try:
        return TimeReader(options).event_time(request.args.get(name))
    except (EvaluationError, InputError) as error:
        raise InputError(f"{name} must be a time such as 2026-01-05T18:00:00Z.") from error


def body_in_request(type_: type[_Body]) -> _Body:
    try:
        return msgspec.json.decode(request.get_data().strip() or b"{}", type=type_)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"The body is not the JSON that this route takes. {error}.") from error
