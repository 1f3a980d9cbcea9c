"""This module plans giving a new rule a tile on a saved dashboard."""

from contextlib import suppress
from itertools import takewhile

from bamstudio.document.text import Replacement, difference, newline_of, splice
from bamstudio.editing.edit import Edit
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.project.folders import dashboard_file
from bamstudio.project.formats.dashboard_layout import Gadget, gadget_entries, gadget_of, layout_text, read_layout


def add_rule_tile(snapshot: ProjectSnapshot, rule_id: str) -> Edit:
    """Plan putting the tile after those of the rules that lead the dashboard.

    An automatic layout needs no change, and one that is unreadable or full gets none.
    """
    edit, file = Edit("Add gadget"), dashboard_file(snapshot.path)
    text, tile = snapshot.texts.get(file, ""), Gadget("tile", rule=rule_id)
    with suppress(InputError):
        entries = gadget_entries(text, file) if snapshot.has_dashboard_file else None
        if entries is None or tile in (gadgets := list(map(gadget_of, entries))):
            return edit
        position = len(list(takewhile(lambda gadget: gadget.is_small and gadget.rule, gadgets)))
        gadgets.insert(position, tile)
        whole = layout_text(gadgets)
        read_layout(whole, file)
        edit.changes[file] = [difference(text, whole)]
        # Adding one line keeps the file's comments. That works where each gadget begins a line, which is usual.
        if entries:
            line = _line_before(text, entries[min(position, len(entries) - 1)].node.start_mark.index, tile)
            if set(read_layout(splice(text, [line])[0], file) or ()) == set(gadgets):
                edit.changes[file] = [line]
    return edit


def _line_before(text: str, entry_start: int, gadget: Gadget) -> Replacement:
    start = text.rfind("\n", 0, entry_start) + 1
    written = layout_text([gadget]).partition("\n- ")[2].strip()
    return Replacement(start, start, f"{text[start:entry_start]}{written}{newline_of(text)}")
