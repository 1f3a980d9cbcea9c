"""This module gives new parts of KPIs, cubes and diagrams initial values, so that they work at once if possible."""

from collections.abc import Callable

from bamstudio.analysis.aggregates import SHARE
from bamstudio.analysis.cubes import DATED
from bamstudio.analysis.names import base_of, subject_of
from bamstudio.document.rewriting import NewNode
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, Kind

SIGNAL_COLOURS = {"good": "#2A9657", "fair": "#E0A020", "poor": "#E0484E"}


def initial_node(kind: Kind, parent: Element, about: Element | None) -> NewNode:
    """Return a node with the initial attributes and children for a kind. `about` is the element that was selected."""
    node = NewNode(kind.tag)
    if kind in _INITIALIZERS:
        _INITIALIZERS[kind](node, parent, about or parent)
    return node


def _kpi(node: NewNode, parent: Element, about: Element) -> None:
    node.children.append(initial_node(kinds.AGGREGATION, parent, about))


def _aggregation(node: NewNode, parent: Element, about: Element) -> None:
    is_value = about.kind in kinds.VALUES
    is_share = is_value and about.value_type is Type.BOOLEAN
    node.attributes["aggregationType"] = SHARE if is_share else "avg" if is_value and about.is_quantity else "count"
    if about.kind is kinds.STOPWATCH:
        node.attributes[str(fields.ONLY_STARTED.attribute)] = "true"
    for context in _contexts(about)[:1]:
        # A share names the key, since it would leave out the instances in which its own value is empty.
        values = [*context.keys, about][:1] if is_share else [about] if is_value else context.keys[:1]
        node.children.append(NewNode(kinds.CONTEXT.tag, {"ref": context.path}))
        node.children += (NewNode("metric", {"ref": value.path}) for value in values)
    if is_share:
        node.children.append(NewNode(fields.SHARE_CONDITION.within[0], {"expression": about.id}))


def _metric_filter(node: NewNode, _parent: Element, _about: Element) -> None:
    node.attributes["operator"] = "equals"
    node.children.append(NewNode(kinds.OPERAND.tag))


def _time_filter(node: NewNode, parent: Element, about: Element) -> None:
    node.attributes |= _first_value(parent, fields.DATED_VALUE, lambda value: value.value_type in DATED)
    node.children.append(initial_node(kinds.ROLLING_PERIOD, parent, about))


def _range(node: NewNode, parent: Element, _about: Element) -> None:
    earlier = parent.of_kind(kinds.RANGE)
    name, colour = list(SIGNAL_COLOURS.items())[len(earlier) % len(SIGNAL_COLOURS)]
    zero = "PT0S" if parent.value_type == "duration" and parent.choice(fields.RANGE_TYPE) == "actualValue" else "0"
    node.attributes |= {"displayName": name, "color": colour}
    node.children.append(NewNode("startValue", {"value": earlier[-1].get(fields.RANGE_END) if earlier else zero}))


def _about_a_free_context(kind: Kind) -> Callable[[NewNode, Element, Element], None]:
    def initialize(node: NewNode, parent: Element, about: Element) -> None:
        assert kind.subject
        taken = {subject_of(element) for element in parent.root.walk() if element.kind is kind}
        for context in [candidate for candidate in _contexts(about) if candidate not in taken][:1]:
            node.attributes[str(kind.subject.attribute)] = context.path

    return initialize


def _measure(node: NewNode, parent: Element, _about: Element) -> None:
    node.attributes |= {"aggregationType": "sum"} | _first_value(
        parent, fields.MEASURED_VALUE, lambda value: value.is_quantity
    )


def _dimension(node: NewNode, _parent: Element, _about: Element) -> None:
    node.children.append(NewNode(kinds.LEVEL.tag, {"level": "1"}))


def _action(node: NewNode, parent: Element, _about: Element) -> None:
    if node.tag == kinds.SET_COLOUR.tag:
        node.attributes["fillColor"] = SIGNAL_COLOURS["poor"]
    newest = parent.of_kind(kinds.SHAPE_SET)[-1:]
    node.children.append(NewNode(kinds.SHAPE_SET_USE.tag, {"ref": newest[0].id} if newest else {}))


def _contexts(about: Element) -> list[Element]:
    """Return the model's contexts, starting with the one that holds `about`."""
    return sorted(
        (element for element in about.root.walk() if element.kind is kinds.CONTEXT),
        key=lambda context: context is not about.context,
    )


def _first_value(parent: Element, field: Field, fits: Callable[[Element], bool]) -> dict[str, str]:
    context = base_of(parent, field)
    values = filter(fits, context.values if context else ())
    return next(({str(field.attribute): value.path} for value in values), {})


_INITIALIZERS: dict[Kind, Callable[[NewNode, Element, Element], object]] = {
    kinds.KPI: _kpi,
    kinds.AGGREGATION: _aggregation,
    kinds.METRIC_FILTER: _metric_filter,
    kinds.TIME_FILTER: _time_filter,
    kinds.ROLLING_PERIOD: lambda node, *_: node.attributes.update(numPeriods="7", periodType="days"),
    kinds.REPEATING_PERIOD: lambda node, *_: node.attributes.update(
        periodType="monthly", periodBasis="periodInProgress"
    ),
    kinds.RANGE: _range,
    kinds.CUBE: _about_a_free_context(kinds.CUBE),
    kinds.MEASURE: _measure,
    kinds.SPECIAL_HOURS: lambda node, *_: node.attributes.update({"date": "12-24", "from": "09:00", "to": "12:00"}),
    kinds.DIMENSION: _dimension,
    kinds.LEVEL: lambda node, parent, _: node.attributes.update(level=str(len(parent.children) + 1)),
    kinds.VISUALIZATION: _about_a_free_context(kinds.VISUALIZATION),
    **dict.fromkeys(kinds.ACTIONS, _action),
}
