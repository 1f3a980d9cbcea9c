"""This module declares the commands of the Help menu."""

from functools import partial

from bamstudio.ui.actions.commands import Command, Entries
from bamstudio.ui.actions.help import NOTICES, Help
from bamstudio.ui.manual import topics


def entries(manual: Help) -> Entries:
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
