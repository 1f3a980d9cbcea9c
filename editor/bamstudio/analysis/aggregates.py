"""What the aggregate functions of KPIs and cubes take and give."""

from bamstudio.expressions.types import NUMBERS, Type


def result_type(function: str, source: Type) -> Type | None:
    """None when the function does not work on values of that type."""
    if function in ("count", "countdistinct"):
        return Type.INTEGER
    if function == "bs:share":
        return Type.DECIMAL
    if function in ("min", "max"):
        return source
    if source in NUMBERS:
        return source if function == "sum" else Type.DECIMAL
    return source if source is Type.DURATION and function != "variance" else None
