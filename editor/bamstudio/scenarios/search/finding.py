"""This module answers the question of how something can happen in a model.

The project must be free of errors. Every function here can be cancelled through `checkpoint`, and gives the same result
for the same project and seed on any machine. Finding nothing is no proof that something cannot happen.
"""

from dataclasses import dataclass
from datetime import datetime

from bamstudio.expressions.temporal import ZERO
from bamstudio.model.elements import Address
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import Advance
from bamstudio.scenarios.coverage import CoverageItem
from bamstudio.scenarios.search.differences import Differences
from bamstudio.scenarios.search.explorer import Explorer, Progress, no_progress
from bamstudio.scenarios.search.facts import Fact, FactKind, Wanted
from bamstudio.scenarios.search.moves import Message, Moves, Step

NOTHING_FOUND = "The search found no way to bring this about. That is no proof that there is none."


@dataclass(frozen=True)
class Happens:
    """This goal is that a trigger fires, a rule is violated, an agent runs, or an event is emitted or delivered."""

    address: Address


@dataclass(frozen=True)
class Differs:
    """This goal is that a changed project, such as a mutant, gives something else than the project."""

    changed: Project


Goal = Happens | CoverageItem | Differs


@dataclass(frozen=True)
class Example:
    """An example is a short sequence of inputs that reaches a goal, when the clock starts at `start`."""

    start: datetime
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class PossibleFailure:
    """A possible failure is one place and cause at which events can make a model fail, with the shortest example."""

    address: Address
    reason: str
    undone_alert: str | None
    """This is the name of an outbound event or a rule whose alert the failure undoes in the example."""
    is_policy: bool
    """This says that the model asks for the failure, by a policy such as `raiseException`."""
    example: Example

    @property
    def text(self) -> str:
        return f"{self.reason}." + (f" This undoes the alert “{self.undone_alert}”." if self.undone_alert else "")


def find_example(project: Project, goal: Goal, seed: int = 0, progress: Progress = no_progress) -> Example | None:
    """Return a short example of a goal, or None if the search finds none."""
    explorer = Explorer(project, seed)
    if isinstance(goal, Differs):
        explorer.explore(progress)
        differences = Differences(explorer)
        moves = differences.find(differences.observer_of(goal.changed), explorer.steps)
    else:
        fact = explored_for(goal, explorer, progress)
        moves = None if fact is None else explorer.simplest(explorer.best[fact], {fact: 0}).moves
    return None if moves is None else _example(moves, explorer)


def find_failures(project: Project, seed: int = 0, progress: Progress = no_progress) -> list[PossibleFailure]:
    """Return the failures that the search could cause with well-formed events."""
    explorer = Explorer(project, seed)
    explorer.explore(progress)
    return failures_seen(explorer)


def explored_for(goal: Happens | CoverageItem, explorer: Explorer, progress: Progress) -> Fact | None:
    """Explore until a goal is reached without a failure, and return its fact, or None if it was never reached."""
    if (element := explorer.project.model.find(goal.address)) is None:
        return None
    fact = (
        Fact(FactKind.OUTCOME, element, goal.what)
        if isinstance(goal, CoverageItem)
        else Fact(FactKind.HAPPENS, element.owner)
    )
    explorer.explore(progress, lambda: fact in explorer.best and not explorer.best[fact].undone)
    return fact if fact in explorer.best else None


def _example(moves: Moves, explorer: Explorer) -> Example:
    steps = (step for step in explorer.trials.play(_without_idle_fields(moves, explorer)) if step != Advance(ZERO))
    return Example(explorer.start, tuple(steps))


def _without_idle_fields(moves: Moves, explorer: Explorer) -> Moves:
    """Leave out the fields that make no difference to what happens. Their values may come from real logs."""

    def facts_of(tried: Moves) -> Wanted:
        facts = explorer.trials.run(tried).facts
        return {fact: distance for fact, distance in facts.items() if fact.kind is not FactKind.VARIANT}

    facts = facts_of(moves)
    for slot in dict.fromkeys(slot for move in moves if isinstance(move, Message) for slot, _ in move.values):
        fewer = tuple(move.with_value(slot, None) if isinstance(move, Message) else move for move in moves)
        moves = fewer if facts_of(fewer) == facts else moves
    return moves


def failures_seen(explorer: Explorer) -> list[PossibleFailure]:
    """Return one failure for each place and cause that an explorer has met. One that undoes an alert is preferred."""
    facts = [fact for fact in explorer.best if fact.kind is FactKind.FAILS]
    facts.sort(key=lambda fact: (fact.detail.is_policy, not fact.detail.undone, explorer.best[fact].cost))
    failures: dict[tuple[Address, str], PossibleFailure] = {}
    for fact in facts:
        address, (cause, undone, is_policy) = fact.element.address, fact.detail
        if (address, cause) not in failures:
            trial = explorer.simplest(explorer.best[fact], {fact: 0})
            example = _example(trial.moves, explorer)
            failures[address, cause] = PossibleFailure(
                address, trial.notes[fact], undone and undone.name, is_policy, example
            )
    return list(failures.values())
