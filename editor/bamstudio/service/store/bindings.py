"""This module stores the counts and the subscription name of each binding that the service has run."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection

from bamstudio.connectivity.bindings import Endpoint, InboundBinding, OutboundBinding
from bamstudio.service.store.schema import read_note, write_note


class BindingRegistry:
    """The registry keeps the stored records of one direction's bindings, and recognises a binding that was renamed."""

    def __init__(
        self, connection: Connection, direction: str, bindings: Sequence[InboundBinding | OutboundBinding]
    ) -> None:
        self._connection, self._note = connection, f"{direction}_bindings"
        self._entries: dict[str, dict[str, Any]] = read_note(connection, self._note, {})
        self._store_id = _store_id(connection)
        self.renamed: dict[str, str] = {}
        """This maps old ids to new ids, for the bindings that were found renamed at this start."""
        self._present = [binding.id for binding in bindings]
        gone = [name for name in self._entries if name not in self._present]
        for binding in bindings:
            destination = _destination_digest(binding.endpoint)
            if binding.id not in self._entries:
                self._add(
                    binding.id, [name for name in gone if self._entries.get(name, {}).get("place") == destination]
                )
            self._entries[binding.id]["place"] = destination
        self._save()

    def statistics(self) -> dict[str, dict[str, int]]:
        """Return the counts of each binding that the model has now."""
        return {name: self.counts(name) for name in self._present}

    def counts(self, binding: str) -> dict[str, int]:
        return dict(self._entries[binding]["counts"])

    def count(self, binding: str, **amounts: int) -> None:
        """Add amounts to a binding's counts, and store them."""
        counts = self._entries[binding]["counts"]
        counts |= {name: counts.get(name, 0) + amount for name, amount in amounts.items()}
        self._save()

    def subscription(self, binding: str) -> str:
        """Return the binding's lasting name, which is unique across stores and survives a renaming and a restore."""
        return str(self._entries[binding]["subscription"])

    def _add(self, binding: str, predecessors: list[str]) -> None:
        """Register a new binding. If a removed one had the same destination, treat this as that binding, renamed."""
        if predecessors:
            self._entries[binding] = self._entries.pop(predecessors[0])
            self.renamed[predecessors[0]] = binding
        else:
            name = _digest(self._store_id, self._note, binding, len(self._entries))[:32]
            self._entries[binding] = {"subscription": f"bamstudio-{name}", "counts": {}}

    def _save(self) -> None:
        write_note(self._connection, self._note, self._entries)


def _destination_digest(endpoint: Endpoint) -> str:
    address = endpoint.url_variable or endpoint.url or endpoint.id
    return _digest(address, endpoint.destination, list(endpoint.recipients))


def _store_id(connection: Connection) -> str:
    """Return the store's random id, which its backups share. A new store gets one here."""
    if (known := read_note(connection, "store_id")) is None:
        write_note(connection, "store_id", known := uuid4().hex)
    return str(known)


def _digest(*parts: object) -> str:
    return sha256(ascii(list(parts)).encode()).hexdigest()
