"""This module imports a made-up log of tickets, and drafts rules on its map in the window."""

import random
from datetime import datetime, timedelta

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio.explore.process_map.hits import Hit
from tests.support.commands import bamstudio
from tests.support.logs_in_window import played

TICKETS = 700


def open_tickets(user, folder):
    """Open the log in Explore, and return the time that each solved ticket took. The last 20 are never solved."""
    chance, rows, took = random.Random(1), ["ticket,activity,time,team"], {}
    for number in range(TICKETS):
        key, team = f"T-{number}", chance.choice(("North", "South", "East"))
        opened = datetime.fromisoformat("2026-03-02 09:00") + timedelta(hours=2 * number)
        time = timedelta(minutes=3 + int(chance.lognormvariate(7.2 if team == "East" else 6, 1.2)))
        steps = {"Opened": opened, "Assigned": opened + timedelta(minutes=2)}
        if number < TICKETS - 20:
            steps["Solved"], took[key] = opened + time, time
        rows += (f"{key},{activity},{at},{team}" for activity, at in steps.items())
    (folder / "tickets.csv").write_text("\n".join(rows))
    assert bamstudio("import", folder / "tickets.csv", "-o", folder / "tickets").exit_code == 0
    user.open(folder / "tickets")
    played(user)
    user.press("Ctrl+6")
    return took


def draft(user, entry, *activities):
    """Choose an entry from the menu of one activity or of two, and return the popup once it has its counts."""
    canvas = user.window.modes.explore.map.canvas
    user.wait(lambda: canvas.drawing)
    user.settle()
    points = [canvas.position_of(Hit(canvas.node_named(name).activity)) for name in activities]
    for point in points if len(points) > 1 else ():
        QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier, point)
    on_screen = canvas.viewport().mapToGlobal(points[-1])
    QApplication.sendEvent(canvas.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, points[-1], on_screen))
    user.choose(QApplication.activePopupWidget(), entry)
    popup = QApplication.activePopupWidget()
    user.wait(popup.add.isEnabled)
    return popup
