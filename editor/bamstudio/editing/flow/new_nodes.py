"""This module describes a new node as plain data, and plans adding it."""

from dataclasses import dataclass, field

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import schema_type_name
from bamstudio.editing.edits.structure import add_child, home_for
from bamstudio.editing.flow.addition import Addition
from bamstudio.editing.templates.elements import declare_prefixes_of, new_element
from bamstudio.errors import InputError
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Address, Element
from bamstudio.model.metamodel import Field, Kind


@dataclass(frozen=True)
class NewElement:
    """A new element has a name, and the rows and fields that link it. All else comes from its kind's template."""

    kind: Kind
    name: str
    rows: list[NewNode] = field(default_factory=list)
    values: dict[Field, str] = field(default_factory=dict)
    """These are the texts of fields that are attributes of the element's own tag."""
    type: Type | None = None
    blank: Field | None = None
    """The user is led to this field, of the element or of the row at `blank_row`."""
    blank_row: Address = ()

    def node(self, parent: Element, edit: Edit) -> NewNode:
        node = new_element(parent, self.kind, Edit(""), self.name)
        if type_name := self.type or node.attributes.get("type", "").rpartition(":")[2]:
            node.attributes["type"] = schema_type_name(parent, type_name, edit)
        node.attributes |= {str(own.attribute): text for own, text in self.values.items() if text}
        node.children = list(self.rows)
        declare_prefixes_of(node, parent, edit)
        return node

    def add(self, near: Element, edit: Edit | None = None) -> Edit:
        """Plan adding the element in the context of `near`, or wherever else its kind belongs."""
        parent, edit = parent_for(self.kind, near), edit or Edit(f"Add {self.kind.noun}")
        place = added_place(add_child(parent, self.kind, self.node(parent, edit), edit))
        edit.leads_to = Place(place.file, (*place.address, *self.blank_row), self.blank)
        return edit

    def offered(self, label: str, near: Element, words: str = "") -> Addition:
        place = Place.of(near)
        return Addition(label, lambda snapshot: self.add(snapshot.require(place)), self.kind, words)


def parent_for(kind: Kind, near: Element) -> Element:
    if parent := home_for(kind, near):
        return parent
    raise InputError("Add a monitoring context first.")


def added_place(edit: Edit) -> Place:
    """Record the element to which an edit leads as one that it adds, and return its place."""
    assert edit.leads_to
    edit.added.append(edit.leads_to._replace(field=None))
    return edit.added[-1]


def row(kind: Kind, path: str, **attributes: str) -> NewNode:
    """Return a row that names an element, such as a control or a role."""
    return NewNode(kind.tag, {"ref": path, **attributes})


def holding(own: Field, text: str) -> NewNode:
    """Return the child nodes that hold a field's text, such as a trigger's condition."""
    return NewNode(own.within[-1], {str(own.attribute): text}).inside(own.within[:-1])
