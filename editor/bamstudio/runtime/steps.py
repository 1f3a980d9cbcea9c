"""This module keeps the steps that an instance has been through, for Explore."""

from datetime import datetime
from typing import Any

from bamstudio.runtime.instances import Instance


class Step:
    """A step is one delivery of an event to an instance.

    An instance has its latest step in a slot, and each step leads to the one before it through `before`. So rollbacks
    and checkpoints restore steps like any other value.
    """

    __slots__ = ("activity", "before", "time", "transition")

    def __init__(self, activity: Any, transition: Any, time: datetime, before: list[Any]) -> None:
        self.activity = activity
        self.transition = transition
        """This is the value of the context's lifecycle expression, if it has one."""
        self.time = time
        self.before = before
        """These are the instance's slots from before the event. They must not be changed."""


def steps_of(instance: Instance) -> list[Step]:
    """Return an instance's steps in order of delivery. Its engine must record them."""
    slot, steps = instance.context.step_slot, []
    assert slot is not None
    step = instance.values[slot]
    while step:
        steps.append(step)
        step = step.before[slot]
    steps.reverse()
    return steps
