"""This module decides how each file of a run is read: in which direction, and without which repeats and far times."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from bamstudio.errors import ErrorCode, InputError, quoted, shortened
from bamstudio.events.notices import MAX_EXAMPLES, Notice, Outcome
from bamstudio.events.readers.options import ALL, ReadOptions
from bamstudio.replay.logs.survey import YEAR, LogSurvey, Period

if TYPE_CHECKING:
    import polars as pl

FAR = 10 * YEAR
_FAR_SHARE = 0.01
_REAL_YEARS = range(1901, 2999)
_DAY = 86_400_000_000
_REPEATED_ID = "an event has the source and the id of another, and counts once."
_REPEATED_ROW = "a row repeats one of a later file, and counts once."


@dataclass
class PartPlan:
    """A part plan says what to do to the events of one file, or of one part of it, as they are read."""

    far_years: frozenset[int] = frozenset()
    is_reversed: bool = False
    """This is true if the file has its newest rows first, so that rows of equal time are reversed too."""
    repeated: Sequence[int] = ()
    """These are the numbers of the events that are left out, in rising order."""


class KeyRequest(NamedTuple):
    """A key request asks for the keys of a part's events that have an id, or that lie in certain periods."""

    file: int
    part: int
    periods: list[tuple[int, int]]


KeyReader = Callable[[list[KeyRequest]], Iterable["pl.DataFrame"]]
"""A key reader returns a frame with the columns of `repeats.KEYS` for each request."""


@dataclass
class Plan:
    """A plan holds the part plans of each file, and the order of the files among events of equal time."""

    parts: list[list[PartPlan]]
    order: list[int]
    surveys: list[LogSurvey]
    """These are the surveys of the whole files."""
    notices: list[Notice] = field(default_factory=list)

    @property
    def far_events(self) -> int:
        """Count the events that fail because their times lie far from all others."""
        years = {year for parts in self.parts for part in parts for year in part.far_years}
        return sum(survey.years[year].events for survey in self.surveys for year in years.intersection(survey.years))

    @property
    def changes_nothing(self) -> bool:
        return not any(part.far_years or part.is_reversed or part.repeated for parts in self.parts for part in parts)


def plan_logs(
    names: Sequence[str],
    surveys: Sequence[Sequence[LogSurvey]],
    read_keys: KeyReader,
    options: ReadOptions,
    by_time: bool,
) -> Plan:
    """Plan the reading of the named files, from the surveys of their parts."""
    whole = list(map(_joined, surveys))
    far_years = frozenset() if options.accepts_far_times else _far_years(whole)
    shown = [survey.directions.reverses_ties for survey in whole]
    usual = shown.count(True) > shown.count(False)
    parts = [
        [
            PartPlan(far_years.intersection(part.years), by_time and (usual if own is None else own))
            for part in its_parts
        ]
        for its_parts, own in zip(surveys, shown, strict=True)
    ]
    plan = Plan(parts, list(range(len(names))), whole)
    periods = {file: period for file, survey in enumerate(whole) if (period := survey.period(far_years))}
    unit = _common_unit(whole)
    widened = {file: Period(first - unit + 1, last + unit - 1, count) for file, (first, last, count) in periods.items()}
    requests = [
        KeyRequest(file, number, shared)
        for file, shared in enumerate(_shared_periods(widened, len(names)))
        for number, part in enumerate(surveys[file])
        if shared or part.has_ids
    ]
    if requests and options.repeats != ALL:
        try:
            _plan_repeats(plan, names, periods, zip(requests, read_keys(requests), strict=True), options, by_time)
        except InputError as error:
            error.advised(options.advice)
            raise
    return plan


def far_time_problem(options: ReadOptions) -> str:
    return options.problem("its time lies over ten years from those of nearly all other rows", ErrorCode.FAR_TIME)


def content_notices(names: Sequence[str], surveys: Sequence[LogSurvey], texts: frozenset[str]) -> Iterator[Notice]:
    """Yield notices of missing fields, of new activities, and of those among a model's texts that never occur."""
    for name, survey in zip(names, surveys, strict=True):
        if not survey.events and len(names) > 1:
            yield Notice("this file holds no events.", (name,))
        yield from survey.missing_fields.notices(name)
        if survey.known_activities and (new := survey.activities.keys() - survey.known_activities - texts):
            count = sum(survey.activities[activity] for activity in new)
            yield Notice(
                f"these activities are new to the project: {_listed(new)}.",
                (name,),
                count,
                code=ErrorCode.NEW_ACTIVITIES,
            )
    awaited = texts.intersection(activity for survey in surveys for activity in survey.known_activities)
    if absent := awaited.difference(activity for survey in surveys for activity in survey.activities):
        yield Notice(f"The model waits for these activities, which never occur: {_listed(absent)}.")


