"""This module holds the page that shows what a changed model would do to a service's store."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QScrollArea, QWidget

from bamstudio.errors import ErrorCode
from bamstudio.service.changes.plan import Plan, Question
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.planner import FIXES, Planner

_BOX_WIDTH = 760


class PlanPage(QScrollArea):
    """The plan page shows the plan of a start, the questions that come before it, or why the start would be refused."""

    def __init__(self, planner: Planner, connection: ServiceConnection) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._planner, self._connection = planner, connection
        self.answers: dict[str, Picker] = {}
        """This has a picker for each question, by the old id. Its choices are options of `serve`."""
        planner.changed.connect(self._show)

    def _show(self) -> None:
        planner, plan = self._planner, self._planner.plan
        if planner.launch is None:
            return
        self.answers = {}
        if planner.is_busy:
            title, parts, action = "Planning…", [_text("Reading the store, to see what a start would do to it.")], None
        elif plan is None:
            title, parts, action = "This model cannot start on the store", [_text(planner.refusal)], self._fix()
        elif plan.questions:
            title, parts, action = self._asking(plan)
        else:
            verb = "Restart" if self._connection.process.is_running else "Start"
            title, parts = f"What a {verb.lower()} will do", _sections(plan)
            action = widgets.button(f"{verb} with these changes", planner.accept, "primary")
        buttons = widgets.row(None, widgets.button("Cancel", planner.cancel), *filter(None, [action]), spacing=8)
        box = QFrame()
        box.setProperty("role", "box")
        box.setFixedWidth(_BOX_WIDTH)
        box.setLayout(
            widgets.column(widgets.label(title, "title"), *parts, buttons, spacing=12, margins=(18, 16, 18, 16))
        )
        if old := self.takeWidget():
            widgets.discard(old)
        self.setWidget(
            widgets.panel(widgets.column(widgets.row(None, box, None), None, margins=(16, 32, 16, 16)), "page")
        )

    def _fix(self) -> QWidget | None:
        code = self._planner.refusal_code
        if code is None or code not in FIXES:
            return None
        text, option = FIXES[code]
        return widgets.button(text, partial(self._planner.plan_again, option), "primary")

    def _asking(self, plan: Plan) -> tuple[str, list[QWidget], QWidget]:
        is_about_the_model = self._planner.refusal_code is ErrorCode.STORE_OF_ANOTHER_MODEL
        form, proceed = QFormLayout(), widgets.button("Continue", self._answer, "primary")
        form.setContentsMargins(0, 0, 0, 0)
        proceed.setEnabled(False)
        for question in plan.questions:
            picker = self.answers[question.old] = Picker(question.old)
            picker.offer(_choices(question, can_be_removed=not is_about_the_model))
            picker.currentIndexChanged.connect(lambda _: proceed.setEnabled(all(self._options())))
            context, _, member = question.old.rpartition("/")
            form.addRow(widgets.label(f"{member} of {context}" if context else member), picker)
        if is_about_the_model:
            title = "The store belongs to a model with another id"
            about = "Go on only if this is the same model. Another model needs another file name."
        else:
            title = "Renamed or removed?"
            about = "Some ids are gone from the model, and others are new. A rename keeps what is stored."
        return title, [_text(about), widgets.panel(form)], proceed

    def _options(self) -> list[str]:
        return [picker.currentData() for picker in self.answers.values()]

    def _answer(self) -> None:
        self._planner.plan_again(*self._options())


def _choices(question: Question, can_be_removed: bool) -> dict[str, str]:
    renames = {f"--rename={question.old}={new}": f"was renamed to {new}" for new in question.candidates}
    return {"": "Choose…", **renames, **({f"--remove={question.old}": "was removed"} if can_be_removed else {})}


def _sections(plan: Plan) -> list[QWidget]:
    parts = [_text(plan.summary)]
    for section in plan.sections:
        lines = widgets.column(widgets.label(section.heading, "heading"), *map(_text, section.sentences), spacing=4)
        parts.append(widgets.panel(lines))
    return parts


def _text(text: str) -> QWidget:
    label = widgets.label(text, wraps=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label
