"""What the editor must know of a service's model, which need not be one that it has open."""

from msgspec import Struct

from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.digest import digest_of
from bamstudio.project.loading import Project


class ValueOutline(Struct):
    name: str
    type: Type | None
    is_key: bool = False


class ContextOutline(Struct):
    name: str
    key: list[str]
    """The names of its parts, those of its ancestors first."""
    members: dict[str, ValueOutline]


class ModelOutline(Struct):
    id: str
    name: str
    digest: str
    contexts: dict[str, ContextOutline]


def outline_of(project: Project) -> ModelOutline:
    root = project.model.root
    contexts = {each.id: _context(each) for each in project.model.of_kind(kinds.CONTEXT)}
    return ModelOutline(root.id, root.name, digest_of(project), contexts)


def _context(context: Element) -> ContextOutline:
    values = context.of_kind(*kinds.VALUES)
    members = {each.id: ValueOutline(each.name, each.value_type, each.flag(fields.IS_KEY)) for each in values}
    return ContextOutline(context.name, _key(context), members)


def _key(context: Element | None) -> list[str]:
    if context is None or context.kind is not kinds.CONTEXT:
        return []
    return [*_key(context.parent), *(each.name for each in context.keys)]
