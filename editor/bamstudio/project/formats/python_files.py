"""This module finds what a project's Python files define, without running them."""

import ast
from contextlib import suppress
from functools import lru_cache

from bamstudio.errors import InputError
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.folders import located_file
from bamstudio.project.loading import Project


def python_elements(project: Project) -> list[Element]:
    return project.model.of_kind(kinds.PYTHON_AGENT, kinds.PYTHON_FUNCTION)


def python_name(element: Element) -> str:
    """Return the name of a Python agent's class, or of a Python function."""
    return element.id if element.kind is kinds.PYTHON_FUNCTION else element.get(fields.AGENT_CLASS).strip()


def python_tree(project: Project, element: Element) -> ast.Module:
    """Return the syntax tree of an element's Python file. Raises `InputError` if it is missing or cannot be parsed."""
    path = located_file(element, fields.PYTHON_FILE)
    if path.suffix.lower() != ".py" or not path.is_file():
        raise InputError(f"There is no Python file {element.get(fields.PYTHON_FILE)}.")
    try:
        return _parsed(project.read(path))
    except SyntaxError as error:
        raise InputError(f"This is not Python: {error.msg}.", path, error.lineno or 1, error.offset or 1) from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise InputError(
            f"Python cannot read this file: {str(error) or 'it is nested too deeply'}.", path, 1
        ) from error


def class_names(project: Project, agent: Element) -> list[str]:
    """Return the classes in an agent's file that could be the agent, which are those with a base class."""
    with suppress(InputError):
        defined = definitions(python_tree(project, agent))
        return [name for name, node in defined.items() if isinstance(node, ast.ClassDef) and node.bases]
    return []


def definitions(tree: ast.Module) -> dict[str, ast.AST]:
    """Return the top-level names that the file can define, each with its class, function, import or variable."""
    found: dict[str, ast.AST] = {}
    pending: list[ast.AST] = list(tree.body)
    for node in pending:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            found[node.name] = node
        elif isinstance(node, ast.alias):
            found[node.asname or node.name] = node
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found[node.id] = node
        else:
            pending += ast.iter_child_nodes(node)
    return found


@lru_cache(maxsize=16)
def _parsed(text: str) -> ast.Module:
    return ast.parse(text)
