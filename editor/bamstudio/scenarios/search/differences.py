"""This module searches for moves after which a changed model gives something else than the model."""

from itertools import count

from bamstudio.project.loading import Project
from bamstudio.scenarios.search.explorer import Explorer
from bamstudio.scenarios.search.moves import Moves
from bamstudio.scenarios.search.observations import Observation, Observer
from bamstudio.scenarios.search.shrinking import shrunk


class Differences:
    """This class tells changed models from an explored one. All of them are tried on the same sequences of moves."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self.observer = Observer(explorer.project, explorer.start)
        self._parents = sorted(explorer.useful_trials(), key=lambda trial: trial.cost)
        self._candidates = [trial.moves for trial in self._parents]
        self._observed: dict[Moves, list[Observation]] = {}

    def observed(self, moves: Moves) -> list[Observation]:
        if moves not in self._observed:
            self._observed[moves] = self.observer.observed(moves)
        return self._observed[moves]

    def observer_of(self, changed: Project) -> Observer:
        return Observer(changed, self._explorer.start)

    def find(self, changed: Observer, steps: int) -> Moves | None:
        """Return simple moves that show the change, or None if none are found in about this many steps."""
        end, failing = changed.work + steps, None
        for position in count():
            if changed.work > end:
                break
            if position == len(self._candidates):
                self._candidates.append(self._explorer.varied(self._parents))
            moves = self._candidates[position]
            changed.work += 1
            if difference := changed.difference(moves, self.observed(moves)):
                moves = moves[: difference.position + 1]
                if not self._failures(moves):
                    return self._shrunk(moves, changed)
                # A test that does not depend on a failure is better, so look for one a little longer.
                failing, end = failing or moves, min(end, changed.work + steps / 10)
        return failing and self._shrunk(failing, changed)

    def _failures(self, moves: Moves) -> int:
        return sum(len(observation.failures) for observation in self.observed(moves))

    def _shrunk(self, moves: Moves, changed: Observer) -> Moves:
        allowed = self._failures(moves)

        def works(other: Moves) -> bool:
            observed = self.observer.observed(other)
            is_clean = sum(len(observation.failures) for observation in observed) <= allowed
            return is_clean and changed.difference(other, observed) is not None

        return shrunk(moves, works, self._explorer.messages)
