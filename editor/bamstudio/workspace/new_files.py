"""Creates the files of a project. None is ever written over."""

from pathlib import Path

from bamstudio.document.files import make_folder, replacing
from bamstudio.document.text import splice
from bamstudio.editing.identifiers import free_name
from bamstudio.editing.study import Study
from bamstudio.editing.templates import EMPTY_DEFINITIONS, new_model
from bamstudio.editing.values import field_replacements
from bamstudio.errors import InputError
from bamstudio.model import fields, kinds
from bamstudio.project.folders import imported_file, location_of
from bamstudio.workspace.open_folder import OpenFolder


def create_model(path: Path) -> Path:
    path = path if path.suffix.lower() == ".mm" else path.with_name(f"{path.name}.mm")
    _create({path: new_model(path.stem).encode()})
    return path


def create_definitions_file(folder: Path) -> None:
    name = free_name("events", {path.stem.casefold() for path in folder.glob("*.cbe")}, "_")
    _create({folder / f"{name}.cbe": EMPTY_DEFINITIONS.encode()})


def copy_project(study: Study, source: OpenFolder, target: Path) -> Path:
    """The model, its definitions and its scenarios as they are in the editor. Gives the copy of the model."""
    files = [file for file in study.texts if file.is_relative_to(source.path)]
    texts = study.texts | {study.path: _with_imports_from(target, study)}
    _create({target / file.relative_to(source.path): source.document(file).encoded(texts[file]) for file in files})
    return target / study.path.name


def _with_imports_from(folder: Path, study: Study) -> str:
    """Files outside the project are not copied, so the copy must point back at them."""
    replacements = []
    if study.project and study.path not in study.broken:
        for element in study.project.model.of_kind(kinds.IMPORT):
            if not (file := imported_file(study.project.model, element)).is_relative_to(study.path.parent):
                replacements += field_replacements(element, fields.LOCATION, location_of(file, folder))
    return splice(study.texts[study.path], replacements)[0]


def _create(contents: dict[Path, bytes]) -> None:
    if existing := next((path for path in contents if path.exists()), None):
        raise InputError("This file already exists. Choose another name or folder.", existing)
    for path, content in contents.items():
        make_folder(path.parent)
        with replacing(path) as file:
            file.write(content)
