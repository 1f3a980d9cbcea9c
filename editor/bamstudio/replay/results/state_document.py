"""This module builds the document that `run --format json` prints, which holds the state of a run."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from bamstudio.events.event import Event
from bamstudio.events.writers.json_text import event_record, json_text
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.outcomes import Failure


def state_document(engine: Engine, outbound: Iterable[Event], failures: Iterable[Failure]) -> dict[str, Any]:
    """Return the state of a run as a document. Its lists are iterators, so that a large state is never held twice."""
    clock = engine.clock
    return {
        "clock": clock,
        "instances": (instance_record(instance, clock) for instance in engine.population.instances if clock),
        "outbound": map(event_record, outbound),
        "failed": (failure._asdict() for failure in failures),
        "kpis": engine.kpis.read_all(engine.now),
        "rules": engine.verdicts.read_all(engine.now),
    }


def instance_record(instance: Instance, clock: datetime) -> dict[str, Any]:
    return {
        "context": instance.context.id,
        "key": instance.key,
        "state": instance.state,
        "values": instance.read_all(clock),
    }


def json_lines(document: Mapping[str, Any]) -> Iterator[str]:
    """Yield the document as pieces of JSON text, with each item of its lists on a line of its own."""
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
