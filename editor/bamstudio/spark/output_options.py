"""This module defines which results a replay on Spark brings back."""

from dataclasses import dataclass

from bamstudio.replay.results.folder import ResultFolder


@dataclass(frozen=True)
class OutputOptions:
    """These options say which results are wanted besides the KPIs and the failures."""

    instances: bool = True
    outbound: bool = True
    folder: ResultFolder | None = None
    """If this folder is given, the workers write all results there, and the driver gets none."""
    cube: str | None = None
    by: tuple[str, ...] = ()
