"""An agent's code names a value or an outbound event that the model does not give it, so the event would fail. Renaming
an element does not change Python code.
"""

import ast
from collections.abc import Iterator, Mapping

from bamstudio.analysis.agents import events_emitted_by, metrics_set_by, readable_by
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.folders import located_file
from bamstudio.project.loading import Project
from bamstudio.project.python_files import definitions, python_name, python_tree

CODE = "CWMMV5055W"


def check(project: Project) -> Iterator[InputError]:
    for agent in project.model.of_kind(kinds.PYTHON_AGENT):
        its_class, readable = definitions(python_tree(project, agent)).get(python_name(agent)), readable_by(agent)
        for node in ast.walk(its_class) if its_class else ():
            if isinstance(node, ast.expr) and (complaint := _complaint(node, agent, readable)):
                yield InputError(complaint, located_file(agent, fields.PYTHON_FILE), node.lineno, node.col_offset + 1)


def _complaint(node: ast.expr, agent: Element, readable: Mapping[str, Element]) -> str:
    match node:
        case ast.Subscript(ast.Attribute(ast.Name("self"), "instance"), ast.Constant(str(name)), use):
            if name not in readable:
                return f"{agent.name} can read no value {quoted(name)}.{suggestion(name, readable)}"
            if isinstance(use, ast.Store) and readable[name] not in metrics_set_by(agent):
                return f"{name} is not among the metrics that {agent.name} may set. Add it in the agent's form."
        case ast.Call(ast.Attribute(ast.Name("self"), "emit"), [ast.Constant(str(name)), *_]):
            if not any(name in (each.id, each.get(fields.EVENT_TYPE)) for each in events_emitted_by(agent)):
                return f"{quoted(name)} is not among the events that {agent.name} may emit. Add it in the agent's form."
    return ""
