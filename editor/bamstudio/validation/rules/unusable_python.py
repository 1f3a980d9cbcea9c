"""An agent or a function needs a Python file that defines it. The file is only read here, and never run."""

import ast
from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import InputError, counted, did_you_mean, nearest_name, quoted
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.python_files import definitions, python_elements, python_name, python_tree
from bamstudio.project.loading import Project

CODE = "CWMMV5053E"


def check(project: Project) -> Iterator[Finding | InputError]:
    broken = set()
    for element in python_elements(project):
        if not element.get(fields.PYTHON_FILE).strip():
            continue
        try:
            yield from _mismatches(element, definitions(python_tree(project, element)))
        except InputError as error:
            if error.file is None:
                yield Finding(error.message, element, fields.PYTHON_FILE)
            elif error.file not in broken:
                broken.add(error.file)
                yield error


def _mismatches(element: Element, defined: dict[str, ast.AST]) -> Iterator[Finding]:
    is_function, name = element.kind is kinds.PYTHON_FUNCTION, python_name(element)
    if name and name not in defined and "*" not in defined:
        message = f"{element.get(fields.PYTHON_FILE)} has no {'function' if is_function else 'class'} {quoted(name)}."
        nearest, field = nearest_name(name, defined), fields.ID if is_function else fields.AGENT_CLASS
        yield Finding(message + did_you_mean(nearest), element, field, nearest=nearest)
    elif is_function and isinstance(found := defined.get(name), ast.FunctionDef) and not found.decorator_list:
        most, given = len(found.args.posonlyargs + found.args.args), len(element.children)
        if given < most - len(found.args.defaults) or (given > most and not found.args.vararg):
            yield Finding(f"In Python, {name} takes {counted(most, 'argument')}, but here it has {given}.", element)
