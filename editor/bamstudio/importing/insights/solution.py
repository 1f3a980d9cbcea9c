"""What the files of a solution say, before any name in them is looked up."""

from dataclasses import dataclass, field

from bamstudio.importing.insights.report import SourceLocation
from bamstudio.importing.insights.tokens import Name, Token


@dataclass
class Attribute:
    name: Name
    type: Name | None = None
    repeats: bool = False
    is_relationship: bool = False
    is_identifier: bool = False
    is_timestamp: bool = False
    default: str | None = None


@dataclass
class Declaration:
    name: Name
    parent: Name
    values: list[str] = field(default_factory=list)
    """Those of an enumeration."""


@dataclass
class EventRoute:
    """The events of one type that go to an entity, or to an agent that has none."""

    event: Name
    entity: Name | None = None
    key: list[Token] = field(default_factory=list)
    condition: list[Token] | None = None
    horizon: list[Token] = field(default_factory=list)


@dataclass
class Initialization:
    entity: Name
    route: EventRoute
    actions: list[list[Token]]


@dataclass
class Derivation:
    attribute: Name
    entity: Name
    value: list[Token]


@dataclass
class AgentDescriptor:
    name: Name
    entity: Name | None
    priority: int
    routes: list[EventRoute] = field(default_factory=list)
    numbered_at: SourceLocation | None = None
    """Where the priority stands, if it is a number."""


@dataclass
class Solution:
    declarations: list[Declaration] = field(default_factory=list)
    attributes: list[tuple[Name, Attribute]] = field(default_factory=list)
    """Each with its owner."""
    initializations: list[Initialization] = field(default_factory=list)
    derivations: list[Derivation] = field(default_factory=list)
    agents: list[AgentDescriptor] = field(default_factory=list)
