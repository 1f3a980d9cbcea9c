"""The Help menu."""

from functools import partial
from typing import TYPE_CHECKING

from bamstudio.ui.actions.commands import Command, Entries
from bamstudio.ui.actions.help import NOTICES
from bamstudio.ui.manual import topics

if TYPE_CHECKING:
    from bamstudio.ui.window import MainWindow


def entries(window: "MainWindow") -> Entries:
    manual = window.help
    notices = [Command("Third-Party &Notices", manual.show_notices)] if NOTICES.is_file() else []
    return [
        Command("&Help on This", manual.explain, "F1", "help-circle-outline"),
        Command("&Manual", manual.show_contents, "Shift+F1", "book-open-variant"),
        Command("&Tutorial", partial(manual.show, topics.TUTORIAL)),
        Command("&Keys", partial(manual.show, topics.KEYS)),
        None,
        *notices,
        Command("&About BAM Studio", manual.show_about),
    ]
