"""This module remembers the values that instances have had, for charts and explanations."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Journal, Milestone

Values = list[Any]


class ValueHistory:
    """A value history keeps each instance's values from before every moment that touched it.

    It only keeps the copies that transactions make anyway.
    """

    def __init__(self) -> None:
        # By the instance's number, since a replay makes its instances anew.
        self._moments: dict[int, list[int]] = defaultdict(list)
        self._before: dict[int, list[Values | None]] = defaultdict(list)
        self.latest = -1

    def record(self, journal: Journal, moment: int) -> None:
        for instance, before in journal:
            self.latest = moment
            moments = self._moments[instance.number]
            if not moments or moments[-1] != moment:
                moments.append(moment)
                self._before[instance.number].append(None if isinstance(before, Milestone) else before)

    def cut(self, position: int) -> None:
        """Forget the moments from this position on."""
        self.latest = -1
        for number, moments in self._moments.items():
            kept = bisect_left(moments, position)
            del moments[kept:], self._before[number][kept:]

    def before(self, instance: Instance, moment: int) -> Values | None:
        """Return an instance's values before a moment.

        These are its present values if the moment left it alone, and None if the moment created it.
        """
        moments = self._moments[instance.number]
        position = bisect_left(moments, moment)
        return (
            self._before[instance.number][position] if moments[position : position + 1] == [moment] else instance.values
        )

    def changes(
        self, instance: Instance, position: int, max_count: int | None = None
    ) -> Iterator[tuple[int, Values | None]]:
        """Yield the moments before `position` that touched an instance, newest first, with its values before each.

        With `max_count`, about that many are chosen at even distances.
        """
        moments, before = self._moments[instance.number], self._before[instance.number]
        count = bisect_left(moments, position)
        stride = 1 + count // max_count if max_count else 1
        return ((moments[index], before[index]) for index in reversed(range(0, count, stride)))

    def after(self, instance: Instance, moment: int, position: int) -> Values:
        """Return an instance's values after a moment. Its present values must be those at the later `position`."""
        moments = self._moments[instance.number]
        following = bisect_left(moments, moment + 1)
        is_later = following < len(moments) and moments[following] < position
        return (self._before[instance.number][following] if is_later else None) or instance.values
