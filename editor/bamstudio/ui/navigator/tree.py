"""This module defines the navigator's tree widget."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem
from shiboken6 import isValid

from bamstudio.editing.edit import Place
from bamstudio.editing.edits.structure import move, siblings_of
from bamstudio.model import definition_kinds
from bamstudio.model.elements import Element
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.theme import theme
from bamstudio.ui.logs.summaries import LogSummaries
from bamstudio.ui.navigator.dragging import RowDragFilter
from bamstudio.ui.navigator.rows import Row, model_row
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Severity
from bamstudio.workspace.open_model import OpenModel

_MAX_FAILURES_NAMED = 5
_MAX_ROWS_UNFOLDED = 12


class Item(QTreeWidgetItem):
    """This tree item remembers the row that it shows, and its child items."""

    def __init__(self) -> None:
        super().__init__()
        self.row: Row | None = None
        self.items: list[Item] = []


class Navigator(QTreeWidget):
    """The navigator shows the open models as a tree. It updates only changed rows, so it keeps up with typing."""

    event_type_dragged = Signal(object, QPoint, bool)
    """This carries an event's definition and the screen position of the pointer, and whether it was released."""

    def __init__(self, session: Session) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.setUniformRowHeights(True)
        self._session = session
        self._items: list[Item] = []
        self._is_following = False
        self.setAccessibleName("Navigator")
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(24)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, 24)
        self._words: list[str] = []
        self._covered: list[Item] = []
        self._failures: dict[Place, list[str]] = {}
        dragging = RowDragFilter(self)
        dragging.dropped.connect(self._move)
        dragging.dragged.connect(self._drag_out)
        self.currentItemChanged.connect(self._choose)
        self.itemClicked.connect(self._confirm)
        self._summaries = LogSummaries(session, self.isVisible)
        self._summaries.changed.connect(self._show)
        session.analysed.connect(self._show)
        session.selected.connect(self._follow)
        session.covered.connect(self._show)
        session.tests.changed.connect(self._follow_tests)

    @property
    def is_among_logs(self) -> bool:
        return bool(self._session.current) and self._session.place.file == self._session.snapshot.log_list.file

    @property
    def log(self) -> Path | None:
        """Return the log whose row the user has selected, if any."""
        item = self.currentItem()
        is_chosen = self.is_among_logs and self._session.is_indirect
        return item.row.log if is_chosen and isinstance(item, Item) and item.row else None

    def item_for(self, place: Place) -> Item | None:
        """Return the item of the element at a place, or of the nearest element that contains it."""
        models = self._session.workspace.models
        if self._session.current not in models:
            return None
        found, pending = None, [self._items[models.index(self._session.model)]]
        while pending:
            item = pending.pop()
            assert item.row
            own = item.row.place
            is_around = own.file == place.file and place.address[: len(own.address)] == own.address
            if is_around and not item.row.is_folder:
                found = item
            if is_around or not own.address:
                pending += item.items
        return found

    def filter_by(self, text: str) -> None:
        self._words = text.casefold().split()
        self._show()
        if self._words:
            self.expandAll()

    def go_to_first_match(self) -> None:
        item = next((top for top in self._items if top.items), None)
        while item and item.items:
            item = item.items[0]
        if item:
            self.setCurrentItem(item)
            self.setFocus()

    def _move(self, item: Item, target: Item) -> None:
        if item.row is None or target.row is None:
            return
        own, other = item.row.place, target.row.place
        if item.row.is_folder or target.row.is_folder or own.file != other.file or not (own.address and other.address):
            return
        snapshot = self._session.snapshot
        element, beside = snapshot.element(own), snapshot.element(other)
        if element and beside in (siblings := siblings_of(element)):
            self._session.perform(lambda current: move(current.require(own), siblings.index(beside)))

    def _drag_out(self, item: Item, on_screen: QPoint, is_released: bool) -> None:
        element = self._session.snapshot.element(item.row.place) if item.row and not item.row.is_folder else None
        if element and element.kind is definition_kinds.DEFINITION:
            self.event_type_dragged.emit(element, on_screen, is_released)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._summaries.read_soon()

    def _follow_tests(self) -> None:
        # After a keystroke, the analysis is about to have the rows built anyway.
        if self._session.tests.is_current and self._failures != self._session.tests.failures_by_place:
            self._show()

    def _show(self) -> None:
        self._is_following = True
        rows = [
            model_row(model.snapshot, self._summaries.of(model.snapshot)) for model in self._session.workspace.models
        ]
        self._failures = self._session.tests.failures_by_place
        if self._failures:
            rows = [row.with_failures(self._failures) for row in rows]
        self._update(
            self.invisibleRootItem(), self._items, [row.filtered(self._words) for row in rows] if self._words else rows
        )
        self._is_following = False
        self._show_coverage()
        current = self.currentItem()
        if not (isinstance(current, Item) and current.row and current.row.is_folder):
            self._follow(None, scrolls=False)

    def _show_coverage(self) -> None:
        for item in filter(isValid, self._covered):
            item.setText(1, "")
        self._covered = []
        counts = self._session.coverage
        for item, element in self._model_elements() if counts else ():
            if element.path in counts:
                seen, total = counts[element.path]
                item.setText(1, f"{seen}/{total}")
                item.setForeground(1, theme.colour("muted" if seen == total else "error"))
                self._covered.append(item)
        self.header().resizeSection(1, (72 if self._failures else 56) if counts else 24)

    def _model_elements(self) -> Iterator[tuple[Item, Element]]:
        snapshot, pending = self._session.snapshot, list(self._items)
        while pending:
            item = pending.pop()
            pending += item.items
            row = item.row
            if (
                row
                and not row.is_folder
                and row.place.file == snapshot.path
                and (element := snapshot.element(row.place))
            ):
                yield item, element

    def _update(self, parent: QTreeWidgetItem, items: list[Item], rows: Sequence[Row]) -> None:
        old_keys, keys = [item.row and item.row.key for item in items], [row.key for row in rows]
        gone = set() if old_keys == keys else set(old_keys) - set(keys)
        for position in reversed([at for at, key in enumerate(old_keys) if gone and key in gone]):
            parent.takeChild(position)
            del items[position]
        for position, row in enumerate(rows):
            old = items[position].row if position < len(items) else None
            if old is None or old.key != row.key:
                old = None
                items.insert(position, Item())
                parent.insertChild(position, items[position])
            if row != old:
                self._fill(items[position], row, old)
        while len(items) > len(rows):
            parent.removeChild(items.pop())

    def _fill(self, item: Item, row: Row, old: Row | None) -> None:
        item.row = row
        item.setText(0, " ".join(row.text.split()))
        item.setIcon(0, icons.icon(*row.style) if row.style else icons.NONE)
        if row.log:
            item.setToolTip(0, widgets.tooltip(row.tooltip))
        if row.severity or row.failures or (old and (old.severity or old.failures)):
            item.setIcon(1, _mark(row))
            item.setToolTip(1, widgets.tooltip("\n".join(row.failures[:_MAX_FAILURES_NAMED])))
        self._update(item, item.items, row.children)
        if row.children and not (old and old.children):
            is_list = row.is_folder or bool(row.children[0].log)
            item.setExpanded(not is_list or len(row.children) <= _MAX_ROWS_UNFOLDED)

    def _follow(self, origin: object, scrolls: bool = True) -> None:
        item = self.item_for(self._session.place)
        if origin is self or item is None:
            return
        if item is not self.currentItem():
            self._is_following = True
            self.setAutoScroll(False)
            self.setCurrentItem(item)
            self.setAutoScroll(True)
            self._is_following = False
        if scrolls:  # A new row is current already, but may be in a closed folder or out of sight.
            self.scrollToItem(item)

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if self._is_following or not isinstance(item, Item) or item.row is None:
            return
        model = self._model_of(item)
        if model is not self._session.current:
            self._session.switch_to(model, item.row.place)
            self.setCurrentItem(item)
        self._session.select(item.row.place, self, is_indirect=item.row.is_folder)

    def _confirm(self, item: QTreeWidgetItem) -> None:
        if self._session.is_indirect:
            self._choose(item)

    def _model_of(self, item: QTreeWidgetItem) -> OpenModel:
        while parent := item.parent():
            item = parent
        return self._session.workspace.models[self.indexOfTopLevelItem(item)]


def _mark(row: Row) -> QIcon:
    if row.failures and row.severity is not Severity.ERROR:
        return icons.icon(*icons.FAILED_TEST)
    return icons.of_severity(row.severity) if row.severity and row.severity is not Severity.NOTICE else icons.NONE
