"""This module finds the project's own modules that its Python files import, without running them."""

import ast
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from bamstudio.document.files import read_text
from bamstudio.errors import InputError
from bamstudio.project.folders import file_stamp


def helper_modules(code_files: Iterable[Path]) -> list[Path]:
    """Return the project's modules that the saved files import, even indirectly. A package counts as a whole."""
    pending = [(file, file.parent) for file in code_files if file.suffix.lower() == ".py"]
    helpers: list[Path] = []
    for file, folder in pending:
        for name in _imported_names(file, file_stamp(file)):
            found = [path for path in _files_of(name, folder) if path not in helpers]
            helpers += found
            pending += ((path, folder) for path in found)
    return helpers


def _files_of(name: str, folder: Path) -> list[Path]:
    return [path for path in (folder / f"{name}.py", *sorted((folder / name).rglob("*.py"))) if path.is_file()]


@lru_cache(maxsize=1024)
def _imported_names(file: Path, _stamp: tuple[int, int]) -> list[str]:
    """Return the top-level name of each module that a file imports. `_stamp` only keeps the cache fresh."""
    try:
        tree = ast.parse(read_text(file))
    except (InputError, SyntaxError, ValueError, RecursionError, MemoryError):
        return []  # Loading the code says what is wrong with it.
    modules: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.append(node.module)
    return [module.partition(".")[0] for module in modules]
