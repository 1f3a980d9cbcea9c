"""This module holds the log wizard's Measures page."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import START, activity_name
from bamstudio.ui.importing.page import MAX_ACTIVITIES, TickList, WizardPage, activity_picker
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker


class MeasuresPage(WizardPage):
    """The measures page asks which durations, counts and column values to measure in each case."""

    step = "Measures"
    question = "What should be measured?"
    explanation = "Cases and their events are always counted. All of this can be changed in the model later."

    def __init__(self) -> None:
        super().__init__()
        self.duration = QCheckBox("The duration of a case")
        self.counted = TickList("Counts", ["How often it occurs in a case", "Events"])
        self.kept = TickList("Last values", ["The last value of a column", "Used for"])
        self.worked = TickList("Working times", ["The time from start to completion", "Starts"])
        self.intervals: list[tuple[Picker, Picker]] = []
        self._interval_rows = widgets.column()
        adding = widgets.link("Add a time between two activities", icons.icon("plus"), self._add_interval)
        self.setLayout(
            widgets.column(
                self.duration,
                widgets.row(widgets.column(self.counted, self.worked, spacing=12), self.kept, spacing=12),
                self._interval_rows,
                widgets.row(adding, None),
                spacing=10,
            )
        )
        for signal in (self.duration.clicked, self.counted.ticked, self.worked.ticked, self.kept.ticked):
            signal.connect(self._choose)

    def enter(self, project: NewProject) -> None:
        self._project, plan, survey = project, project.plan, project.survey
        self.duration.setChecked(plan.has_duration)
        common = survey.activities.most_common(MAX_ACTIVITIES)
        self.counted.set_rows(
            {activity: [activity_name(activity), f"{count:,}"] for activity, count in common if activity}, plan.counted
        )
        started = (
            pair for pair in survey.starts.most_common(MAX_ACTIVITIES) if pair[1] and pair[0] in survey.activities
        )
        self.worked.set_rows(
            {name: [activity_name(name), f"{count:,}"] for name, count in started if name}, plan.worked
        )
        self.worked.setVisible(bool(self.worked.topLevelItemCount()))
        uses = dict.fromkeys(survey.labels, "grouping") | dict.fromkeys(survey.numbers, "sums and means")
        others = project.sample.others(project.roles, project.options)
        self.kept.set_rows({column: [column, uses.get(column, "tables")] for column in others}, plan.kept_columns)
        self.kept.setVisible(bool(self.kept.topLevelItemCount()))
        self._show_intervals()

    def _show_intervals(self) -> None:
        widgets.clear(self._interval_rows)
        project = self._project
        self.intervals = [
            (activity_picker("From", project, first, True), activity_picker("To", project, second, False))
            for first, second in project.plan.intervals
        ]
        for position, (first, second) in enumerate(self.intervals):
            removing = widgets.icon_button("close", "Remove", partial(self._remove_interval, position))
            line = widgets.row(
                widgets.label("The time from"), first, widgets.label("to the next"), second, removing, None
            )
            self._interval_rows.addWidget(widgets.panel(line))
            first.activated.connect(self._choose)
            second.activated.connect(self._choose)
        self._choose()

    def _add_interval(self) -> None:
        self._project.plan.intervals.append((START, self._project.survey.likely_answer))
        self._show_intervals()

    def _remove_interval(self, position: int) -> None:
        del self._project.plan.intervals[position]
        self._show_intervals()

    def _choose(self) -> None:
        plan = self._project.plan
        plan.has_duration, plan.counted, plan.kept_columns = (
            self.duration.isChecked(),
            self.counted.chosen,
            self.kept.chosen,
        )
        plan.worked = self.worked.chosen
        plan.intervals = [(first.currentData(), second.currentData()) for first, second in self.intervals]
        has_equal_ends = any(first == second for first, second in plan.intervals)
        self.error = "Choose two different activities." if has_equal_ends else ""
        self.changed.emit()
