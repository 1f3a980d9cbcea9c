"""This module holds the banner that offers to tell activities apart."""

from functools import partial

from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.activities import likely_activity_fields, name_activities
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.explore.columns import context_named
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.kit.banner import Banner
from bamstudio.validation.problems import Severity

_MAX_CHOICES = 3


class ActivityHint(Banner):
    """This banner shows while all steps of a case have one name, although a field of their event seems to differ."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._explorer = explorer
        self._offered: list[str] = []
        explorer.simulation.changed.connect(self._show)
        explorer.filter_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        context, project = self._explorer.context, self._explorer.project
        found = likely_activity_fields(context, project)[:_MAX_CHOICES] if context and project else []
        if (paths := [field.path for field in found]) == self._offered:
            return
        self._offered, perform = paths, self._explorer.session.perform
        text = f"Every step is called “{found[0].element.name}”, after its inbound event." if found else ""
        choices = {
            f"Take the activity from {field.name}": partial(perform, partial(self._plan, field.path)) for field in found
        }
        self.show_message(text, Severity.NOTICE, choices)

    def _plan(self, path: str, snapshot: ProjectSnapshot) -> Edit:
        if project := snapshot.project:
            context = context_named(project.model, self._explorer.filter.context)
            for field in likely_activity_fields(context, project):
                if field.path == path:
                    return name_activities(context, field, project)
        raise InputError("The model has changed since it last ran. Set the activity in the form of the context.")
