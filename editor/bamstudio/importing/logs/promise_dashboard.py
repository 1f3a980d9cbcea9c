"""The first dashboard of a project with promises: how well each is kept, where it is not, and by which cases."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from bamstudio.importing.logs.model_parts import CONTEXT_ID, CUBE_ID
from bamstudio.project.formats.dashboard_layout import Gadget

_MOST_GROUPINGS = 3
_MOST_BARS = 12
_MOST_PROMISES = 6
_MOST_OTHER_TILES = 18


class PromiseFigures(NamedTuple):
    """The ids of a promise's KPIs, and of its measure in the cube."""

    name: str
    share: str
    missed: str
    pending: str
    mean_time: str
    percent_measure: str


def promise_dashboard(
    promises: Sequence[PromiseFigures], kpis: Sequence[str], groupings: Mapping[str, int], start: str
) -> list[Gadget]:
    """`start` is a dimension, and `groupings` are others, each with its number of groups."""
    groupings = dict(islice(groupings.items(), _MOST_GROUPINGS)) or {start: 0}
    leading = [gadget for each in promises[:_MOST_PROMISES] for gadget in _of_promise(each, groupings)]
    shown = {each.kpi for each in leading}
    return [
        *leading,
        *[Gadget("tile", kpi=each) for each in kpis if each not in shown][:_MOST_OTHER_TILES],
        Gadget("bar", cube=CUBE_ID, by=start),
        Gadget("alerts"),
        *(Gadget("pivot", cube=CUBE_ID, by=each, width="full") for each in groupings),
        Gadget("instances", context=CONTEXT_ID, width="full"),
    ]


def _of_promise(promise: PromiseFigures, groupings: Mapping[str, int]) -> Iterator[Gadget]:
    for kpi in (promise.share, promise.missed, promise.pending, promise.mean_time):
        yield Gadget("tile", kpi=kpi)
    for grouping, size in groupings.items():
        show = "bar" if size <= _MOST_BARS else "pivot"  # A chart would drop the worst groups.
        yield Gadget(show, cube=CUBE_ID, measure=promise.percent_measure, by=grouping, width="third")
    yield Gadget(
        "instances", kpi=promise.missed, title=f"Cases that missed the deadline for {promise.name}", width="full"
    )
