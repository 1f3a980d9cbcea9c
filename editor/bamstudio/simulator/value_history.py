"""The values that instances have had. It keeps the copies that transactions make anyway."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Journal, Milestone

Values = list[Any]


class ValueHistory:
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
        self.latest = -1
        for number, moments in self._moments.items():
            kept = bisect_left(moments, position)
            del moments[kept:], self._before[number][kept:]

    def before(self, instance: Instance, moment: int) -> Values | None:
        """Its values before that moment: its present ones if the moment left it alone, and None if it created it."""
        moments = self._moments[instance.number]
        position = bisect_left(moments, moment)
        return (
            self._before[instance.number][position] if moments[position : position + 1] == [moment] else instance.values
        )

    def changes(
        self, instance: Instance, position: int, most: int | None = None
    ) -> Iterator[tuple[int, Values | None]]:
        """Newest first, the moments before `position` that touched it, with its values before each.

        With `most`, an even choice of about that many.
        """
        moments, before = self._moments[instance.number], self._before[instance.number]
        count = bisect_left(moments, position)
        stride = 1 + count // most if most else 1
        return ((moments[each], before[each]) for each in reversed(range(0, count, stride)))

    def after(self, instance: Instance, moment: int, position: int) -> Values:
        """The instance's values are those at `position`, which is later."""
        moments = self._moments[instance.number]
        following = bisect_left(moments, moment + 1)
        is_later = following < len(moments) and moments[following] < position
        return (self._before[instance.number][following] if is_later else None) or instance.values
