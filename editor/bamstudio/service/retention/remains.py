"""This module reduces an ended instance to its remains, which is all that totals need of it.

The remains stay in the table of instances, so KPIs and cubes count them as before. They have the instance's number,
parent and times, its rules' values, and the values that figures read. They have no key and no history.
"""

from collections.abc import Callable
from typing import Any

from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Context
from bamstudio.service.changes.record import member_named_in
from bamstudio.service.retention.uses import Use, Uses

_SUBSTITUTES: dict[Type | None, Any] = {
    Type.BOOLEAN: False,
    Type.DURATION: "PT0S",
    Type.DATE: "1970-01-01",
    Type.TIME: "00:00:00Z",
    Type.DATE_TIME: "1970-01-01T00:00:00Z",
}
State = dict[str, Any]
Disguise = Callable[[Element, Any, int], Any]
"""A disguise gets a stored value that figures read, and its instance's number. It returns the value or a substitute."""


def substitute(value: Element, number: int) -> Any:
    """Return what is stored in place of a value. For texts and numbers it differs with the number."""
    return f"(removed {number})" if value.value_type is Type.STRING else _SUBSTITUTES.get(value.value_type, -number)


class Remains:
    """This class reduces the stored states of instances, and notes which values it has taken away."""

    def __init__(self, uses: Uses, disguise: Disguise = lambda _value, stored, _number: stored) -> None:
        self._uses, self._disguise = uses, disguise
        self.served: Uses = {}
        """For each value that some remains lack, this has the most that a figure can still ask of it."""

    def of(self, context: Context, number: int, state: State) -> tuple[list[Any], State]:
        """Return the key and the state that remain of an instance."""
        whole = {rule.id for rule in context.rules}
        remaining: State = {}
        for value in context.element.of_kind(*kinds.VALUES):
            use = max(self._uses.get(value, Use.NONE), Use.PRESENCE if value in context.key_columns else Use.NONE)
            if use and value in context.stopwatches:
                whole.add(value.id)
            elif (stored := state.get(value.id)) is None:
                continue
            elif use is Use.NONE:
                self._note(value, use)
                if value not in context.stopwatches:
                    remaining[value.id] = None  # A counter that is left out would read as zero.
            elif use is Use.PRESENCE:
                remaining[value.id] = substitute(value, number)
                self._note(value, use)
            else:
                remaining[value.id] = self._disguise(value, stored, number)
                if remaining[value.id] != stored:
                    self._note(value, Use.IDENTITY)
        remaining |= {name: stored for name, stored in state.items() if member_named_in(name) in whole}
        return [substitute(part, number) for part in context.key_columns], remaining

    def _note(self, value: Element, served: Use) -> None:
        self.served[value] = min(served, self.served.get(value, served))
