"""The View menu."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from bamstudio.ui.actions.commands import Command, Entries
from bamstudio.ui.frame import arrangement
from bamstudio.ui.kit.theme import theme

if TYPE_CHECKING:
    from bamstudio.ui.window import MainWindow


def entries(window: "MainWindow") -> Entries:
    mode = window.model_mode
    command = partial(Command, is_possible=lambda: window.session.current)

    def switching(
        name: str, show: Callable[[], object], keys: str, glyph: str, widget: Callable[[], object]
    ) -> Command:
        return command(name, show, keys, glyph, is_on=lambda: window.mode is widget())

    return [
        switching("&Model", window.show_model_mode, "Ctrl+1", "pencil-ruler", lambda: mode),
        switching(
            "&Simulate", window.show_simulate_mode, "Ctrl+2", "play-circle-outline", lambda: window.simulate_mode
        ),
        switching(
            "D&ashboard", window.show_dashboard_mode, "Ctrl+3", "view-dashboard-outline", lambda: window.dashboard_mode
        ),
        switching("&Tests", window.show_tests_mode, "Ctrl+4", "flask-outline", lambda: window.tests_mode),
        switching("Ser&vice", window.show_service_mode, "Ctrl+5", "server-network", lambda: window.service_mode),
        None,
        command("&Form", partial(window.show_view, mode.form), "Alt+1"),
        command("&XML", partial(window.show_view, mode.text_page), "Alt+2"),
        command("Monitoring F&low", partial(window.show_view, mode.flow), "Alt+3"),
        command("&Problems", window.show_problems, "Ctrl+Shift+M"),
        command(
            "&Bottom Pane",
            lambda: mode.open_lower_pane(not mode.is_lower_pane_open),
            "Ctrl+J",
            is_on=lambda: mode.is_lower_pane_open,
        ),
        None,
        Command("&Dark Theme", partial(arrangement.toggle_theme, window.settings), is_on=lambda: theme.name == "dark"),
        Command("&Reset Layout", partial(arrangement.reset_panes, window)),
    ]
