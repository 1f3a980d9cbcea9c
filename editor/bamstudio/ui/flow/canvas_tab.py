"""This module holds the Monitoring Flow tab: the canvas, with its palette, its bar and the selection's form."""

from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QLayout, QLineEdit, QWidget

from bamstudio.errors import InputError
from bamstudio.model import kinds
from bamstudio.ui.flow.picture_files import choose_picture_file
from bamstudio.ui.flow.selection import Selection, chosen_in
from bamstudio.ui.flow.side_form import SideForm
from bamstudio.ui.flow.tab import FlowTab
from bamstudio.ui.forms.rules.sources import LogSources
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.session import Session
from bamstudio.workspace.output_kinds import FLOW
from bamstudio.workspace.outputs import check_outputs

if TYPE_CHECKING:
    from bamstudio.ui.flow.gestures.editing_tools import EditingTools
    from bamstudio.ui.flow.palette import NodePalette

_FORM_WIDTH = 464
_ON_NOTHING = "Double-click to add. Drag to select, or with Space held to pan."
_ON_NODE = "A appends, L links, F2 renames, Enter goes to the form."
_ON_NODES = "G groups these nodes, and Ctrl+D duplicates them."
_ON_FIELDS = "Drag a field onto empty space to measure it, or onto a node to use it there."
_BEHIND = "Updating the picture…"
_IN_FORM = "Esc goes back to the canvas."
_ON_EDGE = "Drag an end to move it. Enter changes what it means."


