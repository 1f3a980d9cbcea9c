"""The state of a run as one document, the one that `run --format json` prints."""

import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from bamstudio.events.event import Event
from bamstudio.expressions import lexical
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.outcomes import Failure


def state_document(engine: Engine, outbound: Iterable[Event], failures: Iterable[Failure]) -> dict[str, Any]:
    """Its lists are iterators, so that a large state is never held twice."""
    clock = engine.clock
    return {
        "clock": clock,
        "instances": (
            {"context": each.context.id, "key": each.key, "state": each.state, "values": each.read_all(clock)}
            for each in engine.population.instances
            if clock
        ),
        "outbound": map(event_record, outbound),
        "failed": (failure._asdict() for failure in failures),
        "kpis": {},
    }


def event_record(event: Event) -> dict[str, Any]:
    return {"type": event.type, "time": event.time, "data": event.data, **(event.extra or {})}


def json_lines(document: Mapping[str, Any]) -> Iterator[str]:
    """The document as JSON, with each item of its lists on a line."""
    for position, (name, value) in enumerate(document.items()):
        yield f'{"," if position else "{"}\n "{name}": '
        if isinstance(value, Iterator):
            yield "["
            count = 0
            for count, item in enumerate(value, 1):
                yield f"{',' if count > 1 else ''}\n  {json_text(item)}"
            yield "\n ]" if count else "]"
        else:
            yield json_text(value)
    yield "\n}\n"


def json_text(value: Any) -> str:
    """Like `json.dumps`, which cannot write a decimal as a number without losing digits."""
    if isinstance(value, dict):
        return f"{{{', '.join([f'{json.dumps(name)}: {json_text(item)}' for name, item in value.items()])}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(json_text, value))}]"
    if isinstance(value, Decimal | int):
        return lexical.to_text(value)
    return json.dumps(lexical.to_output(value) if isinstance(value, date | time | timedelta) else value)
