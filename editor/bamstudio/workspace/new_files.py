"""This module creates the files of a project, and never overwrites one."""

import os
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, tzinfo
from pathlib import Path

from bamstudio.document.files import make_folder, replacing
from bamstudio.document.text import splice
from bamstudio.editing.edits.event_definitions import new_definitions_file
from bamstudio.editing.edits.field_values import field_replacements
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.elements import EMPTY_DEFINITIONS, new_model
from bamstudio.errors import InputError
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.project.folders import KEPT_SAMPLES, dashboard_file, file_references, located_file, location_of
from bamstudio.project.formats.dashboard_layout import AUTOMATIC
from bamstudio.project.formats.log_list import ListedLog, LogList, log_files
from bamstudio.project.formats.yaml_nodes import yaml_text
from bamstudio.workspace.open_folder import SAMPLE_FILES, OpenFolder


def create_model(path: Path, zone: tzinfo = UTC) -> Path:
    path = path if path.suffix.lower() == ".mm" else path.with_name(f"{path.name}.mm")
    create_files({path: new_model(path.stem, zone).encode()})
    return path


def create_definitions_file(folder: Path) -> None:
    create_files({new_definitions_file(folder): EMPTY_DEFINITIONS.encode()})


def create_dashboard_file(model: Path) -> None:
    create_files({dashboard_file(model): AUTOMATIC.encode()})


def copy_project(snapshot: ProjectSnapshot, source: OpenFolder, target: Path) -> Path:
    """Copy the model and its files, as they are in the editor, to a folder. Return the path of the copied model."""
    texts = {file: text for file, text in source.texts.items() if file.name in SAMPLE_FILES} | snapshot.texts
    texts[snapshot.path] = _with_imports_from(target, snapshot)
    files = [file for file in texts if file.is_relative_to(source.path)]
    files = [file for file in files if texts[file] or not source.document(file).is_optional]
    contents = {file: source.document(file).encoded(texts[file]) for file in files}
    named = (located_file(*reference) for reference in _references(snapshot))
    for file in (*named, snapshot.path.with_name(KEPT_SAMPLES)):
        if file not in contents and file.is_relative_to(source.path) and file.is_file():
            contents[file] = _read_unlimited(file)
    if snapshot.log_list.logs:
        contents |= _logs_for(target, snapshot.log_list)
    create_files({target / file.relative_to(source.path): content for file, content in contents.items()})
    return target / snapshot.path.name


def _logs_for(target: Path, listed: LogList) -> dict[Path, bytes]:
    """Return the logs in the project's folder, and a list for a copy in `target` that points back at the others."""
    folder, logs = listed.file.parent, []
    contents: dict[Path, bytes] = {}
    for log in listed.logs:
        is_copied = log.path.is_relative_to(folder) and os.path.exists(log.path)
        contents |= {file: _read_unlimited(file) for file in (log_files(log.path) if is_copied else ())}
        logs.append(ListedLog(target / log.path.relative_to(folder)) if is_copied else log)
    moved = replace(listed, file=target / listed.file.name, logs=tuple(logs))
    return contents | {listed.file: yaml_text(moved.content()).encode("utf-8", "backslashreplace")}


def _read_unlimited(file: Path) -> bytes:
    """Read a file with no limit on its size, since a table or a scoring model may be larger than any document."""
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read this file: {error.strerror}.", file) from error


def _with_imports_from(folder: Path, snapshot: ProjectSnapshot) -> str:
    """Return the model's text for a copy in `folder`, pointing back at the outside files, which are not copied."""
    replacements = []
    for element, field in _references(snapshot):
        if not (file := located_file(element, field)).is_relative_to(snapshot.path.parent):
            replacements += field_replacements(element, field, location_of(file, folder))
    return splice(snapshot.texts[snapshot.path], replacements)[0]


def _references(snapshot: ProjectSnapshot) -> list[tuple[Element, Field]]:
    return file_references(snapshot.project.model) if snapshot.project and snapshot.path not in snapshot.broken else []


def create_files(contents: dict[Path, bytes]) -> None:
    """Write all of these new files or none. Raises `InputError` if one of them exists or cannot be written."""
    if existing := next(filter(os.path.lexists, contents), None):
        raise InputError("This file already exists. Choose another name or folder.", existing)
    with ExitStack() as undoing:
        for path, content in contents.items():
            make_folder(path.parent)
            with replacing(path) as file:
                file.write(content)
            undoing.callback(path.unlink)
        undoing.pop_all()
