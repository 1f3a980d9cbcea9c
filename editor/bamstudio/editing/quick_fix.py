"""This module defines the quick fix, an edit that the editor proposes and one click applies."""

from collections.abc import Callable
from typing import NamedTuple

from bamstudio.editing.edit import Edit
from bamstudio.editing.snapshot import ProjectSnapshot

EditPlanner = Callable[[ProjectSnapshot], Edit]


class QuickFix(NamedTuple):
    """A quick fix has a label, and a function that plans its edit on the snapshot that is current when it is chosen."""

    label: str
    plan: EditPlanner
