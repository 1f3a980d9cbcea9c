"""This module defines a draft: the moves of a test that is being generated, and what the test is for."""

from dataclasses import dataclass, field

from bamstudio.model.elements import Element
from bamstudio.scenarios.mutation.mutants import Mutant
from bamstudio.scenarios.search.facts import Trial, Wanted
from bamstudio.scenarios.search.moves import Moves
from bamstudio.scenarios.search.observations import Observer


@dataclass(frozen=True, eq=False)
class Mistake:
    """A mistake is a mutant with an observer that runs it."""

    mutant: Mutant
    observer: Observer


@dataclass(eq=False)
class Draft:
    """A draft must bring about its `wanted` facts, and notice its `mistakes`."""

    name: str
    trial: Trial
    subjects: list[Element]
    """The test is about these elements. One without any only shows what the values are after its steps."""
    wanted: Wanted
    mistakes: list[Mistake] = field(default_factory=list)
    is_of_limit: bool = False

    @property
    def moves(self) -> Moves:
        return self.trial.moves
