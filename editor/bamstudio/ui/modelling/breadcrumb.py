"""The way from the model down to the selected element."""

from functools import partial

from PySide6.QtWidgets import QWidget

from bamstudio.editing.edit import Place
from bamstudio.errors import shortened
from bamstudio.model import kinds
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.session import Session

_MOST_STEPS = 3
_LONGEST_NAME = 24


class Breadcrumb(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._places: list[Place] = []
        self._links = [widgets.link("", icons.icon("circle-small"), partial(self._go, at)) for at in range(_MOST_STEPS)]
        self._marks = [widgets.label("\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}", "muted") for _ in self._links]
        parts = (part for pair in zip(self._marks, self._links, strict=True) for part in pair)
        self.setLayout(widgets.row(*parts, spacing=2, margins=(0, 0, 8, 2)))
        session.studied.connect(self._show)
        session.selected.connect(self._show)

    def _show(self) -> None:
        element = self._session.element
        lineage = list(element.owner.lineage()) if element else []
        steps = [each for each in lineage if each.kind not in kinds.FIXED_IDS or each is lineage[0]][:_MOST_STEPS][::-1]
        self._places = list(map(Place.of, steps))
        for position, (mark, link) in enumerate(zip(self._marks, self._links, strict=True)):
            mark.setVisible(0 < position < len(steps))
            link.setVisible(position < len(steps))
        for link, step in zip(self._links, steps, strict=False):
            link.setText(widgets.without_mnemonic(shortened(step.name, _LONGEST_NAME)))
            link.setIcon(icons.of_element(step))

    def _go(self, position: int) -> None:
        self._session.select(self._places[position])