def _listed(names: Iterable[str]) -> str:
    return shortened(", ".join(map(quoted, sorted(names))), 400)


def _joined(parts: Sequence[LogSurvey]) -> LogSurvey:
    whole = deepcopy(parts[0]) if len(parts) > 1 else parts[0]
    for part in parts[1:]:
        whole.absorb(part)
    return whole


def _far_years(surveys: Sequence[LogSurvey]) -> frozenset[int]:
    """Return the years of the events that lie over ten years from all the others, and are few or placeholders."""
    years: dict[int, Period] = {}
    for survey in surveys:
        years |= {year: period.joined(years.get(year)) for year, period in survey.years.items()}
    ordered = sorted(years)
    clusters = [ordered[:1]]
    for before, year in pairwise(ordered):
        clusters += [[]] if years[year].first - years[before].last > FAR else []
        clusters[-1].append(year)
    real = [cluster for cluster in clusters if not all(_is_placeholder(years[year]) for year in cluster)]
    clusters = real or clusters
    sizes = [sum(years[year].events for year in cluster) for cluster in clusters]
    far = set(years).difference(*clusters)
    allowed = _FAR_SHARE * sum(period.events for period in years.values())
    for size, cluster in sorted(zip(sizes, clusters, strict=True)):
        if (allowed := allowed - size) >= 0:
            far.update(cluster)
    return frozenset(far)


def _is_placeholder(period: Period) -> bool:
    """Tell whether the times of a year are those that databases write for none: 1900, 9999, or the start of 1970."""
    is_zero = period.first == period.last and abs(period.first) < _DAY
    return is_zero or 1970 + period.first // YEAR not in _REAL_YEARS


def _common_unit(surveys: Sequence[LogSurvey]) -> int:
    """Return the unit in which logs of cases are compared, since a copy may have lost its seconds."""
    of_cases = [survey for survey in surveys if survey.is_of_cases]
    unit = max((survey.precision for survey in of_cases), default=1)
    return 1 if all(unit in survey.units for survey in of_cases) else unit


def _shared_periods(periods: dict[int, Period], count: int) -> list[list[tuple[int, int]]]:
    """Return, for each file, the stretches of its period that another file covers too."""
    shared: list[tuple[int, int]] = []
    reached = None
    for first, last, _ in sorted(periods.values()):
        if reached is not None and first <= reached:
            end = min(last, reached)
            if shared and first <= shared[-1][1]:
                first, end = shared[-1][0], max(end, shared.pop()[1])
            shared.append((first, end))
        reached = last if reached is None else max(reached, last)
    return [
        [(first, last) for first, last in shared if first <= own.last and own.first <= last] if own else []
        for own in map(periods.get, range(count))
    ]


def _plan_repeats(
    plan: Plan,
    names: Sequence[str],
    periods: dict[int, Period],
    frames: Iterable[tuple[KeyRequest, "pl.DataFrame"]],
    options: ReadOptions,
    by_time: bool,
) -> None:
    import polars as pl

    from bamstudio.replay.logs import repeats

    keys = pl.concat(frame.with_columns(file=pl.lit(file), part=pl.lit(part)) for (file, part, _), frame in frames)
    of_cases = [survey.is_of_cases for survey in plan.surveys]
    by_lateness = sorted(plan.order, key=lambda file: periods[file].last if file in periods else 0)
    lateness = [position for position, _ in sorted(enumerate(by_lateness), key=lambda pair: pair[1])]
    by_id = repeats.repeated_ids(keys, [-lateness[file] if of_cases[file] else file for file in plan.order])
    keys = repeats.without(keys, by_id)
    others = {file: period for file, period in periods.items() if not of_cases[file]}
    groups = repeats.overlapping_groups(keys, others, names, options) | {file: -1 for file in periods if of_cases[file]}
    in_units = repeats.in_units(keys, _common_unit(plan.surveys))
    by_row = max((repeats.repeated_rows(rounded, groups, lateness) for rounded in in_units), key=len)
    columns = "file", "part", "number", "line"
    for found, reason in ((by_id, _REPEATED_ID), (by_row, _REPEATED_ROW)):
        if found.height:
            first = found.sort(columns).unique(["file", "line"], maintain_order=True).head(MAX_EXAMPLES)
            places = tuple(f"{names[file]}:{line}" for file, line in first.select("file", "line").rows())
            plan.notices.append(Notice(reason, places, found.height, Outcome.REPEATED))
    repeated = pl.concat([by_id.select(columns), by_row.select(columns)]).sort("number")
    for (file, part), rows in repeated.partition_by("file", "part", as_dict=True).items():
        plan.parts[file][part].repeated = array("q", rows["number"])
    if by_row.height and by_time:
        plan.order = by_lateness  # What is left of an earlier file comes before the rows that replace the rest.
