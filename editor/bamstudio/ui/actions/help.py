"""This module carries out the commands of the Help menu."""

from functools import cached_property
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from PySide6.QtWidgets import QMainWindow, QMessageBox

from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.forms.expression_editor import ExpressionEditor
from bamstudio.ui.manual import topics
from bamstudio.ui.manual.pages import CONTENTS
from bamstudio.ui.manual.pane import ManualPane
from bamstudio.ui.manual.reader import Visit
from bamstudio.ui.modes import Modes
from bamstudio.ui.session import Session

NOTICES = Path(str(files("bamstudio_resources") / "THIRD-PARTY-NOTICES.txt"))
"""This is the file of third-party licence notices, which only the desktop bundle has."""


class Help:
    """This class opens the manual at a given topic, or at the one that fits what the user is working on."""

    def __init__(self, window: QMainWindow, session: Session, modes: Modes, commands: Commands) -> None:
        self._window, self._session, self._modes, self._commands = window, session, modes, commands

    @cached_property
    def pane(self) -> ManualPane:
        pane = ManualPane(self._window)
        self._modes.model.below.problems.chosen.connect(self._follow_problem)
        return pane

    def show(self, topic: str) -> None:
        self.pane.open(topic)

    def show_contents(self) -> None:
        self.show(CONTENTS)
        self.pane.begin_search()

    def show_problem(self, code: str) -> None:
        self.show(topics.of_problem(code))

    def explain(self) -> None:
        """Show help on what the user is working on, without moving the focus.

        A repeat shows the next relevant topic.
        """
        relevant = self._relevant_topics()
        position = relevant.index(self.pane.topic) + 1 if self.pane.topic in relevant else 0
        self.show(relevant[position % len(relevant)])

    def show_notices(self) -> None:
        self.pane.visit(Visit(str(NOTICES)))

    def show_about(self) -> None:
        text = f"BAM Studio {version('bamstudio')}\n\nBuilds, tests and runs monitor models. MIT licence."
        QMessageBox.about(self._window, "About BAM Studio", text)

    def _follow_problem(self, code: str) -> None:
        if self.pane.topic.startswith(topics.PROBLEM_CODES):
            self.show_problem(code)

    def _relevant_topics(self) -> list[str]:
        if self._session.current is None:
            return [CONTENTS]
        if self._modes.simulate and self._modes.simulate.lanes.view.hasFocus():
            return [topics.TIMELINE, topics.OF_MODE["Simulate"]]
        if self._modes.current is not self._modes.model:
            return [topic for name, topic in topics.OF_MODE.items() if self._commands[name].isChecked()]
        problems = [topics.of_problem(problem.code) for problem in self._modes.model.current_problems()]
        return list(dict.fromkeys([*problems, *self._topics_of_view(), topics.OF_MODE["Model"]]))

    def _topics_of_view(self) -> list[str]:
        mode, session = self._modes.model, self._session
        if mode.below.problems.hasFocus():
            return [topics.PROBLEMS]
        if mode.tabs.currentWidget() is mode.flow:
            return [topics.FLOW]
        if topic := topics.of_file(session.place.file):
            return [topic]
        of_form = [topics.OF_KIND[session.element.owner.kind]] if session.element else []
        return [*of_form, topics.EXPRESSIONS] if isinstance(mode.form.focused, ExpressionEditor) else of_form
