"""These tests close the window on one of the Model mode's tabs, and start it again."""

import json

import pytest

from tests.support.canvas_driver import CanvasDriver


def restarted(user, open_window, model):
    user.window.close()
    again = open_window()
    again.click_button(model.name)
    again.settle()
    return again


def test_the_canvas_comes_back_until_the_layout_is_reset(user, open_window, example):
    user.open(example)
    user.press("Alt+3")
    user.window.close()
    user = restarted(open_window(), open_window, example)  # A start without a model must not forget it.
    assert user.mode.flow.isVisible()
    assert user.window.focusWidget().isVisible()
    canvas = CanvasDriver(user)
    canvas.click(canvas.node("cash_is_low"))
    assert user.session.element.id == "cash_is_low"
    user.menu("View", "Reset Layout")
    assert restarted(user, open_window, example).mode.form.isVisible()


def test_the_xml_comes_back(user, open_window, example):
    user.open(example)
    user.press("Alt+2")
    assert restarted(user, open_window, example).mode.source.isVisible()


@pytest.mark.parametrize("stored", [{}, {"view": "of a later release"}, {"view": [2]}])
def test_settings_without_a_known_view_open_on_the_form(open_window, example, home, stored):
    home.mkdir(parents=True, exist_ok=True)
    (home / "settings.json").write_text(json.dumps({"version": 1, **stored}))
    user = open_window()
    user.open(example)
    assert user.mode.form.isVisible()
