"""This module saves pasted events beside the model, where runs and the canvas find them."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bamstudio.document.files import read_text, replacing
from bamstudio.editing.edit import Edit
from bamstudio.events.inference import own_data
from bamstudio.events.writers.json_text import event_record, json_text
from bamstudio.project.folders import KEPT_SAMPLES
from bamstudio.project.formats.column_mappings import save_reading


def keep_samples(model: Path, edit: Edit) -> None:
    """Add an edit's samples to those of the project. One that states no time gets that of the one before it."""
    path = model.with_name(KEPT_SAMPLES)
    old = read_text(path).split("\n") if path.is_file() else []
    lines = [line for line in old if line.strip() and _type_in(line) not in edit.new_types]
    known = set(lines)
    time = next((event.time for event in edit.samples if event.time), datetime.now(UTC).replace(microsecond=0))
    for event in edit.samples:
        time = event.time or time
        line = json_text(event_record(event) | {"time": time, "data": own_data(event)})
        lines += [] if line in known else [line]
    if edit.reading:
        save_reading(model, edit.reading)
    with replacing(path) as file:
        file.write("".join(f"{line}\n" for line in lines).encode())


def _type_in(line: str) -> object:
    with suppress(ValueError, AttributeError, RecursionError):
        return json.loads(line).get("type")
    return None
