"""The terms in which element kinds are declared. Forms, menus, checks and edits are all driven by them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

OWN_PREFIX, OWN_NAMESPACE = "bs", "urn:bamstudio:1"
"""For what BAM Studio adds to IBM's format."""


class FieldKind(Enum):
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
    FILE = auto()
    PYTHON_NAME = auto()


@dataclass(frozen=True, eq=False)
class Field:
    label: str
    kind: FieldKind
    help: str
    attribute: str | None
    """None when the value is the text of the element at `within`."""
    within: tuple[str, ...] = ()
    """The tags that lead from the element to the one that carries the value."""
    old_attribute: str | None = None
    """The attribute's name in 6.0.2 models."""
    hint: str = ""
    """What a form shows while the field is blank."""
    is_required: bool = False
    is_rare: bool = False
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each legal value with its wording. The first is what an absent attribute means."""
    targets: tuple[str, ...] = ()
    """The tags of the elements that a reference may name."""
    suffixes: tuple[str, ...] = ()
    """Of the files that a field may name."""
    is_from_root: bool = False
    """A reference that names a child of the model, wherever it stands."""


@dataclass(frozen=True, eq=False)
class Group:
    """Child elements that belong together, in a form or in the navigator."""

    label: str
    kinds: "tuple[Kind, ...]"
    help: str = ""
    is_rare: bool = False
    is_table: bool = False
    is_fixed: bool = False
    """Users neither add nor remove its elements."""
    is_single: bool = False
    """It holds exactly one element, of any of its kinds."""


@dataclass(frozen=True, eq=False)
class Kind:
    tag: str
    label: str
    help: str
    members: list[Field | Group] = field(default_factory=list, repr=False)
    """In the order of the schema, which is also that of the form."""
    within: tuple[str, ...] = ()
    """The tags that wrap elements of this kind inside their parent."""
    is_listed: bool = False
    """It has a row in the navigator and a form of its own; other elements are part of their parent's form."""
    other_attributes: tuple[str, ...] = ()
    """Attributes that IBM's editor writes and that have no effect here."""
    other_tags: tuple[str, ...] = ()
    """Each may be a path, as in `a/b`."""
    subject: Field | None = None
    """The reference to the context that the element is about, from which the paths inside it start."""

    @cached_property
    def noun(self) -> str:
        """The label inside a sentence."""
        return " ".join(word if word.isupper() or word == "Python" else word.lower() for word in self.label.split())

    @cached_property
    def reference(self) -> Field | None:
        return next((each for each in self.fields if each.kind is FieldKind.REFERENCE), None)

    @cached_property
    def fields(self) -> list[Field]:
        return [member for member in self.members if isinstance(member, Field)]

    @cached_property
    def identifier(self) -> Field | None:
        return next((each for each in self.fields if each.kind is FieldKind.IDENTIFIER), None)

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
        return {path[:length] for path in self.child_kinds_by_path for length in range(1, len(path))}

    @cached_property
    def tag_order(self) -> list[str]:
        """The tags of direct children, in the order in which they are written."""
        tags: list[str] = []
        for member in self.members:
            if isinstance(member, Group):
                tags += [(*kind.within, kind.tag)[0] for kind in member.kinds]
            else:
                tags += member.within[:1]
        return tags
