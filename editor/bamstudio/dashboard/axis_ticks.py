"""This module chooses the positions and labels of the ticks on a chart's axes."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from enum import Enum, auto

from bamstudio.dashboard.figures import Series
from bamstudio.dashboard.round_times import first_round_time
from bamstudio.errors import shortened
from bamstudio.expressions.display import WorkingTime, as_float, readable
from bamstudio.expressions.lexical import parse_zone
from bamstudio.expressions.local_times import localized

_MAX_SECONDS = 1e13
_DAY = 86400
_STEPS_OF_A_DAY = (
    *(count * unit for unit in (1, 60) for count in (1, 2, 5, 10, 15, 30)),
    *(hours * 3600 for hours in (1, 2, 3, 6, 12, 24)),
)
_CHARACTERS_PER_TIME = 11


class Quantity(Enum):
    """A quantity says what the numbers on a value axis stand for. Both kinds of time are in seconds."""

    NUMBER = auto()
    PERCENT = auto()
    DURATION = auto()
    WORKING_TIME = auto()


_UNITS = {Quantity.DURATION: (_DAY, 3600, 60), Quantity.WORKING_TIME: (3600, 60)}


def tick_step(span: float, count: float, quantity: Quantity) -> float:
    """Return a round distance between ticks that divides `span` into at most `count` steps."""
    unit = next((unit for unit in _UNITS.get(quantity, ()) if span > 3 * unit), 1)
    wanted = max(abs(span), 1e-9) / unit / max(count, 2)
    power = 10.0 ** math.floor(math.log10(wanted))
    return unit * next(step * power for step in (1, 2, 5, 10, 20) if step * power >= wanted)


def tick_text(value: float, quantity: Quantity) -> str:
    if quantity in _UNITS and abs(value) < _MAX_SECONDS:
        return readable((WorkingTime if quantity is Quantity.WORKING_TIME else timedelta)(seconds=value))
    return f"{value * 100:,.10g}%" if quantity is Quantity.PERCENT else f"{value:,.10g}"


def extent(values: Iterable[float]) -> tuple[float, float]:
    """Return the range of a value axis, which covers the finite values and zero, and is never empty."""
    finite = [0.0, *filter(math.isfinite, values)]
    return min(finite), max(finite) if max(finite) > min(finite) else 1.0


def extent_of(series: Series) -> tuple[float, float]:
    return extent(map(as_float, (*series.values, series.scale.target)))


def quantity_of(series: Series) -> Quantity:
    if any(isinstance(value, timedelta) for value in series.values):
        return Quantity.WORKING_TIME if series.scale.is_working_time else Quantity.DURATION
    return Quantity.PERCENT if series.scale.is_percent else Quantity.NUMBER


def are_times(labels: Sequence[str]) -> bool:
    """Tell whether labels begin with years or times of day, so that some can be left out."""
    return all(re.match(r"\d{4}(?!\d)|\d\d:\d\d", label) for label in labels)


def bottom_ticks(series: Series, characters: float) -> list[tuple[float, str]]:
    """Return the positions and labels of the horizontal axis, such that they fit in so many characters."""
    if not (labels := series.labels):
        return time_ticks(series.positions[0], series.positions[-1], characters, parse_zone(series.zone))
    stride = math.ceil((max(map(len, labels)) + 3) * len(labels) / max(characters, 1)) if are_times(labels) else 1
    max_characters = max(3, int(characters * stride / len(labels)) - 1)
    texts = _told_apart(labels, max_characters)
    return [(position, texts[position]) for position in range(stride // 2, len(labels), stride)]


def _told_apart(labels: Sequence[str], width: int) -> list[str]:
    """Shorten labels to a width. Those that begin alike, such as "Group 24" and "Group 70", keep their ends."""
    beginnings = [shortened(label, width) for label in labels]
    uses = Counter(beginnings)
    ends = (f"\N{HORIZONTAL ELLIPSIS}{label[1 - width :].split(' ', 1)[-1]}" for label in labels)
    return [
        end if uses[text] > 1 and text != label else text
        for label, text, end in zip(labels, beginnings, ends, strict=True)
    ]


def time_ticks(first: float, last: float, characters: float, zone: tzinfo) -> list[tuple[float, str]]:
    """Return the positions and labels of round local times between two times, all in seconds since 1970."""
    span = last - first
    wanted = span / max(characters / _CHARACTERS_PER_TIME, 2)
    step = next((step for step in _STEPS_OF_A_DAY if step >= wanted), None)
    step = step or _DAY * round(tick_step(span / _DAY, characters / _CHARACTERS_PER_TIME, Quantity.NUMBER))
    pattern = "%b %Y" if span > 300 * _DAY else "%d %b" if step >= _DAY else "%H:%M" if step >= 60 else "%H:%M:%S"
    pattern = f"%a {pattern}" if step < _DAY < span else pattern
    ticks = []
    with suppress(OverflowError):  # The axis reaches past the year 1 or 9999.
        time = datetime.fromtimestamp(0, UTC) + timedelta(seconds=first)
        while (time := first_round_time(time, timedelta(seconds=step), zone)).timestamp() <= last - span / 20:
            ticks.append((time.timestamp(), localized(time, zone).strftime(pattern)))
            time += timedelta.resolution
    return ticks


def bar_figures(series: Series, characters: float) -> list[str]:
    """Return the text to write above each bar, or an empty list unless all of it fits in so many characters."""
    texts = [series.scale.text(value) if math.isfinite(as_float(value)) else "" for value in series.values]
    return texts if _fit(texts, characters) else []


def bar_counts(series: Series, characters: float) -> list[str]:
    """Return the counts to write under each bar: in words if those fit, or else as numbers if those do."""
    numbers = [f"{cases:,}" for cases, _ in series.counts]
    choices = [text for _, text in series.counts], [f"({number})" for number in numbers], numbers
    return next((texts for texts in choices if _fit([text.strip("(") for text in texts], characters)), [])


def _fit(texts: list[str], characters: float) -> bool:
    return (max(map(len, texts), default=0) + 1) * len(texts) <= characters
