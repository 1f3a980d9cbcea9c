"""This module guesses the roles of a log's columns from their names, and checks each guess against the data."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.case_rows import plain_transitions
from bamstudio.events.readers.tables.columns import COMPLETED, OF_OBJECTS, STARTED, STEP_NAME, STEP_TIME
from bamstudio.events.readers.tables.numbers import is_number
from bamstudio.importing.logs.column_evidence import Candidate, Evidence
from bamstudio.importing.logs.column_names import (
    activity_score,
    case_score,
    names_a_changed_field,
    names_a_lifecycle,
    names_a_new_value,
    names_a_start,
    names_a_status,
    names_an_end,
    time_score,
)
from bamstudio.importing.logs.sample import Roles, Sample

_MAX_ACTIVITIES = 1_000
_MAX_CANDIDATES = 12
_CANDIDATES_SHOWN = 4
_MAX_REPEATS = 8
"""If an activity occurs more often than this in an average case, the column names something that has many cases."""
_MAX_REPEATS_UNNAMED = 3
_CLEAR_LEAD = 0.25
_TRANSITIONS = {
    *(STARTED, COMPLETED, "schedule", "assign", "reassign", "suspend", "resume", "withdraw", "autoskip", "manualskip"),
    *("ate_abort", "pi_abort", "abort", "unknown"),
}
_BOOLEANS = {"true", "false", "yes", "no"}


class Doubt(NamedTuple):
    """A doubt says that the data do not settle a role, and lists the columns that might have it."""

    role: str
    candidates: list[Candidate]

    def error(self, file: str | None = None) -> InputError:
        message = f"No column looks like the {self.role}."
        if self.candidates:
            shown = (candidate.column if self.role == "time" else str(candidate) for candidate in self.candidates)
            message = f"The data do not show which column holds the {self.role}. It might be {' or '.join(shown)}."
        return InputError(message, file, code=ErrorCode.DOUBTFUL_COLUMN, fields={"role": self.role})


class Guess(NamedTuple):
    """A guess gives the roles, of which those in doubt are blank."""

    roles: Roles
    doubts: list[Doubt]


def guess_roles(
    sample: Sample,
    options: ReadOptions,
    case: str = "",
    activity: str = "",
    time: str = "",
    start: str | None = None,
    lifecycle: str | None = None,
) -> Guess:
    """Guess the roles that are not given. For `start` and `lifecycle`, an empty string says that there is none."""
    own = {role: column for role, column in sample.own_roles.items() if column not in (case, activity, time)}
    guesser = _Guesser(sample, {case, activity, time, start or "", lifecycle or "", *options.step_columns})
    if options.step_columns:
        case = case or guesser.case_of_rows()
        return Guess(Roles(case, STEP_NAME, STEP_TIME), guesser.doubts)
    activity = activity or own.get("activity", "")
    if lifecycle is None:
        lifecycle = "" if start else guesser.lifecycle(case or own.get("case", ""), activity)
    case = case or own.get("case") or guesser.case(activity)
    activity = activity or guesser.activity(case or guesser.likeliest_case)
    time = sample.clock_column(time) or time or own.get("time") or guesser.time(case or guesser.likeliest_case)
    if start is None:
        start = "" if lifecycle else guesser.start(case, time)
    return Guess(Roles(case, activity, time, sample.clock_column(start) or start, lifecycle), guesser.doubts)


class _Guesser:
    """The guesser picks a column for one role after another, and never the same column twice."""

    def __init__(self, sample: Sample, taken: set[str]) -> None:
        self._sample, self._evidence = sample, Evidence(sample)
        self._taken = taken
        self.doubts: list[Doubt] = []
        self.likeliest_case = ""

    def lifecycle(self, case: str, activity: str) -> str:
        """Return the column of transitions. It has to have "complete", and is not the only one to say what happened."""
        labels = [column for column in self._labels() if column != activity]
        for column in labels:
            transitions = plain_transitions(self._sample.cells(column).drop_nulls())
            is_of_transitions = (
                COMPLETED in transitions
                and transitions.is_in(_TRANSITIONS).sum() >= 0.9 * transitions.len()
                and (names_a_lifecycle(column) or self._has_other_transitions(column, transitions, case))
            )
            has_activity = activity or any(activity_score(other) > activity_score(column) for other in labels)
            if is_of_transitions and has_activity:
                self._taken.add(column)
                return column
        return ""

    def _has_other_transitions(self, column: str, transitions: pl.Series, case: str) -> bool:
        """Tell a lifecycle from the status of a whole case, which may also say "Completed"."""
        case = case or max(self._labels(), key=lambda label: (case_score(label), label != column))
        is_of_the_case = case_score(case) > 0 and not self._evidence.varies(column, case)
        return transitions.is_in(_TRANSITIONS - {COMPLETED}).any() and not is_of_the_case

    def case_of_rows(self) -> str:
        """Return the case of a table that has a row for each."""
        evidence = self._evidence
        ranked = sorted(self._labels(), key=lambda column: (-case_score(column), -evidence.distinct(column)))
        unique = [column for column in ranked if evidence.is_unique(column)]
        return unique[0] if unique else self._doubt("case", ranked, lambda column: (column, ""))

    def case(self, activity: str) -> str:
        evidence = self._evidence
        if objects := [column for column in self._sample.columns if column.startswith(OF_OBJECTS)]:
            activity = activity or max(self._labels(), key=activity_score, default="")
            return objects[0] if len(objects) == 1 else self._doubt("case", objects, lambda column: (column, activity))
        labels = [column for column in self._labels() if column != activity]
        ranked = sorted(labels, key=lambda column: (-case_score(column), -evidence.distinct(column)))[:_MAX_CANDIDATES]
        partners = {column: activity or next(iter(self._activities(column)), "") for column in ranked}

        def fits(column: str) -> bool:
            if case_score(column) == 3:
                return True
            partner, is_named = partners[column], case_score(column) > 0
            if not partner or evidence.distinct(column) == evidence.filled(column) or activity_score(column) >= 2:
                return False
            if is_named:
                return evidence.repeats(column, partner) <= _MAX_REPEATS
            has_more_cases = evidence.distinct(column) >= evidence.distinct(partner) or activity_score(partner) > 0
            return has_more_cases and evidence.repeats(column, partner) <= _MAX_REPEATS_UNNAMED

        def lead(column: str) -> float:
            return evidence.regularity(column, partners[column]) + evidence.constant_columns(column) / len(labels)

        fitting = list(filter(fits, ranked))
        self.likeliest_case = next(iter(fitting + ranked), "")
        # A column with no telling name is not taken over a telling one that the data speak against.
        least = 1 if ranked and case_score(ranked[0]) > 0 and evidence.distinct(ranked[0]) < evidence.rows else 0
        chosen = self._best([column for column in fitting if case_score(column) >= least], case_score, lead)
        return chosen or self._doubt(
            "case", [*dict.fromkeys(fitting + ranked)], lambda column: (column, partners[column])
        )

    def activity(self, case: str) -> str:
        fitting = self._activities(case) if case else []
        named = [column for column in self._labels() if column != case and activity_score(column) == 3]
        chosen = self._best(
            named or [column for column in fitting if self._is_borne_out(column, case)],
            activity_score,
            lambda column: self._evidence.regularity(case, column),
        )
        others = [column for column in self._labels() if column != case]
        if not fitting and case and self._evidence.distinct(case) == self._evidence.filled(case):
            chosen = chosen or self._best(
                [column for column in others if activity_score(column) > 0], activity_score, lambda _: 0
            )
        return chosen or self._doubt("activity", fitting or others, lambda column: (case, column))

    def _is_borne_out(self, activity: str, case: str) -> bool:
        """Tell whether a column that varies within cases is like an activity, by its name or else by its values."""
        if names_a_new_value(activity):  # An audit trail of several fields mixes states with names and priorities.
            return all(self._evidence.distinct(column) == 1 for column in filter(names_a_changed_field, self._labels()))
        is_regular = activity_score(activity) >= 0 and self._evidence.regularity(case, activity) >= _CLEAR_LEAD
        return is_regular or activity_score(activity) >= 2 or names_a_status(activity)

    def time(self, case: str) -> str:
        evidence = self._evidence
        moments = [column for column in self._sample.moments if column not in self._taken and column != case]
        filled = [column for column in moments if 2 * evidence.filled(column) >= evidence.rows]
        changing = [column for column in filled if case and evidence.varies(column, case)] or filled
        ends = [column for column in moments if names_an_end(column) and (column in changing or len(changing) == 1)]
        # The end of the whole case stands in each of its rows.
        ends = [column for column in ends if column in changing or not self._is_repeated_in_cases(column, case)]
        if len(ends) == 1 and any(map(names_a_start, changing)):
            # With most ends empty, either most activities are unfinished, or only some kinds of them take time.
            return ends[0] if ends[0] in filled else self._doubt("time", changing + ends, lambda _: (case, ""))
        top = [column for column in changing if time_score(column) == max(map(time_score, changing))]
        if top and set(top) <= set(self._sample.copies_of(top[0])):
            return top[0]
        return self._doubt("time", changing, lambda _: (case, ""))

    def _is_repeated_in_cases(self, column: str, case: str) -> bool:
        evidence = self._evidence
        return (
            bool(case) and not evidence.varies(column, case) and evidence.filled(column) > evidence.pairs(case, column)
        )

    def start(self, case: str, time: str) -> str:
        """Return the column with the start of each activity, if the time is its end."""
        evidence = self._evidence
        if not (case and time and (names_an_end(time) or time_score(time) == 2)):
            return ""
        starts = [
            column
            for column in self._sample.moments
            if column not in (time, *self._taken) and names_a_start(column) and not evidence.are_alike(column, case)
            if evidence.varies(column, case)
        ]
        return starts[0] if len(starts) == 1 else ""

    def _labels(self) -> list[str]:
        """Return the free columns that are mostly filled, and hold neither times nor yes and no."""
        sample, evidence = self._sample, self._evidence
        times = {*sample.moments, *map(sample.date_column, sample.moments)}
        return [
            column
            for column in sample.columns
            if column not in self._taken | times and 2 * evidence.filled(column) > evidence.rows
            if not (sample.is_repeated(column) or _BOOLEANS.issuperset(map(str.lower, sample.values(column))))
        ]

    def _activities(self, case: str) -> list[str]:
        """Return the columns that could be the activity with this case, the likeliest first."""
        evidence = self._evidence

        def fits(column: str) -> bool:
            is_serial = evidence.distinct(column) == evidence.rows > 10
            is_amount = activity_score(column) <= 0 and all(map(is_number, self._sample.values(column)))
            return (
                not (is_serial or is_amount)
                and evidence.distinct(column) <= _MAX_ACTIVITIES
                and evidence.varies(column, case)
            )

        fitting = [column for column in self._labels() if column != case and fits(column)]
        return sorted(fitting, key=lambda column: (-activity_score(column), -evidence.pairs(case, column)))

    def _best(self, columns: Sequence[str], score: Callable[[str], int], lead: Callable[[str], float]) -> str:
        """Return the column with the best name or, among equals, with a clear lead in the data. Otherwise return ""."""
        top = max(map(score, columns), default=0)
        rivals: list[str] = []
        for column in columns:
            if score(column) == top and not any(self._evidence.are_alike(column, rival) for rival in rivals):
                rivals.append(column)
        if len(rivals) > 1:
            rivals.sort(key=lead, reverse=True)
            if lead(rivals[0]) - lead(rivals[1]) < _CLEAR_LEAD:
                return ""
        self._taken.update(rivals[:1])
        return rivals[0] if rivals else ""

    def _doubt(self, role: str, columns: Sequence[str], pair: Callable[[str], tuple[str, str]]) -> str:
        """Record a doubt, with the case and the activity that `pair` gives for each column, and return a blank."""
        shown = columns[
            : None if role == "case" and columns and columns[0].startswith(OF_OBJECTS) else _CANDIDATES_SHOWN
        ]
        self.doubts.append(Doubt(role, [self._evidence.candidate(column, *pair(column)) for column in shown]))
        return ""
