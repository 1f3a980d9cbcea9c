"""This module describes a service's model for the window, which may not have that model open."""

from bamstudio.analysis.instance_columns import InstanceColumns
from bamstudio.analysis.working_time import WorkingTimes
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.project.digest import digest_of
from bamstudio.project.loading import Project
from bamstudio.service.api import ContextOutline, ModelOutline, ValueOutline


def outline_of(project: Project) -> ModelOutline:
    root = project.model.root
    contexts = {
        context.id: _context(context, project.analysis.working_times)
        for context in project.model.of_kind(kinds.CONTEXT)
    }
    rules = {rule.id: rule.name for rule in project.model.of_kind(*rule_kinds.RULES)}
    has_promises = bool(project.model.of_kind(rule_kinds.PROMISE))
    return ModelOutline(root.id, root.name, digest_of(project), contexts, str(project.model.zone), rules, has_promises)


def _context(context: Element, working_times: WorkingTimes) -> ContextOutline:
    columns = InstanceColumns(context)
    members = {value.id: _value(value, value in working_times) for value in columns.values}
    return ContextOutline(context.name, [key.name for key in columns.keys], members)


def _value(value: Element, is_working_time: bool) -> ValueOutline:
    if isinstance(value, RuleValue):
        name = f"{value.rule.name} ({value.short_name})" if value.is_hidden else value.rule.name
        return ValueOutline(name, value.value_type, is_detail=value.is_hidden, is_working_time=is_working_time)
    return ValueOutline(value.name, value.value_type, value.flag(fields.IS_KEY), is_working_time=is_working_time)
