"""This module defines the interface of transports, and the ways in which sending can fail."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from bamstudio.connectivity.outbound.messages import Message


class RefusedError(Exception):
    """This error means that a message will never get through as it is, although the next one may."""


class IncompleteError(Exception):
    """This error means that a message has not reached all its recipients. `settled` is as in `Message`."""

    def __init__(self, problem: str, settled: Mapping[str, str], is_final: bool) -> None:
        super().__init__(problem)
        self.settled, self.is_final = settled, is_final


class UnexplainedError(OSError):
    """This error means that an endpoint was reached and failed, which may be its own fault or that of the message."""


class Transport(Protocol):
    """A transport sends messages to one endpoint."""

    batch_size: int
    """This is how many messages the transport can send so that all arrive or none does."""

    def send(self, messages: Sequence[Message]) -> str:
        """Send messages. Once the endpoint has them, return a clause that says how it confirmed that.

        Raises `RefusedError`, `IncompleteError`, or `OSError` if it is worth trying again.
        """

    def close(self) -> None:
        """Close the connection. The next message opens a new one."""
