"""This module lists the links that lead to a KPI or a cube."""

from collections.abc import Iterator
from functools import partial

from bamstudio.analysis.aggregates import SHARE
from bamstudio.analysis.names import named_by, subject_of
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.edits.structure import add_child, add_children
from bamstudio.editing.flow import summaries
from bamstudio.editing.flow.link import Link, fill, planned_on
from bamstudio.editing.flow.naming import with_name
from bamstudio.editing.flow.new_nodes import row
from bamstudio.editing.flow.rows import add_row
from bamstudio.editing.flow.uses import removals
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.elements import declare_prefixes_of
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element


def links_to_kpi(snapshot: ProjectSnapshot, source: Element, kpi: Element) -> Iterator[Link]:
    assert snapshot.project
    graph = snapshot.project.flow.graph
    for calculation in kpi.of_kind(kinds.CALCULATION) if source.kind is kinds.KPI else ():
        old = calculation.get(fields.CALCULATION).strip()
        path = source.id if source.parent is kpi.parent else source.path
        if kpi.value_type and source.value_type and kpi.value_type.accepts(source.value_type):
            adding = partial(fill, fields.CALCULATION, f"{old} + {path}" if old else path, is_unfinished=True)
            yield Link(f"Add {source.name} to the formula", fields.CALCULATION, planned_on(calculation, adding))
    aggregation = next(iter(kpi.of_kind(kinds.AGGREGATION)), None)
    is_type_fixed = bool(kpi.get(fields.TARGET) or kpi.of_kind(kinds.RANGE) or graph.succ[kpi])
    for figure in summaries.figures_of(source):
        fits = not is_type_fixed or figure.type is kpi.value_type
        if fits and not (aggregation and figure.is_shown_by(aggregation)):
            yield Link(f"Show the {figure.label}", kinds.AGGREGATION, partial(_show, figure, Place.of(kpi)))
    if aggregation and source.kind in (kinds.METRIC, kinds.COUNTER) and subject_of(aggregation) is source.context:
        filtering = planned_on(aggregation, partial(_filter, source.path))
        yield Link(f"Only where {source.name} is…", kinds.METRIC_FILTER, filtering)


def _show(figure: summaries.Figure, place: Place, snapshot: ProjectSnapshot) -> Edit:
    """Plan making a KPI show a figure. Its filters stay if the context does."""
    assert snapshot.project
    kpi = snapshot.require(place)
    edit, old = Edit(f"Link to {kpi.name}"), next(iter(kpi.of_kind(kinds.AGGREGATION)), None)
    if old and (context := subject_of(old)) and context.path == figure.context:
        for field, text in (
            (fields.KPI_FUNCTION, figure.function),
            (fields.PERCENTILE, ""),
            *((flag, "true" * (flag is figure.only)) for flag in (fields.ONLY_STARTED, fields.ONLY_STOPPED)),
            (fields.AGGREGATED_VALUE, figure.value),
            (fields.SHARE_CONDITION, figure.condition),
        ):
            edit.merge(set_field(old, field, text))
        add_children(old, figure.filters, edit).add(kpi.file, removals(_filters_of_share(old)))
    else:
        declare_prefixes_of(figure.aggregation(), kpi, edit)
        add_child(kpi, kinds.AGGREGATION, figure.aggregation(), edit)
    if kpi.value_type is not figure.type:
        edit.merge(set_field(kpi, fields.VALUE_TYPE, figure.type))
    if (figure.function == SHARE) != bool(old and old.get(fields.KPI_FUNCTION) == SHARE):
        edit.merge(set_field(kpi, fields.CURRENCY if figure.function == SHARE else fields.SHOWS_PERCENT, ""))
    blank = Place(kpi.file, (*kpi.address, (kinds.AGGREGATION.tag, 0)), fields.SHARE_CONDITION)
    edit.leads_to = blank if figure.is_unfinished else place
    read = (*snapshot.project.flow.graph.pred[kpi], named_by(old, fields.AGGREGATED_VALUE)) if old else ()
    own_names = (other.name for node in filter(None, read) for other in summaries.figures_of(node))
    return with_name(snapshot, kpi, figure.name, edit) if kpi.name in own_names else edit


def _filters_of_share(aggregation: Element) -> Iterator[Element]:
    """Yield the filter by which a share leaves out the instances in which its promise is not decided."""
    for own in aggregation.of_kind(kinds.METRIC_FILTER):
        value = named_by(own, fields.FILTERED_VALUE)
        shares = summaries.figures_of(value.owner) if value and own.get(fields.OPERATOR) == "in" else ()
        if any(share.verdict and share.is_shown_by(aggregation) for share in shares):
            yield own


def _filter(path: str, aggregation: Element) -> Edit:
    new = row(kinds.METRIC_FILTER, path, operator="equals")
    new.children.append(NewNode(kinds.OPERAND.tag))
    edit = add_row(aggregation, kinds.METRIC_FILTER, new, fields.OPERAND)
    assert edit.leads_to
    edit.leads_to = edit.leads_to._replace(address=(*edit.leads_to.address, (kinds.OPERAND.tag, 0)))
    return edit


def links_to_cube(source: Element, cube: Element) -> Iterator[Link]:
    context = source.context
    if context is None or subject_of(cube) is not context:
        return

    def add(figures: list[summaries.Figure], value: Element) -> Edit:
        assert value.context
        return summaries.add_to_cube(value.context, figures, [] if figures else [value])

    if summaries.can_split_by(source) and summaries.lacks_dimension(cube, source):
        yield Link(f"Split by {source.name}", kinds.LEVEL, planned_on(source, partial(add, [])))
    for figure in summaries.figures_of(source):
        if figure.can_be_measure and summaries.lacks_measure(cube, figure):
            yield Link(f"Measure the {figure.label}", kinds.MEASURE, planned_on(source, partial(add, [figure])))
