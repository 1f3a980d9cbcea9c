"""This module gives the result types of the aggregate functions of KPIs and cubes."""

from bamstudio.expressions.types import NUMBERS, Type


def result_type(function: str, source: Type) -> Type | None:
    """Return the type of an aggregate of `source` values, or None if the function does not work on that type."""
    if function in ("count", "countdistinct"):
        return Type.INTEGER
    if function == "bs:share":
        return Type.DECIMAL
    if function in ("min", "max"):
        return source
    if source in NUMBERS:
        return source if function == "sum" else Type.DECIMAL
    return source if source is Type.DURATION and function != "variance" else None
