"""The top bar holds the controls that every mode needs: the open models, common commands, search and Run."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton

from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.session import Session
from bamstudio.workspace.open_model import OpenModel

_MIN_WIDTH_FOR_SEARCH_LABEL = 1000


class TopBar(QToolBar):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__(iconSize=QSize(18, 18))
        self._session = session
        self.picker = Picker("Open models", characters=20)
        self.picker.activated.connect(lambda position: session.switch_to(session.workspace.models[position]))
        self.addWidget(self.picker)
        for names in (("New Model", "Open", "Save"), ("Undo", "Redo"), ("Back", "Forward")):
            self.addActions([commands[name] for name in names])
            self.addSeparator()
        add_button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        add_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        add_button.setText("Add")
        add_button.setIcon(icons.icon("plus"))
        add_button.setMenu(commands.menus["Add"])
        self.addWidget(add_button)
        palette = commands["Command Palette"]
        self._search_keys = palette.shortcut().toString()
        search = self._search = widgets.button("", palette.trigger, "search")
        search.setIcon(icons.icon("magnify"))
        self.run_button = widgets.button("Run", commands["Run"].trigger, "primary")
        self.run_button.setToolTip("Simulate the model, on the project's logs or sample events if it has any (F5)")
        rest = widgets.panel(widgets.row(None, search, self.run_button, spacing=10))
        rest.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(rest)
        session.edited.connect(self._show_current)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Drop the search button's label when the bar is narrow, as beside the manual, so that Run stays visible."""
        words = "Commands and elements    " if self.width() >= _MIN_WIDTH_FOR_SEARCH_LABEL else ""
        self._search.setText(words + self._search_keys)
        if layout := self.layout():
            layout.invalidate()  # The layout is not told when a widget that it has hidden changes size.
        super().resizeEvent(event)

    def _show_current(self) -> None:
        current = str(self._session.current.path) if self._session.current else ""
        self.picker.offer({str(model.path): self._title(model) for model in self._session.workspace.models}, current)
        self.picker.setToolTip(widgets.tooltip(current))

    def _title(self, model: OpenModel) -> str:
        has_namesake = sum(other.path.name == model.path.name for other in self._session.workspace.models) > 1
        title = f"{model.path.name}*" if model.folder.modified else model.path.name
        return f"{title} ({model.path.parent.name})" if has_namesake else title
