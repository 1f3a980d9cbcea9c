"""These functions import and load logs in the window, and read the figures that it then shows."""

from PySide6.QtCore import QTimer


def choose_zone(user, wizard, name):
    """Type a zone's name, and take it from the list that pops up."""
    field = wizard.columns.zone.field
    user.fill(field, name)
    popup = field.completer().popup()
    user.wait(popup.isVisible)
    user.click_row(popup, 0)
    user.wait(lambda: popup.isHidden() and wizard.isActiveWindow())


def finish(user, wizard):
    """Accept all that the wizard's remaining pages suggest."""
    while wizard.isVisible():
        user.wait(wizard.next.isEnabled)
        user.click(wizard.next)
        user.wait(lambda: wizard.next.isEnabled() or wizard.isHidden())
        assert not wizard.obstacle.text()


def load(user, way, *logs):
    """Choose from the dashboard's menu "Load a log", and name these files."""
    button = user.window.modes.dashboard.load

    def click():
        QTimer.singleShot(0, lambda: user.choose(button.menu(), way))
        user.click(button)

    user.with_dialog(click, *[user.naming(*logs)] if logs else [])


def played(user):
    """Wait until the run has played all of its events, and return its snapshot."""
    simulation = user.window.simulation
    user.settle()
    user.wait(lambda: simulation.snapshot.event_count and simulation.is_idle and not simulation.is_playing)
    return simulation.snapshot


def tiles(user):
    """Return the dashboard's single figures by title: those on tiles, and those in the table of KPIs."""
    played(user)
    user.settle()
    cards = user.window.modes.dashboard.board.cards
    rows = (row for card in cards if card.gadget.show == "kpis" for row in card.view.rows)
    listed = {name[:1].upper() + name[1:]: value.partition(" (")[0] for name, value, *_ in rows}
    return listed | {card.title.text(): card.view.value.text() for card in cards if card.gadget.is_small}
