"""This module holds all tuning of Python's cycle collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Each is the number of allocations between two collections, and then of collections between two of older objects.
REPLAY = (200_000,)
"""A replay makes almost no cycles, so looking for them among ever more instances is wasted time."""
SIMULATION = (200_000, 50, 100)
"""A simulation also keeps its whole history, so a full collection is slow and finds nothing."""
SERVICE = (10_000,)
"""A service runs for months, and its requests do leave cycles behind."""

_MOST_ALLOCATIONS_WHILE_PAUSED = 3_000_000


def tune(thresholds: tuple[int, ...]) -> None:
    """Set how often the collector runs, for the rest of the process's life."""
    gc.set_threshold(*thresholds)


@contextmanager
def tuned(thresholds: tuple[int, ...]) -> Iterator[None]:
    """Set how often the collector runs, for the length of a `with` block."""
    usual = gc.get_threshold()
    tune(thresholds)
    try:
        yield
    finally:
        tune(usual)


def free_dropped_engines() -> None:
    """Collect now. An engine is large and full of cycles, so it stays in memory until the collector runs."""
    gc.collect()


def exempt_loaded_modules() -> None:
    """Leave all objects that exist now out of later collections, which would go through them again each time."""
    gc.freeze()


def pause() -> None:
    """Stop collecting, while another thread works beside the window.

    A collection on that thread could destroy a widget there, which Qt does not survive.
    """
    gc.disable()


def resume() -> None:
    """Start collecting again after `pause`."""
    gc.enable()


def collect_if_overdue() -> None:
    """Collect now, if the collector has been paused for so long that garbage may be piling up."""
    if gc.get_count()[0] > _MOST_ALLOCATIONS_WHILE_PAUSED:
        gc.collect()
