"""This module explores a model, and keeps for each fact the simplest trial that brings it about."""

from collections.abc import Callable
from random import Random

from bamstudio.project.loading import Project
from bamstudio.scenarios.search.facts import Fact, FactKind, Trial, Wanted
from bamstudio.scenarios.search.limits import ABOVE, AT, BELOW
from bamstudio.scenarios.search.messages import Messages
from bamstudio.scenarios.search.moves import MAX_MOVES, Moves, start_for
from bamstudio.scenarios.search.samples import sample_events
from bamstudio.scenarios.search.shrinking import shrunk
from bamstudio.scenarios.search.steering import near, steer
from bamstudio.scenarios.search.trials import Trials
from bamstudio.scenarios.search.variations import Variations

Progress = Callable[[int, int], None]
"""This is told how much of some work is done, and how much there is."""
_STEPS_FOR_AN_OUTCOME, _FEWEST_STEPS, _MOST_STEPS = 900, 12_000, 150_000
_ROUNDS = 10
_OPENINGS = 3
_SHORT = 12


def no_progress(_done: int, _total: int) -> None:
    """Ignore the progress of work that nobody watches."""


class Explorer:
    """An explorer varies the trials that brought about something new, and steers them to the model's limits."""

    def __init__(self, project: Project, seed: int) -> None:
        self.project, self.start = project, start_for(project)
        self.random = Random(seed)
        self.trials = Trials(project, self.start)
        self.messages = Messages(project, sample_events(project), self.start)
        self.variations = Variations(project.analysis, self.messages, self.start, self.random)
        self.steps = min(max(_STEPS_FOR_AN_OUTCOME * len(self.trials.outcomes), _FEWEST_STEPS), _MOST_STEPS)
        """This is the budget of a search, which grows with the model."""
        self.best: dict[Fact, Trial] = {}
        self._extended: set[Fact] = set()
        self._steered: set[tuple[Fact, Moves]] = set()

    def explore(self, progress: Progress, is_enough: Callable[[], bool] = bool) -> None:
        """Run trials until the budget is spent, or until a round ends with `is_enough` true."""
        steps = self.steps / _ROUNDS
        end = self.trials.work + self.steps / 2
        for event in self.messages.inbound * _OPENINGS:
            if self.trials.work < end:
                self.run(self.variations.opening(event))
        for number in range(_ROUNDS):
            progress(number, _ROUNDS)
            self._extend(self.trials.work + steps)
            end, parents = self.trials.work + steps, self._promising_trials()
            while self.trials.work < end:
                known = len(self.best)
                trial = self.run(self.varied(parents))
                if len(self.best) > known:
                    parents += [trial] * 3
            self._steer(self.trials.work + max(2 * steps, _FEWEST_STEPS / 2))
            if is_enough():
                break

    def run(self, moves: Moves) -> Trial:
        trial = self.trials.run(moves[:MAX_MOVES])
        self.trials.work += 1
        best, cost = self.best, trial.cost
        for fact, distance in trial.facts.items():
            known = best.get(fact)
            if known is None or (cost[0], distance, cost) < (bool(known.undone), known.facts[fact], known.cost):
                best[fact] = trial
        return trial

    def useful_trials(self) -> list[Trial]:
        return list(dict.fromkeys(self.best.values())) or [Trial(())]

    def varied(self, parents: list[Trial]) -> Moves:
        """Return a variation of one of the trials. Long ones are taken less often, as they cost more."""
        parent = self.random.choice(parents)
        for _ in range(_SHORT):
            if self.random.random() * parent.work > _SHORT:
                parent = self.random.choice(parents)
            else:
                break
        return self.variations.varied(parent, self.random.choice(parents))

    def simplest(self, trial: Trial, wanted: Wanted) -> Trial:
        """Return a shrunk trial that still has the wanted facts, and no failure that this one lacks."""

        def works(moves: Moves) -> bool:
            other = self.run(moves)
            return other.has(wanted) and other.undone <= trial.undone

        return self.run(shrunk(trial.moves, works, self.messages))

    def missing_outcomes(self) -> list[Fact]:
        """Return the outcomes that no trial has had, or none without a failure."""
        facts = (Fact(FactKind.OUTCOME, element, item.what) for item, element in self.trials.outcomes.items())
        return [fact for fact in facts if fact not in self.best or self.best[fact].undone]

    def _promising_trials(self) -> list[Trial]:
        """Return the useful trials. Those that ran an element with a missing outcome make up half of the list."""
        trials, owners = self.useful_trials(), {fact.element.owner for fact in self.missing_outcomes()}
        nearby = list(dict.fromkeys(trial for fact, trial in self.best.items() if fact.element.owner in owners))
        return trials + nearby * (len(trials) // (len(nearby) or 1))

    def _extend(self, end: float) -> None:
        """Try every kind of message after the trial of each outcome, so that short sequences do not depend on luck."""
        alphabet = self.messages.alphabet(self.random)
        owners = {fact.element.owner for fact in self.missing_outcomes()}
        outcomes = [fact for fact in self.best if fact.kind is FactKind.OUTCOME and fact not in self._extended]
        done: set[Moves] = set()
        for fact in sorted(outcomes, key=lambda fact: (fact.element.owner not in owners, self.best[fact].cost)):
            if self.trials.work > end:
                break
            self._extended.add(fact)
            if (moves := self.best[fact].moves) not in done and len(moves) <= _SHORT:
                done.add(moves)
                for message in alphabet:
                    self.run((*moves, message))

    def _steer(self, end: float) -> None:
        limits = list(dict.fromkeys(fact.detail[0] for fact in self.best if fact.kind is FactKind.NEAR_LIMIT))
        self.random.shuffle(limits)
        for limit in limits:
            for side in limit.sides if limit.is_divisor else dict.fromkeys((*limit.sides, BELOW, ABOVE)):
                goal = near(limit, side)
                for own in dict.fromkeys((side, AT, BELOW, ABOVE)):
                    base, reached = self.best.get(near(limit, own)), self.best.get(goal)
                    is_there = reached and reached.facts[goal] <= 1 and (limit.is_divisor or not reached.undone)
                    if is_there or self.trials.work > end:
                        break
                    if base and (goal, base.moves) not in self._steered:
                        self._steered.add((goal, base.moves))
                        steer(base, limit, side, self.messages, self.run)
