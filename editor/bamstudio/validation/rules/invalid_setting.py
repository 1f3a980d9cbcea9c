"""A target, a range, a period, a percentile, a priority, a time zone or a colour has a value that cannot be used. For
example, a range or a period must end after it starts, and a KPI whose ranges are in percent needs a target. Correct the
value as the message says.
"""

from collections.abc import Iterator

from bamstudio.analysis.agents import stated_priority
from bamstudio.analysis.findings import Finding
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.kpi_scales import scale_of
from bamstudio.model.metamodel import FieldKind
from bamstudio.model.periods import period_of
from bamstudio.model.relevance import is_relevant
from bamstudio.model.written_values import FieldValueError
from bamstudio.project.loading import Project

CODE = "CWMMV5044E"
_WITH_SETTINGS = (
    kinds.MONITOR,
    kinds.KPI,
    kinds.CUBE,
    kinds.INBOUND,
    *kinds.AGGREGATING,
    *kinds.KPI_PERIODS,
    *kinds.ACTIONS,
    *kinds.AGENTS,
)


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.of_kind(*_WITH_SETTINGS):
        try:
            _read(element)
        except FieldValueError as error:
            yield Finding.of_value(error)


def _read(element: Element) -> None:
    if element.kind is kinds.KPI:
        scale_of(element)
    elif element.kind in kinds.KPI_PERIODS:
        period_of(element)
    elif is_relevant(element, fields.PERCENTILE):
        written_values.number(element, fields.PERCENTILE, 0, 100, Type.DECIMAL)
    stated_priority(element)
    for field in element.texts:
        if field.kind is FieldKind.COLOUR:
            written_values.colour(element, field)
        elif field.kind is FieldKind.TIME_ZONE:
            written_values.zone(element, field)
