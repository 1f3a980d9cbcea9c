"""The breadcrumb shows the path from the model down to the selected element."""

from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QTabWidget, QWidget

from bamstudio.editing.edit import Place
from bamstudio.errors import shortened
from bamstudio.model import kinds
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.session import Session

_MAX_STEPS = 3
_MAX_NAME_LENGTH = 24
_SPACING, _MARGIN = 2, 8


class Breadcrumb(QWidget):
    """This row of links leads to the selected element and its nearest ancestors."""

    def __init__(self, session: Session, tabs: QTabWidget) -> None:
        """Put the breadcrumb in the corner of `tabs`, in the room that their titles leave."""
        super().__init__()
        self._tabs = tabs
        self._session = session
        self._places: list[Place] = []
        self._links = [widgets.link("", icons.icon("circle-small"), partial(self._go, at)) for at in range(_MAX_STEPS)]
        self._separators = [
            widgets.label("\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}", "muted") for _ in self._links
        ]
        parts = (part for pair in zip(self._separators, self._links, strict=True) for part in pair)
        self.setLayout(widgets.row(*parts, spacing=_SPACING, margins=(0, 0, _MARGIN, 2)))
        session.analysed.connect(self._show)
        session.selected.connect(self._show)
        tabs.setCornerWidget(self)
        tabs.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _show(self) -> None:
        element = self._session.element
        lineage = list(element.owner.lineage()) if element else []
        steps = [ancestor for ancestor in lineage if ancestor.kind not in kinds.FIXED_IDS or ancestor is lineage[0]][
            :_MAX_STEPS
        ][::-1]
        self._places = list(map(Place.of, steps))
        for link, step in zip(self._links, steps, strict=False):
            link.setText(widgets.without_mnemonic(shortened(step.name, _MAX_NAME_LENGTH)))
            link.setIcon(icons.of_element(step))
        self._fit()

    def _fit(self) -> None:
        """Hide the steps that do not fit, starting with the outermost."""
        room, count = self._tabs.width() - self._tabs.tabBar().sizeHint().width() - _MARGIN, len(self._places)
        widths = [
            separator.sizeHint().width() + link.sizeHint().width() + 2 * _SPACING
            for separator, link in zip(self._separators, self._links, strict=True)
        ]
        first = next((at for at in range(count) if sum(widths[at:count]) <= room), count)
        for position, (separator, link) in enumerate(zip(self._separators, self._links, strict=True)):
            separator.setVisible(first < position < count)
            link.setVisible(first <= position < count)

    def _go(self, position: int) -> None:
        self._session.select(self._places[position])
