"""This module gives content assist in the XML tab from the text before the cursor, which may be ill-formed."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path

from bamstudio.editing.assist.choices import choices_for
from bamstudio.editing.assist.expressions import assist_expression
from bamstudio.editing.assist.suggestions import Assistance, Suggestion, matching
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import attribute_to_write, schema_type_name
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model.elements import Address, Element, Outline
from bamstudio.model.metamodel import Field, FieldKind, Kind

_VALUE = r""""[^"<]*"|'[^'<]*'"""
_WHOLE_TAG = re.compile(rf"""<!--.*?-->|<(/?)([\w:.-]+)(?:[^<>"']|{_VALUE})*+>""", re.DOTALL)
_OPEN_TAG = re.compile(
    rf"""<(?P<tag>[\w:.-]+)(?P<written>(?:\s+[\w:.-]+\s*=\s*(?:{_VALUE}))*)\s+(?P<attribute>[\w:.-]*)"""
    r"""(?:\s*=\s*(?:"(?P<double>[^"]*)|'(?P<single>[^']*)))?"""
)
_NOTHING = Assistance("", [])


@dataclass
class _Level:
    """A level is one open tag, with the model element that it is or lies in, and the wrapper tags in between."""

    tag: str
    kind: Kind
    address: Address
    within: tuple[str, ...] = ()
    counts: Counter[str] = field(default_factory=Counter)

    def entered(self, tag: str) -> "_Level":
        kind = next((child for child in self.kind.child_kinds if (child.within, child.tag) == (self.within, tag)), None)
        if kind is None:
            return _Level(tag, self.kind, self.address, (*self.within, tag), self.counts)
        self.counts[tag] += 1
        return _Level(tag, kind, (*self.address, (tag, self.counts[tag] - 1)))

    @property
    def fields(self) -> list[Field]:
        return [
            model_field
            for model_field in self.kind.fields
            if model_field.within == self.within and model_field.attribute
        ]


def assist_markup(snapshot: ProjectSnapshot, file: Path, before_cursor: str) -> Assistance:
    """Suggest the tags, attributes or attribute values that may be typed at the cursor."""
    outline, start = snapshot.outlines.get(file), before_cursor.rfind("<")
    if outline is None or start < 0:
        return _NOTHING
    unfinished = before_cursor[start:]
    if opening := _OPEN_TAG.fullmatch(unfinished):
        level = _level_at(outline, f"{before_cursor[:start]}<{opening['tag']}>")
        return _inside_tag(snapshot, outline, level, opening) if level else _NOTHING
    is_naming = re.fullmatch(r"</?[\w:.-]*", unfinished)
    level = _level_at(outline, before_cursor[:start] if is_naming else before_cursor)
    if level is None or not (is_naming or _WHOLE_TAG.match(unfinished)):
        return _NOTHING
    typed = unfinished if is_naming else ""
    return Assistance(typed, matching(typed, [*_children(level), Suggestion(f"</{level.tag}>")]))


def _level_at(outline: Outline, text: str) -> _Level | None:
    levels: list[_Level] = []
    for tag in _WHOLE_TAG.finditer(text):
        if tag[2] and not tag[1]:
            levels.append(levels[-1].entered(tag[2]) if levels else _Level(tag[2], outline.root.kind, ()))
        if tag[1] or tag[0].endswith("/>"):
            del levels[-1:]
    return levels[-1] if levels else None


def _children(level: _Level) -> Iterator[Suggestion]:
    paths = {model_field.within: model_field.help for model_field in level.kind.fields if model_field.within}
    paths |= {(*kind.within, kind.tag): kind.help or kind.label for kind in level.kind.child_kinds}
    depth = len(level.within)
    below = {path[depth]: detail for path, detail in paths.items() if path[:depth] == level.within and path[depth:]}
    return (Suggestion(f"<{tag}", detail) for tag, detail in below.items())


def _inside_tag(snapshot: ProjectSnapshot, outline: Outline, level: _Level, opening: re.Match[str]) -> Assistance:
    name, value = opening["attribute"], opening["double"] if opening["single"] is None else opening["single"]
    if value is None:
        names = {attribute_to_write(model_field, outline.root.node): model_field.help for model_field in level.fields}
        missing = (attribute for attribute in names if not re.search(rf"\s{attribute}\s*=", opening["written"]))
        return Assistance(
            name, matching(name, (Suggestion(f'{attribute}="', names[attribute], closing='"') for attribute in missing))
        )
    model_field = next(
        (candidate for candidate in level.fields if name in (candidate.attribute, candidate.old_attribute)), None
    )
    element = outline.nearest(level.address)
    return _values(snapshot, element, model_field, value) if model_field else _NOTHING


def _values(snapshot: ProjectSnapshot, element: Element, model_field: Field, typed: str) -> Assistance:
    if model_field.kind is FieldKind.EXPRESSION:
        return (
            assist_expression(snapshot.project.analysis, element, model_field, unescape(typed))
            if snapshot.project
            else _NOTHING
        )
    choices = list(choices_for(snapshot, element, model_field))
    if model_field.kind is FieldKind.VALUE_TYPE:
        choices = [Suggestion(schema_type_name(element, choice.text, Edit(""))) for choice in choices]
    return Assistance(typed, matching(typed, choices))
