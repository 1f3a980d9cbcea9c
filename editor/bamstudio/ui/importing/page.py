"""This module holds the base class and the widgets that the log wizard's pages share."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import START, activity_name
from bamstudio.ui.kit.picker import Picker

MAX_ACTIVITIES = 500


class WizardPage(QWidget):
    """A wizard page is one step of the log wizard, with a title, a question and an explanation."""

    changed = Signal()
    step = ""
    question = ""
    explanation = ""
    error = ""
    """This message says why the user cannot go on yet. It is empty when the page is complete."""

    def enter(self, project: NewProject) -> None:
        """Prepare the page as the user arrives at it. The project is a new object whenever the columns have changed."""


class TickList(QTreeWidget):
    """A tick list is a table with a checkbox on each row."""

    ticked = Signal()

    def __init__(self, name: str, titles: list[str]) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAccessibleName(name)
        self.setHeaderLabels(titles)
        self.setColumnWidth(0, 260)
        self.itemChanged.connect(self.ticked)

    @property
    def chosen(self) -> list[str]:
        items = filter(None, map(self.topLevelItem, range(self.topLevelItemCount())))
        return [item.data(0, Qt.ItemDataRole.UserRole) for item in items if item.checkState(0) is Qt.CheckState.Checked]

    def set_rows(self, rows: dict[str, list[str]], chosen: Iterable[str]) -> None:
        """Replace the rows, which are given as cell texts by key, and tick those whose keys are chosen."""
        with QSignalBlocker(self):
            self.clear()
            for key, cells in rows.items():
                item = QTreeWidgetItem(self, cells)
                item.setData(0, Qt.ItemDataRole.UserRole, key)
                item.setCheckState(0, Qt.CheckState.Checked if key in chosen else Qt.CheckState.Unchecked)


def activity_picker(name: str, project: NewProject, chosen: str, includes_start: bool) -> Picker:
    picker = Picker(name, characters=16)
    fill_activity_picker(picker, project, chosen, includes_start)
    return picker


def fill_activity_picker(picker: Picker, project: NewProject, chosen: str, includes_start: bool) -> None:
    """Fill a picker with the log's most common activities, after the start of a case if that is included."""
    common = [activity for activity, _ in project.survey.activities.most_common(MAX_ACTIVITIES) if activity]
    picker.offer(
        {activity: activity_name(activity) for activity in [*[START] * includes_start, *sorted(common)]}, chosen
    )


def short_field(name: str, text: str, width: int) -> QLineEdit:
    field = QLineEdit(text)
    field.setAccessibleName(name)
    field.setFixedWidth(width)
    return field
