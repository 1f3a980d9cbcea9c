"""An agent's code names a value, a field, an outbound event or something to look up that the model does not give it, so
the event would fail. Renaming an element does not change Python code.
"""

import ast
from collections.abc import Collection, Iterator

from bamstudio.analysis.agents import events_emitted_by, metrics_set_by, readable_by
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.folders import located_file
from bamstudio.project.formats.python_files import definitions, python_name, python_tree
from bamstudio.project.loading import Project

CODE = "CWMMV5055W"


def check(project: Project) -> Iterator[InputError]:
    for agent in project.model.of_kind(kinds.PYTHON_AGENT):
        its_class = definitions(python_tree(project, agent)).get(python_name(agent))
        for method in its_class.body if isinstance(its_class, ast.ClassDef) else ():
            for node, complaint in _complaints(method, agent, project):
                yield InputError(complaint, located_file(agent, fields.PYTHON_FILE), node.lineno, node.col_offset + 1)


def _complaints(method: ast.stmt, agent: Element, project: Project) -> Iterator[tuple[ast.expr, str]]:
    instance_names = {"self.instance", *_aliases(method)}
    for node in ast.walk(method):
        match node:
            case ast.Subscript(holder, ast.Constant(str(name)), use) if _dotted(holder) in instance_names:
                complaint = _about_value(name, isinstance(use, ast.Store), agent)
            case ast.Subscript(holder, ast.Constant(str(name))) if _dotted(holder) == "event.data":
                complaint = _about_field(name, project)
            case ast.Call(called, [ast.Constant(str(name)), *_]) if _dotted(called) == "self.emit":
                complaint = _about_emitting(name, agent)
            case ast.Call(called, [ast.Constant(str(name)), *_]) if _dotted(called) == "self.lookup":
                sources = [each.id for each in project.model.of_kind(kinds.CONTEXT, kinds.TABLE)]
                complaint = _unless_known(name, sources, "There is no context or reference table")
            case _:
                continue
        if complaint:
            yield node, complaint


def _aliases(method: ast.stmt) -> Iterator[str]:
    """The variables that are assigned only once, and then `self.instance`."""
    assigned = [each.id for each in ast.walk(method) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]
    for node in ast.walk(method):
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = list(zip(targets, values, strict=False))
            case ast.Assign([target], value):
                pairs = [(target, value)]
            case _:
                continue
        names = (_dotted(target) for target, value in pairs if _dotted(value) == "self.instance")
        yield from (name for name in names if assigned.count(name) == 1)


def _dotted(node: ast.expr) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name(holder), name):
            return f"{holder}.{name}"
    return ""


def _about_value(name: str, is_set: bool, agent: Element) -> str:
    readable = readable_by(agent)
    if is_set and name in readable and readable[name] not in metrics_set_by(agent):
        return f"{name} is not among the metrics that {agent.name} may set. Add it in the agent's form."
    return _unless_known(name, readable, f"{agent.name} can read no value")


def _about_field(name: str, project: Project) -> str:
    """Any inbound event may lead to the agent, by way of triggers and updates."""
    events, shapes = project.analysis.inbound_events, project.analysis.shapes
    if not all(event in shapes for event in events):
        return ""
    labels = {field.label for event in events for field in shapes[event].declared_fields()}
    return _unless_known(name, labels, "No inbound event has a field")


def _about_emitting(name: str, agent: Element) -> str:
    if any(name in (each.id, each.get(fields.EVENT_TYPE)) for each in events_emitted_by(agent)):
        return ""
    return f"{quoted(name)} is not among the events that {agent.name} may emit. Add it in the agent's form."


def _unless_known(name: str, known: Collection[str], complaint: str) -> str:
    return "" if name in known else f"{complaint} {quoted(name)}.{suggestion(name, known)}"
