"""This module reads and writes the open model's dashboard layout.

A change to the layout is an edit like any other: it is undone and saved with the rest.
"""

from collections.abc import Hashable, Sequence

from bamstudio.document.text import difference
from bamstudio.editing.edit import Edit
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.project.folders import dashboard_file
from bamstudio.project.formats.dashboard_layout import AUTOMATIC, Gadget, layout_text, read_layout
from bamstudio.ui.session import Session
from bamstudio.workspace.new_files import create_dashboard_file


def chosen_gadgets(snapshot: ProjectSnapshot) -> list[Gadget] | None:
    """Return the gadgets in the layout file, or None if the layout is automatic.

    Raise `InputError` if it is invalid.
    """
    file = dashboard_file(snapshot.path)
    return read_layout(snapshot.texts[file], file) if snapshot.has_dashboard_file else None


def choose_gadgets(session: Session, label: str, gadgets: Sequence[Gadget] | None, run: Hashable = None) -> None:
    """Write these gadgets to the layout file as an undoable edit; None restores the automatic layout.

    Keystrokes that pass the same `run` are undone together.
    """
    file, text = dashboard_file(session.model.path), AUTOMATIC if gadgets is None else layout_text(gadgets)
    try:
        if not session.snapshot.has_dashboard_file:
            create_dashboard_file(session.model.path)
            session.model.notice_other_files()
        session.type(
            lambda snapshot: Edit(label).add(file, [difference(snapshot.texts[file], text)]), session.place, run
        )
    except InputError as error:
        session.refused.emit(str(error))
    if run is None:
        session.catch_up()
