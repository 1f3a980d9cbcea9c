"""This module chooses round durations that divide a histogram of times into bars."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import count, pairwise, takewhile
from math import ceil, gcd, log

from bamstudio.expressions.temporal import MICROSECOND

_SECOND, _MINUTE, _HOUR, DAY = (timedelta(**{unit: 1}) for unit in ("seconds", "minutes", "hours", "days"))
_SIXTIETHS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 45)
_HOURS = (1, 2, 3, 4, 6, 8, 12, 18)
_DAYS = (1, 2, 3, 4, 5, 7, 10, 14, 21, 30, 45, 60, 90, 120, 180, 270)
_EVEN_STEPS = (
    *(unit * number for unit in (_SECOND, _MINUTE) for number in (1, 2, 5, 10, 15, 30)),
    *(_HOUR * number for number in (1, 2, 4, 12)),
)
_MOST_EVEN_BARS, _FEWEST_BARS = 40, 8
_USUAL_GROWTH = 1.5
_WIDEST_EVEN_SPREAD = 8
"""The bars are equally wide unless the longest times are more than so many times the median."""


def round_limits(times: Sequence[timedelta], day: timedelta = DAY) -> list[timedelta]:
    """Return the upper bounds of the bars for some times above zero, in ascending order. A working `day` is shorter.

    Real times mostly have a long tail, so the bounds then grow by about half each. The last may be below a few times.
    """
    if not times:
        return [limit for limit in _ladder(day, 30 * day) if limit >= _MINUTE]
    short, median, long = (times[(len(times) - 1) * percent // 100] for percent in (2, 50, 99))
    if long / median > _WIDEST_EVEN_SPREAD:
        ladder = _ladder(day, times[-1])
        return [limit for limit in ladder if limit >= min(short, ladder[-_FEWEST_BARS:][0])]
    # Bars that are narrower than the log's precision would leave gaps.
    precision = gcd(*(time // MICROSECOND for time in times)) * MICROSECOND
    finest = max(long / _MOST_EVEN_BARS, min(precision, long / _FEWEST_BARS))
    steps = [*(step for step in _EVEN_STEPS if step < day), *(day * number for number in (1, 2, 5, 10, 30))]
    step = next((step for step in steps if step >= finest), day * 100 * ceil(finest / (day * 100)))
    return [step * number for number in range(1, max(ceil(long / step), _FEWEST_BARS) + 1)]


def bar_widths(limits: Sequence[timedelta]) -> list[float]:
    """Return the width of the bar up to each limit, and of one beyond the last. A usual bar is about 1 wide.

    Growing limits stand on a logarithmic axis. With equal widths, the bar from 1 to 2 days would look like a peak.
    """
    if len({high - low for low, high in pairwise(limits)}) == 1:
        return [1.0] * (len(limits) + 1)
    return [1.0, *(log(high / low, _USUAL_GROWTH) for low, high in pairwise(limits)), 1.0]


def _ladder(day: timedelta, longest: timedelta) -> list[timedelta]:
    """Return round durations from a second on, up to the first that is at least `longest`."""
    within_a_day = [unit * number for unit in (_SECOND, _MINUTE) for number in _SIXTIETHS] + [_HOUR * n for n in _HOURS]
    years = takewhile(lambda limit: limit < 2 * longest, (365 * day * 2**power for power in count()))
    ladder = [*(limit for limit in within_a_day if limit < day), *(day * number for number in _DAYS), *years]
    return ladder[: 1 + sum(limit < longest for limit in ladder)]
