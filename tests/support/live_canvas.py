"""This driver runs a model from the canvas, and reads what the run shows there."""

from PySide6.QtWidgets import QApplication

from tests.support.canvas_driver import CanvasDriver


class LiveCanvas(CanvasDriver):
    @classmethod
    def opened(cls, user, model):
        """Return the canvas with the whole model in sight, also while a form stands beside it."""
        user.open(model)
        live = cls(user)
        live.press("Ctrl+1", "Alt+3")
        live.tab.open_form()
        user.settle()
        live.view.fit_all()
        live.view.hold_still()
        return live

    @property
    def bar(self):
        return self.user.window.modes.run_bar

    @property
    def news(self):
        return self.bar.news.label.text()

    @property
    def lit(self):
        return {element.id for element, node in self.scene.nodes.items() if node.mark.is_lit}

    @property
    def lit_links(self):
        return {(edge.link.source.id, edge.link.target.id) for edge in self.scene.edges if edge.mark.is_lit}

    @property
    def answer(self):
        self.settle()
        return [line.text for line in self.user.window.modes.live.why.answer.remarks]

    def notes(self, *ids):
        return [self.item(id).mark.note for id in ids]

    def badges(self, id):
        return [badge.icon for badge in self.item(id).mark.badges]

    def count(self, source, target):
        return self.edge(source, target).mark.count

    def settle(self):
        self._done()

    def send(self, id, typed="", **others):
        """Send an event from its node, with `typed` in the field that has the cursor. Return what was filled in."""
        self.click(self.node(id))
        self.press("S")
        inputs = self.user.window.modes.live.sending.form.inputs
        offered = {label: line.text() for label, line in inputs.items()}
        self.user.type(typed)
        for label, text in others.items():
            self.user.fill(inputs[label], text)
        self.press("Return")
        return offered

    def why(self, id):
        if self.user.window.modes.live.why.isVisible():
            self.user.click_button("Close (Esc)", self.user.window.modes.live.why)
        self.click(self.node(id))
        self.press("W")
        return self.answer

    def choose_instance(self, search, *keys):
        self.user.click(self.bar.picker)
        self.user.type(search or "")
        self.press(*keys, "Return")
        self.user.wait(lambda: QApplication.activePopupWidget() is None)
        self.settle()

    def set_speed(self, name):
        self.user.click(self.bar.speed)
        self.choose(name)
