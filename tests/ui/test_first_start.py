"""The first start runs in a process of its own, since a test cannot change the size of its screen."""

import json
import subprocess
import sys

import pytest

PROGRAM = """
import json, sys
from pathlib import Path
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from bamstudio.ui.window import MainWindow

application = QApplication(["test", "-platform", "offscreen:configfile=" + sys.argv[1]])
window = MainWindow()
window.files.open(Path(sys.argv[2]))
window.show()
QTest.qWaitForWindowExposed(window)
window.modes.show_view(window.modes.model.flow)
application.processEvents()
bar, frame = window.statusBar(), window.frameGeometry()
corner = bar.mapToGlobal(bar.rect().bottomRight())
print(json.dumps([bar.isVisible(), frame.left(), frame.top(), corner.x(), corner.y()]))
window.close()
"""


@pytest.mark.parametrize(("width", "height"), [(1440, 900), (1366, 768), (1920, 1080)])
def test_the_title_bar_and_the_status_bar_are_on_the_screen(example, tmp_path, width, height):
    screen = {"name": "laptop", "x": 0, "y": 0, "width": width, "height": height, "logicalDpi": 96}
    (layout := tmp_path / "screen.json").write_text(json.dumps({"windowFrameMargins": True, "screens": [screen]}))
    command = [sys.executable, "-c", PROGRAM, layout, example]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    is_shown, left, top, right, bottom = json.loads(output)
    assert (is_shown, min(left, top) >= 0, right < width, bottom < height) == (True, True, True, True)
