"""This module keeps the choices made for a log when the log is read again in another way."""

from dataclasses import replace

from bamstudio.importing.logs.advice import days_to_keep_open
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
        worked=[activity for activity in old.plan.worked if new.survey.starts[activity]]
        if old.survey.starts
        else new.plan.worked,
        kept_columns=[column for column in old.plan.kept_columns if column in others],
        intervals=[interval for interval in old.plan.intervals if known.issuperset(interval)],
        promises=[
            promise
            for promise in old.plan.promises
            if known.issuperset((promise.activity, promise.after)) and new.survey.cells.keys() >= set(promise.columns)
        ],
    )
    if old.roles.activity != new.roles.activity or not known.issuperset(plan.ends):
        plan.ends, plan.days_open = new.plan.ends, new.plan.days_open
    elif plan.days_open == days_to_keep_open(old.survey, plan.ends):
        plan.days_open = days_to_keep_open(new.survey, plan.ends)
    if plan.week.zone == str(old.options.model_zone):
        plan.week = replace(plan.week, zone=new.plan.week.zone)
    return replace(new, plan=plan)
