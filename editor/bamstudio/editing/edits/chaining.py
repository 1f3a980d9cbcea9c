"""This module joins two edits, of which the second can only be planned on the result of the first."""

from dataclasses import replace

from bamstudio.document.text import difference, splice
from bamstudio.editing.edit import Edit
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.editing.snapshot import ProjectSnapshot


def followed_by(snapshot: ProjectSnapshot, first: Edit, plan: EditPlanner) -> Edit:
    """Return an edit that includes another. It leads where the second does, or else where the first does."""
    texts = {file: splice(snapshot.text_of(file), changes)[0] for file, changes in first.changes.items()}
    between = ProjectSnapshot(snapshot.path, {**snapshot.open_texts, **texts}, snapshot)
    second = plan(between)
    texts |= {file: splice(between.text_of(file), changes)[0] for file, changes in second.changes.items()}
    changes = {file: [difference(snapshot.text_of(file), text)] for file, text in texts.items()}
    return replace(first, changes=changes, leads_to=second.leads_to or first.leads_to)
