"""These fixtures open the real window. They import Qt late, so that the tests can skip where it does not load."""

import gc
import multiprocessing
import time

import pytest

from tests.support.screen import platform_arguments, why_qt_cannot_load

_DEADLINE = pytest.StashKey[float]()


class _SkippedModule(pytest.Module):
    def collect(self):
        pytest.skip(why_qt_cannot_load())


def pytest_pycollect_makemodule(module_path, parent):
    return _SkippedModule.from_parent(parent, path=module_path) if why_qt_cannot_load() else None


def pytest_timeout_set_timer(item, settings):
    item.stash[_DEADLINE] = time.monotonic() + settings.timeout


@pytest.fixture(scope="session")
def qapp_args():
    return ["pytest", *platform_arguments()]


@pytest.fixture(scope="session")
def qapp(qapp):
    from tests.support.focus import FocusRestorer

    if qapp.platformName() == "offscreen":
        FocusRestorer(qapp)
    return qapp


@pytest.fixture(autouse=True)
def close_dialogs_after_timeout(request, qapp):
    """Let a test that waits in a dialog or a menu fail by its timeout. Qt's event loop would swallow the exception."""
    from PySide6.QtCore import QTimer

    def close_if_overdue():
        is_overdue = time.monotonic() > request.node.stash.get(_DEADLINE, float("inf")) + 1
        if is_overdue and (blocking := qapp.activePopupWidget() or qapp.activeModalWidget()):
            blocking.hide()  # This ends its loop, and unlike `close` it cannot be refused.

    timer = QTimer(interval=500)
    timer.timeout.connect(close_if_overdue)
    timer.start()
    yield
    timer.stop()


@pytest.fixture
def open_window(qtbot, qapp):
    from PySide6.QtGui import QCursor

    from bamstudio.ui.window import MainWindow
    from tests.support.driver import Driver

    windows = []
    # An earlier test may have moved the real pointer, and Qt sends context menus to the widget under that.
    QCursor.setPos(qapp.primaryScreen().geometry().center())

    def open_one():
        windows.append(window := MainWindow())
        # Few tests are about scenarios, and the rest need neither their processes nor their late news in Problems.
        window.session.tests.runs_in_all_modes = False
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
    gc.collect()  # Otherwise another thread of the test run might free a widget, which Qt does not survive.
    assert not [child for child in multiprocessing.active_children() if child.name != "service"]


@pytest.fixture
def user(open_window):
    return open_window()
