"""A repeatable trigger is tested more often than once a day, and emits an outbound event at every test for as long as
its condition is true. That sends the same alert over and over. Untick "Repeatable" to get one alert each time the
condition becomes true.
"""

from collections.abc import Iterator
from datetime import timedelta

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import values_read
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.schedules import Period, schedule_of
from bamstudio.project.loading import Project
from bamstudio.sentences.timers import schedule_text

CODE = "CWMMV5037W"


def check(project: Project) -> Iterator[Finding]:
    for timer in project.model.of_kind(kinds.PERIOD):
        trigger, schedule = timer.owner, schedule_of(timer)
        if not (
            trigger.flag(fields.IS_REPEATABLE) and isinstance(schedule, Period) and schedule.length < timedelta(days=1)
        ):
            continue
        chain = list(project.cascades.following(trigger, lambda step: step.flag(fields.IS_REPEATABLE)))
        emitted = [emission.owner for step in chain for emission in project.cascades.plan(step).emissions]
        if emitted and not _stops_itself(trigger, chain, project):
            message = (
                f"This emits {emitted[0].name} {schedule_text(timer)}, over and over. Make the trigger not repeatable."
            )
            yield Finding(message, trigger, fields.IS_REPEATABLE)


def _stops_itself(trigger: Element, chain: list[Element], project: Project) -> bool:
    """Return whether firing the trigger ends the instance, or updates a value that its condition reads."""
    written = {value for step in chain for value in project.cascades.plan(step).written}
    read = values_read(project.analysis.term(trigger, fields.CONDITION))
    return not written.isdisjoint(read) or any(step.flag(fields.TERMINATES) for step in chain)
