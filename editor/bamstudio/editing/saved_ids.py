"""This module tells which id an element has in the saved model, on which stores, tables and other programs rely."""

from functools import lru_cache
from pathlib import Path

from bamstudio.comparison.changes import Comparison
from bamstudio.document.encoding import read_xml
from bamstudio.editing.identifiers import id_from
from bamstudio.editing.templates.elements import new_model
from bamstudio.errors import InputError
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.monitor import Model
from bamstudio.project.folders import file_stamp


def id_follows_name(element: Element) -> bool:
    """Return whether a new name also gives the element a new id, which it does until the element is first saved."""
    if element.kind.identifier is None or element.kind in kinds.FIXED_IDS:
        return False
    return not element.id or (element.id == id_from(element.get(fields.NAME)) and _as_saved(element) is None)


def is_saved(element: Element) -> bool:
    return _as_saved(element) is not None


def former_ids_after(element: Element, new: str) -> list[str]:
    """Return the former ids that an element has under a new id. An id that was never saved is not among them."""
    saved = _as_saved(element)
    if saved is None:
        return element.former_ids
    return saved.former_ids if new == saved.id else _all_ids(saved)


def _as_saved(element: Element) -> Element | None:
    """Return the element as it is in the file on disk, or None if it has been added since."""
    if element.parent is None:
        return _saved_root(element.file, file_stamp(element.file))
    parent = _as_saved(element.parent)
    saved = {tuple(_all_ids(other)): other for other in parent.of_kind(element.kind)} if parent else {}
    if element.kind.identifier is None:
        return parent and next((other for other in parent.children if other.address[-1] == element.address[-1]), None)
    renamed = [other for other in element.parent.of_kind(element.kind) if tuple(_all_ids(other)) not in saved]
    if element in renamed:
        return saved.get(tuple(element.former_ids))
    has_taken_a_freed_id = any(other.former_ids == _all_ids(element) for other in renamed)
    return None if has_taken_a_freed_id else saved[tuple(_all_ids(element))]


def _all_ids(element: Element) -> list[str]:
    return [*element.former_ids, element.id]


@lru_cache(maxsize=1)
def _saved_root(file: Path, _stamp: tuple[int, int]) -> Element | None:
    """Return the root of the model on disk, or None if the file is unreadable or still as File > New Model wrote it."""
    try:
        saved = Model(read_xml(file), file)
    except InputError:
        return None
    differences = Comparison(Model(new_model(file.stem, saved.zone), file).root, saved.root).changes
    return saved.root if any(change.field is not fields.TIMESTAMP for change in differences) else None
