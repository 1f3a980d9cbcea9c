"""What is always at hand above the modes."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton

from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.session import Session
from bamstudio.workspace.open_model import OpenModel

_WIDTH_FOR_WORDS = 1000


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
        adder = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        adder.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        adder.setText("Add")
        adder.setIcon(icons.icon("plus"))
        adder.setMenu(commands.menus["Add"])
        self.addWidget(adder)
        palette = commands["Command Palette"]
        self._search_keys = palette.shortcut().toString()
        search = self._search = widgets.button("", palette.trigger, "search")
        search.setIcon(icons.icon("magnify"))
        self.run_button = widgets.button("Run", commands["Run"].trigger, "primary")
        self.run_button.setToolTip("Simulate the model, on the project's sample events if it has any (F5)")
        rest = widgets.panel(widgets.row(None, search, self.run_button, spacing=10))
        rest.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(rest)
        session.edited.connect(self._show_current)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Beside the manual, the words would push Run out of sight."""
        words = "Commands and elements    " if self.width() >= _WIDTH_FOR_WORDS else ""
        self._search.setText(words + self._search_keys)
        if layout := self.layout():
            layout.invalidate()  # It does not hear of a change in what it has already hidden.
        super().resizeEvent(event)

    def _show_current(self) -> None:
        current = str(self._session.current.path) if self._session.current else ""
        self.picker.offer({str(model.path): self._title(model) for model in self._session.workspace.models}, current)
        self.picker.setToolTip(widgets.tooltip(current))

    def _title(self, model: OpenModel) -> str:
        has_namesake = sum(each.path.name == model.path.name for each in self._session.workspace.models) > 1
        title = f"{model.path.name}*" if model.folder.modified else model.path.name
        return f"{title} ({model.path.parent.name})" if has_namesake else title
