"""This module holds the tab that shows the flow with its search, zoom and export controls."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from bamstudio.errors import InputError
from bamstudio.model import kinds
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.session import Session
from bamstudio.workspace.output_kinds import FLOW
from bamstudio.workspace.outputs import check_outputs

if TYPE_CHECKING:
    from bamstudio.ui.flow.view import FlowView

_LEGEND = "Solid lines drive, dashed ones only read. Drag from node to node to link them."
_FORMATS = {"SVG drawing (*.svg)": ".svg", "PNG picture (*.png)": ".png", "Graphviz graph (*.dot)": ".dot"}


class FlowTab(QWidget):
    """The flow tab shows the flow and its controls. Its view is made on first use, as networkx is slow to import."""

    opened = Signal()
    """This is emitted when the user asks for the selected element's form."""

    def __init__(self, session: Session, has_controls: bool = True) -> None:
        super().__init__()
        self._session = session
        self._has_controls = has_controls
        self.view: FlowView
        self.extras = widgets.row()
        """Further controls go into this part of the bar above the canvas."""
        self._extensions: list[Callable[[FlowView], object]] = []
        self.whole = QCheckBox("Whole context")
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)

    def extend(self, extension: "Callable[[FlowView], object]") -> None:
        """Call a function with the view as soon as that exists, which is before its first drawing."""
        if self.layout() is None:
            self._extensions.append(extension)
        else:
            extension(self.view)

    def showEvent(self, event: QShowEvent) -> None:
        if self.layout() is not None:
            return
        from bamstudio.ui.flow.view import FlowView

        self.view = FlowView(self._session)
        self.view.double_clicked.connect(self.opened)
        self.setFocusProxy(self.view)
        for extension in self._extensions:
            extension(self.view)
        self.setLayout(widgets.column(*[self._controls()] if self._has_controls else [], self.view, spacing=0))
        self.view.show()

    def export(self) -> None:
        """Ask for a file name, and export what is drawn in the window's theme."""
        from bamstudio.ui.flow.export import export

        start = str(self._session.model.path.with_suffix(".svg"))
        name, chosen = QFileDialog.getSaveFileName(self, "Export the flow", start, ";;".join(_FORMATS))
        if name and (scene := self.view.drawn):
            try:
                path = _with_suffix(name, _FORMATS[chosen])
                check_outputs([(path, FLOW)], scene.picture.project)
                export(scene.picture.project, set(scene.nodes), path)
            except InputError as error:
                self._session.refused.emit(str(error))

    def _controls(self) -> QWidget:
        view = self.view
        self.search.setAccessibleName("Search the flow")
        self.search.setFixedWidth(170)
        self.search.textChanged.connect(view.search)
        self.search.returnPressed.connect(view.go_to_next_match)
        self.whole.toggled.connect(view.show_whole)
        self._session.selected.connect(self._enable_whole_checkbox)
        self._enable_whole_checkbox()
        legend = ElidedLabel("help")
        legend.setText(_LEGEND)
        legend.setToolTip(_LEGEND)
        bar = widgets.row(
            self.whole,
            self.search,
            legend,
            self.extras,
            widgets.icon_button("magnify-minus-outline", "Zoom out", partial(view.zoom_by, -1)),
            widgets.icon_button("magnify-plus-outline", "Zoom in", partial(view.zoom_by, 1)),
            widgets.icon_button("fit-to-screen-outline", "Fit", view.fit_all),
            widgets.icon_button("export-variant", "Export", self.export),
            spacing=8,
            margins=(12, 3, 8, 3),
        )
        bar.setStretch(2, 1)
        return widgets.panel(bar)

    def _enable_whole_checkbox(self) -> None:
        centre = self.view.centre
        self.whole.setEnabled(bool(centre and centre.context and centre.kind not in kinds.CONTEXTS))


def _with_suffix(name: str, default_suffix: str) -> Path:
    """Return the path with the default suffix added, unless it has a known one.

    Raise `InputError` if that file exists, since the dialog asks before replacing only the file that was named.
    """
    if Path(name).suffix.lower() in _FORMATS.values():
        return Path(name)
    if (path := Path(name + default_suffix)).exists():
        raise InputError("This file exists already. To replace it, give its whole name.", path)
    return path
