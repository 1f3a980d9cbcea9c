"""This module checks, before the work begins, that each output can be written and would destroy nothing."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from bamstudio.document.files import check_writable, is_stream, standard_stream
from bamstudio.errors import InputError
from bamstudio.project.loading import Project
from bamstudio.workspace.output_kinds import OutputKind
from bamstudio.workspace.protected_files import protected_files


def check_outputs(
    outputs: Iterable[tuple[Path | None, OutputKind]], project: Project | None, inputs: Iterable[Path] = ()
) -> None:
    """Raise `InputError` unless each output is a pipe, a new or empty file, or an earlier result of its kind.

    An output is also refused if it is an input or a file of the project, under whatever name.
    """
    wanted = [(path, kind) for path, kind in outputs if path]
    targets = set()
    for path, _ in wanted:
        check_writable(path)
        if path.resolve() in targets and not is_stream(path):
            raise InputError("Two outputs have this name. Give each a file of its own.", path)
        targets.add(path.resolve())
    if not (existing := [(path, kind) for path, kind in wanted if path.is_file()]):
        return
    protected = chain(((file, "This is an input") for file in inputs), protected_files(project) if project else ())
    for file, reason in protected:
        for path, _ in existing:
            with suppress(OSError, ValueError):  # The project may name a file that is not there.
                if path.samefile(file):
                    raise InputError(f"{reason}, so it will not be written over.", path)
    for path, kind in existing:
        if path.stat().st_size and not standard_stream(path) and not kind.is_in(path, project):
            raise InputError(
                f"This file holds something other than {kind.description}, so it will not be written over. "
                "Choose another name, or delete it first.",
                path,
            )
