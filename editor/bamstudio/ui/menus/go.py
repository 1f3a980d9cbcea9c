"""This module declares the commands of the Go menu."""

from functools import partial

from bamstudio.ui.actions.commands import Command, Entries
from bamstudio.ui.frame.palette import Palette
from bamstudio.ui.modelling.navigation_history import NavigationHistory
from bamstudio.ui.modes import Modes


def entries(modes: Modes, history: NavigationHistory, palette: Palette) -> Entries:
    mode = modes.model
    command = partial(Command, is_possible=lambda: modes.current is mode)

    def going(name: str, keys: str, glyph: str, step: int) -> Command:
        return Command(
            name, partial(history.go, step), keys, glyph, lambda: modes.current is mode and history.can_go(step)
        )

    return [
        Command("&Command Palette", palette.open, "Ctrl+K", "magnify"),
        None,
        going("&Back", "Alt+Left", "arrow-left", -1),
        going("&Forward", "Alt+Right", "arrow-right", 1),
        None,
        command("Go to &Definition", mode.go_to_definition, "F12"),
        command("Find &Usages", mode.below.show_usages, "Shift+F12"),
        command("&Navigator", mode.go_to_navigator, "Alt+0"),
        command("Filte&r the Navigator", partial(mode.go_to_navigator, to_filter=True), "Ctrl+Shift+F"),
    ]
