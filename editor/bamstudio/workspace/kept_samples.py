"""This module adds pasted events to the project's samples, where runs and the canvas find them."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bamstudio.document.text import newline_of
from bamstudio.editing.edit import Edit
from bamstudio.events.event import Event
from bamstudio.events.inference import own_data
from bamstudio.events.writers.json_text import event_record, json_text
from bamstudio.project.folders import KEPT_SAMPLES
from bamstudio.project.formats import column_mappings
from bamstudio.workspace.open_folder import OpenFolder


def texts_with_samples(folder: OpenFolder, edit: Edit) -> dict[Path, str]:
    """Return the texts of the files that keep an edit's samples and their mapping. All that they had stays."""
    samples, mappings = folder.path / KEPT_SAMPLES, folder.path / column_mappings.FILE_NAME
    texts = {samples: _with_events(_latest_text(folder, samples), edit.samples)}
    if edit.reading:
        texts[mappings] = column_mappings.with_last_reading(_latest_text(folder, mappings), mappings, edit.reading)
    return texts


def _latest_text(folder: OpenFolder, path: Path) -> str:
    document = folder.document(path)
    if document.changed_on_disk and not document.is_modified:
        folder.reload(document)
    return document.text


def _with_events(text: str, events: list[Event]) -> str:
    """Append the events that a text lacks. One that states no time gets that of the one before it."""
    records = [_record(line) for line in re.split(r"\r\n?|\n", text) if line.strip()]
    kept = {_identity(record, has_time) for record in records for has_time in (True, False)}
    newline, lines = newline_of(text), []
    time = next((event.time for event in events if event.time), datetime.now(UTC).replace(microsecond=0))
    for event in events:
        time = event.time or time
        record = event_record(event) | {"time": time, "data": own_data(event)}
        line = json_text({name: value for name, value in record.items() if value or name == "data"})
        lines += [] if kept and _identity(_record(line), bool(event.time)) in kept else [line]
    is_open = lines and text and not text.endswith(("\n", "\r"))
    return text + (newline if is_open else "") + "".join(line + newline for line in lines)


def _record(line: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line), dict):
            return record
    return {}


def _identity(record: dict[str, Any], has_time: bool) -> str:
    """Return what tells a sample from others, so that pasting the same events again adds nothing."""
    return json.dumps([record.get("type"), has_time and record.get("time"), record.get("data")], sort_keys=True)
