"""This module parses the text of a monitor model's file."""

import re
from datetime import UTC, tzinfo
from pathlib import Path

from bamstudio.document.nodes import Node, scan
from bamstudio.document.text import Lines
from bamstudio.errors import InputError
from bamstudio.model import kinds
from bamstudio.model.elements import Outline
from bamstudio.model.metamodel import OWN_NAMESPACE, OWN_PREFIX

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

    @property
    def zone(self) -> tzinfo:
        """Return the model's time zone: its own, or the only one that its parts name, or else UTC."""
        return self.root.model_zone

    @property
    def event_zone(self) -> tzinfo | None:
        """Return the `Event.zone` of an event that enters now. In UTC it needs none, and its times stay as written."""
        return None if self.zone is UTC else self.zone


def has_old_spelling(node: Node) -> bool:
    """Return whether the node is part of a 6.0.2 model."""
    namespace = _NAMESPACE.fullmatch(node.root.namespace)
    return namespace is not None and namespace["version"].startswith("6.0")
