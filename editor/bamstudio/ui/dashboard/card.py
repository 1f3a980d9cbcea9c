"""This module holds the card that shows one gadget on a dashboard."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from bamstudio.dashboard.figures import DiagramContent, DrillDown, Figure, Grid, Series, Tile
from bamstudio.errors import InputError
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import Display
from bamstudio.project.formats.svg_drawing import drawing_of
from bamstudio.project.loading import Project
from bamstudio.ui.dashboard.grid_view import GridView
from bamstudio.ui.dashboard.series_chart import SeriesChart
from bamstudio.ui.dashboard.tile import TileView
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.drawing_view import DrawingView
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.picker import Picker

_View = TypeVar("_View", bound=QWidget)


class GadgetCard(QFrame):
    """A gadget card shows one gadget's title and content, with a button to go back after drilling down."""

    drilled = Signal()
    opened = Signal(object)
    """This is emitted when the user asks for the instances behind a figure, with the gadget that lists them."""

    def __init__(self, gadget: Gadget, tool: QWidget | None) -> None:
        super().__init__()
        self.gadget = gadget
        self.figure: Figure | None = None
        self.view: QWidget | None = None
        self._trail: list[DrillDown] = []
        self._links: dict[str, DrillDown] = {}
        self.title, self.note = ElidedLabel("heading"), ElidedLabel("help")
        self._placeholder = widgets.label("…", "muted", wraps=True)
        self._placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back = widgets.icon_button("arrow-left", "Back up", self._go_back)
        self.instance = Picker("Instance", characters=8)
        self.instance.activated.connect(self._choose_instance)
        self._body = widgets.column(self._placeholder)
        self.staleness = widgets.label("out of date", "warning-text")
        head = widgets.row(self.back, self.title, self.staleness, self.instance, *([tool] if tool else []), spacing=4)
        head.setStretch(1, 1)
        layout = widgets.column(head, self._body, self.note, spacing=2, margins=(12, 6, 8, 8))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setProperty("role", "gadget")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for part in (self.back, self.instance, self.note, self.staleness):
            part.hide()

    @property
    def requested(self) -> Gadget:
        """Return the gadget whose figure the card needs: its own, or the one that the user has drilled down to."""
        return self._trail[-1].gadget if self._trail else self.gadget

    @property
    def as_shown(self) -> Gadget:
        """Return the gadget as it is on screen, with the title of any drill-down, for use in a report."""
        return replace(self.requested, title=self._heading) if self._trail else self.gadget

    def show_figure(self, figure: Figure, project: Project | None) -> None:
        """Show a newly computed figure. The project supplies the drawings of diagrams."""
        old, self.figure = self.figure, figure
        content = figure.content
        if figure == old and not isinstance(content, DiagramContent):  # Its drawing may have changed on disk.
            return
        self.title.setText(self._heading)
        self.title.setToolTip(widgets.tooltip(self._heading))
        self.instance.setVisible(isinstance(content, DiagramContent) and len(content.choices) > 1)
        if isinstance(content, Tile):
            self._view(self._tile).show_tile(content)
        elif isinstance(content, Series):
            self._view(self._chart).show_series(content)
        elif isinstance(content, Grid):
            self._view(self._grid).show_grid(content)
        elif content:
            try:
                self._show_diagram(content, project)
            except InputError as error:
                figure, content = figure._replace(note=error.message), None
        self.note.setText(figure.note)
        self.note.setVisible(bool(content and figure.note))
        self._placeholder.setText(figure.note)
        self._placeholder.setVisible(content is None)
        if self.view:
            self.view.setVisible(content is not None)

    @property
    def _heading(self) -> str:
        labels = [self.figure.title if self.figure else "", *(step.label for step in self._trail[-1:])]
        return ": ".join(filter(None, labels))

    def _view(self, make: Callable[[], _View]) -> _View:
        """Return the content view, making it on first use. A gadget always has the same kind of content."""
        if self.view is None:
            self.view = make()
            self._body.addWidget(self.view)
        return cast(_View, self.view)

    def _tile(self) -> TileView:
        view = TileView(self.gadget.kind.is_gauge, has_instances=not self.gadget.query)
        behind = Gadget("instances", kpi=self.gadget.kpi, cube=self.gadget.cube, rule=self.gadget.rule)
        view.clicked.connect(lambda: self._drill_down(DrillDown("", behind)))
        return view

    def _chart(self) -> SeriesChart:
        view = SeriesChart(self.gadget.kind.has_bars)
        view.picked.connect(self._drill_down)
        return view

    def _grid(self) -> GridView:
        view = GridView(self._heading)
        view.picked.connect(self._drill_down)
        return view

    def _drawing(self) -> DrawingView:
        view = DrawingView()
        view.clicked.connect(lambda name: self._drill_down(self._links[name]._replace(label="")))
        return view

    def _show_diagram(self, diagrams: DiagramContent, project: Project | None) -> None:
        diagram_state, view = diagrams.drawn[0], self._view(self._drawing)
        self._links = diagram_state.links
        if not (visualization := project.visualizations.get(diagram_state.context) if project else None):
            raise InputError("The open model does not have this diagram's drawing.")
        view.show_drawing(drawing_of(visualization), diagram_state.looks)
        view.offer({name: f"Go to {step.label}" for name, step in diagram_state.links.items()})
        if not self.instance.view().isVisible():
            self.instance.offer(
                {str(number): label for number, label in diagrams.choices.items()}, str(diagram_state.instance)
            )

    def _choose_instance(self) -> None:
        chosen = replace(self.requested, instance=int(self.instance.currentData()))
        if self._trail:
            self._trail[-1] = DrillDown("", chosen)
        else:
            self.gadget = chosen
        self.drilled.emit()

    def _drill_down(self, step: DrillDown) -> None:
        if step.gadget.kind.display is Display.PIVOT and not isinstance(self.view, GridView):
            self.opened.emit(step.gadget)
        elif step.gadget.kind.display is Display.INSTANCES:
            title = f"{self.title.text()}, {step.label}" if step.label else self.title.text()
            self.opened.emit(replace(step.gadget, title=f"Instances behind: {title}"))
        else:
            self._set_trail([*self._trail, step])

    def _go_back(self) -> None:
        self._set_trail(self._trail[:-1])

    def _set_trail(self, trail: list[DrillDown]) -> None:
        self._trail, self.figure = trail, None
        self.back.setVisible(bool(trail))
        self.drilled.emit()
