"""This module is the API for the authors of agents. It is public, so none of its documented names may change or go."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol


@dataclass(frozen=True, kw_only=True)
class AgentEvent:
    """This is the event that led to an agent's run. `data` has each field of its definition, with None if empty."""

    type: str
    time: datetime
    data: Mapping[str, Any]


class Values(Protocol):
    """This is the dictionary-like view through which an agent reads and sets values by id."""

    def __getitem__(self, name: str, /) -> Any: ...

    def __setitem__(self, name: str, value: Any, /) -> None: ...

    def __contains__(self, name: object, /) -> bool: ...

    def __iter__(self) -> Iterator[str]: ...

    def get(self, name: str, default: Any = None, /) -> Any: ...


class Invocation(Protocol):
    """An invocation is the engine's side of one run of an agent, to which `Agent` forwards its calls."""

    @property
    def instance(self) -> Values: ...

    @property
    def clock(self) -> datetime: ...

    def lookup(self, name: str, key: tuple[Any, ...]) -> Mapping[str, Any] | None: ...

    def emit(self, name: str, data: Mapping[str, Any]) -> None: ...


class Agent:
    """This is the base class of Python agents, which override `process`.

    Each run gets a new object, so whatever must last goes into a metric.
    """

    _invocation: Invocation

    def process(self, event: AgentEvent | None) -> None:
        """Handle one run of the agent.

        `event` is None when a timer led to the run. An exception undoes the event and lists it as failed.
        """
        raise NotImplementedError(f"{type(self).__name__} has no method process(self, event)")

    @property
    def instance(self) -> Values:
        """Return, by id, all that an expression here can read without a path, and the values of enclosing contexts."""
        return self._invocation.instance

    @property
    def clock(self) -> datetime:
        """Return the time on the engine's clock."""
        return self._invocation.clock

    def lookup(self, name: str, /, *key: Any) -> Mapping[str, Any] | None:
        """Return the values of a context's active instance or of a table's row, or None if none has the key."""
        return self._invocation.lookup(name, key)

    def emit(self, name: str, /, data: Mapping[str, Any] | None = None) -> None:
        """Emit one of the agent's outbound events, named by its id or its type."""
        self._invocation.emit(name, data or {})
