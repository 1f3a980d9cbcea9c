"""These classes hold what the files of a solution say, before any name in them is resolved."""

from dataclasses import dataclass, field

from bamstudio.importing.insights.report import SourceLocation
from bamstudio.importing.insights.tokens import Name, Token


@dataclass
class Attribute:
    """This is an attribute of a business type as it is written, with its type still only a name."""

    name: Name
    type: Name | None = None
    repeats: bool = False
    is_relationship: bool = False
    is_identifier: bool = False
    is_timestamp: bool = False
    default: str | None = None


@dataclass
class Declaration:
    """A declaration introduces a business type, and names its parent type or category."""

    name: Name
    parent: Name
    values: list[str] = field(default_factory=list)
    """These are the possible values, if the type is an enumeration."""


@dataclass
class EventRoute:
    """An event route sends the events of one type to an entity, or to an agent that has none."""

    event: Name
    entity: Name | None = None
    key: list[Token] = field(default_factory=list)
    condition: list[Token] | None = None
    horizon: list[Token] = field(default_factory=list)


@dataclass
class Initialization:
    """An initialization says which event creates an entity, and which actions then set its attributes."""

    entity: Name
    route: EventRoute
    actions: list[list[Token]]


@dataclass
class Derivation:
    """A derivation is the formula that gives an entity's attribute its value."""

    attribute: Name
    entity: Name
    value: list[Token]


@dataclass
class AgentDescriptor:
    """An agent descriptor gives an agent's entity and priority, and the events to which it subscribes."""

    name: Name
    entity: Name | None
    priority: int
    routes: list[EventRoute] = field(default_factory=list)
    numbered_at: SourceLocation | None = None
    """This is where the priority is written, if it is given as a number."""


@dataclass
class Solution:
    """A solution holds everything that was parsed from the business model and the agent descriptors."""

    declarations: list[Declaration] = field(default_factory=list)
    attributes: list[tuple[Name, Attribute]] = field(default_factory=list)
    """This pairs the name of each attribute's owner with the attribute."""
    initializations: list[Initialization] = field(default_factory=list)
    derivations: list[Derivation] = field(default_factory=list)
    agents: list[AgentDescriptor] = field(default_factory=list)
