"""This module writes the results of a replay as a folder of JSON Lines or Parquet files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from bamstudio.dashboard.account import Account
from bamstudio.document.files import make_folder, replacing
from bamstudio.errors import InputError
from bamstudio.events.writers.json_text import json_text
from bamstudio.project.loading import Project
from bamstudio.replay.results.parquet import require_pyarrow, write_parquet
from bamstudio.replay.results.state_document import json_lines
from bamstudio.runtime.engine import Engine

FORMAT_VERSION = 1
FORMATS = ("jsonl", "parquet")
LISTS = INSTANCES, OUTBOUND, FAILED = "instances", "outbound", "failed"
"""These name the lists of results, which have the same records as in the document of `run --format json`."""


@dataclass(frozen=True)
class ResultFolder:
    """A result folder holds each list of results in numbered parts, which several processes can write at once."""

    path: Path
    format: str

    def check(self) -> None:
        """Create the folder before the work begins, and refuse one in which parts of an earlier run could mix in."""
        if self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise InputError("The results need a folder that is new or empty.", self.path)
        if self.format == "parquet":
            require_pyarrow()
        make_folder(self.path)

    def write(self, project: Project, name: str, part: int, records: Iterable[dict[str, Any]]) -> None:
        """Write or replace one part of the named list. An empty part is written only if it is the first."""
        folder, file_name, remaining = self.path / name, f"part-{part:05}.{self.format}", iter(records)
        first = next(remaining, None)
        if first is None and part:
            return
        records = chain([first] if first else [], remaining)
        if self.format == "parquet":
            write_parquet(project, folder, file_name, records, writes_empty=not part)
            return
        make_folder(folder)
        with replacing(folder / file_name) as file:
            file.writelines(f"{json_text(record)}\n".encode() for record in records)

    def finish(self, engine: Engine, counts: Mapping[str, int], account: Account) -> dict[str, Any]:
        """Write and return the summary. It comes last, so a folder that has one is complete."""
        summary = {
            "version": FORMAT_VERSION,
            "clock": engine.clock,
            "counts": {name: counts[name] for name in LISTS},
            "events": {fate.label: count for fate, count in sorted(engine.fates.items())},
            "kpis": engine.kpis.read_all(engine.now),
            "rules": engine.verdicts.read_all(engine.now),
            "data": account.record(),
        }
        with replacing(self.path / "summary.json") as file:
            file.writelines(map(str.encode, json_lines(summary)))
        return summary
