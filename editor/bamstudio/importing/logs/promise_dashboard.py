"""This module lays out a new project's dashboard: how well each promise is kept, where not, and in which cases."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bamstudio.importing.logs.model_parts import CONTEXT_ID, CUBE_ID
from bamstudio.project.formats.dashboard_layout import Gadget

_MAX_GROUPINGS = 3
_MAX_PROMISES = 6
_MAX_OTHER_TILES = 18


class PromiseFigures(NamedTuple):
    """This record holds the ids of a promise's rule, of its KPIs, and of its measure in the cube."""

    name: str
    rule: str
    share: str
    missed: str
    pending: str
    mean_time: str
    share_measure: str


def promise_dashboard(
    promises: Sequence[PromiseFigures], kpis: Sequence[str], groupings: Sequence[str], start: str
) -> list[Gadget]:
    """Return the gadgets of the first dashboard.

    `start` is the dimension of the start time, and `groupings` are the other dimensions.
    """
    groupings = groupings[:_MAX_GROUPINGS] or [start]
    leading = [gadget for promise in promises[:_MAX_PROMISES] for gadget in _of_promise(promise, groupings)]
    shown = {gadget.kpi for gadget in leading}
    return [
        *leading,
        # These two name no rule, so they also show those that are added later.
        Gadget("rules", width="full"),
        Gadget("at-risk", width="full"),
        *[Gadget("tile", kpi=kpi) for kpi in kpis if kpi not in shown][:_MAX_OTHER_TILES],
        Gadget("bar", cube=CUBE_ID, by=start),
        Gadget("alerts"),
        *(Gadget("pivot", cube=CUBE_ID, by=grouping, width="full") for grouping in groupings),
        Gadget("instances", context=CONTEXT_ID, width="full"),
    ]


def _of_promise(promise: PromiseFigures, groupings: Sequence[str]) -> Iterator[Gadget]:
    for kpi in (promise.share, promise.missed, promise.pending, promise.mean_time):
        yield Gadget("tile", kpi=kpi)
    for grouping in groupings:
        yield Gadget("bar", cube=CUBE_ID, measure=promise.share_measure, by=grouping, width="third")
    yield Gadget("instances", rule=promise.rule, title=f"{promise.name}: missed cases first", width="full")
