"""This module says in words when a timer is due."""

from datetime import timedelta

from bamstudio.expressions.display import readable
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.local_times import time_with_zone
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.schedules import Once, Period, schedule_of


def schedule_text(element: Element) -> str:
    """Return a phrase that says when a timer is due, such as "every day" or "at its deadline"."""
    if element.kind is kinds.AT_DEADLINE:
        written = element.get(fields.DUE_TIME).strip()
        return f"at {written}" if written and " " not in written else "at its deadline"
    if element.kind is kinds.AFTER_DURATION:
        duration = " ".join(element.get(fields.DUE_DURATION).split())
        return f"when {element.get(fields.WATCHED_STOPWATCH) or 'a stopwatch'} reaches {duration or 'a duration'}"
    try:
        schedule = schedule_of(element)
    except EVALUATION_ERRORS:
        return "at a time that is not set"
    if isinstance(schedule, Period):
        return "every day" if schedule.length == timedelta(days=1) else f"every {readable(schedule.length)}"
    if isinstance(schedule, Once):
        return f"at {time_with_zone(schedule.due, element.model_zone)}"
    return f"each day at {readable(schedule.time_of_day)}{'' if schedule.time_of_day.tzinfo else ' UTC'}"
