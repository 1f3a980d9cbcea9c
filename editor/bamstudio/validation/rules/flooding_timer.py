"""A repeatable trigger with a period of less than a day emits an event at every test, for as long as its condition
holds. Make it not repeatable to get one alert each time that the condition turns true.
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
        chain = list(project.cascades.following(trigger, lambda each: each.flag(fields.IS_REPEATABLE)))
        emitted = [each.owner for step in chain for each in project.cascades.plan(step).emissions]
        if emitted and not _silences_itself(trigger, chain, project):
            message = (
                f"This emits {emitted[0].name} {schedule_text(timer)}, over and over. Make the trigger not repeatable."
            )
            yield Finding(message, trigger, fields.IS_REPEATABLE)


def _silences_itself(trigger: Element, chain: list[Element], project: Project) -> bool:
    written = {value for step in chain for value in project.cascades.plan(step).written}
    read = values_read(project.analysis.term(trigger, fields.CONDITION))
    return not written.isdisjoint(read) or any(step.flag(fields.TERMINATES) for step in chain)
