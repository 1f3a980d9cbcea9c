"""Accumulators compute aggregate functions of values that can be added and removed one by one.

They are exact, so the order of the changes does not affect the result.
"""

import decimal
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from datetime import timedelta
from decimal import Decimal
from functools import reduce
from heapq import merge
from operator import mul
from typing import Any, Protocol, Self

from sortedcontainers import SortedList

from bamstudio.analysis.aggregates import LATEST_VIOLATIONS, SHARE_KEPT, SHARE_OF_ROUNDS
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.expressions.types import Type

_EXACT = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
_ROUNDED = decimal.Context(prec=34, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
_FEW = 2
_NEARBY = 128


class SortedValues(Protocol):
    """Sorted values can be read by position, wherever they are kept."""

    def __len__(self) -> int: ...

    def __getitem__(self, position: int) -> Any: ...


class Accumulator:
    """This base class of all accumulators counts its values. No value given to an accumulator is empty."""

    def __init__(self, function: str, type_: Type | None, percentile: Decimal) -> None:
        self.count = 0
        self._function = function
        self._type = type_
        self._percentile = percentile

    def change(self, values: Sequence[Any], sign: int) -> None:
        """Add the values if `sign` is 1, or remove them if it is -1."""
        self.count += sign * len(values)

    def result(self) -> Any:
        return self.count

    @property
    def can_be_digested(self) -> bool:
        """Tell whether a few numbers can stand for any number of values that will never be removed."""
        return True

    def digest(self) -> list[Any]:
        """Return a summary of the values, which another accumulator can `absorb` to count them too."""
        return [self.count]

    def absorb(self, digest: list[Any]) -> None:
        """Count the values that another accumulator's digest stands for."""
        self.count += digest[0]

    def joined(self, other: Self, shift: timedelta) -> Self:
        """Return a read-only accumulator that also holds the other's durations, each of them longer by `shift`."""
        both = copy(self)
        both.count += other.count
        return both

    def plus(self, evicted: "Accumulator") -> "Accumulator":
        """Return a read-only accumulator that also holds the values of another, however many those are."""
        both = copy(self)
        both.absorb(evicted.digest())
        return both

    def minus(self, parts: "Iterable[Accumulator]") -> "Accumulator | None":
        """Return a read-only accumulator without the values of some others, or None if totals cannot tell that."""
        return None

    def compact(self) -> None:
        """Drop the values that cannot affect the result, as long as none is ever removed."""

    def _numbers(self, values: Sequence[Any]) -> Sequence[Any]:
        return [value // MICROSECOND for value in values] if self._type is Type.DURATION else values

    def _from_number(self, number: Any) -> Any:
        try:
            return MICROSECOND * round(number) if self._type is Type.DURATION else number
        except OverflowError:
            return None


class Totals(Accumulator):
    """This accumulator computes sums and averages. A share is the average of Boolean values."""

    total: Any = 0

    def change(self, values: Sequence[Any], sign: int) -> None:
        self.count += sign * len(values)
        self.total = self._changed(self.total, self._numbers(values), sign)

    def result(self) -> Any:
        if not self.count:
            return None
        return self._from_number(self.total if self._function == "sum" else _ROUNDED.divide(self.total, self.count))

    def digest(self) -> list[Any]:
        return [self.count, self.total]

    def absorb(self, digest: list[Any]) -> None:
        super().absorb(digest)
        self.total = self._changed(self.total, [digest[1]], 1)

    def joined(self, other: Self, shift: timedelta) -> Self:
        both = super().joined(other, shift)
        both.total += other.total + other.count * (shift // MICROSECOND)
        return both

    def minus(self, parts: Iterable[Accumulator]) -> Accumulator:
        rest = copy(self)
        for part in parts:
            rest.absorb([number.copy_negate() if type(number) is Decimal else -number for number in part.digest()])
        return rest

    def _changed(self, total: Any, numbers: Sequence[Any], sign: int) -> Any:
        if self._type is Type.DECIMAL:
            return reduce(_EXACT.add if sign > 0 else _EXACT.subtract, numbers, total)
        return total + sign * sum(numbers)


class _Spread(Totals):
    """This accumulator computes the sample variance and the standard deviation."""

    _squares: Any = 0

    def change(self, values: Sequence[Any], sign: int) -> None:
        super().change(values, sign)
        multiply = _EXACT.multiply if self._type is Type.DECIMAL else mul
        self._squares = self._changed(
            self._squares, [multiply(number, number) for number in self._numbers(values)], sign
        )

    def digest(self) -> list[Any]:
        return [*super().digest(), self._squares]

    def absorb(self, digest: list[Any]) -> None:
        super().absorb(digest)
        self._squares = self._changed(self._squares, [digest[2]], 1)

    def joined(self, other: Self, shift: timedelta) -> Self:
        both, added = super().joined(other, shift), shift // MICROSECOND
        both._squares += other._squares + 2 * added * other.total + other.count * added * added
        return both

    def result(self) -> Any:
        if self.count < 2:
            return None
        scatter = _EXACT.subtract(_EXACT.multiply(self._squares, self.count), _EXACT.multiply(self.total, self.total))
        variance = _ROUNDED.divide(scatter, self.count * (self.count - 1))
        return variance if self._function == "variance" else self._from_number(_ROUNDED.sqrt(variance))


class Outcomes(Totals):
    """This accumulator computes the share that a rule's instances or rounds were kept.

    Each value says how many were kept, violated and cancelled. `total` counts the kept, and `count` the first two.
    """

    cancelled = 0

    def change(self, values: Sequence[Any], sign: int) -> None:
        for kept, violated, cancelled in values:
            self.count += sign * (kept + violated)
            self.total += sign * kept
            self.cancelled += sign * cancelled

    def digest(self) -> list[Any]:
        return [*super().digest(), self.cancelled]

    def absorb(self, digest: list[Any]) -> None:
        super().absorb(digest)
        self.cancelled += digest[2]


class _Distinct(Accumulator):
    """This accumulator counts distinct values."""

    def __init__(self, *settings: Any) -> None:
        super().__init__(*settings)
        self._occurrences: Counter[Any] = Counter()

    def change(self, values: Sequence[Any], sign: int) -> None:
        super().change(values, sign)
        for value in values:
            self._occurrences[value] += sign
            if not self._occurrences[value]:
                del self._occurrences[value]

    def result(self) -> int:
        return len(self._occurrences)

    @property
    def can_be_digested(self) -> bool:
        return False

    def digest(self) -> list[Any]:
        return list(self._occurrences)

    def absorb(self, digest: list[Any]) -> None:
        self.change(digest, 1)

    def joined(self, other: Self, shift: timedelta) -> Self:
        both = super().joined(other, shift)
        both._occurrences = self._occurrences + Counter(value + shift for value in other._occurrences)
        return both

    def plus(self, evicted: Accumulator) -> Accumulator:
        assert isinstance(evicted, _Distinct)
        both = accumulator("count", None)
        both.count = evicted.result() + sum(value not in evicted._occurrences for value in self._occurrences)
        return both


class Ranks(Accumulator):
    """This accumulator keeps its values sorted, for the minimum, the maximum, the median and percentiles."""

    def __init__(self, *settings: Any) -> None:
        super().__init__(*settings)
        self._sorted: Any = SortedList()
        self._last_read: int | None = None

    def change(self, values: Sequence[Any], sign: int) -> None:
        super().change(values, sign)
        if not self.count:
            self._sorted.clear()
        elif sign > 0:
            self._sorted.update(values)
        elif len(values) > _FEW + self.count // 32:
            self._sorted = SortedList(_without(list(self._sorted), values))
        else:
            for value in values:
                self._sorted.remove(value)

    def result(self) -> Any:
        if not self.count:
            return None
        if self._function in ("min", "max"):
            return self._sorted[0 if self._function == "min" else self.count - 1]
        whole, hundredths = _EXACT.divmod(_EXACT.multiply(self._percentile, self.count - 1), 100)
        below, above = self._numbers([self._sorted[int(whole)], self._sorted[int(whole) + bool(hundredths)]])
        return self._from_number(_ROUNDED.fma(_EXACT.subtract(above, below), _EXACT.scaleb(hundredths, -2), below))

    @property
    def can_be_digested(self) -> bool:
        return self._function in ("min", "max")

    def digest(self) -> list[Any]:
        return [self.result()] if self.count and self.can_be_digested else list(self._sorted)

    def absorb(self, digest: list[Any]) -> None:
        self.change(digest, 1)

    def joined(self, other: Self, shift: timedelta) -> Self:
        both = super().joined(other, shift)
        both._sorted = _Merged(self._sorted, other._sorted, shift)
        return both

    def plus(self, evicted: Accumulator) -> Accumulator:
        assert isinstance(evicted, Ranks)
        return self.over(_Merged(self._sorted, evicted._sorted, near=evicted._last_read))

    def compact(self) -> None:
        if self.count > 1 and self.can_be_digested:
            self._sorted, self.count = SortedList([self.result()]), 1

    def over(self, ordered: SortedValues, last_read: int | None = None) -> Self:
        """Return a read-only accumulator of sorted values that are kept elsewhere.

        If they are cheaper to read near the position that was read last, give that position.
        """
        view = copy(self)
        view._sorted, view.count, view._last_read = ordered, len(ordered), last_read
        return view


class Latest(Ranks):
    """This accumulator takes pairs of a time and an instance's number, and gives the latest, latest first."""

    LENGTH = 200

    def result(self) -> list[Any]:
        return list(self._sorted[-self.LENGTH :][::-1])

    @property
    def can_be_digested(self) -> bool:
        return True

    def digest(self) -> list[Any]:
        return list(map(list, self.result()))

    def absorb(self, digest: list[Any]) -> None:
        self.change(list(map(tuple, digest)), 1)

    def plus(self, evicted: Accumulator) -> Accumulator:
        both = Latest(self._function, self._type, self._percentile)
        both.change([*self.result(), *evicted.result()], 1)
        return both

    def compact(self) -> None:
        del self._sorted[: -self.LENGTH]
        self.count = len(self._sorted)


class _Merged:
    """This view reads two sorted lists as one, with each value of the second longer by `shift` if that is given."""

    def __init__(
        self, first: Sequence[Any], second: Sequence[Any], shift: timedelta | None = None, near: int | None = None
    ) -> None:
        """Join the lists. Searches try the part of the second list around the position `near` first."""
        self._first, self._second, self._shift, self._near = first, second, shift, near

    def __len__(self) -> int:
        return len(self._first) + len(self._second)

    def __iter__(self) -> Iterator[Any]:
        return merge(self._first, map(self._shifted, self._second))

    def __getitem__(self, position: int) -> Any:
        first, second, shifted = self._first, self._second, self._shifted

        def suffices(taken: int) -> bool:
            return bool(first[taken] >= shifted(second[position - taken - 1]))

        # Of the values before that position, some come from the first list and the rest from the second.
        low, high = max(0, position - len(second)), min(position, len(first))
        if self._near is not None:
            for guess in (position - self._near - _NEARBY, position - self._near + _NEARBY):
                if low <= guess < high:
                    low, high = (low, guess) if suffices(guess) else (guess + 1, high)
        taken = low + bisect_left(range(low, high), True, key=suffices)
        if position - taken == len(second):
            return first[taken]
        following = shifted(second[position - taken])
        return min(first[taken], following) if taken < len(first) else following

    def _shifted(self, value: Any) -> Any:
        return value + self._shift if self._shift else value


def _without(ordered: list[Any], values: Sequence[Any]) -> list[Any]:
    """Return a sorted list without the given values. For many values, one pass is cheaper than many removals."""
    kept, start = [], 0
    for value in sorted(values):
        position = start if ordered[start] == value else bisect_left(ordered, value, start)
        kept += ordered[start:position]
        start = position + 1
    return kept + ordered[start:]


_BY_FUNCTION: dict[str, type[Accumulator]] = {
    "count": Accumulator,
    "countdistinct": _Distinct,
    **dict.fromkeys(("sum", "avg", "bs:share"), Totals),
    **dict.fromkeys((SHARE_KEPT, SHARE_OF_ROUNDS), Outcomes),
    LATEST_VIOLATIONS: Latest,
    **dict.fromkeys(("stddev", "variance"), _Spread),
    **dict.fromkeys(("min", "max", "median", "bs:percentile"), Ranks),
}


def accumulator(function: str, type_: Type | None, percentile: Decimal = Decimal(50)) -> Accumulator:
    """Return an empty accumulator for the named function, over values of the type `type_`."""
    return _BY_FUNCTION[function](function, type_, percentile)
