"""This module keeps the choices made for a log when the log is read again in another way."""

from dataclasses import replace

from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import START


def with_choices_of(old: NewProject, new: NewProject) -> NewProject:
    """Return the new project with the old one's choices.

    Those that no longer apply are dropped, or give way to what the new project suggests.
    """
    known, others = {START, *new.survey.activities}, new.sample.others(new.roles, new.options)
    plan = replace(
        old.plan,
        counted=[activity for activity in old.plan.counted if activity in known],
        kept_columns=[column for column in old.plan.kept_columns if column in others],
        intervals=[interval for interval in old.plan.intervals if known.issuperset(interval)],
        promises=[promise for promise in old.plan.promises if known.issuperset((promise.activity, promise.after))],
    )
    if old.roles.activity != new.roles.activity or not known.issuperset(plan.ends):
        plan.ends, plan.days_open = new.plan.ends, new.plan.days_open
    elif plan.days_open == old.survey.ending(plan.ends, 0).days_needed:
        plan.days_open = new.survey.ending(plan.ends, 0).days_needed
    if plan.week.zone == str(old.options.zone or "UTC"):
        plan.week = replace(plan.week, zone=new.plan.week.zone)
    return replace(new, plan=plan)
