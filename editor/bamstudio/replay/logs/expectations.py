"""This module collects what a model expects of its logs: the fields that it reads, and the texts that it compares."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from bamstudio.analysis.reads import FieldRead
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.fields import CREATION_TIME, EventField
from bamstudio.expressions.terms import Constant
from bamstudio.replay.logs.missing_fields import FieldsByType
from bamstudio.runtime.compiler.routes import subscribers
from bamstudio.runtime.engine import Engine


@dataclass(frozen=True)
class Expectations:
    """Expectations are all that the reading of logs has to know about a model."""

    catalog: Catalog
    fields: FieldsByType = field(default_factory=dict)
    texts: frozenset[str] = frozenset()
    """These are the string constants of the model, among which are the activities that it waits for."""
    timed: Callable[[Iterable[Event]], Iterable[Event]] | None = None
    """If the model has creation time paths, this gives events the times that they find."""


def expectations_of(engine: Engine) -> Expectations:
    analysis = engine.project.analysis
    terms = [term for expression in analysis.terms.values() for term in expression.walk()]
    reads = [term for term in terms if isinstance(term, FieldRead) and _is_needed(term.field)]
    fields = {
        name: list(dict.fromkeys(read.field for read in reads if read.event in events))
        for name, events in subscribers(analysis).items()
    }
    texts = frozenset(term.value for term in terms if isinstance(term, Constant) and isinstance(term.value, str))
    return Expectations(engine.project.catalog, fields, texts, engine.timed if engine.program.has_time_paths else None)


def _is_needed(field: EventField) -> bool:
    return field.default is None and field != CREATION_TIME
