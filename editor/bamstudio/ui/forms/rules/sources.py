"""This module names what a rule's form needs from the rest of the window."""

from typing import NamedTuple

from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.logs.value_counts import ValueCounts
from bamstudio.ui.simulator.controller import Controller


class LogSources(NamedTuple):
    """These give a rule's form the values in the project's logs, the rule's results on them, and a way to add one."""

    counts: ValueCounts
    simulation: Controller
    actions: LogActions
