"""This module words the counts that a share is shown with."""

from collections.abc import Mapping
from typing import Any

from bamstudio.analysis.aggregates import SHARE_KEPT, SHARES, Measure
from bamstudio.expressions.display import in_hours
from bamstudio.expressions.types import Type
from bamstudio.model import rule_kinds
from bamstudio.model.elements import RuleValue
from bamstudio.model.kpi_scales import Scale, scale_of_rule
from bamstudio.runtime.aggregation.accumulators import Accumulator, Outcomes, Totals, accumulator

PERCENT = Scale(is_percent=True)
SEPARATOR = " \N{MIDDLE DOT} "


def scale_of_measure(measure: Measure) -> Scale:
    if measure.function == SHARE_KEPT and isinstance(measure.source, RuleValue):
        return scale_of_rule(measure.source.rule)
    return PERCENT if measure.function in SHARES else Scale(is_working_time=measure.is_working_time)


def outcomes(counts: Mapping[str, int]) -> Accumulator:
    """Return the totals of a rule's share kept, given the number of instances with each verdict."""
    totals = accumulator(SHARE_KEPT, Type.INTEGER)
    totals.change([(counts[rule_kinds.MET], counts[rule_kinds.VIOLATED], counts[rule_kinds.CANCELLED])], 1)
    return totals


def fraction(totals: Accumulator) -> str:
    """Return the counts of a share, as in "4 of 5", with those of the cancelled if there are any."""
    assert isinstance(totals, Totals)
    cancelled = totals.cancelled if isinstance(totals, Outcomes) else 0
    beside = f"{SEPARATOR}{cancelled:,} {rule_kinds.CANCELLED}" if cancelled else ""
    return f"{totals.total:,} of {totals.count:,}{beside}"


def with_counts(totals: Accumulator) -> str | None:
    """Return a share as text, such as "80% (4 of 5)", or None if nothing has been counted."""
    return f"{PERCENT.text(totals.result())} ({fraction(totals)})".strip() if any(totals.digest()) else None


def table_cell(measure: Measure, totals: Accumulator) -> Any:
    """Return a measure's value for a table, in which a share has its counts."""
    return with_counts(totals) if measure.function in SHARES else shown_result(measure, totals.result())


def shown_result(measure: Measure, result: Any) -> Any:
    return in_hours(result) if measure.is_working_time else result
