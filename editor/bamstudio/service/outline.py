"""This module describes a service's model for the window, which may not have that model open."""

from bamstudio.analysis.instance_columns import InstanceColumns
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.digest import digest_of
from bamstudio.project.loading import Project
from bamstudio.service.api import ContextOutline, ModelOutline, ValueOutline


def outline_of(project: Project) -> ModelOutline:
    root = project.model.root
    contexts = {context.id: _context(context) for context in project.model.of_kind(kinds.CONTEXT)}
    return ModelOutline(root.id, root.name, digest_of(project), contexts, str(project.model.zone))


def _context(context: Element) -> ContextOutline:
    columns = InstanceColumns(context)
    members = {
        value.id: ValueOutline(value.name, value.value_type, value.flag(fields.IS_KEY)) for value in columns.values
    }
    return ContextOutline(context.name, [key.name for key in columns.keys], members)
