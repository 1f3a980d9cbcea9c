"""The Python file of an agent or a function is missing, has a syntax error, or does not define the class or function
that the model names. A function must also accept as many arguments as the model declares. Correct the model or the
Python file. This check only reads the file, and never runs it.
"""

import ast
from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import InputError, counted, did_you_mean, nearest_name, quoted
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.python_files import definitions, python_elements, python_name, python_tree
from bamstudio.project.loading import Project
from bamstudio.suggestion_budget import within_budget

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
        nearest, field = nearest_name(name, within_budget(defined)), fields.ID if is_function else fields.AGENT_CLASS
        yield Finding(message + did_you_mean(nearest), element, field, nearest=nearest)
    elif is_function and isinstance(found := defined.get(name), ast.FunctionDef) and not found.decorator_list:
        max_arguments, given = len(found.args.posonlyargs + found.args.args), len(element.children)
        if given < max_arguments - len(found.args.defaults) or (given > max_arguments and not found.args.vararg):
            message = f"In Python, {name} takes {counted(max_arguments, 'argument')}, but here it has {given}."
            yield Finding(message, element)
