"""The modules of a project that its Python files import, found without running them."""

import ast
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from bamstudio.document.files import read_text
from bamstudio.errors import InputError
from bamstudio.project.folders import file_stamp


def helper_modules(code_files: Iterable[Path]) -> list[Path]:
    """Those that the saved files import, directly or through others. A package counts with all its modules."""
    pending = [(file, file.parent) for file in code_files if file.suffix.lower() == ".py"]
    helpers: list[Path] = []
    for file, folder in pending:
        for name in _imported_names(file, file_stamp(file)):
            found = [each for each in _files_of(name, folder) if each not in helpers]
            helpers += found
            pending += ((each, folder) for each in found)
    return helpers


def _files_of(name: str, folder: Path) -> list[Path]:
    return [each for each in (folder / f"{name}.py", *sorted((folder / name).rglob("*.py"))) if each.is_file()]


@lru_cache(maxsize=1024)
def _imported_names(file: Path, _stamp: tuple[int, int]) -> list[str]:
    """The first part of each. The stamp keeps the cache true."""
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
