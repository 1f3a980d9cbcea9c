"""This is BAM Studio's public Python API, described in docs/python-api.md.

All other modules are internal and may change.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bamstudio._api import Agent, ExpressionError, InputError, Monitor, Problem, evaluate, load, validate
    from bamstudio._gateway import Gateway

__all__ = ["Agent", "ExpressionError", "Gateway", "InputError", "Monitor", "Problem", "evaluate", "load", "validate"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a command pays only for the layers that it needs.
    if name == "Gateway":
        from bamstudio._gateway import Gateway

        return Gateway
    if name in __all__:
        from bamstudio import _api

        return getattr(_api, name)
    raise AttributeError(f"module 'bamstudio' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
