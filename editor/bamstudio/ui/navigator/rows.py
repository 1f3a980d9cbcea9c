"""What the navigator lists, as plain data."""

from collections.abc import Hashable
from dataclasses import dataclass

from bamstudio.editing.edit import Place
from bamstudio.editing.study import Study
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.ui.icons import LOOKS, Look, look_of
from bamstudio.validation.problems import Severity, worst

_FOLDER = Look("folder-outline")
_RANKS = {kind: rank for rank, kind in enumerate(LOOKS)}


@dataclass(frozen=True, slots=True)
class Row:
    key: Hashable
    text: str
    look: Look
    place: Place
    """A folder has the place of the element that it is in."""
    severity: Severity | None = None
    """The worst in it or below it."""
    children: "tuple[Row, ...]" = ()

    @property
    def is_folder(self) -> bool:
        return self.key != self.place


def model_row(study: Study) -> Row:
    place = Place(study.path)
    if study.project is None:
        return Row(place, study.path.name, LOOKS[kinds.MONITOR], place, worst(study.problems))
    root = study.project.model.root
    contexts = (context for details in root.of_kind(kinds.DETAILS) for context in details.children)
    children = tuple(_element_row(context, study) for context in contexts)
    return Row(place, root.name, look_of(root), place, worst(study.problems), children)


def _element_row(element: Element, study: Study) -> Row:
    place = Place.of(element)
    groups = [group for group in element.kind.groups if group.kinds[0].is_listed]
    children: list[Row] = []
    for group in sorted(groups, key=lambda group: _RANKS[group.kinds[0]]):
        rows = tuple(_element_row(child, study) for child in element.of_kind(*group.kinds))
        if group.kinds[0] is element.kind:
            children += rows
        elif rows:
            children.append(Row((place, group), group.label, _FOLDER, place, _worst_of(rows), rows))
    severity = _worst_of(tuple(children), worst(study.problems_of(element)))
    return Row(place, element.name, look_of(element), place, severity, tuple(children))


def _worst_of(rows: tuple[Row, ...], own: Severity | None = None) -> Severity | None:
    present = {own, *(row.severity for row in rows)}
    return next((severity for severity in Severity if severity in present), None)
