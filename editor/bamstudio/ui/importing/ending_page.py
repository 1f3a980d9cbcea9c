"""This module holds the log wizard's Ending page."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from bamstudio.errors import counted
from bamstudio.importing.logs import advice
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import activity_name
from bamstudio.ui.importing.page import MAX_ACTIVITIES, TickList, WizardPage
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.validation.problems import Severity

_MAX_DAYS = 36_500


class EndingPage(WizardPage):
    """The ending page asks which activities end a case, and shows what that would do to the log's cases."""

    step = "Ending"
    question = "Which activities end a case?"
    explanation = "Any activity can open a case. Once a case is closed, a further event starts a new one."

    def __init__(self) -> None:
        super().__init__()
        self.ends = TickList("End activities", ["Activity", "Events", "Last in a case", "Earlier in a case"])
        self.days = QSpinBox(maximum=_MAX_DAYS)
        self.days.setAccessibleName("Days kept open")
        self.advice = Banner()
        keeping = widgets.row(
            widgets.label("After its end, keep a case open for"),
            self.days,
            widgets.label("in case it is reopened."),
            None,
        )
        self.setLayout(widgets.column(self.ends, keeping, self.advice, spacing=10))
        self.ends.setColumnWidth(0, 480)
        for column in range(1, 4):
            self.ends.setColumnWidth(column, 130)
        self.ends.ticked.connect(self._choose_ends)
        self.days.valueChanged.connect(self._advise)

    def enter(self, project: NewProject) -> None:
        self._project, survey = project, project.survey
        counts = survey.activities, survey.last_activities, survey.earlier_activities
        ordered = sorted(
            filter(None, survey.activities), key=lambda activity: (-survey.last_activities[activity], activity)
        )[:MAX_ACTIVITIES]
        self.ends.set_rows(
            {
                activity: [activity_name(activity), *(f"{count[activity]:,}" for count in counts)]
                for activity in ordered
            },
            project.plan.ends,
        )
        with QSignalBlocker(self.days):
            self.days.setValue(project.plan.days_open)
        self._advise()

    def _choose_ends(self) -> None:
        self._project.plan.ends = self.ends.chosen
        self._advise()

    def _advise(self) -> None:
        plan, survey = self._project.plan, self._project.survey
        plan.days_open = self.days.value()
        self.days.setSuffix(" day" if plan.days_open == 1 else " days")
        ending = survey.ending(plan.ends, plan.days_open)
        fix = {
            f"Keep them open for {counted(ending.days_needed, 'day')}": lambda: self.days.setValue(ending.days_needed)
        }
        text = "\n".join(advice.ending_advice(survey, plan.ends, plan.days_open, ending))
        self.advice.show_message(
            text, Severity.WARNING if ending.split_off else Severity.NOTICE, fix if ending.split_off else {}
        )
        self.days.setEnabled(bool(plan.ends))
