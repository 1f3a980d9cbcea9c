"""What a store remembers of each binding that it has met."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection

from bamstudio.connectivity.bindings import Endpoint, InboundBinding, OutboundBinding
from bamstudio.service.store.schema import read_note, write_note


class BindingRegistry:
    def __init__(
        self, connection: Connection, direction: str, bindings: Sequence[InboundBinding | OutboundBinding]
    ) -> None:
        self._connection, self._note = connection, f"{direction}_bindings"
        self._entries: dict[str, dict[str, Any]] = read_note(connection, self._note, {})
        self.renamed: dict[str, str] = {}
        """The new id for each old one, as of this start."""
        self._present = [each.id for each in bindings]
        gone = [name for name in self._entries if name not in self._present]
        for binding in bindings:
            place = _place_of(binding.endpoint)
            if binding.id not in self._entries:
                self._add(binding.id, [name for name in gone if self._entries.get(name, {}).get("place") == place])
            self._entries[binding.id]["place"] = place
        self._save()

    def figures(self) -> dict[str, dict[str, int]]:
        return {name: self.counts(name) for name in self._present}

    def counts(self, binding: str) -> dict[str, int]:
        return dict(self._entries[binding]["counts"])

    def count(self, binding: str, **amounts: int) -> None:
        counts = self._entries[binding]["counts"]
        counts |= {name: counts.get(name, 0) + amount for name, amount in amounts.items()}
        self._save()

    def subscription(self, binding: str) -> str:
        """A name that no other binding has, in this store or another, and that outlasts a renaming."""
        return str(self._entries[binding]["subscription"])

    def _add(self, binding: str, predecessors: list[str]) -> None:
        """One that takes the place of a binding that is gone is that binding, renamed."""
        if predecessors:
            self._entries[binding] = self._entries.pop(predecessors[0])
            self.renamed[predecessors[0]] = binding
        else:
            self._entries[binding] = {"subscription": f"bamstudio-{uuid4().hex}", "counts": {}}

    def _save(self) -> None:
        write_note(self._connection, self._note, self._entries)


def _place_of(endpoint: Endpoint) -> str:
    address = endpoint.url_variable or endpoint.url or endpoint.id
    return sha256(ascii([address, endpoint.destination, list(endpoint.recipients)]).encode()).hexdigest()
