"""An edit that the editor proposes, and that one click makes."""

from collections.abc import Callable
from typing import NamedTuple

from bamstudio.editing.edit import Edit
from bamstudio.editing.snapshot import ProjectSnapshot

EditPlanner = Callable[[ProjectSnapshot], Edit]


class QuickFix(NamedTuple):
    label: str
    plan: EditPlanner
