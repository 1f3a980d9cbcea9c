"""This module has shorthands for declaring the two usual shapes of a kind of element."""

from bamstudio.model import fields
from bamstudio.model.metamodel import Field, Group, Kind

_NAMED: list[Field | Group] = [fields.NAME, fields.ID, fields.DESCRIPTION]


def listed(
    tag: str,
    label: str,
    help_text: str,
    *members: Field | Group,
    other: tuple[str, ...] = (),
    subject: Field | None = None,
) -> Kind:
    """Declare a kind that is listed in the navigator and has its own form, with a name, an id and a description."""
    return Kind(tag, label, help_text, [*_NAMED, *members, fields.SILENCED], (), True, other, subject=subject)


def row(tag: str, label: str, *members: Field | Group, within: tuple[str, ...] = ()) -> Kind:
    """Declare a kind that is a row in its parent's form.

    IBM's editor may give it an id, a name and a description, so those are accepted even where they have no effect.
    """
    return Kind(
        tag, label, "", list(members), within, other_attributes=("id", "displayName"), other_tags=("description",)
    )
