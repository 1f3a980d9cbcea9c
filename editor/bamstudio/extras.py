"""This module tells a user who lacks an optional package how to install it."""

import sys

IS_BUNDLE: bool = getattr(sys, "frozen", False)


def how_to_get(extra: str) -> str:
    """Return the advice on how to install an optional extra, such as `spark`."""
    command = f"pip install '.[{extra}]'"
    if IS_BUNDLE:
        return f"The desktop bundle cannot take it. Install BAM Studio from its source folder instead, with: {command}"
    return f"Install the extra '{extra}': {command}"
