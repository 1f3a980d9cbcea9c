"""This module says in words what the steps of an example do."""

from collections.abc import Sequence
from datetime import UTC, tzinfo
from itertools import groupby

from bamstudio.events.display import flat_fields
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.replay.inputs import Advance, End, Send
from bamstudio.sentences.durations import exact_duration

Step = Send | Advance | End


def step_in_words(step: Step, zone: tzinfo) -> str:
    if isinstance(step, Advance):
        return f"Wait {exact_duration(step.duration)}"
    if isinstance(step, End):
        return f"End {step.context} {', '.join(map(readable, step.key))} by hand"
    values = (f"{name} {readable(localized(value, zone)) or 'empty'}" for name, value in flat_fields(step.data))
    return " with ".join(filter(None, (f"Send {step.type}", ", ".join(values))))


def steps_in_brief(steps: Sequence[Step]) -> str:
    """Name the steps in one line, without their fields."""
    names = (step.type if isinstance(step, Send) else step_in_words(step, UTC).lower() for step in steps)
    runs = ((name, len(list(alike))) for name, alike in groupby(names))
    return ", ".join(f"{name} {count:,} times" if count > 1 else name for name, count in runs)
