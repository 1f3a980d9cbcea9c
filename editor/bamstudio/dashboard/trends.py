"""This module makes trends: a KPI, or the share in which a rule is kept, for the cases that started in each period."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from bamstudio.analysis.aggregates import SHARES, Measure, measures_of_rule
from bamstudio.analysis.cubes import CREATION, Axis, Cube, Dimension, named
from bamstudio.dashboard import shares
from bamstudio.dashboard.cube_views import Grouping, Shortlist, ShownCells, slice_of
from bamstudio.dashboard.figures import DrillDown, Figure, Series
from bamstudio.dashboard.instance_tables import Coverage
from bamstudio.dashboard.pivot_cache import PivotCache, still_counting
from bamstudio.errors import counted
from bamstudio.model import fields, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.kpi_scales import scale_of, scale_of_rule
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import TREND_GRAINS
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.aggregation.measuring import OPEN_CASES
from bamstudio.runtime.aggregation.time_buckets import bucket_bounds, bucket_label, bucketing, following
from bamstudio.runtime.engine import Engine

_MAX_PERIODS = 400
_GRAIN_UP_TO = {"day": timedelta(days=31), "week": timedelta(weeks=30)}
_STARTS = Dimension(CREATION, "started", ())
_MOVES_WITH_CLOCK = (
    "A service cannot show this trend, since the clock changes which of its stored instances count in the KPI."
)


class _Part(NamedTuple):
    """A part is one measure that a trend is worked out from, with the measure that counts its undecided cases."""

    owner: Element
    context: Element
    measure: Measure
    undecided: Measure
    like: Aggregate | None = None


class Trend:
    """A trend resolves the KPI or the rule that a gadget names. Creating it raises `InputError` if there is none."""

    def __init__(self, gadget: Gadget, engine: Engine) -> None:
        self._gadget, self._engine, self._zone = gadget, engine, engine.project.model.zone
        if gadget.kpi:
            self._subject = kpi = named(engine.kpis.by_id, gadget.kpi, "The model has no KPI")
            self._scale = scale_of(kpi, kpi in engine.project.analysis.working_times)
            self._parts = [
                _Part(source, aggregate.context.element, aggregate.measure, OPEN_CASES, aggregate)
                for source, aggregate in engine.kpis.aggregates_behind(kpi).items()
            ]
        else:
            self._subject = rule = named(engine.verdicts.rules, gadget.rule, "The model has no rule")
            self._scale, self._parts = scale_of_rule(rule), [_part_of_rule(rule)]

    @property
    def contexts(self) -> list[Element]:
        return list(dict.fromkeys(part.context for part in self._parts))

    def groupings(self, coverage: Coverage) -> list[Grouping]:
        """Return what has to be counted for the trend, or for the instances of the one period that the gadget names."""
        if self._gadget.within:
            cubes = [self._cube(part) for part in self._parts[:1]]
            return [Grouping(cube, within=slice_of(cube, self._gadget)) for cube in cubes]
        rows = (Axis(_STARTS, self._grain(coverage)),)
        shortlists = (Shortlist(rows, _MAX_PERIODS),)
        return [
            Grouping(self._cube(part), rows, (), (part.measure, part.undecided), (), shortlists, part.like)
            for part in self._parts
            if not self._obstacle(coverage)
        ]

    def figure(self, coverage: Coverage, pivots: PivotCache) -> Figure:
        grain, groupings = self._grain(coverage), self.groupings(coverage)
        title = f"{self._subject.name}{': share kept' * bool(self._gadget.rule)} by {grain} started"
        reasons = (self._obstacle(coverage), *(still_counting(grouping, coverage) for grouping in groupings))
        if reason := next(filter(None, reasons), ""):
            return Figure(title, None, reason)
        if self._gadget.within:
            return pivots.instances(groupings[0], coverage)
        cells = [pivots.shown(grouping, coverage).cells(grouping.rows) for grouping in groupings]
        if not (used := {bucket for own in cells for (bucket,) in own.groups}):
            return Figure(title, None, "There are no cases.")
        periods = _latest_periods(min(used), max(used), grain)
        labels = [bucket_label(period, grain, self._zone) for period in periods]
        caveats = [self._caveat(period, grain, cells, coverage) if period in used else "" for period in periods]
        behind = Gadget("instances", kpi=self._gadget.kpi, rule=self._gadget.rule)
        series = Series(
            list(range(len(periods))),
            [self._value(period, cells) if period in used else None for period in periods],
            self._scale,
            labels,
            [
                DrillDown(label, replace(behind, within=((f"{CREATION}:{grain}", period),)))
                for label, period in zip(labels, periods, strict=True)
            ],
            counts=[self._counts(period, cells) for period in periods],
            caveats=caveats,
            grain=grain,
        )
        is_cut = periods[0] > min(used) or max(own.count for own in cells) > _MAX_PERIODS
        notes = [f"The latest {counted(len(periods), grain)}."] * is_cut
        notes += [f"Hollow: a partial {grain}, or one with {self._undecided_word} cases."] * any(caveats)
        return Figure(title, series, " ".join(notes))

    @property
    def _undecided_word(self) -> str:
        return self._parts[0].undecided.verdict or "open"

    def _obstacle(self, coverage: Coverage) -> str:
        if not self._parts:
            return "This KPI reads no instances, so it has no trend."
        if self._gadget.kpi and not self._subject.is_quantity:
            return "Only numbers and durations can be drawn. Show it as a tile."
        moves = coverage.evicted and any(part.like and part.like.admits_by_clock for part in self._parts)
        return _MOVES_WITH_CLOCK if moves else ""

    def _cube(self, part: _Part) -> Cube:
        return Cube(f"{part.owner.path}/trend", "", part.context, {}, {CREATION: _STARTS}, self._zone)

    def _grain(self, coverage: Coverage) -> str:
        if self._gadget.by in TREND_GRAINS:
            return self._gadget.by
        starts = [time for context in self.contexts for time in coverage.starts(context)]
        span = max(starts) - min(starts) if starts else timedelta()
        return next((grain for grain, longest in _GRAIN_UP_TO.items() if span <= longest), "month")

    def _value(self, period: date, cells: list[ShownCells]) -> Any:
        results = {part.owner: own.totals((period,))[0].result() for part, own in zip(self._parts, cells, strict=True)}
        kpis, subject = self._engine.kpis, self._subject
        return kpis.from_results(subject, results, self._engine.now) if self._gadget.kpi else results[subject]

    def _counts(self, period: date, cells: list[ShownCells]) -> tuple[int, str]:
        """Return the number of cases that started in a period, and in words how many of them its figure rests on."""
        size, totals = max(own.size((period,)) for own in cells), cells[0].totals((period,))[0]
        part, cases = self._parts[0], counted(size, "case")
        if not size or part.owner is not self._subject or part.measure.function == "count":
            return size, cases
        if part.measure.function in SHARES:
            return size, shares.fraction(totals) + f"{shares.SEPARATOR}{cases}" * (totals.count != size)
        is_whole = totals.count == size or part.measure.function in ("min", "max")  # A store keeps no count of those.
        return size, cases if is_whole else f"{totals.count:,} of {cases}"

    def _caveat(self, period: date, grain: str, cells: list[ShownCells], coverage: Coverage) -> str:
        (start, end), engine, selection = bucket_bounds(period, grain, self._zone), self._engine, coverage.selection
        first_day = bucketing("day", self._zone)(engine.started or engine.now)
        is_partial = period < first_day or end > engine.now or _is_inside(start, end, selection.start, selection.end)
        undecided = max(
            0 if _counts_all(part) else own.totals((period,))[1].count
            for part, own in zip(self._parts, cells, strict=True)
        )
        reasons = [f"only part of the {grain}"] * is_partial
        reasons += [f"{undecided:,} still {self._undecided_word}"] * bool(undecided)
        return ", ".join(reasons)


def _part_of_rule(rule: Element) -> _Part:
    assert rule.context
    share, *others = measures_of_rule(rule)
    # Any other verdict that is met can still turn while its case is open.
    is_final = rule.kind is rule_kinds.PROMISE and not rule.flag(rule_kinds.REPEATS)
    pending = (measure for measure in others if is_final and measure.verdict == rule_kinds.PENDING)
    return _Part(rule, rule.context, share, next(pending, OPEN_CASES))


def _counts_all(part: _Part) -> bool:
    """Tell whether a part just counts the cases, which their being open does not bias."""
    measure, has_filters = part.measure, part.like and (part.like.filters or part.like.period)
    return bool(
        measure.function == "count" and measure.source and measure.source.flag(fields.IS_KEY) and not has_filters
    )


def _is_inside(start: datetime, end: datetime, *times: datetime) -> bool:
    return any(start < time < end for time in times)


def _latest_periods(first: date, last: date, grain: str) -> list[date]:
    """Return all periods from the first to the last, or the latest of them if there are too many."""
    periods = [last]
    while periods[-1] > first and len(periods) < _MAX_PERIODS:
        periods.append(following(periods[-1], grain, -1))
    return periods[::-1]
