"""This module writes the table that `run --cube` gives in place of its usual output."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bamstudio.analysis.cubes import named
from bamstudio.cli.report import table_lines
from bamstudio.dashboard import shares
from bamstudio.dashboard.cube_views import cube_cells, cube_rows
from bamstudio.document.files import replacing
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.project.loading import Project
from bamstudio.replay.log_replay import ReplayResult
from bamstudio.replay.results.exports import export_cube


class CubeTable:
    """A cube table is one cube of a replay's result, grouped by the dimensions that `--by` names."""

    def __init__(self, project: Project, cube_id: str, by: Sequence[str]) -> None:
        """Look up the cube and its axes at once, so that a wrong name is reported before a long replay."""
        self._cube = named(project.cubes, cube_id, "--cube: the model has no cube or context")
        self._axes = list(map(self._cube.axis, by))

    def write(self, result: ReplayResult, output_format: str, output: Path | None) -> None:
        cells = cube_cells(self._cube, result.engine, self._axes) if result.cells is None else result.cells
        rows = cube_rows(self._cube, cells, self._axes)
        if (output.suffix.lower() if output else f".{output_format}") != ".json":
            rows = (localized(row, result.engine.project.model.zone) for row in rows)
        if output:
            with replacing(output) as file:
                export_cube(self._cube.id, rows, result.account, file, output.suffix.lower() or ".csv")
        elif output_format == "text":
            sys.stdout.writelines(f"{line}\n" for line in table_lines(list(map(self._texts, rows))))
        else:
            export_cube(self._cube.id, rows, result.account, sys.stdout.buffer, f".{output_format}")

    def _texts(self, row: list[Any]) -> list[str]:
        """Return the cells of a row, which ends with the cube's measures, as people read them."""
        measures = self._cube.measures.values()
        results = map(shares.shown_result, measures, row[-len(measures) :])
        return list(map(readable, (*row[: -len(measures)], *results)))
