import pytest

from tests.support.canvas_driver import CanvasDriver


@pytest.fixture
def canvas(user, example):
    """This is the canvas with the whole example in sight, also while a form stands beside it."""
    user.open(example)
    driver = CanvasDriver(user)
    driver.press("Alt+3")
    driver.tab.open_form()
    user.settle()
    driver.view.fit_all()
    driver.view.hold_still()
    return driver
