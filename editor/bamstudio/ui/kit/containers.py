"""This module defines containers that scroll, fold or split their content."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

from bamstudio.ui.kit import icons, widgets


class ScrollPage(QScrollArea):
    """A scroll page scrolls its content vertically, and never sideways."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def put(self, content: QWidget, role: str = "page") -> None:
        """Replace the page's content."""
        # The old content may be in the middle of the click that replaces it.
        if old := self.takeWidget():
            old.setParent(self)
            widgets.discard(old)
        content.setProperty("role", role)
        content.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setWidget(content)
        content.show()


class Fold(QWidget):
    """A fold is a collapsible section, whose content is hidden until its title is clicked."""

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
    """This splitter's pane sizes are kept in the settings, under its name."""

    def __init__(self, name: str, orientation: Qt.Orientation, panes: dict[QWidget, int], stretching: int) -> None:
        """Add the `panes`, each with its initial size. `stretching` is the index of the one that takes spare room."""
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
        """Set the sizes on the user's behalf, so that they are remembered as if the user had dragged them."""
        self.setSizes(sizes)
        self._note_move()

    def _note_move(self) -> None:
        self.was_moved = True
