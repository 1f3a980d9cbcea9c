"""This module adds drafts for the planted mistakes that others miss, and then does with as few drafts as it can."""

from collections.abc import Iterator
from itertools import combinations

from bamstudio.scenarios.coverage import Coverage
from bamstudio.scenarios.generation.drafts import Draft, Mistake
from bamstudio.scenarios.generation.names import Names
from bamstudio.scenarios.search.differences import Differences
from bamstudio.scenarios.search.explorer import Explorer
from bamstudio.scenarios.search.facts import FactKind, Wanted
from bamstudio.scenarios.search.moves import Moves

FEW_TESTS = 36
"""Beyond this number, tests of the same element are joined."""
_LONGEST_JOINED = 24


class Selection:
    """A selection holds the drafts of one file."""

    def __init__(self, drafts: list[Draft], explorer: Explorer, differences: Differences, names: Names) -> None:
        self.drafts = drafts
        self._explorer, self._differences, self._names = explorer, differences, names

    def add_mistake(self, mistake: Mistake, steps: int) -> bool:
        """Have a draft notice a mistake, searching for about so many steps if need be. Tell whether one does."""
        owner = mistake.mutant.element.owner
        for draft in sorted(self.drafts, key=lambda draft: owner not in draft.subjects):
            if self._notices(draft.moves, mistake):
                draft.mistakes.append(mistake)
                return True
        if (moves := self._differences.find(mistake.observer, steps, owner)) is None:
            return False
        observed = self._differences.observed(moves)
        if (difference := mistake.observer.difference(moves, observed)) is None:
            return False  # The model's Python code gives another result each time.
        name = self._names.of_difference(difference, observed)
        self.drafts.append(Draft(name, self._explorer.trials.run(moves), [owner], {}, [mistake]))
        return True

    def keep_only_what_adds(self, coverage: Coverage) -> None:
        """Keep just enough drafts for their mistakes, and for the outcomes that other tests have not covered."""
        for draft in self.drafts:
            outcomes = (fact for fact in draft.wanted if fact.kind is FactKind.OUTCOME)
            draft.wanted = {fact: 0 for fact in outcomes if (fact.element.address, fact.detail) not in coverage.seen}
        for draft in sorted(self.drafts, key=_is_about_its_mistakes):
            self._drop(draft, self.drafts)

    def reduce(self) -> None:
        """Drop the drafts whose work others can do. Those named after a limit go only if there are too many tests."""
        for draft in self.drafts[::-1]:
            if not draft.is_of_limit:
                self._drop(draft, self._alike(draft) if draft.subjects and draft.wanted else self.drafts)
        for draft in sorted(self.drafts, key=lambda draft: draft.is_of_limit)[::-1]:
            shows_both_sides = any(fact.kind is FactKind.RUNS_OUT for fact in list(draft.wanted)[:1])
            if len(self.drafts) > FEW_TESTS and not shows_both_sides:
                self._drop(draft, self._alike(draft) if draft.is_of_limit else self.drafts)
        tried: set[tuple[Draft, Draft]] = set()
        while len(self.drafts) > FEW_TESTS and (pair := next((one for one in self._pairs() if one not in tried), None)):
            tried.add(pair)
            self._join(*pair)

    def _alike(self, draft: Draft) -> list[Draft]:
        return [other for other in self.drafts if other.subjects == draft.subjects]

    def _drop(self, draft: Draft, heirs: list[Draft]) -> None:
        """Drop a draft, if its headline can go to one of the heirs and all else that it does to any other draft."""
        others = [other for other in self.drafts if other is not draft]
        facts: list[tuple[Draft, Wanted]] = []
        for position, (fact, distance) in enumerate(draft.wanted.items()):
            able = (other for other in others if (position or other in heirs) and other.trial.has({fact: distance}))
            if (heir := next(able, None)) is None:
                return
            facts.append((heir, {fact: distance}))
        mistakes = []
        for mistake in draft.mistakes:
            if (heir := next((other for other in others if self._notices(other.moves, mistake)), None)) is None:
                return
            mistakes.append((heir, mistake))
        for heir, wanted in facts:
            heir.wanted.update(wanted)
        for heir, mistake in mistakes:
            heir.mistakes.append(mistake)
        self.drafts.remove(draft)

    def _pairs(self) -> Iterator[tuple[Draft, Draft]]:
        """Yield the pairs of drafts that are about the same element, shortest first."""
        pairs = [(one, other) for one, other in combinations(self.drafts, 2) if one.subjects == other.subjects != []]
        lengths = {pair: len(pair[0].moves) + len(pair[1].moves) for pair in pairs}
        return (pair for pair in sorted(pairs, key=lengths.__getitem__) if lengths[pair] <= _LONGEST_JOINED)

    def _join(self, first: Draft, second: Draft) -> None:
        """Put the second draft's moves after the first's, with keys of their own, if both then still do their work."""
        trial = self._explorer.trials.run(
            (*first.moves, *self._explorer.messages.with_other_keys(second.moves, first.moves))
        )
        wanted, mistakes = first.wanted | second.wanted, first.mistakes + second.mistakes
        is_clean = trial.undone <= first.trial.undone + second.trial.undone
        if is_clean and trial.has(wanted) and all(self._notices(trial.moves, mistake) for mistake in second.mistakes):
            rest = second.name.removeprefix(first.subjects[0].name).lstrip(": ")
            name = f"{first.name}; {'it ' * rest.startswith(('is ', 'fires', 'does ', 'clears'))}{rest}"
            self.drafts[self.drafts.index(first)] = Draft(name, trial, first.subjects, wanted, mistakes, True)
            self.drafts.remove(second)

    def _notices(self, moves: Moves, mistake: Mistake) -> bool:
        return mistake.observer.difference(moves, self._differences.observed(moves)) is not None


def _is_about_its_mistakes(draft: Draft) -> bool:
    return any(mistake.mutant.element.owner in draft.subjects for mistake in draft.mistakes)
