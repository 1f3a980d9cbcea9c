import multiprocessing

import pytest

from bamstudio.ui.window import MainWindow
from tests.support.driver import Driver


@pytest.fixture
def open_window(qtbot):
    windows = []

    def open_one():
        windows.append(window := MainWindow())
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return Driver(qtbot, window)

    yield open_one
    for window in windows:
        window.session.workspace.models.clear()  # or closing would ask about unsaved changes
        window.close()
        window.deleteLater()
    qtbot.wait(1)
    assert not [each for each in multiprocessing.active_children() if each.name != "service"]


@pytest.fixture
def user(open_window):
    return open_window()
