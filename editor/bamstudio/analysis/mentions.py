"""This module finds every place where a model names one of its elements, an event type or a field of an event.

It goes by names alone, so it also finds those in an expression that has a mistake elsewhere.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from bamstudio.analysis.alert_fields import assignments_of
from bamstudio.analysis.model_calls import lookup_fields, lookup_sources, python_functions
from bamstudio.analysis.names import UnresolvedPathError, base_of, elements_along
from bamstudio.document.text import Span
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.expressions.checker import PYTHON_PREFIX
from bamstudio.expressions.errors import ExpressionError
from bamstudio.expressions.parser import parse
from bamstudio.expressions.syntax import Call, Literal, Path, PathStep, Syntax
from bamstudio.model import connectivity_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.emitted_types import emitted_type, possible_types
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.model.monitor import Model
from bamstudio.model.placeholders import PLACEHOLDER

_STEP = re.compile(r"[^/\s]+")
_NAMING_KINDS = (FieldKind.EVENT_TYPE, FieldKind.REFERENCE, FieldKind.EXPRESSION)

Subject = Element | tuple[str, ...]
"""A subject is what a mention names: an element, or an event type's name with the path to a field, if any."""


class Mention(NamedTuple):
    """A mention is one place in an element's field where a subject is named."""

    subject: Subject
    element: Element
    field: Field
    part: Span
    """This is the range of the name's characters within the field's value."""


class Mentions:
    """This class searches a model for mentions. It parses only the fields whose text contains the name in question."""

    def __init__(self, model: Model) -> None:
        self._naming = [
            (element, field, text)
            for element in model.elements
            for field, text in element.texts.items()
            if _can_name(field)
        ]

    def of(self, subject: Subject) -> list[Mention]:
        name = subject.id if isinstance(subject, Element) else subject[-1]
        return [mention for mention in self._holding(name) if mention.subject == subject]

    def from_outside(self, element: Element) -> list[Mention]:
        """Return the mentions of an element by other elements, in document order and once for each field."""
        found = (mention for mention in self._holding(element.id) if mention.subject is element)
        return list(
            {
                (mention.element, mention.field): mention for mention in found if not mention.element.is_within(element)
            }.values()
        )

    def _holding(self, name: str) -> Iterator[Mention]:
        return (
            mention
            for element, field, text in self._naming
            if name and name in text
            for mention in mentions_in(element, field)
        )


def mentions_in(element: Element, field: Field) -> list[Mention]:
    return [Mention(subject, element, field, part) for subject, part in _named_in(element, field)]


def _can_name(field: Field) -> bool:
    return field.kind in _NAMING_KINDS or field is connectivity_kinds.TEMPLATE


def _named_in(element: Element, field: Field) -> Iterator[tuple[Subject, Span]]:
    if not _can_name(field):
        return
    text = element.get(field)
    if not text.strip():
        return
    if field.kind is FieldKind.EVENT_TYPE:
        yield (text,), Span(0, len(text))
    elif field is connectivity_kinds.TEMPLATE:
        for found in PLACEHOLDER.finditer(text):
            names = _STEP.finditer(text, *found.span("name"))
            yield from _of_alert([PathStep(*name.span(), name[0]) for name in names], element)
    elif field.kind is FieldKind.REFERENCE:
        steps = tuple(PathStep(*name.span(), name[0]) for name in _STEP.finditer(text))
        yield from _along(Path(0, len(text), steps, text.lstrip().startswith("/")), element, field)
    else:
        with suppress(ExpressionError):
            for part in parse(text).walk():
                if isinstance(part, Path) and field is connectivity_kinds.SEND_CONDITION:
                    yield from _of_alert(part.steps, element)
                elif isinstance(part, Path):
                    yield from _along(part, element, field)
                elif isinstance(part, Call):
                    yield from _in_call(part, element.root)


def _of_alert(steps: Sequence[PathStep], binding: Element) -> Iterator[tuple[Subject, Span]]:
    """Yield the fields that a binding's path names. A name that several of its types share belongs to none of them."""
    path, sent = [step.name for step in steps], possible_types(binding)
    types = {
        emitted_type(event)
        for event in binding.root.walk()
        if event.kind is kinds.OUTBOUND and any("/".join(path) in assigned for assigned in assignments_of(event))
    }
    of_rules = rule_kinds.ALERT_TYPES if "/".join(path) in rule_kinds.ALERT_FIELDS else ()
    if len(having := types.union(of_rules).intersection(sent)) == 1:
        for position, step in enumerate(steps, 1):
            yield (*having, *path[:position]), _name_span(step)


def _in_call(call: Call, root: Element) -> Iterator[tuple[Subject, Span]]:
    prefix, _, name = call.name.rpartition(":")
    if prefix == PYTHON_PREFIX and (function := python_functions(root).get(name)):
        yield function, Span(call.start + len(prefix) + 1, call.start + len(call.name))
    elif name.endswith("working-time") and call.arguments:
        yield from _in_quotes(call.arguments[-1], {calendar.id: calendar for calendar in root.of_kind(kinds.CALENDAR)})
    elif name == "lookup" and len(call.arguments) > 1:
        for source, span in _in_quotes(call.arguments[0], lookup_sources(root)):
            yield source, span
            yield from _in_quotes(call.arguments[-1], lookup_fields(source))


def _in_quotes(name: Syntax, candidates: Mapping[str, Element]) -> Iterator[tuple[Element, Span]]:
    if isinstance(name, Literal) and isinstance(name.value, str) and name.value in candidates:
        yield candidates[name.value], Span(name.start + 1, name.end - 1)


def _along(path: Path, holder: Element, field: Field) -> Iterator[tuple[Subject, Span]]:
    if path.steps and path.steps[0].name == "*":
        for event in holder.owner.walk():
            yield from _inside(event, path.steps[1:])
        return
    with suppress(UnresolvedPathError):
        names = [step.name for step in path.steps]
        for position, target in enumerate(
            elements_along(base_of(holder, field) or holder.root, names, path.is_absolute)
        ):
            if names[position] == target.id:
                yield target, _name_span(path.steps[position])
            yield from _inside(target, path.steps[position + 1 :])


def _inside(event: Element, steps: Sequence[PathStep]) -> Iterator[tuple[Subject, Span]]:
    if event.kind not in (kinds.INBOUND, kinds.OUTBOUND) or not steps:
        return
    if part := event.by_id.get(steps[0].name):
        yield part, _name_span(steps[0])
    elif steps[0].name == EXTENDED_DATA:
        subject: tuple[str, ...] = (event.get(fields.EVENT_TYPE),)
        for step in takewhile(lambda step: not step.is_attribute, steps[1:]):
            subject += (step.name,)
            yield subject, _name_span(step)


def _name_span(step: PathStep) -> Span:
    return Span(step.end - len(step.name), step.end)
