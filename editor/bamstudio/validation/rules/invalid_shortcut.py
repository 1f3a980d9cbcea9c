"""A metric keeps something that its type does not allow, or a stopwatch has both a condition and controls that start or
stop it. A sum needs numbers or durations, and an average needs a decimal or a duration. A key cannot change, so it
keeps nothing. Change the type, or remove the control.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project

CODE = "CWMMV5075E"
_TYPES_FOR = {"sum": (*NUMBERS, Type.DURATION), "average": (Type.DECIMAL, Type.DURATION)}


def check(project: Project) -> Iterator[Finding]:
    for metric in project.model.of_kind(kinds.METRIC):
        keeps, type_ = metric.choice(fields.KEEP), metric.value_type
        if keeps != "latest" and metric.flag(fields.IS_KEY):
            yield Finding(f"{metric.name} is part of the key, which never changes.", metric, fields.KEEP)
        elif type_ and type_ not in _TYPES_FOR.get(keeps, [type_]):
            needed = Type.DECIMAL if type_ is Type.INTEGER else None
            message = f"{metric.name} is {type_.with_article}, which cannot hold the {keeps}."
            yield Finding(message + " Make it a decimal." * bool(needed), metric, fields.KEEP, actual_type=needed)
    for stopwatch in project.model.of_kind(kinds.STOPWATCH):
        for control in stopwatch.of_kind(kinds.START, kinds.STOP) if stopwatch.get(fields.RUNS_WHILE).strip() else ():
            yield Finding(f"{stopwatch.name} runs while a condition is true, so nothing may start or stop it.", control)
