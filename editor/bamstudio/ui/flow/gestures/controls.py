"""This module reads the mouse and the keyboard of the canvas."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QMenu

from bamstudio.ui.actions.commands import Command
from bamstudio.ui.flow.gestures.gesture import Gesture, Pan
from bamstudio.ui.flow.gestures.second_click import SecondClick
from bamstudio.ui.flow.gestures.tools import Tools
from bamstudio.ui.flow.items import Hit
from bamstudio.ui.kit import icons

if TYPE_CHECKING:
    from bamstudio.ui.flow.view import FlowView

_EXTENDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_BORDER, _SCROLL_PIXELS, _SCROLL_MILLISECONDS = 12, 14, 20
_MODIFIERS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta)
_ALIASES = {"Enter": "Return", "=": "+", "Shift++": "+", "Backspace": "Del", "Ins": "A"}


class Controls(QObject):
    """This event filter tells clicks from drags, runs the gesture under way, and finds the commands of keys."""

    def __init__(self, view: "FlowView") -> None:
        super().__init__(view)
        self._view = view
        self.tools = Tools(view)
        self.gesture: Gesture | None = None
        self._unanswered: Gesture | None = None
        self._pressed: tuple[Hit, QPoint, bool] | None = None
        self._clicked: Hit | None = None
        """This is what the last click hit. It may have scrolled away by the time that a double click ends."""
        self._position = QPoint()
        self._is_space_held = False
        self._scrolling = QTimer(self, interval=_SCROLL_MILLISECONDS)
        self._scrolling.timeout.connect(self._scroll_at_border)
        self._second_click = SecondClick(view.viewport())
        self._second_click.caught.connect(self._double_click_again)
        view.viewport().setMouseTracking(True)
        view.viewport().installEventFilter(self)
        view.installEventFilter(self)
        view.redrawn.connect(self._forget_items)

    @property
    def is_busy(self) -> bool:
        """Return whether a gesture is under way."""
        is_held = self.gesture or self._pressed or QApplication.activePopupWidget()
        return bool(is_held) or self.tools.is_asking

    def begin(self, gesture: Gesture) -> None:
        self.gesture, self._pressed = gesture, None
        self._view.hold_still()
        self._view.viewport().setCursor(gesture.cursor)
        if gesture.scrolls:
            self._scrolling.start()

    def move(self, position: QPoint) -> None:
        self._position = position
        if self.gesture:
            self.gesture.move(position)
            self._view.viewport().update()

    def finish(self, position: QPoint) -> None:
        self.move(position)
        if gesture := self._end():
            gesture.finish(position)
            self._unanswered = gesture if self.tools.is_asking and gesture.lingers else None

    def paint(self, painter: QPainter) -> None:
        if gesture := self.gesture or self._unanswered:
            gesture.paint(painter)

    def drop_question(self) -> None:
        """Stop showing the gesture that has opened a box."""
        self._unanswered = None
        self._view.viewport().update()

    def cancel(self) -> None:
        if gesture := self._end():
            gesture.cancel()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent) and watched is not self._view:
            self._take_mouse(event)
            return True
        if isinstance(event, QContextMenuEvent):
            self._open_menu(event.pos() if event.reason() == QContextMenuEvent.Reason.Mouse else None)
            return True
        if isinstance(event, QKeyEvent) and kind != QEvent.Type.ShortcutOverride and self._view.hasFocus():
            return self._take_key(event)
        if kind == QEvent.Type.Leave:
            self._view.flow_scene.hover(None)
        elif kind == QEvent.Type.FocusOut:
            self._is_space_held = False
        return False

    def _take_mouse(self, event: QMouseEvent) -> None:
        view, kind, position = self._view, event.type(), event.position().toPoint()
        is_left, extends = event.button() == Qt.MouseButton.LeftButton, bool(event.modifiers() & _EXTENDING)
        if kind == QEvent.Type.MouseMove:
            self._follow(position)
        elif kind == QEvent.Type.MouseButtonRelease:
            self._follow(position)
            if self.gesture:
                self.finish(position)
            elif self._pressed and is_left:
                (hit, _, extends), self._pressed = self._pressed, None
                self._clicked = hit
                self._second_click.expect(event)
                if hit.is_ghost:
                    view.ghost_chosen.emit(hit, event.globalPosition().toPoint())
                else:
                    self.tools.click(hit, extends)
        elif self.gesture:
            self.cancel()
        elif event.button() == Qt.MouseButton.MiddleButton or (is_left and self._is_space_held):
            self.begin(Pan(view, position))
        elif is_left and view.get_ready(needs_selection=extends):
            view.hold_still()
            if kind == QEvent.Type.MouseButtonDblClick and not extends:
                self.tools.double_click(self._clicked or view.hit(position), position)
            else:
                view.setFocus()
                self._pressed = view.hit(position), position, extends

    def _double_click_again(self) -> None:
        if self._clicked:
            self.tools.double_click(self._clicked, self._position)

    def _follow(self, position: QPoint) -> None:
        view = self._view
        if self._pressed and (position - self._pressed[1]).manhattanLength() >= QApplication.startDragDistance():
            self.begin(self.tools.drag(*self._pressed))
        self.move(position)
        if not (self.gesture or self._pressed):
            hit = view.hit(position)
            view.flow_scene.hover(hit)
            is_control = hit.is_handle or hit.is_toggle or hit.port or hit.edge
            view.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_control else Qt.CursorShape.ArrowCursor)

    def _take_key(self, event: QKeyEvent) -> bool:
        is_press = event.type() == QEvent.Type.KeyPress
        if event.key() == Qt.Key.Key_Space:
            self._is_space_held = is_press or event.isAutoRepeat()
            return True
        if not is_press:
            return False
        if self.gesture:
            if event.key() == Qt.Key.Key_Escape:
                self.cancel()
            return True
        if event.key() in _MODIFIERS or not self._view.get_ready(needs_selection=True):
            return False
        if (focused := QApplication.focusWidget()) and focused is not self._view:
            return QApplication.sendEvent(focused, event)  # The last edit has only now led to a blank in the form.
        keys = QKeySequence(event.keyCombination()).toString().replace("Num+", "")
        keys = _ALIASES.get(keys, keys)
        for command in filter(None, (*self.tools.commands(None), *self.tools.keys())):
            if command.keys and QKeySequence(command.keys).toString() == keys and command.is_possible():
                self._view.hold_still()
                command.callback()
                return True
        return False

    def _open_menu(self, position: QPoint | None) -> None:
        view = self._view
        if self.gesture or not view.get_ready(needs_selection=position is None):
            return
        view.hold_still()
        if position is None:
            nodes = view.selected_nodes
            on_screen = view.corner_of(nodes[-1]) if nodes else view.on_screen(view.visible_area.center())
        else:
            hit, on_screen = view.hit(position), view.viewport().mapToGlobal(position)
            if hit.is_ghost:
                view.ghost_chosen.emit(hit, on_screen)
                return
            if not (hit.node and hit.node.element in view.selected_nodes):
                Tools.click(self.tools, hit._replace(is_toggle=False), extends=False)
        menu = QMenu(view.window())
        for command in self.tools.commands(position):
            if command is None:
                menu.addSeparator()
                continue
            action = menu.addAction(f"{command.name}\t{_shown(command)}", command.callback)
            action.setIcon(icons.icon(command.glyph, command.colour) if command.glyph else icons.NONE)
            action.setEnabled(bool(command.is_possible()))
            action.setCheckable(command.is_on is not None)
            action.setChecked(bool(command.is_on and command.is_on()))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(on_screen)

    def _scroll_at_border(self) -> None:
        inner = self._view.viewport().rect().adjusted(_BORDER, _BORDER, -_BORDER, -_BORDER)
        x, y = self._position.x(), self._position.y()
        way = QPoint((x > inner.right()) - (x < inner.left()), (y > inner.bottom()) - (y < inner.top()))
        if not way.isNull():
            self._view.scroll_by(way * _SCROLL_PIXELS)
            self.move(self._position)

    def _end(self) -> Gesture | None:
        gesture, self.gesture, self._pressed = self.gesture, None, None
        self._scrolling.stop()
        self._view.viewport().unsetCursor()
        self._view.viewport().update()
        return gesture

    def _forget_items(self) -> None:
        """Drop what points into the last drawing, which an undo in the middle of a drag has just replaced."""
        self._clicked = None
        if not isinstance(self.gesture, Pan):
            self.cancel()


def _shown(command: Command) -> str:
    return QKeySequence(command.keys).toString(QKeySequence.SequenceFormat.NativeText)
