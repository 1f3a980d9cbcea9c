"""This module holds the control with which the user chooses the instance that the canvas shows."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QListWidget, QPushButton, QWidget

from bamstudio.errors import shortened
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.popups import show_popup
from bamstudio.ui.simulator.controller import Controller

_ALL, _LATEST = "All instances", "The latest event's instance"
_WIDTH = 156
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class InstancePicker(QPushButton):
    """This button names the instance on show, and opens a list in which to search for another."""

    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self.setAccessibleName("Instance")
        self.setToolTip(widgets.tooltip("Choose the instance whose values and counts are shown"))
        self.setIcon(icons.icon("chevron-down"))
        self.setFixedWidth(_WIDTH)
        self.popup = _InstanceList(self, simulation)
        self.clicked.connect(self.popup.open)
        simulation.updated.connect(self._show)
        self._show()

    def _show(self) -> None:
        snapshot = self._simulation.snapshot
        chosen, shown = snapshot.view.instance, snapshot.live and snapshot.live.instance
        if shown:
            text = shown.label if chosen else f"Latest: {shown.label}"
        elif chosen:
            text = f"Not yet: {chosen.label}"
        else:
            text = _ALL
        fitted = self.fontMetrics().elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, _WIDTH - 44)
        self.setText(widgets.without_mnemonic(fitted))
        self.setEnabled(snapshot.clock is not None)


class _InstanceList(QFrame):
    """This popup lists the newest instances that have the searched text in their key or in a value."""

    def __init__(self, button: QWidget, simulation: Controller) -> None:
        super().__init__(button, Qt.WindowType.Popup)
        self._button, self._simulation = button, simulation
        self._choices: list[tuple[str, InstanceRef | None]] = []
        self._listed_for: str | None = None
        self._takes_first = False
        """This is true if Enter was pressed before the search had been answered."""
        self.setProperty("role", "popup")
        self.search = QLineEdit(placeholderText="Search by key or value")
        self.search.setAccessibleName("Search instances")
        self.search.installEventFilter(self)
        self.list = QListWidget()
        self.list.setAccessibleName("Instances")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(widgets.column(self.search, self.list, margins=(6, 6, 6, 6)))
        self.resize(280, 320)
        self.search.textChanged.connect(self._ask)
        self.search.returnPressed.connect(self._choose)
        self.list.itemClicked.connect(self._choose)
        simulation.updated.connect(self._show)

    def open(self) -> None:
        self.search.clear()
        self._ask()
        self._fill("", [])
        show_popup(self, self._button.mapToGlobal(QPoint(0, self._button.height())), self._button.height())
        self.search.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self._takes_first = False
        self._simulation.watch_live(search=None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in _LIST_KEYS:
            return QApplication.sendEvent(self.list, event)
        return False

    def _ask(self) -> None:
        self._simulation.watch_live(search=self.search.text().strip())

    def _show(self) -> None:
        snapshot, search = self._simulation.snapshot, self.search.text().strip()
        if self.isVisible() and snapshot.live and snapshot.view.live and snapshot.view.live.search == search:
            self._fill(search, snapshot.live.choices)
            if self._takes_first:
                self._choose()

    def _fill(self, search: str, instances: list[InstanceRef]) -> None:
        has_several_contexts = len({instance.context for instance in instances}) > 1
        choices: list[tuple[str, InstanceRef | None]] = [] if search else [(_LATEST, None), (_ALL, None)]
        choices += (
            (f"{instance.label} ({instance.context})" if has_several_contexts else instance.label, instance)
            for instance in instances
        )
        row = self.list.currentRow() if search == self._listed_for else 0
        self._listed_for = search
        if choices != self._choices:
            self._choices = choices
            self.list.clear()
            self.list.addItems([shortened(" ".join(text.split()), 80) for text, _ in choices])
            self.list.setCurrentRow(max(0, min(row, len(choices) - 1)))

    def _choose(self) -> None:
        self._takes_first = self._listed_for != self.search.text().strip()
        if self._takes_first or not self._choices:
            return
        text, instance = self._choices[self.list.currentRow()]
        self.hide()
        self._simulation.watch(chosen=())
        self._simulation.follow(instance, is_of_all=instance is None and text == _ALL)
