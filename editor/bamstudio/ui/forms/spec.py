"""This module describes an element's form as plain data. While that stays the same, the form keeps its widgets."""

from dataclasses import dataclass
from functools import partial

from bamstudio.editing.edit import Place
from bamstudio.editing.edits.outbound_assignments import assignment_to
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.types import Type
from bamstudio.model import connectivity_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Group, Kind
from bamstudio.model.relevance import is_relevant
from bamstudio.ui.forms.accessors import AssignmentAccessor, DurationAccessor, FieldAccessor
from bamstudio.ui.kit.icons import listed_groups

_LEADING = (fields.NAME, fields.ID, fields.DESCRIPTION, fields.VISUALIZED_CONTEXT, fields.DRAWING)
_FIRST, _NORMAL = -2, -1
"""These ranks order the members of a form. Lists of elements come after them, with ranks from 0."""
_PARTS = ([kinds.DETAILS], [kinds.KPI_MODEL], [kinds.DIMENSIONAL_MODEL, kinds.DATA_MART_MODEL], [kinds.VISUAL_MODEL])


@dataclass(frozen=True)
class FormSection:
    """A form section shows one group of an element's children."""

    place: Place
    group: Group
    accessors: tuple[FieldAccessor, ...]
    children: "tuple[FormSpec, ...]"
    """These are the specs of the nested elements. There are none if those elements have forms of their own."""


@dataclass(frozen=True)
class FormSpec:
    """A form spec lists the fields and sections that one element shows, in order."""

    place: Place
    kind: Kind
    members: tuple[FieldAccessor | FormSection, ...]

    @property
    def accessors(self) -> list[FieldAccessor]:
        return [member for member in self.members if isinstance(member, FieldAccessor)]

    @property
    def sections(self) -> list[FormSection]:
        return [member for member in self.members if isinstance(member, FormSection)]


def is_rare(member: FieldAccessor | FormSection) -> bool:
    """Return whether a member belongs under "More settings"."""
    return member.group.is_rare and not member.children if isinstance(member, FormSection) else member.field.is_rare


def spec_of(element: Element, snapshot: ProjectSnapshot) -> FormSpec:
    """Return the spec of an element's form, leaving out the members that do not apply to it."""
    place = Place.of(element)
    members: list[FieldAccessor | FormSection] = []
    for member in sorted(element.kind.members, key=partial(_rank, element.kind)):
        is_in_sentence = element.kind in rule_kinds.RULES and member not in _LEADING and not member.is_rare
        if is_in_sentence or not is_relevant(element, member):
            continue
        if isinstance(member, Field):
            members.append(
                DurationAccessor(place, member) if _holds_duration(element, member) else FieldAccessor(place, member)
            )
        elif member.is_fixed:  # Users think of contexts as the model's own, not as those of a part of it.
            for alike in _PARTS:
                part = next(iter(element.of_kind(*alike)), None)
                members.append(_section(part or element, (part.kind if part else alike[0]).groups[0], snapshot))
        else:
            members.append(_section(element, member, snapshot))
    return FormSpec(place, element.kind, tuple(members))


def _holds_duration(element: Element, field: Field) -> bool:
    if field in (fields.RANGE_START, fields.RANGE_END):
        kpi = element.owner
        return kpi.value_type is Type.DURATION and kpi.choice(fields.RANGE_TYPE) != "percentage"
    if field is connectivity_kinds.GROUP_WITHIN:
        return True
    return field in (fields.PARAMETER_VALUE, fields.TARGET) and element.value_type is Type.DURATION


def _rank(kind: Kind, member: Field | Group) -> int:
    """Return a member's sort key. A form follows the schema's order, but begins with what the rest depends on."""
    if isinstance(member, Field):
        return _FIRST if member in _LEADING else _NORMAL
    listed = listed_groups(kind) if kind is not kinds.MONITOR else []
    if member in listed:
        return listed.index(member)
    return _FIRST if member.is_single and kind.is_listed else _NORMAL


def _section(element: Element, group: Group, snapshot: ProjectSnapshot) -> FormSection:
    place = Place.of(element)
    paths = _event_fields(element, snapshot) if kinds.ASSIGNMENT in group.kinds else []
    with_accessor = {assignment_to(element, path) for path in paths}
    children = (
        child for child in element.of_kind(*group.kinds) if not child.kind.is_listed and child not in with_accessor
    )
    accessors = tuple(AssignmentAccessor(place, fields.ASSIGNED_VALUE, path) for path in paths)
    return FormSection(place, group, accessors, tuple(spec_of(child, snapshot) for child in children))


def _event_fields(emission: Element, snapshot: ProjectSnapshot) -> list[str]:
    shape = snapshot.project and snapshot.project.analysis.shapes.get(emission.owner)
    return [field.label for field in shape.declared_fields()] if shape else []
