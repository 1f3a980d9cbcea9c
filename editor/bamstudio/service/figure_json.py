"""Gadgets and their figures as JSON, for the editor. Reading makes only the types that are listed here."""

from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

import msgspec

from bamstudio.dashboard.figures import DiagramContent, DiagramState, DrillDown, Figure, Grid, Series, Tile
from bamstudio.errors import InputError
from bamstudio.model.kpi_scales import Range, Scale
from bamstudio.project.formats.dashboard_layout import WIDTHS, Gadget
from bamstudio.project.formats.gadget_kinds import GADGET_KINDS, SOURCES
from bamstudio.project.formats.svg_drawing import ShapeStyle
from bamstudio.service.typed_json import typed_text, typed_value


class LiveBoard(NamedTuple):
    covered: str
    """A sentence on what the figures cover."""
    layout: list[Gadget]
    figures: dict[Gadget, Figure]


_RECORDS: dict[str, Any] = {
    each.__name__: each
    for each in (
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
_MAKERS = _RECORDS | {"tuple": lambda *items: items, "dict": lambda *pairs: dict(pairs)}
_FLAWS = (ValueError, TypeError, LookupError, ArithmeticError, RecursionError)


def figure_text(value: LiveBoard | list[Gadget]) -> str:
    return typed_text(_plain(value))


def read_board(text: bytes) -> LiveBoard:
    if not isinstance(board := _read(text), LiveBoard):
        raise InputError("These are not the figures of a dashboard.")
    return board


def read_gadgets(text: bytes) -> list[Gadget]:
    gadgets = _read(text)
    if not isinstance(gadgets, list) or not all(map(_is_gadget, gadgets)):
        raise InputError("This is not a list of gadgets.")
    return gadgets


def _plain(value: Any) -> Any:
    """JSON's lists stand for lists. Any other container is an object that names it."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {"dict": [[_plain(key), _plain(each)] for key, each in value.items()]}
    if type(value) in _RECORDS.values():
        parts = [getattr(value, each.name) for each in fields(value)] if is_dataclass(value) else list(value)
        return {type(value).__name__: _plain(parts)}
    return {"tuple": _plain(list(value))} if isinstance(value, tuple) else value


def _read(text: bytes) -> Any:
    try:
        return _made(typed_value(text.decode()))
    except _FLAWS as error:
        raise InputError("These gadgets or figures cannot be read. They may come from another version.") from error


def _made(plain: Any) -> Any:
    if isinstance(plain, list):
        return list(map(_made, plain))
    if isinstance(plain, dict):
        ((name, parts),) = plain.items()
        return _MAKERS[name](*_made(parts))
    return plain


def _is_gadget(value: Any) -> bool:
    try:
        hash(value)
        gadget = msgspec.convert(vars(value), Gadget)
    except (TypeError, msgspec.ValidationError):
        return False
    if gadget != value or gadget.show not in GADGET_KINDS or gadget.width not in ("", *WIDTHS):
        return False
    sources, given = gadget.kind.sources, {source for source in SOURCES if getattr(gadget, source)}
    return len(given) == bool(sources) and given.issubset(sources)
