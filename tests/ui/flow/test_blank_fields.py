"""This test reads what the canvas says about a field that is still blank."""

from PySide6.QtWidgets import QLabel

from bamstudio.project.loading import load_project
from bamstudio.validation.validator import validate
from tests.support.live_canvas import LiveCanvas


def test_a_blank_stopwatch_names_its_field_without_an_xml_path(user, example):
    canvas = LiveCanvas.opened(user, example)
    canvas.click(canvas.node("cash"))
    canvas.press("Shift+A")
    canvas.type("stopwatch")
    canvas.press("Return")
    id = user.session.element.owner.id
    labels = "\n".join(label.text() for label in user.window.findChildren(QLabel) if label.isVisible())
    rows = "\n".join(problem.message for problem in user.mode.below.problems.table.rows)
    for shown in (labels, rows, user.hover(id)):
        assert "Fill in 'Start on'." in shown
        assert "@ref" not in shown
    user.press("Ctrl+S")
    assert str(validate(load_project(example))[0]).endswith("Fill in 'Start on' (startedWhen/@ref).")
