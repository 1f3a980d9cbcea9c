"""What the wizard's pages share."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import START, activity_name
from bamstudio.ui.kit.picker import Picker

MOST_ACTIVITIES = 500


class WizardPage(QWidget):
    changed = Signal()
    step = ""
    question = ""
    explanation = ""
    obstacle = ""
    """Why the user cannot go on yet."""

    def enter(self, project: NewProject) -> None:
        """The project is a new one whenever the columns have changed."""


class TickList(QTreeWidget):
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
        return [each.data(0, Qt.ItemDataRole.UserRole) for each in items if each.checkState(0) is Qt.CheckState.Checked]

    def offer(self, rows: dict[str, list[str]], chosen: Iterable[str]) -> None:
        with QSignalBlocker(self):
            self.clear()
            for key, cells in rows.items():
                item = QTreeWidgetItem(self, cells)
                item.setData(0, Qt.ItemDataRole.UserRole, key)
                item.setCheckState(0, Qt.CheckState.Checked if key in chosen else Qt.CheckState.Unchecked)


def activity_picker(name: str, project: NewProject, chosen: str, offers_start: bool) -> Picker:
    picker = Picker(name, characters=16)
    offer_activities(picker, project, chosen, offers_start)
    return picker


def offer_activities(picker: Picker, project: NewProject, chosen: str, offers_start: bool) -> None:
    common = [each for each, _ in project.survey.activities.most_common(MOST_ACTIVITIES) if each]
    picker.offer({each: activity_name(each) for each in [*[START] * offers_start, *sorted(common)]}, chosen)
