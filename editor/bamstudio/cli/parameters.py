"""This module defines the types of the options' values, and the options that several commands share."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from bamstudio.document.files import is_stream
from bamstudio.errors import InputError, quoted
from bamstudio.events.readers.option_checks import checked_encoding, checked_time_format
from bamstudio.events.readers.options import ALL, ONCE
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type


class _Parsed(click.ParamType):  # type: ignore[type-arg]
    """This parameter type converts its text with a function, and reports a failure as a usage error."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except (EvaluationError, InputError) as error:
            self.fail(f"{error}.", param, ctx)


def _duration(text: str) -> timedelta:
    duration: timedelta = lexical.parse(Type.DURATION, text)
    if duration < timedelta(0):
        raise InputError("a duration cannot be negative")
    return duration


def _setting(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise InputError(f"{quoted(text)} is not of the form NAME=VALUE")
    return name.strip(), value


def _mapping(text: str) -> tuple[str, str]:
    column, _, field = text.rpartition("=")
    if not column.strip() or not field.strip():
        raise InputError(f"{quoted(text)} is not of the form COLUMN=FIELD")
    return column.strip(), field.strip()


def _rename(text: str) -> tuple[str, str]:
    old, _, new = map(str.strip, text.partition("="))
    if not old or not new or old == new:
        raise InputError(f"{quoted(text)} is not of the form OLD=NEW, with two different ids")
    return old, new


def output_file(suffixes: tuple[str, ...]) -> click.ParamType:  # type: ignore[type-arg]
    """Return the type of an output path, which needs one of these suffixes unless it is a pipe or a device."""

    def parse(text: str) -> Path:
        path = Path(text)
        if path.suffix.lower() not in suffixes and not is_stream(path):
            raise InputError(f"the name must end in {' or '.join(suffixes)}")
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {quoted(path.parent)}")
        return path

    return _Parsed("file", parse)


DURATION = _Parsed("duration", _duration)
ZONE = _Parsed("zone", lexical.parse_zone)
ENCODING = _Parsed("name", checked_encoding)
TIME_FORMAT = _Parsed("pattern", checked_time_format)
MAPPING = _Parsed("column=field", _mapping)
RENAME = _Parsed("old=new", _rename)
SETTING = _Parsed("name=value", _setting)
_FORMAT_OPTIONS = (
    click.option("--time-format", type=TIME_FORMAT, help="As '%d/%m/%Y %H:%M', or epoch, epoch-ms, excel."),
    click.option("--timezone", "zone", type=ZONE, help="The zone of times that state none.  [default: the model's]"),
    click.option("--encoding", type=ENCODING, help="The encoding of text files.  [default: UTF-8, or else cp1252]"),
    click.option("--decimal", "decimal_mark", type=click.Choice([".", ","]), help="The decimal mark in tables."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook that holds the events."),
)


def format_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that say how a log is written. Their parameters are named like the fields of `ReadOptions`."""
    for option in reversed(_FORMAT_OPTIONS):
        command = option(command)
    return command


def repeat_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that say which rows count. Their parameters are named like the fields of `ReadOptions`."""
    far = click.option("--accept-far-times", "accepts_far_times", is_flag=True, help="Use times far from all others.")
    repeats = click.option(
        "--repeats",
        type=click.Choice([ONCE, ALL]),
        help="How equal rows of different files count.  [default: inferred]",
    )
    return repeats(far(command))


trust_option = click.option("--trust-code", is_flag=True, help="Let the project's Python agents and functions run.")
set_option = click.option("--set", "overrides", type=SETTING, multiple=True, help="Give a parameter another value.")
