"""This module reads and edits an outbound map as one assigned value for each field of its event."""

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.structure import add_child, remove
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element


def assignment_to(emission: Element, field_path: str) -> Element | None:
    """Return the outbound map's assignment to an event field, or None if it has none."""
    wanted = _left_value(emission, field_path)
    return next((child for child in emission.children if child.get(fields.ASSIGNED_FIELD).strip() == wanted), None)


def assign(emission: Element, field_path: str, expression: str) -> Edit:
    """Plan assigning an expression to an event field. A blank expression leaves the field out of the event."""
    if assignment := assignment_to(emission, field_path):
        edit = set_field(assignment, fields.ASSIGNED_VALUE, expression) if expression else remove(assignment)
    else:
        edit = add_child(emission, kinds.ASSIGNMENT, new_assignment(emission, field_path, expression))
    return Edit(f"Change {field_path}", edit.changes if assignment or expression else {})


def new_assignment(inside_event: Element, field_path: str, expression: str) -> NewNode:
    return NewNode(kinds.ASSIGNMENT.tag, {"leftValue": _left_value(inside_event, field_path), "rightValue": expression})


def _left_value(inside_event: Element, field_path: str) -> str:
    return f"{inside_event.owner.id}/{EXTENDED_DATA}/{field_path}"
