"""Creates the files of a project. None is ever written over."""

from pathlib import Path

from bamstudio.document.files import make_folder, replacing
from bamstudio.document.text import splice
from bamstudio.editing.edits.event_definitions import new_definitions_file
from bamstudio.editing.edits.field_values import field_replacements
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.elements import EMPTY_DEFINITIONS, new_model
from bamstudio.errors import InputError
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.project.folders import dashboard_file, located_file, location_of
from bamstudio.project.formats.dashboard_layout import AUTOMATIC
from bamstudio.workspace.open_folder import OpenFolder


def create_model(path: Path) -> Path:
    path = path if path.suffix.lower() == ".mm" else path.with_name(f"{path.name}.mm")
    create_files({path: new_model(path.stem).encode()})
    return path


def create_definitions_file(folder: Path) -> None:
    create_files({new_definitions_file(folder): EMPTY_DEFINITIONS.encode()})


def create_dashboard_file(model: Path) -> None:
    create_files({dashboard_file(model): AUTOMATIC.encode()})


def copy_project(snapshot: ProjectSnapshot, source: OpenFolder, target: Path) -> Path:
    """The model and the files around it as they are in the editor. Gives the copy of the model."""
    files = [file for file in snapshot.texts if file.is_relative_to(source.path)]
    texts = snapshot.texts | {snapshot.path: _with_imports_from(target, snapshot)}
    contents = {file: source.document(file).encoded(texts[file]) for file in files}
    for file in (located_file(*each) for each in _references(snapshot)):
        if file not in contents and file.is_relative_to(source.path) and file.is_file():
            contents[file] = _whole(file)
    create_files({target / file.relative_to(source.path): content for file, content in contents.items()})
    return target / snapshot.path.name


def _whole(file: Path) -> bytes:
    """A table or a scoring model may be larger than any document."""
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read this file: {error.strerror}.", file) from error


def _with_imports_from(folder: Path, snapshot: ProjectSnapshot) -> str:
    """Files outside the project are not copied, so the copy must point back at them."""
    replacements = []
    for element, field in _references(snapshot):
        if not (file := located_file(element, field)).is_relative_to(snapshot.path.parent):
            replacements += field_replacements(element, field, location_of(file, folder))
    return splice(snapshot.texts[snapshot.path], replacements)[0]


def _references(snapshot: ProjectSnapshot) -> list[tuple[Element, Field]]:
    """The fields of the model that name a file."""
    elements = snapshot.project.model.elements if snapshot.project and snapshot.path not in snapshot.broken else []
    return [
        (each, field)
        for each in elements
        for field, text in each.texts.items()
        if text.strip() and (field in (fields.LOCATION, fields.DRAWING) or field.kind is FieldKind.FILE)
    ]


def create_files(contents: dict[Path, bytes]) -> None:
    if existing := next((path for path in contents if path.exists()), None):
        raise InputError("This file already exists. Choose another name or folder.", existing)
    for path, content in contents.items():
        make_folder(path.parent)
        with replacing(path) as file:
            file.write(content)
