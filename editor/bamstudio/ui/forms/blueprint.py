"""What an element's form consists of, as plain data. While that stays the same, the form keeps its widgets."""

from dataclasses import dataclass
from functools import partial

from bamstudio.editing.assignments import assignment_to
from bamstudio.editing.edit import Place
from bamstudio.editing.study import Study
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Group, Kind
from bamstudio.model.relevance import is_relevant
from bamstudio.ui.forms.slots import AssignmentSlot, LengthSlot, Slot
from bamstudio.ui.kit.icons import listed_groups

_LEADING = (fields.NAME, fields.ID, fields.DESCRIPTION, fields.VISUALIZED_CONTEXT, fields.DRAWING)
_FIRST, _USUAL = -2, -1
"""Ranks. Lists of elements follow, from 0."""
_PARTS = ([kinds.DETAILS], [kinds.KPI_MODEL], [kinds.DIMENSIONAL_MODEL, kinds.DATA_MART_MODEL], [kinds.VISUAL_MODEL])


@dataclass(frozen=True)
class Section:
    place: Place
    group: Group
    slots: tuple[Slot, ...]
    children: "tuple[Blueprint, ...]"
    """Empty for a group whose elements have forms of their own."""


@dataclass(frozen=True)
class Blueprint:
    place: Place
    kind: Kind
    members: tuple[Slot | Section, ...]

    @property
    def slots(self) -> list[Slot]:
        return [member for member in self.members if isinstance(member, Slot)]

    @property
    def sections(self) -> list[Section]:
        return [member for member in self.members if isinstance(member, Section)]


def is_rare(member: Slot | Section) -> bool:
    return member.group.is_rare and not member.children if isinstance(member, Section) else member.field.is_rare


def blueprint_of(element: Element, study: Study) -> Blueprint:
    place = Place.of(element)
    members: list[Slot | Section] = []
    for member in sorted(element.kind.members, key=partial(_rank, element.kind)):
        if not is_relevant(element, member):
            continue
        if isinstance(member, Field):
            members.append(LengthSlot(place, member) if _holds_length(element, member) else Slot(place, member))
        elif member.is_fixed:  # Users think of contexts as the model's own, not as those of a part of it.
            for alike in _PARTS:
                part = next(iter(element.of_kind(*alike)), None)
                members.append(_section(part or element, (part.kind if part else alike[0]).groups[0], study))
        else:
            members.append(_section(element, member, study))
    return Blueprint(place, element.kind, tuple(members))


def _holds_length(element: Element, field: Field) -> bool:
    if field in (fields.RANGE_START, fields.RANGE_END):
        kpi = element.owner
        return kpi.value_type is Type.DURATION and kpi.choice(fields.RANGE_TYPE) != "percentage"
    return field in (fields.PARAMETER_VALUE, fields.TARGET) and element.value_type is Type.DURATION


def _rank(kind: Kind, member: Field | Group) -> int:
    """A form follows the schema, except that it begins with what the rest depends on."""
    if isinstance(member, Field):
        return _FIRST if member in _LEADING else _USUAL
    listed = listed_groups(kind) if kind is not kinds.MONITOR else []
    if member in listed:
        return listed.index(member)
    return _FIRST if member.is_single and kind.is_listed else _USUAL


def _section(element: Element, group: Group, study: Study) -> Section:
    place = Place.of(element)
    paths = _event_fields(element, study) if kinds.ASSIGNMENT in group.kinds else []
    has_slot = {assignment_to(element, path) for path in paths}
    children = (each for each in element.of_kind(*group.kinds) if not each.kind.is_listed and each not in has_slot)
    slots = tuple(AssignmentSlot(place, fields.ASSIGNED_VALUE, path) for path in paths)
    return Section(place, group, slots, tuple(blueprint_of(child, study) for child in children))


def _event_fields(emission: Element, study: Study) -> list[str]:
    shape = study.project and study.project.analysis.shapes.get(emission.owner)
    return [field.label for field in shape.declared_fields()] if shape else []
