"""The commands of the Help menu."""

from functools import cached_property
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

from bamstudio.ui.forms.expression_editor import ExpressionEditor
from bamstudio.ui.manual import topics
from bamstudio.ui.manual.pages import CONTENTS
from bamstudio.ui.manual.pane import ManualPane
from bamstudio.ui.manual.reader import Visit

if TYPE_CHECKING:
    from bamstudio.ui.window import MainWindow

NOTICES = Path(str(files("bamstudio_resources") / "THIRD-PARTY-NOTICES.txt"))
"""Only a bundle has it."""


class Help:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    @cached_property
    def pane(self) -> ManualPane:
        pane = ManualPane(self._window)
        self._window.model_mode.below.problems.chosen.connect(self._follow_problem)
        return pane

    def show(self, topic: str) -> None:
        self.pane.open(topic)

    def show_contents(self) -> None:
        self.show(CONTENTS)
        self.pane.begin_search()

    def show_problem(self, code: str) -> None:
        self.show(topics.of_problem(code))

    def explain(self) -> None:
        """What is at hand, while the focus stays there. Asked again, it goes on to the next thing at hand."""
        at_hand = self._topics_at_hand()
        position = at_hand.index(self.pane.topic) + 1 if self.pane.topic in at_hand else 0
        self.show(at_hand[position % len(at_hand)])

    def show_notices(self) -> None:
        self.pane.visit(Visit(str(NOTICES)))

    def show_about(self) -> None:
        text = f"BAM Studio {version('bamstudio')}\n\nBuilds, tests and runs monitor models. MIT licence."
        QMessageBox.about(self._window, "About BAM Studio", text)

    def _follow_problem(self, code: str) -> None:
        if self.pane.topic.startswith(topics.PROBLEM_CODES):
            self.show_problem(code)

    def _topics_at_hand(self) -> list[str]:
        window = self._window
        if window.session.current is None:
            return [CONTENTS]
        if window.mode is not window.model_mode:
            return [topic for name, topic in topics.OF_MODE.items() if window.commands[name].isChecked()]
        problems = [topics.of_problem(each.code) for each in window.model_mode.problems_at_hand()]
        return list(dict.fromkeys([*problems, *self._topics_of_view(), topics.OF_MODE["Model"]]))

    def _topics_of_view(self) -> list[str]:
        mode, session = self._window.model_mode, self._window.session
        if mode.below.problems.hasFocus():
            return [topics.PROBLEMS]
        if mode.tabs.currentWidget() is mode.flow:
            return [topics.FLOW]
        if topic := topics.of_file(session.place.file):
            return [topic]
        of_form = [topics.OF_KIND[session.element.owner.kind]] if session.element else []
        return [*of_form, topics.EXPRESSIONS] if isinstance(mode.form.focused, ExpressionEditor) else of_form
