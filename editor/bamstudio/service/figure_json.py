"""This module writes and reads gadgets and their figures as JSON. Reading creates only the types listed here."""

from dataclasses import fields, is_dataclass
from datetime import timedelta
from typing import Any, NamedTuple

import msgspec

from bamstudio.dashboard.figures import DiagramContent, DiagramState, DrillDown, Figure, Grid, Series, Tile
from bamstudio.errors import InputError
from bamstudio.expressions.display import WorkingTime, in_hours
from bamstudio.model.kpi_scales import Range, Scale
from bamstudio.project.formats.dashboard_layout import WIDTHS, Gadget
from bamstudio.project.formats.gadget_kinds import GADGET_KINDS, SOURCES
from bamstudio.project.formats.svg_drawing import ShapeStyle
from bamstudio.service.typed_json import typed_text, typed_value


class LiveBoard(NamedTuple):
    """This is a running service's dashboard as the window receives it: the layout and the current figures."""

    covered: str
    """This sentence says what the figures cover."""
    layout: list[Gadget]
    figures: dict[Gadget, Figure]


_RECORDS: dict[str, Any] = {
    record_type.__name__: record_type
    for record_type in (
        LiveBoard,
        Gadget,
        Figure,
        Tile,
        Series,
        Grid,
        DiagramContent,
        DiagramState,
        DrillDown,
        ShapeStyle,
        Scale,
        Range,
    )
}
_CONSTRUCTORS = _RECORDS | {"tuple": lambda *items: items, "dict": lambda *pairs: dict(pairs), "in_hours": in_hours}
_DECODING_ERRORS = (ValueError, TypeError, LookupError, ArithmeticError, RecursionError)


def figure_text(value: LiveBoard | list[Gadget]) -> str:
    """Return a dashboard or a list of gadgets as JSON."""
    return typed_text(_to_plain(value))


def read_board(text: bytes) -> LiveBoard:
    """Return the dashboard that `figure_text` wrote. Raises `InputError` for anything else."""
    if not isinstance(dashboard := _read(text), LiveBoard):
        raise InputError("These are not the figures of a dashboard.")
    return dashboard


def read_gadgets(text: bytes) -> list[Gadget]:
    """Return the gadgets that `figure_text` wrote. Raises `InputError` for anything else."""
    gadgets = _read(text)
    if not isinstance(gadgets, list) or not all(map(_is_gadget, gadgets)):
        raise InputError("This is not a list of gadgets.")
    return gadgets


def _to_plain(value: Any) -> Any:
    """Convert a value to plain data. A list stays a list; any other container becomes an object that names its type."""
    if isinstance(value, list):
        return list(map(_to_plain, value))
    if isinstance(value, dict):
        return {"dict": [[_to_plain(key), _to_plain(item)] for key, item in value.items()]}
    if isinstance(value, WorkingTime):
        return {"in_hours": [timedelta(value.days, value.seconds, value.microseconds)]}
    if type(value) in _RECORDS.values():
        parts = [getattr(value, field.name) for field in fields(value)] if is_dataclass(value) else list(value)
        return {type(value).__name__: _to_plain(parts)}
    return {"tuple": _to_plain(list(value))} if isinstance(value, tuple) else value


def _read(text: bytes) -> Any:
    try:
        return _from_plain(typed_value(text.decode()))
    except _DECODING_ERRORS as error:
        raise InputError("These gadgets or figures cannot be read. They may come from another version.") from error


def _from_plain(plain: Any) -> Any:
    if isinstance(plain, list):
        return list(map(_from_plain, plain))
    if isinstance(plain, dict):
        ((name, parts),) = plain.items()
        return _CONSTRUCTORS[name](*_from_plain(parts))
    return plain


def _is_gadget(value: Any) -> bool:
    try:
        hash(value)
        gadget = msgspec.convert(vars(value), Gadget)
    except (TypeError, msgspec.ValidationError):
        return False
    if gadget != value or gadget.show not in GADGET_KINDS or gadget.width not in ("", *WIDTHS):
        return False
    return gadget.kind.takes({source for source in SOURCES if getattr(gadget, source)})
