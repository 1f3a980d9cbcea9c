"""This driver works the canvas through the window, so that an event reaches whatever lies under the pointer."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.driver import LEFT

_STEPS = 4


class CanvasDriver:
    """It counts as one gesture each click, drag, shortcut and typed string. Its points are those of the window."""

    def __init__(self, user):
        self.user, self.tab, self.gestures = user, user.mode.flow, 0

    @property
    def view(self):
        return self.tab.view

    @property
    def scene(self):
        return self.view.flow_scene

    @property
    def shown(self):
        return {element.id for element in self.scene.nodes}

    @property
    def selected(self):
        return {element.id for element, node in self.scene.nodes.items() if node.is_chosen}

    @property
    def links(self):
        return {(edge.link.source.id, edge.link.target.id): edge.link.label for edge in self.scene.edges}

    @property
    def offers(self):
        return [entry.text for entry in self.tab.tools.search_box.shown]

    @property
    def areas(self):
        return {element.id: node.area for element, node in self.scene.nodes.items()}

    def item(self, id):
        found = [node for element, node in self.scene.nodes.items() if element.id == id]
        assert found, self.shown
        return found[0]

    def edge(self, source, target):
        return self.scene.edge_between(self.item(source).element, self.item(target).element)

    def at(self, point):
        """Return a point of the scene as one of the window. It must be in sight, since scrolling would be a gesture."""
        position = self.view.mapFromScene(point)
        assert self.view.viewport().rect().contains(position), f"{point} is outside {self.view.visible_area}"
        return self.view.viewport().mapTo(self.user.window, position)

    def node(self, id):
        area = self.item(id).area
        return self.at(QPointF(area.center().x(), area.top() + 14))

    def handle(self, id):
        return self.at(self.item(id).handle_point)

    def port(self, id, name):
        node = self.item(id)
        return self.at(node.port_point(next(port for port in node.ports if port.name == name)))

    def on_edge(self, source, target, part=0.5):
        """Return a point of an edge that no other item covers, as near as can be to this part of its length."""
        edge = self.edge(source, target)
        parts = sorted((step / 50 for step in range(1, 50)), key=lambda other: abs(other - part))
        hits = ((point, self.scene.hit(point)) for point in map(edge.path.pointAtPercent, parts))
        return self.at(next(point for point, hit in hits if hit.edge is edge and not hit.is_label))

    def space(self, right_of=None):
        """Return an empty point in sight, to the right of a node or else near the middle."""
        sight = self.view.visible_area.adjusted(40, 30, -40, -30)
        wanted = self.item(right_of).area.center() + QPointF(300, 0) if right_of else sight.center()
        grid = (
            QPointF(x, y)
            for x in range(int(sight.left()), int(sight.right()), 20)
            for y in range(int(sight.top()), int(sight.bottom()), 20)
        )
        taken = [node.area.adjusted(-110, -34, 110, 34) for node in self.scene.nodes.values()]
        points = sorted(grid, key=lambda point: (point - wanted).manhattanLength())
        free = (point for point in points if not any(area.contains(point) for area in taken))
        return self.at(next(point for point in free if not self.scene.hit(point).edge))

    def centre_of(self, widget):
        assert widget.isVisible()
        return widget.mapTo(self.user.window, widget.rect().center())

    def tool(self, label):
        palette = self.tab.node_palette
        action = next(action for action in palette.actions() if action.text() == label)
        return self.centre_of(palette.widgetForAction(action))

    def click(self, point, modifiers=Qt.NoModifier, button=LEFT):
        QTest.mouseMove(self._window, point)
        QTest.mouseClick(self._window, button, modifiers, point)
        self._done()

    def double_click(self, point):
        QTest.mouseMove(self._window, point)
        QTest.mouseDClick(self._window, LEFT, Qt.NoModifier, point)
        self._done()

    def hold(self, start, end, button=LEFT):
        QTest.mouseMove(self._window, start)
        QTest.mousePress(self._window, button, Qt.NoModifier, start)
        for step in range(1, _STEPS + 1):
            QTest.mouseMove(self._window, start + (end - start) * step / _STEPS)

    def release(self, point, button=LEFT):
        QTest.mouseRelease(self._window, button, Qt.NoModifier, point)
        self._done()

    def drag(self, start, end, button=LEFT):
        self.hold(start, end, button)
        self.release(end, button)

    def drag_by(self, start, across, down):
        self.drag(start, start + QPoint(across, down))

    def press(self, *sequences):
        for sequence in sequences:
            self.user.press(sequence)
            self._done()

    def type(self, text):
        self.user.type(text)
        self._done()

    def search(self, words):
        """Type into the open search box, and take its first entry."""
        self.type(words)
        assert self.offers
        self.press("Return")

    def pick(self, start):
        """Click the entry of the open search box that begins so."""
        rows = self.tab.tools.search_box.list
        found = [row for row, offer in enumerate(self.offers) if offer.startswith(start)]
        assert rows.isVisible()
        assert found, self.offers
        position = rows.visualItemRect(rows.topLevelItem(found[0])).center()
        assert rows.viewport().rect().contains(position), self.offers
        self.click(rows.viewport().mapTo(self.user.window, position))

    def choose(self, start):
        """Click the entry of the open menu that begins so."""
        self.user.wait(QApplication.activePopupWidget)
        menu = QApplication.activePopupWidget()
        found = [action for action in menu.actions() if action.text().startswith(start)]
        assert found, [action.text() for action in menu.actions()]
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(found[0]).center())
        self._done()

    def new_model(self, path):
        def name_it(_dialog):
            self.user.type(str(path))
            self.user.press("Return")

        self.user.with_dialog(lambda: self.user.press("Ctrl+N"), name_it)
        self.gestures += 2
        self._done()

    def pick_in_form(self, label, wording):
        """Open a list of the form by a click, and click one of its entries. Scrolling to it counts too."""
        picker = self.user.editor(label).control
        if picker.visibleRegion().boundingRect() != picker.rect():
            self.tab.form.ensureWidgetVisible(picker)
            self._done()
        self.click(self.centre_of(picker))
        rows, position = picker.view(), picker.findText(wording)
        assert position >= 0, [picker.itemText(at) for at in range(picker.count())]
        point = rows.visualRect(rows.model().index(position, 0)).center()
        QTest.mouseMove(rows.viewport(), point)
        self.user.wait(lambda: QTest.mouseClick(rows.viewport(), LEFT, pos=point) or not rows.isVisible())
        self.user.activate(self.user.window)
        self._done()

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.press("Ctrl+V")

    @property
    def _window(self):
        return self.user.window.windowHandle()

    def _done(self):
        self.gestures += 1
        self.user.settle()
        if self.tab.isVisible():
            self.user.wait(lambda: self.view.is_selection_drawn and not self.view.is_behind)
            self.scene.finish_animation()
        QApplication.processEvents()
