"""This module reads a new log again and again under the user's changing answers, and guesses what they leave open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import takewhile
from pathlib import Path
from typing import Any

from bamstudio.events.readers.options import ReadOptions
from bamstudio.importing.logs import advice
from bamstudio.importing.logs.column_roles import Doubt, guess_roles
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.sample import Roles, Sample, sample_of
from bamstudio.importing.logs.step_guess import StepGuess, guess_steps, possible_steps
from bamstudio.importing.logs.survey_reader import survey
from bamstudio.importing.logs.zone_choice import fitting_zone
from bamstudio.replay.logs.named_files import named_files

_ROWS_SHOWN = 100
_MIN_NAME_LENGTH = 3


@dataclass(frozen=True)
class Layout:
    """A layout says which column of a log has which role, as far as the answers and the data settle that."""

    sample: Sample
    first_rows: list[list[str]]
    possible_steps: list[str]
    options: ReadOptions
    roles: Roles
    doubts: list[Doubt]
    fitting_zone: tzinfo | None
    """This zone has the offsets of the log's times. It is None if they state none."""
    step_guess: StepGuess
    """This is empty once the user has chosen the steps."""


class UnknownLog:
    """An unknown log consists of files and folders that no project has a mapping for. Its methods are slow."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = list(paths)
        self._loaded: tuple[tuple[str | None, ...], Sample] | None = None

    @property
    def name(self) -> str:
        """Return what the names of the files begin with, or else the name of the first."""
        stems = [path.name.partition(".")[0] for path in self.paths]
        columns = zip(*stems, strict=False)
        shared = "".join(letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, columns))
        shared = shared.rstrip("0123456789-_= (") if len(stems) > 1 else ""
        return shared if len(shared) >= _MIN_NAME_LENGTH else stems[0] or "Log"

    def layout(self, options: ReadOptions, answers: Mapping[str, str], steps: Sequence[str] | None) -> Layout:
        """Guess the roles that `answers` give no column for, and the step columns if `steps` is None.

        The model's zone in the options is only a suggestion, for a log that states none.
        """
        sample = self._sample(options)
        given: dict[str, Any] = {role: column for role, column in answers.items() if column in ("", *sample.columns)}
        possible = possible_steps(sample)
        guess = StepGuess()
        if steps is None:
            has_other_roles = any(column for role, column in given.items() if role != "case")
            guess = guess if has_other_roles else guess_steps(sample, given.get("case", ""))
            steps = guess.steps
        options = replace(options, step_columns=tuple(step for step in steps if step in possible))
        roles, doubts = guess_roles(sample, options, **given)
        fitting = fitting_zone(sample, roles, options) if roles.time else None
        options = replace(options, model_zone=options.zone or fitting or options.model_zone)
        return Layout(sample, sample.rows(_ROWS_SHOWN), possible, options, roles, doubts, fitting, guess)

    def project(self, layout: Layout) -> NewProject:
        """Read all files, and return a new project with a suggested plan."""
        found = survey(named_files(self.paths), layout.sample, layout.roles, layout.options)
        plan = advice.suggested_plan(self.name, found)
        plan.week = replace(plan.week, zone=str(layout.options.model_zone))
        return NewProject(layout.sample, layout.roles, layout.options, found, plan)

    def _sample(self, options: ReadOptions) -> Sample:
        """Return a sample of the first file, which is loaded again only if the options change its cells."""
        spelling = options.encoding, options.sheet, options.decimal_mark
        if self._loaded and self._loaded[0] == spelling:
            return Sample(self._loaded[1].table, options)
        self._loaded = spelling, sample_of(named_files(self.paths)[0], options)
        return self._loaded[1]
