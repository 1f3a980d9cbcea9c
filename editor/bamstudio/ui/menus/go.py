"""The Go menu."""

from functools import partial
from typing import TYPE_CHECKING

from bamstudio.ui.actions.commands import Command, Entries

if TYPE_CHECKING:
    from bamstudio.ui.window import MainWindow


def entries(window: "MainWindow") -> Entries:
    trail, mode = window.trail, window.model_mode
    command = partial(Command, is_possible=lambda: window.mode is mode)

    def going(name: str, keys: str, glyph: str, step: int) -> Command:
        return Command(name, partial(trail.go, step), keys, glyph, lambda: window.mode is mode and trail.can_go(step))

    return [
        Command("&Command Palette", window.palette_box.open, "Ctrl+K", "magnify"),
        None,
        going("&Back", "Alt+Left", "arrow-left", -1),
        going("&Forward", "Alt+Right", "arrow-right", 1),
        None,
        command("Go to &Definition", mode.go_to_definition, "F12"),
        command("Find &Usages", mode.below.show_usages, "Shift+F12"),
        command("&Navigator", mode.navigator.setFocus, "Alt+0"),
        command("Filte&r the Navigator", mode.filter.setFocus, "Ctrl+Shift+F"),
    ]
