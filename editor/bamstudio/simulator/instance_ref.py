"""This module defines the name by which views ask for an instance."""

from typing import Any, NamedTuple


class InstanceRef(NamedTuple):
    """This names an instance in a way that outlasts a replay, in which the instance may get another number."""

    number: int
    context: str
    key: tuple[Any, ...]
    label: str
