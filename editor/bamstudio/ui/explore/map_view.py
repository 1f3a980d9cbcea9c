"""This module holds the Map tab of the Explore mode."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from bamstudio.errors import InputError
from bamstudio.explore.process_map import wording
from bamstudio.explore.process_map.conditions import open_at, passing
from bamstudio.explore.process_map.drawing import MapDrawing
from bamstudio.explore.process_map.figures import MAX_ACTIVITIES, Activity, MapQuery, ProcessMap
from bamstudio.explore.process_map.files import save_map
from bamstudio.explore.process_map.hits import Hit
from bamstudio.explore.process_map.paths import MAX_OPTIONAL
from bamstudio.explore.process_map.svg import EstimatedFont
from bamstudio.explore.process_map.wording import Measure
from bamstudio.ui.explore.explorer import NO_CASES, Explorer
from bamstudio.ui.explore.map_canvas import MapCanvas
from bamstudio.ui.explore.map_controls import DetailSlider, MapLegend
from bamstudio.ui.explore.map_menu import add_item_entries, add_pair_entries, pair_name
from bamstudio.ui.explore.map_painting import svg_to_png, typeface
from bamstudio.ui.flow.picture_files import choose_picture_file
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.picker import Picker
from bamstudio.workspace.output_kinds import PROCESS_MAP
from bamstudio.workspace.outputs import check_outputs

_STALE_MILLISECONDS = 400
_ACTIVITIES_HELP = f"How many activities are drawn, up to {MAX_ACTIVITIES}. Those in the fewest cases are hidden first."
_PATHS_HELP = (
    "How many paths are drawn. The rarest are hidden first, but never one that an activity needs to stay connected."
)
_HINT = "Click to filter. Right-click for a rule. Ctrl+click selects two activities."
_COUNTING = "Counting the cases…"


class MapView(QWidget):
    """The Map tab shows the process that the chosen cases went through, in as much detail as the user wants."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._explorer = explorer
        self._map: ProcessMap | None = None
        self._filter = explorer.filter
        """This is the filter under which the map was counted."""
        self.canvas = canvas = MapCanvas()
        self.measure = Picker("What the numbers show", 16)
        self.activities = DetailSlider("Activities", _ACTIVITIES_HELP, MAX_ACTIVITIES)
        self.paths = DetailSlider("Paths", _PATHS_HELP, MAX_OPTIONAL)
        self.hint, self._legend, self._open_cases = ElidedLabel("help"), MapLegend(), widgets.label(role="help")
        self._save = widgets.icon_button("export-variant", "Save as a picture", self.save)
        self._stale_timer = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        self._lay_out()
        self._stale_timer.timeout.connect(partial(self._clear, _COUNTING))
        self.measure.activated.connect(self._draw)
        self.activities.moved.connect(self._ask)
        self.paths.moved.connect(self._draw)
        canvas.chosen.connect(self._filter_by)
        canvas.menu_wanted.connect(self._open_menu)
        canvas.selection_changed.connect(self._show_hint)
        explorer.answered.connect(self._take_answer)
        explorer.session.switched.connect(self._start_afresh)
        self._clear(_COUNTING)

    def _lay_out(self) -> None:
        bar = widgets.row(
            self.measure,
            self.activities,
            self.paths,
            widgets.icon_button("magnify-minus-outline", "Zoom out", partial(self.canvas.zoom_by, -1)),
            widgets.icon_button("magnify-plus-outline", "Zoom in", partial(self.canvas.zoom_by, 1)),
            widgets.icon_button("fit-to-screen-outline", "Fit", self.canvas.fit_all),
            self._save,
            margins=(8, 3, 8, 3),
        )
        bar.insertSpacing(1, 8)
        for slider in (self.activities, self.paths):
            bar.setStretchFactor(slider, 1)
        footer = widgets.row(self._legend, self._open_cases, self.hint, spacing=20, margins=(10, 1, 8, 1))
        footer.setStretchFactor(self.hint, 1)
        self.setLayout(widgets.column(bar, self.canvas, footer, spacing=0))
        self.setFocusProxy(self.canvas)

    @property
    def query(self) -> MapQuery:
        return MapQuery(self.activities.wanted)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        self._explorer.ask(self)

    def save(self) -> None:
        """Ask for a file name, and save the map as it is drawn, with the filter in words."""
        explorer, drawing, conditions = self._explorer, self.canvas.drawing, self._filter.conditions
        if not (drawing and (context := explorer.context)):
            return
        model = explorer.session.model.path
        notes = [f"Filter: {condition.in_words(context)}" for condition in conditions]
        try:
            if path := choose_picture_file(self, "Save the map", model.with_name(f"{model.stem}-map.svg")):
                check_outputs([(path, PROCESS_MAP)], explorer.project)
                portable = MapDrawing(drawing.map, EstimatedFont, drawing.measure, self.paths.wanted)
                save_map(portable, path, svg_to_png, notes)
        except InputError as error:
            explorer.session.refused.emit(str(error))

    def _ask(self) -> None:
        self._explorer.ask(self, self.query)
        self._take_answer()

    def _start_afresh(self) -> None:
        self.activities.wanted = self.paths.wanted = None
        self._clear(_COUNTING)
        if self.isVisible():
            self._ask()

    def _take_answer(self) -> None:
        if not self.isVisible():
            return
        explorer = self._explorer
        exploration, found = explorer.exploration, explorer.answer(self.query)
        if exploration and (error := exploration.filter_error or exploration.errors.get(self.query)):
            self._clear(error)
        elif found is None:
            self._wait()
        elif not found.activities:
            is_empty = exploration and not exploration.total
            self._clear(
                NO_CASES
                if is_empty
                else wording.summary(found, [])
                if found.totals.cases
                else "No case meets the filter."
            )
        else:
            self._stale_timer.stop()
            self._filter = explorer.filter
            if found != self._map:
                self._map = found
                self._draw()

    def _wait(self) -> None:
        """Keep the last map for a moment, so that it does not flicker, but not for long under another filter."""
        if not self._explorer.project:
            self._clear("")
        elif self._map is None:
            self._clear(_COUNTING)
        elif not self._stale_timer.isActive() and (
            self._filter != self._explorer.filter or not self._explorer.exploration
        ):
            self._stale_timer.start()

    def _clear(self, message: str) -> None:
        self._stale_timer.stop()
        self._map = None
        self._offer_measures()
        for slider in (self.activities, self.paths):
            slider.show_state(0, 0, 0, "")
        self._open_cases.clear()
        self._show(None, message)

    def _draw(self) -> None:
        if not (found := self._map):
            return
        self._offer_measures()
        drawing = MapDrawing(found, typeface, Measure[self.measure.currentData()], self.paths.wanted)
        most = min(found.totals.activities, MAX_ACTIVITIES)
        self.activities.show_state(1, len(found.activities), most, wording.activities_shown(found))
        optional = len(drawing.edges) - len(drawing.paths.needed)
        self.paths.show_state(0, optional, len(drawing.paths.optional), wording.paths_shown(found, drawing.edges))
        self._open_cases.setText(wording.cases_shown(found))
        self._show(drawing)

    def _show(self, drawing: MapDrawing | None, message: str = "") -> None:
        earlier = self.canvas.drawing
        self.canvas.show_drawing(drawing, message)
        if not (drawing and earlier) or {node.lines for node in drawing.nodes} != {
            node.lines for node in earlier.nodes
        }:
            self.canvas.fit_all()
        self._legend.explain(drawing)
        self._save.setEnabled(drawing is not None)

    def _offer_measures(self) -> None:
        if self._map or not self.measure.count():
            has_starts = self._map and self._map.has_starts
            offered = (measure for measure in Measure if has_starts or measure is not Measure.WAITING)
            self.measure.offer({measure.name: measure.value for measure in offered})

    def _show_hint(self) -> None:
        match self.canvas.selected:
            case [first, then]:
                self.hint.setText(f"Right-click for a rule on {pair_name(first, then)}.")
            case [_]:
                self.hint.setText("Now click the activity that comes later, or press Esc.")
            case _:
                self.hint.setText(_HINT if self._map else "")

    def _filter_by(self, hit: Hit) -> None:
        if self._map:
            item = hit.item
            self._explorer.add(
                *open_at(item) if hit.is_badge and isinstance(item, Activity) else [passing(item, self._map)]
            )

    def _open_menu(self, hit: Hit | None, position: QPoint) -> None:
        if not self._map:
            return
        canvas, item, menu = self.canvas, hit.item if hit else None, QMenu(self)
        if isinstance(item, Activity) and len(canvas.selected) == 1:
            canvas.select(list(dict.fromkeys([*canvas.selected, item.name])))
        is_on_selection = item is None or (isinstance(item, Activity) and item.name in canvas.selected)
        if len(canvas.selected) == 2 and is_on_selection:
            add_pair_entries(menu, self._explorer, *canvas.selected)
            menu.triggered.connect(lambda: canvas.select([]))
        elif item:
            add_item_entries(menu, self._explorer, self._map, item)
            if isinstance(item, Activity):
                menu.addSeparator()
                menu.addAction("From here to another activity…", partial(canvas.select, [item.name]))
        else:
            menu.addAction("Fit\t0", canvas.fit_all)
            menu.addAction("Save as a picture…", self.save)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(position)
