"""The Monitoring Flow tab: what leads to the selected element and from it, or its whole context."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from bamstudio.editing.edit import Place
from bamstudio.model.elements import Element
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session

if TYPE_CHECKING:
    from bamstudio.ui.flow.canvas import Canvas
    from bamstudio.ui.flow.scene import FlowScene

_LEGEND = "Solid lines drive, dashed lines only read. Double-click to edit."


class FlowTab(QWidget):
    opened = Signal()
    """The user asked for the selected element's form."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._centre = session.place
        self.scene: FlowScene | None = None
        self.canvas: Canvas
        self.whole = QCheckBox("Whole context")
        self.whole.toggled.connect(lambda: self._follow(None))
        session.studied.connect(self._draw)
        session.selected.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        if self.layout() is None:
            self._build()
        self._follow(None)

    def _build(self) -> None:
        from bamstudio.ui.flow.canvas import ZOOM_STEP, Canvas  # They import networkx, which is slow.

        canvas = self.canvas = Canvas()
        canvas.clicked.connect(lambda element: self._session.select(Place.of(element.owner), self))
        canvas.double_clicked.connect(self.opened)
        bar = widgets.row(
            self.whole,
            widgets.label(_LEGEND, "help", wraps=True),
            widgets.icon_button("magnify-minus-outline", "Zoom out", partial(canvas.zoom_by, 1 / ZOOM_STEP)),
            widgets.icon_button("magnify-plus-outline", "Zoom in", partial(canvas.zoom_by, ZOOM_STEP)),
            widgets.icon_button("fit-to-screen-outline", "Fit", canvas.fit_all),
            margins=(12, 3, 8, 3),
        )
        bar.setStretch(1, 1)
        bar.insertSpacing(1, 12)
        self.setLayout(widgets.column(bar, canvas, spacing=0))

    def _follow(self, origin: object) -> None:
        """A click in the drawing leaves it as it is, so that nothing jumps away from under the pointer."""
        if origin is not self:
            self._centre = self._session.place
        old = self.scene
        self._draw()
        if self.isVisible() and self.scene and origin is not self:
            if self.scene is not old:
                self.canvas.fit_readably()
                self.canvas.centerOn(0, 0)
            if (element := self._session.element) and (node := self.scene.nodes.get(element.owner)):
                self.canvas.ensureVisible(node, 120, 80)

    def _draw(self) -> None:
        session = self._session
        if not (self.isVisible() and session.current and session.study.project):
            return
        from bamstudio.ui.flow.scene import FlowScene

        flow = session.study.project.flow
        centre: Element = (session.study.nearest(self._centre) or session.study.project.model.root).owner
        is_node = centre in flow.graph
        self.whole.setEnabled(is_node)
        shown = (
            flow.around(centre)
            if is_node and not self.whole.isChecked()
            else flow.within(centre.context or centre.root)
        )
        if self.scene is None or self.scene.study is not session.study or self.scene.nodes.keys() != shown:
            scene = FlowScene(session.study, flow, shown)
            self.canvas.setScene(scene)
            self.scene = scene
        self.scene.choose(session.element and session.element.owner)
