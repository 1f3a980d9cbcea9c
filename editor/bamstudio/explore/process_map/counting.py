"""This module counts the activities of a log of cases, and what directly follows what."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from bamstudio.explore.case_log import CaseLog
from bamstudio.explore.process_map.figures import Activity, Edge, ProcessMap, Totals

_FEW, _LEAST_USUAL, _MOST_USUAL = 10, 6, 15
_RARE_SHARE = 0.05


def process_map(log: CaseLog, most: int | None = None) -> ProcessMap:
    """Return the map of all activities, or of so many of those that occur in the most cases.

    Hiding an activity changes no figure of a direct edge. What led through it is counted on indirect edges.
    """
    steps, ranked = _steps(log), _ranked_activities(log)
    shown = ranked if most is None else ranked.head(most)
    has_starts = log.whole.steps["started"].count() > 0
    activities = [
        Activity(name, occurrences, cases, open_cases, _mean(working))
        for name, occurrences, cases, open_cases, working in shown.sort(-_signed("occurrences"), "activity").rows()
    ]
    edges = _edges(_passages(steps, shown["activity"].to_list()), has_starts)
    return ProcessMap(activities, edges, log.remembered(_totals, lambda: _totals(log)), has_starts)


def usual_size(log: CaseLog) -> int:
    """Return how many activities a map shows at first. It leaves out rare ones, unless there are few in all."""
    cases = _ranked_activities(log)["cases"]
    common = int((cases >= _RARE_SHARE * log.cases.height).sum())
    return _FEW if len(cases) <= _FEW else max(_LEAST_USUAL, min(common, _MOST_USUAL))


def cases_taking(log: CaseLog, source: str | None, target: str | None, shown: Sequence[str]) -> pl.Series:
    """Return the cases that take a direct edge or, if the activities that are shown are given, an indirect one."""
    passages = _passages(_steps(log), shown or None).filter(is_indirect=bool(shown))
    ends = (
        pl.col(end).cast(pl.String).eq_missing(pl.lit(name)) for end, name in (("source", source), ("target", target))
    )
    return passages.filter(ends)["case"]


def _steps(log: CaseLog) -> pl.DataFrame:
    """Return the steps with coded activities, times in microseconds, and their places in the log and in their cases."""

    def compute() -> pl.DataFrame:
        case = pl.col("case")
        if log is not log.whole:
            return _steps(log.whole).filter(case.is_in(log.cases["case"].implode()))
        names = pl.Enum(log.steps["activity"].unique().sort())
        coded = log.steps.with_row_index("position").cast({"activity": names})
        return coded.with_columns(
            pl.col("time", "started").dt.epoch("us"),
            is_first=case.ne_missing(case.shift()),
            is_last=case.ne_missing(case.shift(-1)),
            is_repeat=~pl.struct("case", "activity").is_first_distinct(),
            is_open=log.cases["is_open"].gather(log.steps["case"]),
        )

    return log.remembered(_steps, compute)


def _ranked_activities(log: CaseLog) -> pl.DataFrame:
    """Return the figures of every activity, with the one that occurs in the most cases first."""

    def compute() -> pl.DataFrame:
        groups = _steps(log).group_by("activity")
        figures = groups.agg(
            occurrences=pl.len(),
            cases=(~pl.col("is_repeat")).sum(),
            open_cases=(pl.col("is_last") & pl.col("is_open")).sum(),
            working=_middle(pl.col("time") - pl.col("started")),
        )
        return figures.sort(-_signed("cases"), -_signed("occurrences"), "activity")

    return log.remembered(_ranked_activities, compute)


def _passages(steps: pl.DataFrame, shown: Sequence[str] | None) -> pl.DataFrame:
    """Return a row for each time that a case takes an edge, on a map of these activities or of all."""
    steps = (
        steps
        if shown is None
        else steps.filter(
            pl.col("activity").is_in(
                pl.Series(shown, dtype=pl.String).cast(steps["activity"].dtype, strict=False).implode()
            )
        )
    )
    case, activity, time, position = map(pl.col, ("case", "activity", "time", "position"))
    follows = case.eq_missing(case.shift())
    arrivals = steps.select(
        "case",
        "is_repeat",
        source=pl.when(follows).then(activity.shift()),
        target=activity,
        is_indirect=pl.when(follows).then(position - position.shift() > 1).otherwise(~pl.col("is_first")),
        gap=pl.when(follows).then(time - time.shift()),
        wait=pl.when(follows).then((pl.coalesce("started", "time") - time.shift()).clip(0)),
    )
    endings = steps.filter(case.ne_missing(case.shift(-1)), ~pl.col("is_open")).select(
        "case", is_repeat=False, source=activity, is_indirect=~pl.col("is_last")
    )
    return pl.concat([arrivals, endings], how="diagonal")


def _edges(passages: pl.DataFrame, has_starts: bool) -> list[Edge]:
    ends = ("source", "target", "is_indirect")
    figures = passages.group_by(ends).agg(
        occurrences=pl.len(),
        cases=pl.col("case").n_unique(),
        repeats=pl.col("is_repeat").sum(),
        gap=_middle(pl.col("gap")),
        wait=_middle(pl.col("wait")) if has_starts else pl.col("wait").head(0),
    )
    rows = figures.sort(-_signed("occurrences"), *ends).rows()
    return [Edge._make((*counts, _mean(gap), _mean(wait))) for *counts, gap, wait in rows]


def _totals(log: CaseLog) -> Totals:
    steps = _steps(log)
    pairs = steps.select("activity", earlier=pl.col("activity").shift()).filter(~steps["is_first"])
    return Totals(
        cases=log.cases.height,
        open_cases=int(log.cases["is_open"].sum()),
        activities=_ranked_activities(log).height,
        occurrences=steps.height,
        edges=pairs.unique().height,
        steps=pairs.height,
    )


def _middle(microseconds: pl.Expr) -> pl.Expr:
    """Return the two middle values, which are the same for an odd number. Polars' own median would round."""
    known = microseconds.drop_nulls().sort()
    count = known.len().cast(pl.Int64)
    return known.slice(((count - 1) // 2).clip(0), 2 - count % 2)


def _mean(microseconds: list[int]) -> timedelta | None:
    return timedelta(microseconds=sum(microseconds)) / len(microseconds) if microseconds else None


def _signed(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64)
