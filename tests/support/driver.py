"""The driver works the real window with keys and clicks, as a user does."""

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHelpEvent, QKeySequence, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QMenu, QToolTip, QTreeWidgetItemIterator

from bamstudio.document.text import Span

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window
        self.session = window.session
        self.mode = window.modes.model

    @property
    def text(self):
        return self.session.model.folder.document(self.session.model.path).text

    @property
    def form(self):
        return self.mode.shown_form.form

    @property
    def problems(self):
        self.settle()
        return [problem.code for problem in self.mode.below.problems.table.rows]

    def open(self, path):
        self.window.files.open(path)
        self.settle()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def settle(self):
        QApplication.processEvents()
        self.wait(lambda: not self.window.logs.is_reading)
        self.wait(lambda: not (self.session.current and self.session.model.is_stale))
        self.wait(lambda: self.window.simulation.is_idle or self.window.simulation.is_playing)

    def press(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(self._focused(), QKeySequence(sequence))
            QApplication.processEvents()

    def type(self, text):
        for character in text:
            QTest.sendKeyEvent(QTest.KeyAction.Click, self._focused(), Qt.Key.Key_unknown, character, Qt.NoModifier)

    def click(self, widget):
        assert widget.isVisible()
        assert widget.isEnabled()
        target = widget.viewport() if hasattr(widget, "viewport") else widget
        centre = target.rect().center()
        QTest.mouseClick(target, LEFT, pos=QPoint(6, centre.y()) if widget.inherits("QCheckBox") else centre)
        QApplication.processEvents()

    def click_button(self, name, within=None, position=0):
        QApplication.processEvents()
        buttons = (within or self.window).findChildren(QAbstractButton)
        named = [each for each in buttons if name in (each.text(), each.accessibleName()) and each.isVisible()]
        self.click(named[position])

    def click_row(self, view, row, column=0):
        index = view.model().index(row, column)
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())
        QApplication.processEvents()

    def click_text(self, view, start):
        """Click the first line of a list or tree that begins so."""
        index = view.model().match(
            view.model().index(0, 0), Qt.DisplayRole, start, 1, Qt.MatchStartsWith | Qt.MatchRecursive
        )[0]
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())
        self.settle()

    def click_tab(self, tabs, title):
        position = next(at for at in range(tabs.count()) if tabs.tabText(at).startswith(title))
        QTest.mouseClick(tabs.tabBar(), LEFT, pos=tabs.tabBar().tabRect(position).center())
        QApplication.processEvents()

    def item(self, name, position=0):
        items = (each.value() for each in QTreeWidgetItemIterator(self.mode.navigator))
        return [item for item in items if item.text(0) == name][position]

    def go_to(self, name, position=0):
        tree, item = self.mode.navigator, self.item(name, position)
        tree.scrollToItem(item)
        QTest.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(item).center())
        QApplication.processEvents()

    def editor(self, label, position=0):
        return [editor for slot, editor in self.form.editors.items() if slot.label == label][position]

    def enter(self, label, position=0):
        """Put the cursor at the end of a field."""
        control = self.editor(label, position).control
        self.mode.shown_form.ensureWidgetVisible(control)
        self.click(control)
        self.press("Ctrl+End", "End")

    def set(self, label, text, position=0):
        self.fill(self.editor(label, position).control, text)

    def select(self, label, wording, position=0):
        self.pick(self.editor(label, position).control, wording)

    def fill(self, control, text):
        self.click(control)
        self._leave_completions(control)
        self.press("Ctrl+A", "Backspace")
        self.type(text)

    def pick(self, picker, wording):
        window = picker.window()
        self.click(picker)
        self._await_focus(picker.view().window())
        position = picker.findText(wording)
        assert position >= 0, [picker.itemText(at) for at in range(picker.count())]
        self.press("Home", *["Down"] * position)
        # Sent to the focused window, the key would close the list and then press a dialog's default button too.
        QTest.keyClick(picker.view(), Qt.Key.Key_Return)
        QApplication.processEvents()
        self._await_focus(window)

    def menu(self, title, name):
        self.choose(self._open_menu(title), name)

    def submenu(self, title, group, name):
        """Choose from a submenu, opened by key: after a simulated click, Qt would leave both menus open."""
        outer = self._open_menu(title)
        entry = _action(outer, group)
        outer.setActiveAction(entry)
        QTest.keyClick(outer, Qt.Key.Key_Right)
        self.choose(entry.menu(), name)
        assert QApplication.activePopupWidget() is None

    def choose(self, menu, name):
        action = _action(menu, name)
        assert menu.isVisible()
        assert action.isEnabled()
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        QApplication.processEvents()

    def add_row(self, group, name):
        button = next(
            each for each in self.form.findChildren(QAbstractButton) if each.accessibleName() == f"Add to {group}"
        )
        QTimer.singleShot(0, lambda: self.choose(button.menu(), name))
        self.click(button)

    def complete(self, typed, suggestion):
        """Type the start of a name in an expression, and take a suggestion."""
        self.settle()
        self.type(typed)
        self.press("Ctrl+Space")
        editor = next(each for each in self.form.editors.values() if each.hasFocus())
        self.press(*["Down"] * editor.assist.texts.index(suggestion), "Return")

    def with_dialog(self, opening, *answering):
        """Call `opening`, and pass each dialog that it opens to the next function of `answering`."""
        waiting, failures = list(answering), []

        def answer():
            if not (dialog := QApplication.activeModalWidget()):
                return
            timer.stop()
            try:
                self.activate(dialog)
                waiting.pop(0)(dialog)
            except Exception as failure:
                failures.append(failure)
            finally:
                if dialog.isVisible():
                    dialog.reject()
            if waiting:
                timer.start()

        timer = QTimer(interval=20)
        timer.timeout.connect(answer)
        timer.start()
        opening()
        self.wait(lambda: not self.window.logs.is_reading)  # A dropped log is first tried on the open project.
        timer.stop()
        if failures:
            raise failures[0]
        assert not waiting, "no dialog opened"
        self.activate(self.window)

    def activate(self, window):
        """Ask for the focus until it comes. Without a window manager, a single request can get lost."""
        self.wait(lambda: window.isActiveWindow() or window.activateWindow())

    def naming(self, *paths):
        """Return a function that answers a file dialog with these paths."""
        text = " ".join(f'"{path}"' for path in paths) if paths[1:] else str(paths[0])

        def name_it(dialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(text)
            self.press("Return")

        return name_it

    def with_file(self, opening, path):
        self.with_dialog(opening, self.naming(path))

    def drop(self, widget, *paths):
        """Drop files on a widget, as a file manager does when it proposes to move them."""
        data, at = QMimeData(), QPointF(widget.mapTo(self.window, widget.rect().center()))
        data.setUrls([QUrl.fromLocalFile(each) for each in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(at, Qt.CopyAction | Qt.MoveAction, data, LEFT, Qt.ShiftModifier)
            QApplication.sendEvent(self.window.windowHandle(), event)
            assert (event.isAccepted(), event.dropAction()) == (True, Qt.CopyAction)
        QApplication.processEvents()

    def node(self, id):
        """Scroll to a node of the flow, and return its position in the view."""
        view = self.mode.flow.view
        node = next(node for element, node in view.drawn.nodes.items() if element.id == id)
        view.reveal(node.area)
        return view.mapFromScene(node.area.center())

    def hover(self, id):
        """Return the tooltip of a node, as the user reads it."""
        position = self.node(id)
        QApplication.sendEvent(self.mode.flow.view.viewport(), QHelpEvent(QEvent.Type.ToolTip, position, position))
        shown = QTextDocument()
        shown.setHtml(QToolTip.text())
        QToolTip.hideText()
        return shown.toPlainText()

    def choose_offer(self, name):
        self.choose(next(each for each in self.window.findChildren(QMenu) if each.isVisible()), name)

    def place_cursor(self, after):
        """Put the cursor in the XML tab, just after the first occurrence of a text."""
        self.press("Alt+2")
        offset = self.mode.source.text.index(after) + len(after)
        self.mode.source.go_to(Span(offset, offset))

    def send(self, type, **data):
        form = self.window.modes.simulate.send
        self.pick(form.type, type)
        for name, value in data.items():
            self.fill(form.inputs[name], str(value))
        self.click(form.button)
        self.settle()

    def _open_menu(self, title):
        bar, menu = self.window.menuBar(), self.window.commands.menus[title]
        QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(menu.menuAction()).center())
        return menu

    def _leave_completions(self, control):
        """Close another field's list of completions, which would get the keys. A real click would have closed it."""
        popup = QApplication.activePopupWidget()
        if popup and popup.focusProxy() not in (None, control):
            popup.close()
            self._await_focus(control.window())
            self.click(control)

    def _await_focus(self, window):
        """Wait until a window has the focus. The X server reports that late, and keys sent earlier would go astray."""
        self.wait(lambda: QApplication.focusWindow() is window.windowHandle())

    def _focused(self):
        return QApplication.focusWindow() or self.window.windowHandle()


def _action(menu, name):
    return next(each for each in menu.actions() if each.text().replace("&", "").rstrip("…") == name)
