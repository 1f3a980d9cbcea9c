"""This module holds all tuning of Python's cycle collector."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

# These are arguments of gc.set_threshold: allocations between collections, then collections between older generations.
REPLAY = (200_000,)
"""These thresholds suit a replay, which makes almost no cycles: searching ever more instances for them wastes time."""
SIMULATION = (200_000, 50, 100)
"""These thresholds suit a simulation, which keeps its whole history, so a full collection is slow and finds nothing."""
SERVICE = (10_000,)
"""These thresholds suit a service, which runs for months and whose requests do leave cycles behind."""

_MAX_ALLOCATIONS_WHILE_PAUSED = 3_000_000


def tune(thresholds: tuple[int, ...]) -> None:
    """Set how often the collector runs, for the rest of the process's life."""
    gc.set_threshold(*thresholds)


@contextmanager
def tuned(thresholds: tuple[int, ...]) -> Iterator[None]:
    """Set how often the collector runs, for the duration of a `with` block."""
    usual = gc.get_threshold()
    tune(thresholds)
    try:
        yield
    finally:
        tune(usual)


def free_dropped() -> None:
    """Run a full collection now. An engine or a table is large and full of cycles, so only the collector frees it."""
    gc.collect()


def exempt_loaded_modules() -> None:
    """Leave all objects that exist now out of later collections, which would go through them again each time."""
    gc.freeze()


def skip_collection_at_exit() -> None:
    """Leave it to the system to free what is in memory when the process ends, which is much quicker."""
    atexit.register(gc.freeze)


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
    if gc.get_count()[0] > _MAX_ALLOCATIONS_WHILE_PAUSED:
        gc.collect()
