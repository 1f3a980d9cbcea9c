"""This module declares the commands of the View menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMainWindow

from bamstudio.ui.actions.commands import Command, Entries
from bamstudio.ui.frame import arrangement
from bamstudio.ui.kit.theme import theme
from bamstudio.ui.modes import Modes
from bamstudio.ui.session import Session
from bamstudio.workspace.settings import UserSettings


def entries(window: QMainWindow, session: Session, modes: Modes, settings: UserSettings) -> Entries:
    mode = modes.model
    command = partial(Command, is_possible=lambda: session.current)

    def switching(
        name: str, show: Callable[[], object], keys: str, glyph: str, widget: Callable[[], object]
    ) -> Command:
        return command(name, show, keys, glyph, is_on=lambda: modes.current is widget())

    def reset_layout() -> None:
        mode.prefer_view()
        arrangement.reset_panes(window)

    return [
        switching("&Model", modes.show_model, "Ctrl+1", "pencil-ruler", lambda: mode),
        switching("&Simulate", modes.show_simulate, "Ctrl+2", "play-circle-outline", lambda: modes.simulate),
        switching("D&ashboard", modes.show_dashboard, "Ctrl+3", "view-dashboard-outline", lambda: modes.dashboard),
        switching("&Tests", modes.show_tests, "Ctrl+4", "flask-outline", lambda: modes.tests),
        switching("Ser&vice", modes.show_service, "Ctrl+5", "server-network", lambda: modes.service),
        switching("&Explore", modes.show_explore, "Ctrl+6", "compass-outline", lambda: modes.explore),
        None,
        command("&Form", partial(modes.show_view, mode.form), "Alt+1"),
        command("&XML", partial(modes.show_view, mode.text_page), "Alt+2"),
        command("Monitoring F&low", partial(modes.show_view, mode.flow), "Alt+3"),
        command("&Problems", modes.show_problems, "Ctrl+Shift+M"),
        command(
            "&Bottom Pane",
            lambda: mode.open_lower_pane(not mode.is_lower_pane_open),
            "Ctrl+J",
            is_on=lambda: mode.is_lower_pane_open,
        ),
        None,
        Command("&Dark Theme", partial(arrangement.toggle_theme, settings), is_on=lambda: theme.name == "dark"),
        Command("&Reset Layout", reset_layout),
    ]
