"""This module lets the type of a new metric follow its first map, and its default follow what it keeps."""

from contextlib import suppress

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.findings import AlreadyReportedError
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.starting_values import default_for_formula, starts_from_its_formula
from bamstudio.editing.saved_ids import is_saved
from bamstudio.expressions.checker import Checker
from bamstudio.expressions.errors import ExpressionError
from bamstudio.expressions.types import NUMBERS, VALUE_TYPES, Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project

ZEROS = {**dict.fromkeys(NUMBERS, "0"), Type.DURATION: "duration('PT0S')"}
"""A sum starts from these. If it started empty, so would every formula that reads it, and KPIs would skip those."""


def takes_any_type(metric: Element, apart_from: Element | None = None) -> bool:
    """Tell whether nothing in a metric, but for one map, depends on its type yet."""
    maps = (row for row in metric.of_kind(kinds.MAP) if row is not apart_from)
    has_own_default = metric.get(fields.DEFAULT).strip() and not starts_from_its_formula(metric)
    is_filled = has_own_default or any(row.get(fields.MAP_VALUE).strip() for row in maps)
    return not is_filled and metric.choice(fields.KEEP) not in ("sum", "average")


def types_taken_by(metric: Element, project: Project) -> list[Type]:
    """Return the types of the values that a link can give a metric, whose own type may still follow."""
    readers, own = project.flow.graph.succ[metric], metric.value_type
    if takes_any_type(metric) and metric not in project.causes.agents_of:
        if not readers and metric.choice(fields.KEEP) in (*fields.LATEST_KEEPS, "first"):
            return list(VALUE_TYPES)
        if own in NUMBERS and all(reader.kind in (kinds.TRIGGER, *rule_kinds.RULES) for reader in readers):
            return list(NUMBERS)
    return [type_ for type_ in VALUE_TYPES if own and own.accepts(type_)]


def type_change(metric: Element, given: Type | None) -> Edit:
    """Plan giving a metric the type of a value, unless it can hold that already."""
    if given is None or given not in VALUE_TYPES or (metric.value_type and metric.value_type.accepts(given)):
        return Edit("")
    return set_field(metric, fields.VALUE_TYPE, given)


def default_for_keeping(metric: Element, keep: str) -> Edit:
    """Plan starting a metric at zero when it becomes a sum, and no longer when it stops being one."""
    zero, default = ZEROS.get(metric.value_type or Type.STRING), metric.get(fields.DEFAULT).strip()
    if zero and keep == "sum" and (not default or starts_from_its_formula(metric)):
        return set_field(metric, fields.DEFAULT, zero)
    if keep != "sum" and metric.choice(fields.KEEP) == "sum" and default == zero:
        return set_field(metric, fields.DEFAULT, "")
    return Edit("")


def consequences_of_typing(row: Element, text: str, analysis: Analysis) -> Edit:
    """Plan the type and the default that follow from a map's new text. A metric saved with a map keeps its type."""
    metric, term = row.owner, None
    with suppress(ExpressionError, AlreadyReportedError):
        term = Checker(analysis.scope(row, fields.MAP_VALUE, row)).value(text, None)
    edit = default_for_formula(row, text, term, analysis)
    if term and takes_any_type(metric, row) and not (row.get(fields.MAP_VALUE).strip() and is_saved(metric)):
        edit.merge(type_change(metric, term.type))
    return edit
