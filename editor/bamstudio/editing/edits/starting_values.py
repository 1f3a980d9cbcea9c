"""This module makes a new formula its metric's default too, if it has a result before any event.

A derived map runs only after an update. Without the default, `2 * count` would stay empty in an instance that has
counted nothing, and KPIs would skip that instance.
"""

from contextlib import suppress
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import ValueRead, reads_time, values_read
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.saved_ids import is_saved
from bamstudio.expressions.codegen import Code, Generator, Namespace
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.terms import Read, Term
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element


def starts_from_its_formula(metric: Element) -> bool:
    """Tell whether a metric's default is the formula of its only map, and so has to change with that."""
    maps, default = metric.of_kind(kinds.MAP), metric.get(fields.DEFAULT).strip()
    is_formula = len(maps) == 1 and default == maps[0].get(fields.MAP_VALUE).strip()
    return is_formula and bool(default) and not maps[0].get(fields.MAP_TRIGGER)


def default_for_formula(row: Element, text: str, term: Term | None, analysis: Analysis) -> Edit:
    """Plan the default that follows from a map's new text. A metric that was saved without one gets none."""
    metric = row.owner
    is_plain = metric.choice(fields.KEEP) == "latest" and not (metric.flag(fields.IS_KEY) or is_saved(metric))
    is_alone = len(metric.of_kind(kinds.MAP)) == 1 and not row.get(fields.MAP_TRIGGER)
    if not (starts_from_its_formula(metric) or (is_plain and is_alone and not metric.get(fields.DEFAULT).strip())):
        return Edit("")
    has_result = values_read(term) and _result_at_start(term, metric, analysis) is not None
    return set_field(metric, fields.DEFAULT, text if has_result else "")


def has_starting_value(value: Element) -> bool:
    return value.kind is kinds.COUNTER or bool(value.get(fields.DEFAULT).strip())


def _result_at_start(term: Term | None, metric: Element, analysis: Analysis) -> Any:
    """Return what a term gives as a metric's default, or None if that fails or depends on something unknown."""
    assert metric.parent
    known: dict[Element, Any] = dict.fromkeys(metric.parent.of_kind(kinds.COUNTER), 0)
    for earlier in metric.parent.of_kind(kinds.METRIC)[: metric.address[-1][1]]:
        known[earlier] = _result(analysis.term(earlier, fields.DEFAULT), known)  # Defaults are set in this order.
    return _result(term, known)


def _result(term: Term | None, known: dict[Element, Any]) -> Any:
    if term is None or reads_time(term):
        return None
    reads = (part for part in term.walk() if isinstance(part, Read))
    if not all(isinstance(read, ValueRead) and known.get(read.element) is not None for read in reads):
        return None
    namespace = Namespace()

    def code(read: Read) -> Code:
        assert isinstance(read, ValueRead)
        return Code(namespace.bind(known[read.element]))

    with suppress(EvaluationError, ArithmeticError):
        return namespace.evaluate(Generator(namespace, code).value(term))
    return None
