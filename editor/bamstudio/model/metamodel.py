"""This module defines the classes with which kinds of element are declared.

They drive forms, menus, checks and edits.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

OWN_PREFIX, OWN_NAMESPACE = "bs", "urn:bamstudio:1"
"""These are the XML prefix and the namespace of what BAM Studio adds to IBM's format."""


class FieldKind(Enum):
    """A field kind says what a field's text means, and so which widget edits it and how it is checked."""

    TEXT = auto()
    IDENTIFIER = auto()
    PROSE = auto()
    FLAG = auto()
    WHOLE_NUMBER = auto()
    CHOICE = auto()
    VALUE_TYPE = auto()
    EVENT_TYPE = auto()
    SCHEMA_TYPE = auto()
    REFERENCE = auto()
    EXPRESSION = auto()
    COLOUR = auto()
    DRAWING = auto()
    SHAPES = auto()
    WEEKDAYS = auto()
    TIME_ZONE = auto()
    COUNTRY = auto()
    REGION = auto()
    FILE = auto()
    PYTHON_NAME = auto()


@dataclass(frozen=True, eq=False)
class Field:
    """A field declares one editable value of an element: where it is in the XML, and how a form shows it."""

    label: str
    kind: FieldKind
    help: str
    attribute: str | None
    """This is the XML attribute that holds the value, or None if the value is the text of the element at `within`."""
    within: tuple[str, ...] = ()
    """These are the tags that lead from the element to the one that carries the value."""
    old_attribute: str | None = None
    """This is the attribute's name in 6.0.2 models."""
    hint: str = ""
    """This is the placeholder that a form shows while the field is blank."""
    is_required: bool = False
    is_rare: bool = False
    choices: Mapping[str, str] = field(default_factory=dict)
    """This maps each legal value to its label. The first is what an absent attribute means."""
    targets: tuple[str, ...] = ()
    """These are the tags of the elements that a reference may name."""
    suffixes: tuple[str, ...] = ()
    """These are the suffixes of the files that a file field may name."""
    is_from_root: bool = False
    """If this is true, the reference is resolved from the model's root, wherever the field stands."""


@dataclass(frozen=True, eq=False)
class Group:
    """A group declares child elements that are shown together, in a form or in the navigator."""

    label: str
    kinds: "tuple[Kind, ...]"
    help: str = ""
    is_rare: bool = False
    is_table: bool = False
    is_fixed: bool = False
    """If this is true, users neither add nor remove the group's elements."""
    is_single: bool = False
    """If this is true, the group holds exactly one element, of any of its kinds."""


@dataclass(frozen=True, eq=False)
class Kind:
    """A kind declares one type of element, such as a metric: its XML tag, its fields and its groups of children."""

    tag: str
    label: str
    help: str
    members: list[Field | Group] = field(default_factory=list, repr=False)
    """These are the fields and groups in the order of the schema, which is also that of the form."""
    within: tuple[str, ...] = ()
    """These are the tags that wrap elements of this kind inside their parent."""
    is_listed: bool = False
    """If this is true, an element has a row in the navigator and its own form. Others are part of their parent's."""
    other_attributes: tuple[str, ...] = ()
    """These are the attributes that IBM's editor writes and that have no effect here."""
    other_tags: tuple[str, ...] = ()
    """These are the child tags that are accepted but have no effect here. Each may be a path, as in `a/b`."""
    subject: Field | None = None
    """This field names the context that the element is about, from which the paths inside it start."""

    @cached_property
    def noun(self) -> str:
        """Return the label as it is written inside a sentence."""
        return " ".join(word if word.isupper() or word == "Python" else word.lower() for word in self.label.split())

    def label_of(self, member: Field) -> str:
        """Return what to call a field. A row that has just this field, and perhaps a condition, lends its own label."""
        others = [other for other in self.members if other is not member]
        is_alone = all(isinstance(other, Field) and other.attribute in ("if", "bs:if") for other in others)
        return self.label if is_alone else member.label

    @cached_property
    def reference(self) -> Field | None:
        """Return the first reference field, or None if there is none."""
        return next((member for member in self.fields if member.kind is FieldKind.REFERENCE), None)

    @cached_property
    def fields(self) -> list[Field]:
        return [member for member in self.members if isinstance(member, Field)]

    @cached_property
    def identifier(self) -> Field | None:
        return next((member for member in self.fields if member.kind is FieldKind.IDENTIFIER), None)

    @cached_property
    def groups(self) -> list[Group]:
        return [member for member in self.members if isinstance(member, Group)]

    @cached_property
    def child_kinds(self) -> "list[Kind]":
        return [kind for group in self.groups for kind in group.kinds]

    @cached_property
    def descendant_kinds(self) -> "set[Kind]":
        found, pending = set(), [self]
        while pending:
            fresh = [kind for kind in pending.pop().child_kinds if kind not in found]
            found.update(fresh)
            pending += fresh
        return found

    @cached_property
    def child_kinds_by_path(self) -> "dict[tuple[str, ...], Kind]":
        return {(*kind.within, kind.tag): kind for kind in self.child_kinds}

    @cached_property
    def wrappers(self) -> set[tuple[str, ...]]:
        """Return the paths of the tags that only wrap child elements."""
        return {path[:length] for path in self.child_kinds_by_path for length in range(1, len(path))}

    @cached_property
    def tag_order(self) -> list[str]:
        """Return the tags of the direct children, in the order in which they are written."""
        tags: list[str] = []
        for member in self.members:
            if isinstance(member, Group):
                tags += [(*kind.within, kind.tag)[0] for kind in member.kinds]
            else:
                tags += member.within[:1]
        return tags
