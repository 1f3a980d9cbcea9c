"""This module holds the card that shows one gadget on a dashboard."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from bamstudio.dashboard.figures import DiagramContent, DrillDown, Figure, Grid, Series, Tile
from bamstudio.errors import InputError
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.gadget_kinds import TREND_GRAINS, Display
from bamstudio.project.formats.svg_drawing import drawing_of
from bamstudio.project.loading import Project
from bamstudio.simulator.instance_ref import InstanceRef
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
    picked = Signal(object)
    """A card that explores emits this instead, and also for a group, with a gadget that names the cases."""
    case_picked = Signal(object)

    def __init__(self, gadget: Gadget, tool: QWidget | None, explores: bool) -> None:
        super().__init__()
        self.gadget, self._explores = gadget, explores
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
        self.grain = Picker("Period", characters=7)
        self.grain.activated.connect(self._choose_grain)
        self.covers = widgets.label(role="help", wraps=gadget.is_small)
        self.before = widgets.label(wraps=True)
        """This says what a tile showed before the latest edits of the model."""
        self.before.hide()
        self.cases = widgets.icon_button("format-list-bulleted", "Show its cases", self._show_cases)
        tools = self.staleness, self.instance, self.grain, self.cases, *([tool] if tool else [])
        head = widgets.row(self.back, self.title, *tools, spacing=4)
        head.setStretch(1, 1)
        foot = (widgets.column if gadget.is_small else widgets.row)(self.note, self.covers, spacing=2)
        if not gadget.is_small:
            self.covers.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            foot.setStretch(0, 1)
        layout = widgets.column(head, self._body, foot, self.before, spacing=2, margins=(12, 6, 8, 8))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setProperty("role", "gadget")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for part in (self.back, self.instance, self.grain, self.cases, self.note, self.covers, self.staleness):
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
        self._show_coverage(figure)
        self._show_grain(content.grain if isinstance(content, Series) else "")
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
        self.note.setToolTip(widgets.tooltip(figure.note))
        self.note.setVisible(bool(content and figure.note))
        self._placeholder.setText(figure.note)
        self._placeholder.setVisible(content is None)
        if self.view:
            self.view.setVisible(content is not None)

    @property
    def _heading(self) -> str:
        labels = [self.figure.title if self.figure else "", *(step.label for step in self._trail[-1:])]
        return ": ".join(filter(None, labels))

    def _show_coverage(self, figure: Figure) -> None:
        self.covers.setText(figure.covers)
        self.covers.setVisible(bool(figure.covers))
        widgets.set_role(self.covers, "warning-text" if figure.is_beyond_filter else "help")
        self.cases.setVisible(self._explores and bool(figure.covers and figure.content) and not self.gadget.is_small)

    def _show_grain(self, grain: str) -> None:
        self.grain.setVisible(bool(grain))
        if grain and not self.grain.view().isVisible():
            self.grain.offer({name: f"by {name}" for name in TREND_GRAINS}, grain)

    def _view(self, make: Callable[[], _View]) -> _View:
        """Return the content view, making it on first use. A gadget always has the same kind of content."""
        if self.view is None:
            self.view = make()
            self._body.addWidget(self.view)
        return cast(_View, self.view)

    def _tile(self) -> TileView:
        view = TileView(self.gadget.kind.is_gauge, has_instances=not self.gadget.query)
        view.clicked.connect(self._show_cases)
        return view

    def _chart(self) -> SeriesChart:
        view = SeriesChart(self.gadget.kind.has_bars)
        view.picked.connect(self._drill_down)
        return view

    def _grid(self) -> GridView:
        view = GridView(self._heading, self._explores)
        view.picked.connect(lambda row: self._pick_row(view.grid, row))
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

    def _choose_grain(self) -> None:
        self.gadget = replace(self.gadget, by=self.grain.currentData())
        self.drilled.emit()

    def _show_cases(self) -> None:
        shown = self.requested
        behind = Gadget("instances", shown.kpi, shown.cube, shown.context, rule=shown.rule)
        self._drill_down(DrillDown("", behind))

    def _pick_row(self, grid: Grid, row: int) -> None:
        if self._explores and grid.cases and (case := grid.cases[row]):
            self.case_picked.emit(InstanceRef(*case))
        elif grid.steps:
            self._drill_down(grid.steps[row])

    def _drill_down(self, step: DrillDown) -> None:
        if step.gadget.kind.display is Display.PIVOT and not isinstance(self.view, GridView):
            self.opened.emit(step.gadget)
        elif self._explores and step.gadget.kind.display is not Display.DIAGRAM:
            self.picked.emit(step.gadget)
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
