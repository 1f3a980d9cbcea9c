"""This module holds the editors of colours, of a diagram's drawing, and of the shapes in that drawing."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QFileDialog, QMenu, QToolButton

from bamstudio.editing.templates.initial_values import SIGNAL_COLOURS
from bamstudio.errors import InputError
from bamstudio.model import written_values
from bamstudio.model.elements import Element
from bamstudio.project.folders import location_of
from bamstudio.project.formats.svg_drawing import drawing_of, shape_names
from bamstudio.ui.forms.accessors import FieldAccessor
from bamstudio.ui.forms.text_editors import TextEditor
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.containers import Fold
from bamstudio.ui.kit.drawing_view import DrawingView
from bamstudio.ui.session import Session

_COLOURS = dict(zip(("Green", "Amber", "Red"), SIGNAL_COLOURS.values(), strict=True)) | {
    "Blue": "#3D82E0",
    "Grey": "#77818D",
}
_PICTURE_HEIGHT = 220


class ColourEditor(TextEditor):
    """This editor is a text field with a swatch that opens a menu of colours."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        super().__init__(session, accessor)
        self.swatch = widgets.icon_button("square-outline", f"Choose the {accessor.label.lower()}", lambda: None)
        menu = QMenu(self.swatch)
        for name, colour in _COLOURS.items():
            menu.addAction(icons.icon("square", colour), name, partial(self.choose, colour))
        menu.addAction("Other…", self._ask)
        self.swatch.setMenu(menu)
        self.swatch.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.line.insertWidget(1, self.swatch)

    def show_value(self, element: Element | None) -> None:
        super().show_value(element)
        try:
            colour = written_values.colour(element, self.slot.field) if element else ""
        except written_values.FieldValueError:
            colour = ""
        self.swatch.setIcon(icons.icon("square", colour) if colour else icons.icon("square-outline"))

    def _ask(self) -> None:
        if (colour := QColorDialog.getColor(QColor(self.input.text()), self)).isValid():
            self.choose(colour.name().upper())


class DrawingEditor(TextEditor):
    """This editor takes the location of an SVG file, and shows a preview of the drawing."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        super().__init__(session, accessor)
        self.line.insertWidget(1, widgets.button("Choose…", self._browse))
        self.picture = _picture()
        self.lines.insertWidget(1, self.picture)

    def show_value(self, element: Element | None) -> None:
        super().show_value(element)
        self.picture.setVisible(_draw(self.picture, element))

    def _browse(self) -> None:
        folder = self.slot.place.file.parent
        name, _ = QFileDialog.getOpenFileName(self, "Choose a drawing", str(folder), "SVG drawings (*.svg)")
        if name:
            self.choose(location_of(Path(name), folder))


class ShapesEditor(TextEditor):
    """This editor takes a list of shape names, which the user can type or click in the drawing."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        super().__init__(session, accessor)
        self._names: list[str] = []
        self.picture = _picture()
        self.picture.clicked.connect(self._toggle)
        self.fold = Fold("Pick them in the drawing", self.picture)
        self.lines.insertWidget(1, self.fold)
        shape_set = accessor.element(session.snapshot)
        self.fold.open(not (shape_set and shape_names(shape_set)))

    def show_value(self, element: Element | None) -> None:
        super().show_value(element)
        self._names = shape_names(element) if element else []
        self.fold.setVisible(_draw(self.picture, element))
        self.picture.offer({name: name for name in self.picture.shapes}, self._names)

    def _toggle(self, name: str) -> None:
        others = [other for other in self._names if other != name]
        self.choose(" ".join(others if name in self._names else [*others, name]))


def _picture() -> DrawingView:
    picture = DrawingView()
    picture.setFixedHeight(_PICTURE_HEIGHT)
    return picture


def _draw(picture: DrawingView, element: Element | None) -> bool:
    """Show the drawing of the element's diagram, and return whether there is one that can be read."""
    try:
        if element:
            picture.show_drawing(drawing_of(element.owner), {})
    except InputError:  # Validation says why.
        return False
    return element is not None
