"""This module makes the quick fixes that set one field or add one child."""

from bamstudio.editing.edit import Place
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.edits.structure import add_child
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Kind

MAX_FIXES = 3
"""A problem gets at most this many fixes that differ only in what they choose."""


def setting(label: str, element: Element, field: Field, text: str) -> QuickFix:
    place = Place.of(element)
    return QuickFix(label, lambda snapshot: change_field(snapshot, snapshot.require(place), field, text))


def adding(label: str, element: Element, kind: Kind) -> QuickFix:
    place = Place.of(element)
    return QuickFix(label, lambda snapshot: add_child(snapshot.require(place), kind))
