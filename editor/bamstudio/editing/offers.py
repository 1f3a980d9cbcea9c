"""An edit that the editor proposes, and that one click makes."""

from collections.abc import Callable
from typing import NamedTuple

from bamstudio.editing.edit import Edit
from bamstudio.editing.study import Study

Plan = Callable[[Study], Edit]


class Offer(NamedTuple):
    label: str
    plan: Plan
