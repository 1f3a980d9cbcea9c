"""This module parses the text of a monitor model's file."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, tzinfo
from functools import cached_property
from pathlib import Path

from bamstudio.document.nodes import Node, scan
from bamstudio.document.text import Lines
from bamstudio.errors import InputError
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.lexical import parse_zone
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element, Outline
from bamstudio.model.metamodel import OWN_NAMESPACE, OWN_PREFIX, Field

_NAMESPACE = re.compile(r"http://www\.ibm\.com/xmlns/prod/websphere/monitoring/(?P<version>[^/]+)/mm")


class Model(Outline):
    """A model is the outline of a monitor model's file. Creating one from any other text raises `InputError`."""

    def __init__(self, text: str, path: Path) -> None:
        node = scan(text, path, {OWN_NAMESPACE: OWN_PREFIX})
        if node.local_name != kinds.MONITOR.tag or not _NAMESPACE.fullmatch(node.namespace):
            message = (
                "This is not a monitor model: its root must be <monitor> in the namespace "
                "http://www.ibm.com/xmlns/prod/websphere/monitoring/<version>/mm."
            )
            raise InputError(message, path, *Lines(text).position(node.start))
        super().__init__(node, kinds.MONITOR, path)

    @cached_property
    def zone(self) -> tzinfo:
        """Return the model's time zone: its own, or the only one that its parts name, or else UTC."""
        if own := _zones_named([self.root], fields.MODEL_ZONE):
            return own.pop()
        named = _zones_named(self.elements, fields.CALENDAR_ZONE, fields.CUBE_ZONE, fields.PERIOD_ZONE)
        return named.pop() if len(named) == 1 else UTC


def _zones_named(elements: Iterable[Element], *zone_fields: Field) -> set[tzinfo]:
    zones = set()
    for element in elements:
        for field in zone_fields:
            with suppress(EvaluationError):  # Validation reports a zone that does not exist.
                if text := element.texts.get(field, "").strip():
                    zones.add(parse_zone(text))
    return zones


def has_old_spelling(node: Node) -> bool:
    """Return whether the node is part of a 6.0.2 model."""
    namespace = _NAMESPACE.fullmatch(node.root.namespace)
    return namespace is not None and namespace["version"].startswith("6.0")
