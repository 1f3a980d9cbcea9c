"""This module collects the elements of a model with one context, and writes them in the order of the schema."""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.identifiers import free_name, id_from, model_id
from bamstudio.editing.templates.elements import model_text
from bamstudio.expressions import lexical
from bamstudio.importing.nodes import description, mapping, node
from bamstudio.model import kinds
from bamstudio.model.metamodel import OWN_NAMESPACE, OWN_PREFIX, Kind

CONTEXT_ID, CUBE_ID = "Case", "Cases"
_MAX_ID_LENGTH = 100


class ModelParts:
    """This builder collects the elements of a generated model. Each method that adds one returns its id."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._context_path = f"/{model_id(name)}/MDM/{CONTEXT_ID}"
        self._nodes: dict[Kind, list[NewNode]] = defaultdict(list)
        self._taken: dict[object, set[str]] = defaultdict(set)
        self.of_context: dict[str, str] = {}
        """These are further attributes of the context."""

    def add(self, kind: Kind, name: str, /, *children: NewNode | None, note: str = "", **attributes: str | None) -> str:
        """Add an element, and return its id, which is made from its name."""
        taken = self._taken[kind in (kinds.MEASURE, kinds.DIMENSION)]
        id_ = free_name(id_from(name)[:_MAX_ID_LENGTH] or "value", taken, "_")
        taken.add(id_.casefold())
        if kind is kinds.PARAMETER:
            self._nodes[kind].append(node(kind.tag, id=id_, **attributes, description=note))
        else:
            named = {"id": id_, "displayName": name, **attributes}
            self._nodes[kind].append(node(kind.tag, description(note), *children, **named))
        return id_

    def metric(
        self,
        name: str,
        type_: str,
        value: str | Callable[[str], str],
        note: str = "",
        keep: str | None = None,
        is_hidden: bool = False,
    ) -> str:
        """Add a metric with one map. `value` is its expression, or a function that makes it from the metric's id."""
        written, attributes = node("map"), {"type": f"xsd:{type_}", "bs:keep": keep, **_hidden(is_hidden)}
        id_ = self.add(kinds.METRIC, name, written, note=note, **attributes)
        written.children = mapping(value(id_) if callable(value) else value).children
        return id_

    def latest_value(self, name: str, type_: str, field: str, condition: str) -> str:
        """Add a metric that takes an event's field whenever the condition is true."""
        return self.metric(name, type_, lambda own: f"if ({condition}) then {field} else {own}")

    def counter(self, name: str, event: str, condition: str | None = None, is_hidden: bool = False) -> str:
        control = node(kinds.INCREMENT.tag, ref=event, **{"bs:if": condition})
        return self.add(kinds.COUNTER, name, control, type="xsd:integer", **_hidden(is_hidden))

    def deadline(self, name: str, time: str, note: str, **flags: str) -> str:
        """Add a trigger that fires at the time that an expression gives."""
        return self.add(kinds.TRIGGER, name, node(kinds.AT_DEADLINE.tag, expression=time), note=note, **flags)

    def duration_parameter(self, name: str, value: timedelta, note: str) -> str:
        return self.add(kinds.PARAMETER, name, note=note, type="xsd:duration", value=lexical.to_text(value))

    def aggregate(self, name: str, type_: str, function: str, value: str, *inner: NewNode, **attributes: str) -> str:
        """Add a KPI that aggregates a metric or a counter over all cases."""
        subject = node("monitoringContext", ref=self._context_path), node("metric", ref=self._path(value))
        definition = node(kinds.AGGREGATION.tag, *subject, *inner, aggregationType=function)
        return self.add(kinds.KPI, name, definition, type=f"xsd:{type_}", **attributes)

    def count_where(self, name: str, counted: str, value: str, operator: str, *operands: str) -> str:
        """Add a KPI that counts the cases whose `value` passes a filter."""
        return self.aggregate(name, "integer", "count", counted, self.where(value, operator, *operands))

    def where(self, value: str, operator: str, *operands: str) -> NewNode:
        """Return a KPI filter that compares a metric or a counter with the operands."""
        return node(
            "metricFilter",
            *(NewNode("value", text=operand) for operand in operands),
            ref=self._path(value),
            operator=operator,
        )

    def measure(self, name: str, function: str, value: str, *inner: NewNode, **attributes: str) -> str:
        return self.add(kinds.MEASURE, name, *inner, aggregationType=function, source=self._path(value), **attributes)

    def dimension(self, name: str, value: str, is_charted: bool = True) -> str:
        level = node("attribute", level="1", attributeSource=self._path(value))
        return self.add(kinds.DIMENSION, name, level, **({} if is_charted else {"bs:notCharted": "true"}))

    def text(self, about: str, zone: str) -> str:
        def of(*wanted: Kind) -> list[NewNode]:
            return [element for kind in wanted for element in self._nodes[kind]]

        context = node(
            kinds.CONTEXT.tag, *of(*kinds.CONTEXT.child_kinds), id=CONTEXT_ID, displayName=CONTEXT_ID, **self.of_context
        )
        overview = node(kinds.KPI_CONTEXT.tag, *of(kinds.KPI), id="Overview", displayName="Overview")
        cube = node(
            "cube",
            *of(kinds.MEASURE, kinds.DIMENSION),
            id=CUBE_ID,
            displayName=CUBE_ID,
            monitoringContext=self._context_path,
        )
        parts = {kinds.DETAILS: context, kinds.KPI_MODEL: overview, kinds.DIMENSIONAL_MODEL: cube}
        wrapped = (node(kind.tag, content, id=kinds.FIXED_IDS[kind]) for kind, content in parts.items())
        children = [NewNode("description", text=about), *wrapped, *of(kinds.CALENDAR, kinds.PARAMETER)]
        return model_text(
            self._name, children, [(f"xmlns:{OWN_PREFIX}", OWN_NAMESPACE), (f"{OWN_PREFIX}:timezone", zone)]
        )

    def _path(self, value: str) -> str:
        return f"{self._context_path}/{value}"


def _hidden(is_hidden: bool) -> dict[str, str]:
    return {"bs:hidden": "true"} if is_hidden else {}
