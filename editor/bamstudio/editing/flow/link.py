"""This module defines `Link`, one way to join two nodes of the monitoring flow."""

from collections.abc import Callable
from typing import NamedTuple

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Kind


class Link(NamedTuple):
    """A link is one way to join two nodes. Its meaning is the kind of row that it adds, or the field that it fills."""

    label: str
    meaning: Kind | Field
    plan: EditPlanner
    may_loop: bool = False
    """This is true if the link sets nothing off, so that it may lead to a node that drives its source."""
    expression: str = ""
    """This is the value of the map that the link adds."""


def planned_on(element: Element, plan: Callable[[Element], Edit]) -> EditPlanner:
    """Return a planner that finds the element again in the snapshot that it is given."""
    place = Place.of(element)
    return lambda snapshot: plan(snapshot.require(place))


def fill(field: Field, text: str, element: Element, is_unfinished: bool = False) -> Edit:
    """Plan a link that consists of a field's text."""
    leads_to = Place.of(element, field) if is_unfinished else Place.of(element.owner)
    return Edit(f"Link to {element.owner.name}", set_field(element, field, text).changes, leads_to)
