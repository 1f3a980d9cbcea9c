"""Every place where a model names one of its elements, an event type or a field of an event.

It goes by names alone, so it also finds those in an expression that has a mistake elsewhere.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from bamstudio.analysis.names import DeadEndError, trail
from bamstudio.document.text import Span
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.expressions.errors import ExpressionError
from bamstudio.expressions.parser import parse
from bamstudio.expressions.syntax import Path, Step
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.model.monitor import Model

_STEP = re.compile(r"[^/\s]+")

Subject = Element | tuple[str, ...]
"""An element, or an event type's name with the path to a field, if any."""


class Mention(NamedTuple):
    subject: Subject
    element: Element
    field: Field
    part: Span
    """The name's characters in the field's value."""


class Mentions:
    def __init__(self, model: Model) -> None:
        self._of: dict[Subject, list[Mention]] = defaultdict(list)
        self._in: dict[tuple[Element, Field], list[Mention]] = defaultdict(list)
        for element in model.elements:
            for field in element.kind.fields:
                for subject, part in _named_in(element, field):
                    mention = Mention(subject, element, field, part)
                    self._of[subject].append(mention)
                    self._in[element, field].append(mention)

    def of(self, subject: Subject) -> list[Mention]:
        return self._of.get(subject, [])

    def in_field(self, element: Element, field: Field) -> list[Mention]:
        return self._in.get((element, field), [])

    def from_outside(self, element: Element) -> list[Mention]:
        """How other elements use this one or anything in it, in document order and once for each field."""
        found = (mention for inner in element.walk() for mention in self.of(inner))
        by_field = {(each.element, each.field): each for each in found if not each.element.is_within(element)}
        return sorted(by_field.values(), key=lambda mention: mention.element.node.start)


def _named_in(element: Element, field: Field) -> Iterator[tuple[Subject, Span]]:
    if field.kind not in (FieldKind.EVENT_TYPE, FieldKind.REFERENCE, FieldKind.EXPRESSION):
        return
    text = element.get(field)
    if not text.strip():
        return
    if field.kind is FieldKind.EVENT_TYPE:
        yield (text,), Span(0, len(text))
    elif field.kind is FieldKind.REFERENCE:
        steps = tuple(Step(*name.span(), name[0]) for name in _STEP.finditer(text))
        yield from _along(Path(0, len(text), steps, text.lstrip().startswith("/")), element)
    else:
        with suppress(ExpressionError):
            for path in parse(text).paths():
                yield from _along(path, element)


def _along(path: Path, holder: Element) -> Iterator[tuple[Subject, Span]]:
    assert holder.context
    if path.steps and path.steps[0].name == "*":
        for event in holder.owner.walk():
            yield from _inside(event, path.steps[1:])
        return
    with suppress(DeadEndError):
        names = [step.name for step in path.steps]
        for position, target in enumerate(trail(holder.context, names, path.is_absolute)):
            if names[position] == target.id:
                yield target, _name_span(path.steps[position])
            yield from _inside(target, path.steps[position + 1 :])


def _inside(event: Element, steps: Sequence[Step]) -> Iterator[tuple[Subject, Span]]:
    if event.kind not in (kinds.INBOUND, kinds.OUTBOUND) or not steps:
        return
    if part := event.by_id.get(steps[0].name):
        yield part, _name_span(steps[0])
    elif steps[0].name == EXTENDED_DATA:
        subject: tuple[str, ...] = (event.get(fields.EVENT_TYPE),)
        for step in takewhile(lambda step: not step.is_attribute, steps[1:]):
            subject += (step.name,)
            yield subject, _name_span(step)


def _name_span(step: Step) -> Span:
    return Span(step.end - len(step.name), step.end)