class CanvasTab(FlowTab):
    """This tab is where a model is drawn. The form takes room only while there is something to show in it."""

    navigator_toggled = Signal()
    logs_chosen = Signal(list)
    shows_whole = True

    def __init__(self, session: Session, logs: LogSources) -> None:
        super().__init__(session)
        self.tools: EditingTools
        self.node_palette: NodePalette
        self.extras = widgets.row()
        """Further controls go into this part of the bar above the canvas."""
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.hint = ElidedLabel("help")
        self._canvas_side = QWidget()
        session.selected.connect(self._follow)  # Before the form follows, since a hidden form takes no focus.
        self.form = SideForm(session, logs, self.search)
        self.form.setMinimumWidth(_FORM_WIDTH)
        panes = {self._canvas_side: 800, self.form: _FORM_WIDTH}
        self._columns = Splitter("canvas", Qt.Orientation.Horizontal, panes, 0)
        self._columns.setChildrenCollapsible(False)
        self._columns.setParent(self)
        self.form.hide()
        self.opened.connect(self.go_to_form)
        self.form.left.connect(self.setFocus)

    def ready_tools(self) -> "EditingTools | None":
        """Return the canvas's tools, with its drawing brought up to date, or None if the canvas is not on show."""
        return self.tools if self.isVisible() and self.view.get_ready(needs_selection=True) else None

    @property
    def has_selection(self) -> bool:
        return self.isVisible() and self.layout() is not None and self.tools.has_selection

    def undo(self, is_redo: bool = False) -> None:
        """Undo or redo. While a large model is being drawn, several steps in a row share one analysis."""
        session = self._session
        if not (self.hasFocus() and self.view.is_large):
            (session.redo if is_redo else session.undo)()
        elif place := session.begin_undo(is_redo):
            history = session.model.folder.history
            self.view.select_when_drawn(partial(session.select, place))
            self._say(f"Redoing: {history.undo_label}" if is_redo else f"Undoing: {history.redo_label}", "help")

    def open_form(self, is_open: bool = True) -> None:
        if is_open == self.form.isHidden():
            self.view.hold_still()
            self.form.setVisible(is_open)
            QTimer.singleShot(0, self, self.view.reveal_selection)  # once the canvas has its new width

    def go_to_form(self) -> None:
        self.open_form()
        self.form.setFocus(Qt.FocusReason.TabFocusReason)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self.form.setVisible(self._needs_form(None))
            self._show_hint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.search.hasFocus():
            self.search.clear()
            self.view.setFocus()
        else:
            super().keyPressEvent(event)

    def export(self) -> None:
        """Ask for a file name, and export what is drawn in the window's theme."""
        from bamstudio.ui.flow.export import export

        try:
            path = choose_picture_file(self, "Export the flow", self._session.model.path.with_suffix(".svg"))
            if path and self.view.catch_up() and (picture := self.view.flow_scene.picture):
                check_outputs([(path, FLOW)], picture.project)
                export(picture, path)
        except InputError as error:
            self._session.refused.emit(str(error))

    def _lay_out(self) -> QLayout:
        from bamstudio.ui.flow.first_steps import FirstSteps
        from bamstudio.ui.flow.gestures.editing_tools import EditingTools
        from bamstudio.ui.flow.palette import NodePalette

        self.tools = EditingTools(self.view)
        self.tools.performer.said.connect(self._say)
        self.tools.performer.led_to_blank.connect(self.form.select_blank)
        self.tools.performer.began.connect(self._show_hint)
        self.view.redrawn.connect(self._show_hint)
        self.view.fields_toggled.connect(self._show_hint)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._follow_focus)
        self.node_palette = NodePalette(self.tools)
        self.node_palette.pointed_at.connect(lambda text: self._say(text, "help") if text else self._show_hint())
        self.first_steps = FirstSteps(self.tools)
        self.first_steps.logs_chosen.connect(self.logs_chosen)
        self._canvas_side.setLayout(widgets.row(self.node_palette, self.view, spacing=0))
        layout = widgets.column(self._bar(), self._columns, spacing=0)
        layout.setStretch(1, 1)
        return layout

    def _bar(self) -> QWidget:
        view = self.view
        self.search.setAccessibleName("Search the flow")
        self.search.setFixedWidth(140)
        self.search.textChanged.connect(view.search)
        self.search.returnPressed.connect(view.go_to_next_match)
        bar = widgets.row(
            widgets.icon_button("dock-left", "Show or hide the navigator", self.navigator_toggled.emit),
            self.search,
            self.hint,
            self.extras,
            widgets.icon_button("auto-fix", "Tidy up", self.tidy_up),
            widgets.icon_button("magnify-minus-outline", "Zoom out", partial(view.zoom_by, -1)),
            widgets.icon_button("magnify-plus-outline", "Zoom in", partial(view.zoom_by, 1)),
            widgets.icon_button("fit-to-screen-outline", "Fit", view.fit_all),
            widgets.icon_button("export-variant", "Export", self.export),
            margins=(6, 2, 8, 2),
        )
        bar.setStretch(2, 1)
        return widgets.panel(bar)

    def tidy_up(self) -> None:
        if tools := self.ready_tools():
            tools.arranging.tidy_up()

    def _follow(self, origin: object) -> None:
        if self.isVisible() and self._session.current:
            had_focus = self.form.isAncestorOf(self.window().focusWidget() or self)
            is_needed = self._needs_form(origin)
            if had_focus and not is_needed:
                self.view.setFocus()
            self.open_form(is_needed)
            self._show_hint()

    def _needs_form(self, origin: object) -> bool:
        """Return whether the selection has a form to show. A context has one only if the user picked it out."""
        place, element = self._session.place, self._session.element
        if isinstance(place, Selection):
            chosen = chosen_in(self._session.snapshot, place, self._session.is_indirect)
            return len(chosen.nodes) == 1 or chosen.edge is not None
        if element is None or self._session.is_indirect:
            return False
        is_around = element.kind in (*kinds.CONTEXTS, kinds.MONITOR)
        return not is_around or origin is not None or place.field is not None

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if new and self.form.isAncestorOf(new):
            self.form.watch(new)
        if any(widget and self.form.isAncestorOf(widget) for widget in (old, new)):
            self._show_hint()

    def _show_hint(self) -> None:
        nodes = [self.view.flow_scene.nodes[element] for element in self.view.selected_nodes]
        if (field := QApplication.focusWidget()) and self.form.isAncestorOf(field):
            hint = f"{field.accessibleDescription()} {_IN_FORM}".strip()
        elif self._session.current and self.view.is_behind:
            hint = _BEHIND
        elif self.view.selected_edge:
            hint = _ON_EDGE
        elif nodes and all(node.is_expanded for node in nodes):
            hint = _ON_FIELDS
        else:
            hint = _ON_NODES if nodes[1:] else _ON_NODE if nodes else _ON_NOTHING
        self._say(hint, "help")

    def _say(self, text: str, role: str = "warning-text") -> None:
        widgets.set_role(self.hint, role)
        self.hint.setText(text)
        self.hint.setToolTip(widgets.tooltip(text))
