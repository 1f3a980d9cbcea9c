"""Values and events as JSON, with decimals written in full."""

import json
from collections.abc import Iterable
from datetime import date, time, timedelta
from decimal import Decimal
from typing import IO, Any

from bamstudio.events.event import Event
from bamstudio.expressions import lexical


def write_json_lines(events: Iterable[Event], file: IO[bytes]) -> None:
    file.writelines(f"{json_text(event_record(event))}\n".encode() for event in events)


def event_record(event: Event) -> dict[str, Any]:
    return {"type": event.type, "time": event.time, "data": event.data, **(event.extra or {})}


def json_text(value: Any) -> str:
    """Like `json.dumps`, which cannot write a decimal as a number without losing digits."""
    if isinstance(value, str):
        return json.dumps(value)
    if isinstance(value, dict):
        return f"{{{', '.join([f'{json.dumps(name)}: {json_text(item)}' for name, item in value.items()])}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(json_text, value))}]"
    if isinstance(value, Decimal | int):
        return lexical.to_text(value)
    return json.dumps(lexical.to_output(value) if isinstance(value, date | time | timedelta) else value)
