"""What the author of an agent sees. It is public, so none of it may change or go."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol


@dataclass(frozen=True, kw_only=True)
class AgentEvent:
    """The event that led to an agent's run. `data` has each field of its definition, with None for an empty one."""

    type: str
    time: datetime
    data: Mapping[str, Any]


class Values(Protocol):
    def __getitem__(self, name: str, /) -> Any: ...

    def __setitem__(self, name: str, value: Any, /) -> None: ...

    def __contains__(self, name: object, /) -> bool: ...

    def __iter__(self) -> Iterator[str]: ...

    def get(self, name: str, default: Any = None, /) -> Any: ...


class Invocation(Protocol):
    """The engine's side of one run."""

    @property
    def instance(self) -> Values: ...

    @property
    def clock(self) -> datetime: ...

    def lookup(self, name: str, key: tuple[Any, ...]) -> Mapping[str, Any] | None: ...

    def emit(self, name: str, data: Mapping[str, Any]) -> None: ...


class Agent:
    """Override `process`. Each run gets a new object, so whatever must last goes into a metric."""

    _turn: Invocation

    def process(self, event: AgentEvent | None) -> None:
        """`event` is None when a timer led to the run. An exception undoes the event and lists it as failed."""
        raise NotImplementedError(f"{type(self).__name__} has no method process(self, event)")

    @property
    def instance(self) -> Values:
        """By id, all that an expression here can read without a path, and the values of the contexts around."""
        return self._turn.instance

    @property
    def clock(self) -> datetime:
        return self._turn.clock

    def lookup(self, name: str, /, *key: Any) -> Mapping[str, Any] | None:
        """The values of a context's active instance, or of a table's row. None when there is none with the key."""
        return self._turn.lookup(name, key)

    def emit(self, name: str, /, data: Mapping[str, Any] | None = None) -> None:
        """Emit one of the agent's outbound events, named by its id or its type."""
        self._turn.emit(name, data or {})
