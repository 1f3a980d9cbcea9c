"""This module searches for moves after which a changed model gives something else than the model."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.scenarios.search.explorer import Explorer
from bamstudio.scenarios.search.moves import Moves
from bamstudio.scenarios.search.observations import Observer
from bamstudio.scenarios.search.shrinking import shrunk

_REMEMBERED = 2000


class Differences:
    """This class tells changed models from an explored one. All of them are tried on the same sequences of moves."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self.observer = Observer(explorer.project, explorer.start)
        self._parents = sorted(explorer.useful_trials(), key=lambda trial: trial.cost)
        self._candidates = [trial.moves for trial in self._parents]
        self.observed = lru_cache(maxsize=_REMEMBERED)(self.observer.observed)

    def observer_of(self, changed: Project) -> Observer:
        return Observer(changed, self._explorer.start)

    def find(self, changed: Observer, steps: int, place: Element | None = None) -> Moves | None:
        """Return simple moves that show the change, or None if none are found in about this many steps.

        If it is known which element is changed, the trials that ran that element are varied more than others.
        """
        end, failing = changed.work + steps, None
        for moves in self._candidates_for(place):
            if changed.work > end:
                break
            changed.work += 1
            if difference := changed.difference(moves, self.observed(moves)):
                moves = moves[: difference.position + 1]
                if not self._failures(moves):
                    return self._shrunk(moves, changed)
                # A test that does not depend on a failure is better, so look for one a little longer.
                failing, end = failing or moves, min(end, changed.work + steps / 10)
        return failing and self._shrunk(failing, changed)

    def _candidates_for(self, place: Element | None) -> Iterator[Moves]:
        explorer = self._explorer
        nearby = list(dict.fromkeys(trial for fact, trial in explorer.best.items() if fact.element.owner is place))
        for position in count():
            if position == len(self._candidates):
                self._candidates.append(explorer.varied(self._parents))
            yield self._candidates[position]
            if nearby and position >= len(self._parents):
                yield explorer.varied(nearby)

    def _failures(self, moves: Moves) -> int:
        return sum(len(observation.failures) for observation in self.observed(moves))

    def _shrunk(self, moves: Moves, changed: Observer) -> Moves:
        allowed = self._failures(moves)

        def works(other: Moves) -> bool:
            observed = self.observer.observed(other)
            is_clean = sum(len(observation.failures) for observation in observed) <= allowed
            return is_clean and changed.difference(other, observed) is not None

        return shrunk(moves, works, self._explorer.messages)
