"""This module splits a correlation predicate, so that instances are found by a hash index instead of a full scan."""

from dataclasses import dataclass

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import ValueRead, values_read
from bamstudio.expressions.terms import Application, Junction, Term
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element


@dataclass(frozen=True)
class Search:
    """A search finds the instances of a context whose values equal the `probes` and that satisfy the `rest`."""

    context: Element
    probes: dict[Element, Term]
    rest: list[Term]


def instance_search(event: Element, analysis: Analysis) -> Search:
    """Return the search for the instances that an inbound event is about."""
    assert event.context
    return _search(event.context, _terms(analysis.term(event, fields.CORRELATION)))


def parent_search(event: Element, analysis: Analysis) -> Search | None:
    """Return the search for the parent of an instance that the event creates, or None in a root context."""
    context = event.context
    if context is None or context.parent is None or context.parent.kind is not kinds.CONTEXT:
        return None
    terms = _terms(analysis.term(event, fields.CORRELATION))
    about_parent = [term for term in terms if not any(value.is_within(context) for value in values_read(term))]
    return _search(context.parent, about_parent)


def root_key_probes(event: Element, analysis: Analysis) -> list[Term]:
    """Return the terms that the event's correlation predicate compares with the key of the root context."""
    probes = instance_search(event, analysis).probes
    return [probes[key] for key in contexts_down_to(event)[0].keys if key in probes]


def contexts_down_to(element: Element) -> list[Element]:
    """Return the contexts around an element, outermost first. A context is the last of its own list."""
    return [ancestor for ancestor in element.lineage() if ancestor.kind in kinds.CONTEXTS][::-1]


def full_key(context: Element) -> list[Element]:
    """Return the keys of a context's ancestors, then its own. No two active instances share all their values."""
    return [key for ancestor in contexts_down_to(context) for key in ancestor.keys]


def _terms(predicate: Term | None) -> list[Term]:
    if isinstance(predicate, Junction) and predicate.operator == "and":
        return [term for operand in predicate.operands for term in _terms(operand)]
    return [predicate] if predicate else []


def _search(context: Element, terms: list[Term]) -> Search:
    # An ancestor's other values could change without the instance being touched, which an index would miss.
    own = (value for term in terms for value in values_read(term) if value.parent is context)
    indexable = {*full_key(context), *(value for value in own if value.kind in (kinds.METRIC, kinds.COUNTER))}
    probes: dict[Element, Term] = {}
    rest = []
    for term in terms:
        equality = _equality(term, indexable - probes.keys())
        if equality:
            probes[equality[0]] = equality[1]
        else:
            rest.append(term)
    return Search(context, probes, rest)


def _equality(term: Term, values: set[Element]) -> tuple[Element, Term] | None:
    if isinstance(term, Application) and term.name in ("eq", "="):
        for side, other in (term.arguments, term.arguments[::-1]):
            if isinstance(side, ValueRead) and side.element in values and not values_read(other):
                return side.element, other
    return None
