"""What a project's Python files hold, found out without running them."""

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
    """Of an agent's class, or of a function."""
    return element.id if element.kind is kinds.PYTHON_FUNCTION else element.get(fields.AGENT_CLASS).strip()


def python_tree(project: Project, element: Element) -> ast.Module:
    """Raises `InputError`."""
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
    with suppress(InputError):
        defined = definitions(python_tree(project, agent))
        return [name for name, node in defined.items() if isinstance(node, ast.ClassDef) and node.bases]
    return []


def definitions(tree: ast.Module) -> dict[str, ast.AST]:
    """The names that running the file can give, each with the class, function, import or variable."""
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
