"""Creates the files of a project. None is ever written over."""

from pathlib import Path

from bamstudio.document.files import make_folder, replacing
from bamstudio.editing.identifiers import free_name
from bamstudio.editing.templates import EMPTY_DEFINITIONS, new_model
from bamstudio.errors import InputError
from bamstudio.workspace.open_model import OpenModel


def create_model(path: Path) -> Path:
    path = path if path.suffix.lower() == ".mm" else path.with_name(f"{path.name}.mm")
    _create({path: new_model(path.stem).encode()})
    return path


def create_definitions_file(folder: Path) -> None:
    name = free_name("events", {path.stem.casefold() for path in folder.glob("*.cbe")}, "_")
    _create({folder / f"{name}.cbe": EMPTY_DEFINITIONS.encode()})


def copy_project(model: OpenModel, folder: Path) -> Path:
    """The model, its definitions and its scenarios as they are in the editor. Gives the copy of the model."""
    source = model.path.parent
    files = [file for file in model.current_study().texts if file.is_relative_to(source)]
    _create({folder / file.relative_to(source): model.folder.document(file).encoded() for file in files})
    return folder / model.path.name


def _create(contents: dict[Path, bytes]) -> None:
    if existing := next((path for path in contents if path.exists()), None):
        raise InputError("This file already exists. Choose another name or folder.", existing)
    for path, content in contents.items():
        make_folder(path.parent)
        with replacing(path) as file:
            file.write(content)
