"""This module makes any gesture on the canvas with real events, and answers whatever it asks."""

from typing import NamedTuple

from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QMenu

SAMPLE = '{"type": "Noted", "data": {"machine": "M1", "order": "O1", "weight": 2.5}}'
_KEYS = ["A", "Shift+A", "L", "Shift+L", "Return", "F2", "Del", "F", "G", "Shift+G", "T", "Ctrl+Right", "Ctrl+D"]
_KEYS += ["Ctrl+X", "Ctrl+V", "Ctrl+C Ctrl+V", "E Del", "E Return", "E L", "Shift+Right Del", "Shift+Left G", "Right A"]
_ACTS = ["drag", "drag", "drag", "keys", "keys", "click", "shift-click", "double-click", "menu", "paste"]
_SPOTS = ["node", "node", "handle", "field", "edge", "space", "title"]


class Gesture(NamedTuple):
    act: str
    start: str
    end: str
    keys: str
    numbers: tuple[int, int, int]


_NUMBER = st.integers(0, 1000)
GESTURES = st.builds(
    Gesture,
    st.sampled_from(_ACTS),
    st.sampled_from([*_SPOTS, "palette"]),
    st.sampled_from(["node", "node", "space"]),
    st.sampled_from(_KEYS),
    st.tuples(_NUMBER, _NUMBER, _NUMBER),
)


def make_gesture(canvas, gesture):
    first, second, answer = gesture.numbers
    canvas.view.setFocus()
    canvas.press("0")
    start = _spot(canvas, gesture.start, first)
    if gesture.act == "drag":
        canvas.drag(start, _spot(canvas, gesture.end, second))
    elif gesture.act == "keys":
        canvas.click(_spot(canvas, "node", first))
        canvas.press(*gesture.keys.split())
    elif gesture.act == "double-click" and gesture.start != "palette":  # That would be two clicks, and two steps.
        canvas.double_click(start)
    elif gesture.act == "paste":
        canvas.paste(SAMPLE)
    else:
        modifiers = Qt.ShiftModifier if gesture.act == "shift-click" else Qt.NoModifier
        canvas.click(start, modifiers, Qt.RightButton if gesture.act == "menu" else Qt.LeftButton)
    while _answer(canvas, answer):
        pass


def _spot(canvas, kind, number):
    """Return a point of the window on something of this kind, or on empty space if there is no such thing."""
    scene, sight = canvas.scene, canvas.view.visible_area.adjusted(4, 4, -4, -4)
    if kind == "palette":
        labels = [action.text() for action in canvas.tab.node_palette.actions() if action.text()]
        return canvas.tool(labels[number % len(labels)])
    nodes = scene.nodes.values()
    points = {
        "node": [node.area.center() for node in nodes],
        "handle": [node.handle_point for node in nodes],
        "field": [node.port_point(port) for node in nodes for port in node.ports]
        or [node.toggle_point for node in nodes],
        "edge": [edge.end_point(end) for edge in scene.edges for end in ("source", "target")],
        "title": [band.area.topLeft() + QPoint(60, 16) for band in scene.bands],
    }.get(kind, [])
    points = list(filter(sight.contains, points))
    anywhere = sight.topLeft() + QPoint(
        int(sight.width()) * (number % 31) // 31, int(sight.height()) * (number % 7) // 7
    )
    return canvas.at(points[number % len(points)] if points else anywhere)


def _answer(canvas, number):
    """Answer the open menu or box, and return whether there was one."""
    tools, popup = canvas.tab.tools, QApplication.activePopupWidget()
    if isinstance(popup, QMenu):
        entries = [action for action in popup.actions() if action.text() and action.isEnabled()]
        canvas.choose(entries[number % len(entries)].text())
    elif popup:
        popup.close()
    elif tools.search_box.isVisible():
        canvas.user.press(*["Down"] * (number % (len(canvas.offers) or 1) % 20))
        canvas.press("Return" if canvas.offers else "Esc")
    elif tools.name_box.isVisible():
        canvas.type(["a b", "<é&", "cash"][number % 3])
        canvas.press("Return")
    else:
        return False
    return True
