"""This module holds the commands that act on the selected element."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QGraphicsView, QLineEdit, QTreeWidget

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits import copy_paste, structure
from bamstudio.editing.refactorings.usages import users
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import counted
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.ui.flow.canvas_tab import CanvasTab
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Severity

if TYPE_CHECKING:
    from bamstudio.ui.flow.gestures.editing_tools import EditingTools

_MAX_USERS_NAMED = 8


class Elements:
    """This class adds, renames, moves, copies and deletes elements at the selection, or lets the canvas do so."""

    def __init__(self, session: Session, banner: Banner, show_form: Callable[[], None], canvas: CanvasTab) -> None:
        self._session = session
        self._banner = banner
        self._show_form = show_form
        self._canvas = canvas

    @property
    def selected(self) -> Element | None:
        """Return the element whose form shows the selection."""
        element = self._session.element
        return element.owner if element else None

    def is_movable(self) -> bool:
        return structure.is_movable(self.selected) and not self._session.is_indirect

    def has_selection(self) -> bool:
        """Return whether there is something to delete or duplicate, here or on the canvas."""
        return self._canvas.has_selection or (self.is_movable() and not self._canvas.hasFocus())

    def parent_for(self, kind: Kind, is_outermost: bool = False) -> Element | None:
        """Return the element that a new one of this kind would be added to, or None if there is none."""
        project = self._session.snapshot.project if self._session.current else None
        if project is None:
            return None
        selected, root = self.selected, project.model.root
        is_near = selected and selected.root is root and not is_outermost
        return structure.home_for(kind, selected if selected and is_near else root)

    def add(self, kind: Kind, is_outermost: bool = False) -> None:
        tools = self._canvas.ready_tools()
        if tools and kind is not kinds.CONTEXT and tools.adding.of_kind(kind):
            return
        if parent := self.parent_for(kind, is_outermost):
            self._show_form()
            about = Place.of(self.selected if self.selected and self.selected.root is parent.root else parent)
            self._session.perform(
                lambda snapshot: structure.add_child(
                    snapshot.require(Place.of(parent)), kind, about=snapshot.element(about)
                )
            )

    def can_rename(self) -> bool:
        return bool(self.selected and self.selected.kind.identifier)

    def rename(self) -> None:
        """Put the cursor in the form field that renames the selected element."""
        if (tools := self._canvas_tools()) and not tools.view.selected_edge:
            tools.rename()
        elif (element := self.selected) and element.kind.identifier:
            self._show_form()
            has_name = bool(element.get(fields.NAME))  # The navigator shows the name, or else the id.
            self._session.select(Place.of(element, fields.NAME if has_name else element.kind.identifier))
            if isinstance(line := QApplication.focusWidget(), QLineEdit):
                line.selectAll()  # The form leaves the cursor alone in a field that had the focus already.

    def duplicate(self) -> None:
        if tools := self._canvas_tools():
            tools.duplicate()
        else:
            self._on_selected(copy_paste.duplicate)

    def delete(self) -> None:
        """Delete the selected element without asking, since it can be undone, and warn if others still use it."""
        if tools := self._canvas_tools():
            tools.delete()
            return
        element = self.selected
        assert element
        names = [user.name for user in users(self._session.snapshot, element)]
        if not self._on_selected(lambda _snapshot, current: structure.remove(current)):
            return
        if self.selected and len(self.selected.address) < len(element.address):
            self._session.select(self._session.place, is_indirect=True)  # A key held down must not go on to the parent.
        if names:
            rest = len(names) - _MAX_USERS_NAMED
            listed = ", ".join(names[:_MAX_USERS_NAMED]) + (f" and {counted(rest, 'other')}" if rest > 0 else "")
            message = f"Deleted {element.name}, which is still used by {listed}."
            self._banner.show_message(
                message, Severity.WARNING, {"Undo": self._session.undo}, until=self._session.stepped
            )

    def position_after(self, step: int) -> int | None:
        """Return where among its siblings a move by `step` puts the selected element, or None if it cannot move."""
        element = self.selected
        siblings = structure.siblings_of(element) if element and self.is_movable() else []
        position = siblings.index(element) + step if element in siblings else -1
        return position if position in range(len(siblings)) else None

    def move(self, step: int) -> None:
        if (position := self.position_after(step)) is not None:
            self._on_selected(lambda _snapshot, element: structure.move(element, position))

    def cut(self) -> None:
        if not _done_by_focused_widget("cut") and self._has_elements():
            self.copy()
            self.delete()

    def copy(self) -> None:
        if _done_by_focused_widget("copy"):
            return
        if tools := self._canvas_tools():
            tools.copy()
        elif self.selected and self.is_movable():
            QApplication.clipboard().setText(copy_paste.copied(self.selected))

    def paste(self) -> None:
        if _done_by_focused_widget("paste"):
            return
        if self._canvas.hasFocus() and (tools := self._canvas.ready_tools()):
            tools.paste()
        else:
            self._on_selected(partial(copy_paste.paste, xml=QApplication.clipboard().text()))

    def group(self) -> None:
        if tools := self._canvas_tools():
            tools.group()

    def _canvas_tools(self) -> "EditingTools | None":
        """Return the canvas's tools if the canvas is on show, and has the focus or something selected."""
        tools = self._canvas.ready_tools()
        return tools if tools and (tools.has_selection or tools.view.hasFocus()) else None

    def _has_elements(self) -> bool:
        tools = self._canvas_tools()
        return bool(tools.elements) if tools else self.is_movable()

    def _on_selected(self, plan: Callable[[ProjectSnapshot, Element], Edit]) -> bool:
        selected = self.selected
        return selected is not None and self._session.perform(
            lambda snapshot: plan(snapshot, snapshot.require(Place.of(selected)))
        )


def _done_by_focused_widget(method: str) -> bool:
    """Let the focused widget cut, copy or paste if it can, and return whether the command ends there.

    The clipboard commands act on elements only while the navigator or the flow has the focus.
    """
    widget = QApplication.focusWidget()
    if hasattr(widget, method):
        getattr(widget, method)()
    return not isinstance(widget, QTreeWidget | QGraphicsView)
