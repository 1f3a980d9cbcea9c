"""This module reads and writes the file beside a model that holds its dashboard's layout."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bamstudio.errors import quoted, suggestion
from bamstudio.project.formats.gadget_kinds import GADGET_KINDS, SOURCES, TREND_GRAINS, Display, GadgetKind
from bamstudio.project.formats.yaml_nodes import YamlNode, parse_yaml, yaml_text

FORMAT_VERSION = "1"
AUTOMATIC = f"version: {FORMAT_VERSION}\n"
"""This is the text of a layout file that lists no gadgets, so that they are derived from the model."""
WIDTHS = {"third": 2, "half": 3, "two thirds": 4, "full": 6}
_TEXTS = ("show", "kpi", "cube", "context", "rule", "query", "measure", "by", "across", "title", "width")
_MAX_GADGETS = 100


@dataclass(frozen=True)
class Gadget:
    """A gadget is one card of a dashboard: which data it shows, and in which form."""

    show: str
    kpi: str = ""
    cube: str = ""
    context: str = ""
    measure: str = ""
    by: str = ""
    across: str = ""
    title: str = ""
    width: str = ""
    query: str = ""
    """This is an SQL query for a service to run on its store."""
    within: tuple[tuple[str, Any], ...] = ()
    """This pairs axes with the members that the user has drilled into. Like `instance`, it is not saved."""
    instance: int | None = None
    rule: str = ""

    @property
    def kind(self) -> GadgetKind:
        return GADGET_KINDS[self.show]

    @property
    def source_id(self) -> str:
        """Return the id of the part of the model that the gadget shows, if it names one."""
        return self.kpi or self.cube or self.context or self.rule

    @property
    def is_small(self) -> bool:
        return self.kind.display is Display.VALUE


def read_layout(text: str, path: Path) -> list[Gadget] | None:
    """Return the gadgets in a layout file, or None if they are to be derived from the model."""
    entries = gadget_entries(text, path)
    return None if entries is None else list(map(gadget_of, entries))


def gadget_entries(text: str, path: Path) -> list[YamlNode] | None:
    """Return the YAML node of each gadget in a layout file, or None if the file has no key `gadgets`."""
    entries = parse_yaml(text, path, may_be_empty=True).of_version(FORMAT_VERSION).mapping(("version", "gadgets"))
    if "gadgets" not in entries:
        return None
    if len(listed := entries["gadgets"].items()) > _MAX_GADGETS:
        raise entries["gadgets"].error(f"This is over the limit of {_MAX_GADGETS} gadgets.")
    return listed


def layout_text(gadgets: Iterable[Gadget]) -> str:
    records = [{name: getattr(gadget, name) for name in _TEXTS if getattr(gadget, name)} for gadget in gadgets]
    return yaml_text({"version": FORMAT_VERSION, "gadgets": records})


def gadget_of(entry: YamlNode) -> Gadget:
    entries = entry.mapping(_TEXTS, required=("show",))
    texts: dict[str, Any] = {name: node.text() for name, node in entries.items()}
    is_trend = texts["show"] == "trend"
    choices: dict[str, Iterable[str]] = {"show": GADGET_KINDS, "width": WIDTHS}
    for name, allowed in (choices | {"by": TREND_GRAINS} if is_trend else choices).items():
        if name in texts and texts[name] not in allowed:
            advice = suggestion(texts[name], allowed) or f" Use {', '.join(allowed)}."
            raise entries[name].error(f"{quoted(texts[name])} is not known here.{advice}")
    kind, given = GADGET_KINDS[texts["show"]], texts.keys() & SOURCES
    if not kind.takes(given) or not all(texts[name] for name in given):
        sources = kind.sources
        raise entry.error(f"To show {texts['show']}, name {'one ' + ' or '.join(sources) if sources else 'no data'}.")
    if "cube" not in texts and (stray := texts.keys() & {"measure", "across", *["by"] * (not is_trend)}):
        raise entries[min(stray)].error(f"{quoted(min(stray))} is only for a cube.")
    return Gadget(**texts)
