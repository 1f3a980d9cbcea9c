"""This module saves pasted events beside the model, where runs and the canvas find them."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bamstudio.document.files import read_text, replacing
from bamstudio.editing.edit import Edit
from bamstudio.events.inference import own_data
from bamstudio.events.writers.json_text import event_record, json_text
from bamstudio.project.folders import KEPT_SAMPLES
from bamstudio.project.formats.column_mappings import save_reading


def keep_samples(model: Path, edit: Edit) -> None:
    """Add an edit's samples to those of the project. One that states no time gets that of the one before it."""
    path = model.with_name(KEPT_SAMPLES)
    old = re.split(r"\r\n?|\n", read_text(path)) if path.is_file() else []
    records = {line: _record(line) for line in old if line.strip()}
    lines = [line for line in old if line in records and records[line].get("type") not in edit.new_types]
    kept = {_identity(records[line], has_time) for line in lines for has_time in (True, False)}
    time = next((event.time for event in edit.samples if event.time), datetime.now(UTC).replace(microsecond=0))
    for event in edit.samples:
        time = event.time or time
        record = event_record(event) | {"time": time, "data": own_data(event)}
        line = json_text({name: value for name, value in record.items() if value or name == "data"})
        lines += [] if kept and _identity(_record(line), bool(event.time)) in kept else [line]
    if edit.reading:
        save_reading(model, edit.reading)
    with replacing(path) as file:
        file.write("".join(f"{line}\n" for line in lines).encode())


def _record(line: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line), dict):
            return record
    return {}


def _identity(record: dict[str, Any], has_time: bool) -> str:
    """Return what tells a sample from others, so that pasting the same events again adds nothing."""
    return json.dumps([record.get("type"), has_time and record.get("time"), record.get("data")], sort_keys=True)
