"""This module puts a timeline together with its title, its buttons and a line of notes."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from bamstudio.errors import shortened
from bamstudio.model.elements import Outline
from bamstudio.simulator.lanes.data import InstanceLanes
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.theme import bold_font
from bamstudio.ui.lanes import styles
from bamstudio.ui.lanes.view import LanesView

_MARGINS = (8, 2, 4, 2)
_TITLE_CHARACTERS = 32


class LanesPanel(QWidget):
    """This panel shows the timeline of one instance. Its owner can put more buttons into `bar`."""

    instance_chosen = Signal(object)
    """This carries the instance whose timeline is wanted, such as the parent."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Timeline")
        self.view = view = LanesView()
        self.title, self.summary = widgets.label(), ElidedLabel()
        self.title.setFont(bold_font())
        self.title.setMinimumWidth(40)
        self.notes, self.current = ElidedLabel("muted"), ElidedLabel()
        self._parent = widgets.icon_button("arrow-up-left", "Show the parent's timeline", self._choose_parent)
        self._zooming = (
            widgets.icon_button("magnify-minus-outline", "Zoom out (-)", view.zoom_out),
            widgets.icon_button("magnify-plus-outline", "Zoom in (+)", view.zoom_in),
            widgets.icon_button("arrow-expand-horizontal", "Fit the whole life (0)", view.fit),
        )
        self.bar = widgets.row(*self._zooming, spacing=0)
        head = widgets.row(self._parent, self.title, self.summary, self.bar, spacing=8, margins=_MARGINS)
        head.setStretchFactor(self.summary, 1)
        foot = widgets.row(self.current, self.notes, margins=_MARGINS)
        self.setLayout(widgets.column(head, view, foot, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setFocusProxy(view)
        view.moved.connect(self._show_current)
        self.show_lanes(None, None)

    def show_lanes(self, timeline: InstanceLanes | None, model: Outline | None) -> None:
        self.view.show_lanes(timeline, model)
        self.title.setText(shortened(" ".join(timeline.title.split()), _TITLE_CHARACTERS) if timeline else "")
        self.title.setToolTip(widgets.tooltip(timeline.title if timeline else ""))
        notes = [*timeline.notes, f"Times are in {timeline.zone}."] if timeline else []
        if any(lane.closed for lane in self.view.lanes):
            notes.insert(-1, "Grey is outside working hours.")
        _set_text(self.notes, " ".join(notes))
        self.show_summary()
        self._parent.setVisible(bool(timeline and timeline.parent))
        for button in self._zooming:
            button.setEnabled(timeline is not None)
        self._show_current()

    def show_summary(self, warning: str = "") -> None:
        """Show how the instance stands or, in place of that, why the lanes are out of date."""
        timeline = self.view.timeline
        _set_text(self.summary, (warning or timeline.summary) if timeline else "")
        widgets.set_role(self.summary, "warning-text" if warning else "")

    def _show_current(self) -> None:
        """Say in words what the current mark is, since the keyboard brings up no tooltip."""
        view, mark = self.view, self.view.current_mark
        self.current.setText(styles.headline(view.lanes[view.current_lane], mark) if mark else "")
        self.current.setVisible(mark is not None)
        view.setAccessibleDescription(styles.description(view.lanes[view.current_lane], mark) if mark else "")

    def _choose_parent(self) -> None:
        self.instance_chosen.emit(self.view.timeline and self.view.timeline.parent)


def _set_text(label: ElidedLabel, text: str) -> None:
    label.setText(text)
    label.setToolTip(widgets.tooltip(text))
