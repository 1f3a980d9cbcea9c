"""This module limits what native libraries cost in threads and memory. Call its functions before Polars is imported."""

import os
import sys

_M_ARENA_MAX = -8


def keep_polars_to_one() -> None:
    """Have Polars work on one thread, unless the environment says otherwise.

    Logs are read in small batches, on which more threads add CPU time and save no waiting.
    """
    os.environ.setdefault("POLARS_MAX_THREADS", "1")


def have_polars_return_memory() -> None:
    """Have Polars give freed memory back to the system at once. Otherwise it keeps that for as long as it is idle."""
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:0,muzzy_decay_ms:0")


def fit_into_address_space() -> None:
    """Keep threads from using up the address space, if that is limited, as by `ulimit -v`.

    glibc reserves 64 MB for each thread's own arena, and Polars aborts the process when a reservation fails.
    """
    if sys.platform != "linux":
        return
    import resource

    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        import ctypes

        keep_polars_to_one()
        # glibc reads the variable when a process starts, so it is for child processes. Other C libraries lack mallopt.
        if os.environ.setdefault("MALLOC_ARENA_MAX", "1") == "1" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
            libc.mallopt(_M_ARENA_MAX, 1)
