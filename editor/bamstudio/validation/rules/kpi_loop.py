"""The formula of a KPI reads that same KPI, directly or through other KPIs, so it can never be calculated. Change one
of the formulas to break the loop.
"""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import values_read
from bamstudio.model import fields, kinds
from bamstudio.model.elements import document_order
from bamstudio.project.loading import Project

CODE = "CWMMV5045E"


def check(project: Project) -> Iterator[Finding]:
    inputs = {
        calculation.owner: values_read(project.analysis.term(calculation, fields.CALCULATION))
        for calculation in project.model.of_kind(kinds.CALCULATION)
    }
    try:
        TopologicalSorter(inputs).prepare()
    except CycleError as error:
        loop = error.args[1]
        message = f"These KPIs are worked out from each other: {' → '.join(kpi.id for kpi in loop)}."
        yield Finding(message, min(loop, key=document_order).of_kind(kinds.CALCULATION)[0], fields.CALCULATION)
