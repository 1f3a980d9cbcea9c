"""This module shows the model's parameters at the foot of the dashboard."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from bamstudio.analysis.working_time import calendar_of_parameter
from bamstudio.editing.edit import Place
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.temporal import zoned
from bamstudio.model import fields, kinds, written_values
from bamstudio.project.loading import Project
from bamstudio.sentences.durations import exact_duration
from bamstudio.ui.kit import icons, widgets

_MAX_LINKS = 3


class ParameterLinks(QWidget):
    """This row shows the first few limits and other parameters behind the figures, each as a link to its form."""

    def __init__(self, go_to: Callable[[Place], None]) -> None:
        super().__init__()
        self._go_to = go_to
        self._project: Project | None = None
        self._links = widgets.row(spacing=12)
        self.setLayout(widgets.row(self._links, None))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_project(self, project: Project | None) -> None:
        if project is self._project:
            return
        self._project = project
        widgets.clear(self._links)
        if project is None:
            return
        for parameter in project.model.root.of_kind(kinds.PARAMETER)[:_MAX_LINKS]:
            assert parameter.value_type
            value = written_values.typed(parameter, fields.PARAMETER_VALUE, parameter.value_type)
            change = partial(self._go_to, Place.of(parameter, fields.PARAMETER_VALUE))
            shown = localized(zoned(value), parameter.model_zone) if type(value) is datetime else value
            calendar = calendar_of_parameter(parameter, project.analysis) if type(value) is timedelta else None
            worded = exact_duration(value, calendar) if calendar else readable(shown)
            text = f"{parameter.id.replace('_', ' ')}: {worded}"
            self._links.addWidget(widgets.link(text, icons.icon("pencil-outline"), change))
