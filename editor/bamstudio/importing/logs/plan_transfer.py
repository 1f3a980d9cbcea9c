"""Keeps the choices made for a log when it is read in another way."""

from dataclasses import replace

from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.plan import START


def with_choices_of(old: NewProject, new: NewProject) -> NewProject:
    """Those that no longer apply are dropped, or give way to what the new reading suggests."""
    known, others = {START, *new.survey.activities}, new.sample.others(new.roles, new.options)
    plan = replace(
        old.plan,
        counted=[each for each in old.plan.counted if each in known],
        kept_columns=[each for each in old.plan.kept_columns if each in others],
        intervals=[each for each in old.plan.intervals if known.issuperset(each)],
        promises=[each for each in old.plan.promises if known.issuperset((each.activity, each.after))],
    )
    if old.roles.activity != new.roles.activity or not known.issuperset(plan.ends):
        plan.ends, plan.days_open = new.plan.ends, new.plan.days_open
    elif plan.days_open == old.survey.ending(plan.ends, 0).days_needed:
        plan.days_open = new.survey.ending(plan.ends, 0).days_needed
    if plan.week.zone == str(old.options.zone or "UTC"):
        plan.week = replace(plan.week, zone=new.plan.week.zone)
    return replace(new, plan=plan)
