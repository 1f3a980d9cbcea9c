"""Retakes docs/images: `python -m pytest tests/ui/screenshots.py`.

Its name keeps it out of the usual run of the tests.
"""

import shutil

import pytest

from tests.support import tutorial
from tests.support.folders import ROOT
from tests.support.manual import DOCS

PAINTING_MILLISECONDS = 800


@pytest.fixture
def user(open_window):
    driver = open_window()
    driver.window.showNormal()
    driver.window.resize(1280, 720)
    return driver


def take(user, name, widget, area=None):
    user.settle()
    user.qtbot.wait(PAINTING_MILLISECONDS)
    picture = widget.grab(area() if area else widget.rect()).toImage()
    assert picture.save(str(DOCS / "images" / f"{name}.png"), quality=0)


def open_example(user, folder, name):
    user.open(shutil.copytree(ROOT / "models" / name, folder / name))


def test_the_editor(user, tmp_path):
    open_example(user, tmp_path, "atm")
    user.go_to("cash is low")
    user.click_tab(user.mode.below, "Flow")
    user.mode.below.parent().setSizes([400, 240])
    take(user, "editor", user.window)


def test_the_dashboard(user, tmp_path):
    open_example(user, tmp_path, "orders")
    user.press("Ctrl+3")
    user.press("F5")
    user.window.simulation.set_speed(None)
    user.wait(lambda: user.window.simulation.snapshot.event_count and not user.window.simulation.is_playing)
    take(user, "dashboard", user.window.modes.dashboard)


def test_the_tutorial(user, tmp_path):
    tutorial.build(user, tmp_path)
    view = user.mode.flow.view
    take(
        user,
        "tutorial-flow",
        view.viewport(),
        lambda: view.mapFromScene(view.scene().itemsBoundingRect()).boundingRect(),
    )
    tutorial.try_it(user)
    take(user, "tutorial-simulator", user.window.modes.simulate)
