"""An agent's Python code names a value, an event field, an outbound event, a context or a table that the model does not
make available to that agent. The event would fail when the code reaches that line. Correct the name in the code, or add
the metric or outbound event in the agent's form. This often follows a rename, because renaming an element does not
change Python code.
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
from bamstudio.suggestion_budget import within_budget

CODE = "CWMMV5055W"


def check(project: Project) -> Iterator[InputError]:
    for agent in project.model.of_kind(kinds.PYTHON_AGENT):
        agent_class = definitions(python_tree(project, agent)).get(python_name(agent))
        for method in agent_class.body if isinstance(agent_class, ast.ClassDef) else ():
            for node, message in _mistakes(method, agent, project):
                yield InputError(message, located_file(agent, fields.PYTHON_FILE), node.lineno, node.col_offset + 1)


def _mistakes(method: ast.stmt, agent: Element, project: Project) -> Iterator[tuple[ast.expr, str]]:
    instance_names = {"self.instance", *_aliases(method)}
    for node in ast.walk(method):
        match node:
            case ast.Subscript(holder, ast.Constant(str(name)), use) if _dotted(holder) in instance_names:
                message = _check_value(name, isinstance(use, ast.Store), agent)
            case ast.Subscript(holder, ast.Constant(str(name))) if _dotted(holder) == "event.data":
                message = _check_field(name, project)
            case ast.Call(called, [ast.Constant(str(name)), *_]) if _dotted(called) == "self.emit":
                message = _check_emitted_event(name, agent)
            case ast.Call(called, [ast.Constant(str(name)), *_]) if _dotted(called) == "self.lookup":
                sources = [source.id for source in project.model.of_kind(kinds.CONTEXT, kinds.TABLE)]
                message = _check_known(name, sources, "There is no context or reference table")
            case _:
                continue
        if message:
            yield node, message


def _aliases(method: ast.stmt) -> Iterator[str]:
    """Yield the names of the variables whose only assignment in the method is from `self.instance`."""
    assigned = [node.id for node in ast.walk(method) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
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


def _check_value(name: str, is_set: bool, agent: Element) -> str:
    readable = readable_by(agent)
    if is_set and name in readable and readable[name] not in metrics_set_by(agent):
        return f"{name} is not among the metrics that {agent.name} may set. Add it in the agent's form."
    return _check_known(name, readable, f"{agent.name} can read no value")


def _check_field(name: str, project: Project) -> str:
    """Check the name against the fields of all inbound events, since triggers can lead from any to the agent."""
    events, shapes = project.analysis.inbound_events, project.analysis.shapes
    if not all(event in shapes for event in events):
        return ""
    labels = {field.label for event in events for field in shapes[event].declared_fields()}
    return _check_known(name, labels, "No inbound event has a field")


def _check_emitted_event(name: str, agent: Element) -> str:
    if any(name in (event.id, event.get(fields.EVENT_TYPE)) for event in events_emitted_by(agent)):
        return ""
    return f"{quoted(name)} is not among the events that {agent.name} may emit. Add it in the agent's form."


def _check_known(name: str, known: Collection[str], message: str) -> str:
    return "" if name in known else f"{message} {quoted(name)}.{suggestion(name, within_budget(known))}"
