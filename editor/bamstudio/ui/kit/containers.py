"""Widgets that hold others, and show only a part of them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

from bamstudio.ui.kit import icons, widgets


class ScrollPage(QScrollArea):
    """Content that scrolls down, and never sideways."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def put(self, content: QWidget, role: str = "page") -> None:
        # The old content may be in the middle of the click that replaces it.
        if old := self.takeWidget():
            old.setParent(self)
            widgets.discard(old)
        content.setProperty("role", role)
        content.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setWidget(content)
        content.show()


class Fold(QWidget):
    """Content that stays out of the way until it is asked for."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.handle = widgets.link(title, icons.NONE, lambda: self.open(not self.is_open))
        self.setLayout(widgets.column(widgets.row(self.handle, None), content))
        self.open(False)

    @property
    def is_open(self) -> bool:
        return not self._content.isHidden()

    def open(self, is_open: bool = True) -> None:
        self._content.setVisible(is_open)
        self.handle.setIcon(icons.icon("chevron-down" if is_open else "chevron-right"))


class Splitter(QSplitter):
    """Its name is the key under which the settings keep its sizes."""

    def __init__(self, name: str, orientation: Qt.Orientation, panes: dict[QWidget, int], stretching: int) -> None:
        """`panes` gives each its first size, and `stretching` is the position of the one that takes spare room."""
        super().__init__(orientation, handleWidth=1)
        self.usual_sizes = list(panes.values())
        self.was_moved = False
        for pane in panes:
            self.addWidget(pane)
        self.setObjectName(name)
        self.setSizes(self.usual_sizes)
        self.setStretchFactor(stretching, 1)
        self.setCollapsible(stretching, False)
        self.splitterMoved.connect(self._note_move)

    def choose_sizes(self, sizes: list[int]) -> None:
        """On the user's behalf, so they are remembered like those of a drag."""
        self.setSizes(sizes)
        self._note_move()

    def _note_move(self) -> None:
        self.was_moved = True
