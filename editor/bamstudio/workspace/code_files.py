"""This module creates a starter Python file or stylesheet for a field that names one."""

import re
from pathlib import Path

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import field_replacements
from bamstudio.editing.identifiers import free_name, id_from
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.python_file import python_starter
from bamstudio.editing.templates.stylesheet import stylesheet_starter
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.project.folders import located_file, location_of
from bamstudio.workspace.new_files import create_files
from bamstudio.workspace.open_model import OpenModel

_PYTHON, _STYLESHEET = ".py", ".xsl"
_DEFINED_NAME = re.compile(r"^(?:class|def) (\w+)", re.MULTILINE)


def has_starter(field: Field) -> bool:
    """Return whether there is a template for the kind of file that this field names."""
    return field.suffixes[0] in (_PYTHON, _STYLESHEET)


def start_code_file(model: OpenModel, place: Place, field: Field, snapshot: ProjectSnapshot) -> Edit:
    """Write a starter file, and return the edit that names it in the field. Undoing that leaves the file on disk."""
    assert snapshot.project
    element = snapshot.require(place)
    file = _new_path(element, field)
    text = python_starter(element) if _PYTHON in field.suffixes else stylesheet_starter(element, snapshot.project)
    create_files({file: text.encode()})
    if file in model.folder.documents:  # It was open before it was deleted.
        model.folder.reload(model.folder.document(file))
    edit = Edit(f"Use {file.name}", leads_to=Place(file))
    edit.add(element.file, field_replacements(element, field, location_of(file, element.file.parent)))
    for other in element.kind.fields:
        is_unnamed = other.kind is FieldKind.PYTHON_NAME and not element.get(other).strip()
        if is_unnamed and (defined := _DEFINED_NAME.search(text)):
            edit.add(element.file, field_replacements(element, other, defined[1]))
    return edit


def _new_path(element: Element, field: Field) -> Path:
    """Return the path for a new file: what the user typed if it is free, or else one named after the element."""
    folder, suffix = element.file.parent, field.suffixes[0]
    if element.get(field).strip():
        typed = located_file(element, field)
        typed = typed if typed.suffix.lower() in field.suffixes else Path(f"{typed}{suffix}")
        if not typed.exists():
            return typed
    taken = {path.stem.casefold() for path in folder.glob(f"*{suffix}")}
    return folder / (free_name(id_from(element.owner.id).lower() or "code", taken, "_") + suffix)
