"""Which results a replay on Spark is to bring back."""

from dataclasses import dataclass

from bamstudio.replay.results.folder import ResultFolder


@dataclass(frozen=True)
class OutputOptions:
    """What is wanted besides the KPIs and the failures."""

    instances: bool = True
    outbound: bool = True
    folder: ResultFolder | None = None
    """The workers write all results there, and the driver gets none."""
    cube: str | None = None
    by: tuple[str, ...] = ()
