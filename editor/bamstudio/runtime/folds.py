"""This module folds the results of a metric's maps into it, as `bs:keep` says."""

from collections.abc import Callable
from typing import Any

from bamstudio.expressions import numeric, temporal
from bamstudio.expressions.types import Type
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.runtime.slots import Slots

_CHOICES: dict[str, Callable[[Any, Any], Any]] = {"first": lambda old, _new: old, "highest": max, "lowest": min}


class Fold:
    """A fold keeps the latest known, first, highest, lowest, sum or average of one metric's results.

    It counts the results, since the first of them replaces the metric's default. Only a sum starts from that. The
    latest known result needs no folding, and is simply stored.
    """

    def __init__(self, metric: Element, slot: int, slots: Slots) -> None:
        keeps, self.slot, self._type = metric.choice(fields.KEEP), slot, metric.value_type
        self.is_latest = keeps == fields.LATEST_KNOWN
        is_counted = not (keeps == "sum" or self.is_latest)
        self.count = slots.add_auxiliary(f"{metric.id}/results", Type.INTEGER, 0) if is_counted else None
        self.total = slots.add_auxiliary(f"{metric.id}/total", self._type) if keeps == "average" else None
        self._choose = _CHOICES.get(keeps)

    def folded(self, values: list[Any], result: Any) -> Any:
        """Count a result that is not empty, and return the metric's new value."""
        old = values[self.slot]
        if self.count is None:
            total = result if old is None else old + result
            return numeric.bounded_integer(total) if self._type is Type.INTEGER else total
        count = values[self.count] = 1 if old is None else values[self.count] + 1
        if self._choose:
            return result if count == 1 else self._choose(old, result)
        assert self.total is not None
        total = values[self.total] = result if count == 1 else values[self.total] + result
        return temporal.divide(total, count) if self._type is Type.DURATION else total / count
