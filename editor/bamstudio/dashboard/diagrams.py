"""This module applies a diagram's actions to an instance, to find the colours, texts and links of its shapes."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from bamstudio.analysis.correlation import contexts_down_to
from bamstudio.dashboard.figures import DiagramContent, DiagramState, DrillDown
from bamstudio.dashboard.instance_tables import Coverage
from bamstudio.expressions.display import readable
from bamstudio.expressions.errors import ExpressionError
from bamstudio.expressions.local_times import localized
from bamstudio.model import fields, kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.svg_drawing import ShapeStyle, shape_names
from bamstudio.runtime.inspection import Inspection
from bamstudio.runtime.instances import Instance

_MAX_CHOICES = 100
_MAX_TEXT_LENGTH = 200


class Diagram:
    """A diagram holds the compiled actions of one visualization, and evaluates them on instances."""

    def __init__(self, visualization: Element, coverage: Coverage) -> None:
        self._engine = engine = coverage.engine
        self._coverage = coverage
        self._analysis = analysis = engine.project.analysis
        self.context = analysis.targets[visualization, fields.VISUALIZED_CONTEXT]
        self._actions = visualization.of_kind(*kinds.ACTIONS)
        self._expressions = {
            (action, field): Inspection(engine, self.context, term, read_kpi=self._read_kpi)
            for action in self._actions
            for field in action.texts
            if (term := analysis.term(action, field))
        }

    def diagrams(self, chosen: int | None, count: int, coverage: Coverage) -> DiagramContent:
        """Return the diagram of the chosen instance, or else those of the first `count`, active ones first."""
        population, evicted, self._coverage = self._engine.population, coverage.evicted, coverage
        choices = self._first_instances(self.context, _MAX_CHOICES)
        wanted = population.numbered(chosen) if chosen else None
        if evicted and chosen and not wanted and 0 < chosen <= population.admitted:
            wanted = evicted.source.numbered([chosen]).get(chosen)
        if wanted and wanted.exists:
            wanted = next(coverage.among(wanted.context, [wanted]), None)
        drawn = [wanted] if wanted and wanted.context.element is self.context else choices[:count]
        return DiagramContent(
            list(map(self._diagram_state, drawn)), {instance.number: instance.label for instance in (*choices, *drawn)}
        )

    def _read_kpi(self, kpi: Element, now: datetime) -> Any:
        return self._coverage.kpis.read(kpi, now)

    def _first_instances(self, element: Element, count: int) -> list[Instance]:
        """Return the oldest active instances of a context and then the newest ended ones, `count` in all."""
        population = self._engine.population
        if element in population.implicit:
            return [population.implicit[element]]
        context, evicted = population.contexts[element], self._coverage.evicted
        oldest, newest = (
            self._coverage.among(context, own) for own in (context.instances, reversed(context.instances))
        )
        active = list(islice((instance for instance in oldest if instance.is_active), count))
        rest = count - len(active)
        ended = list(islice((instance for instance in newest if instance.ended), rest))
        if evicted:
            ended = evicted.among(ended, evicted.source.newest(context), rest)
        return active + ended

    def _diagram_state(self, instance: Instance) -> DiagramState:
        styles: dict[str, ShapeStyle] = defaultdict(ShapeStyle)
        links = {}
        for action in self._actions:
            if not self._value(action, fields.ACTION_CONDITION, instance, when_absent=True):
                continue
            for name in (
                name for use in action.children for name in shape_names(self._analysis.targets[use, fields.SHAPE_SET])
            ):
                if action.kind is not kinds.SET_LINK:
                    self._apply(action, styles[name], instance)
                elif link := self._link(instance, self._analysis.targets[action, fields.LINKED_CONTEXT]):
                    links[name] = link
        return DiagramState(self.context.id, instance.number, instance.label, dict(styles), links)

    def _apply(self, action: Element, style: ShapeStyle, instance: Instance) -> None:
        style.fill = written_values.colour(action, fields.FILL_COLOUR) or style.fill
        style.outline = written_values.colour(action, fields.OUTLINE_COLOUR) or style.outline
        style.text_colour = written_values.colour(action, fields.TEXT_COLOUR) or style.text_colour
        style.is_hidden |= action.kind is kinds.HIDE_SHAPES
        if action.kind is kinds.SET_TEXT:
            value = self._value(action, fields.TEXT_VALUE, instance)
            style.text = readable(localized(value, action.model_zone))[:_MAX_TEXT_LENGTH]

    def _link(self, instance: Instance, context: Element) -> DrillDown | None:
        """Return a link to the related instance of a context above or below, or to the first instance of any other."""
        evicted, is_below = self._coverage.evicted, context is not self.context and context.is_within(self.context)
        if evicted and is_below:
            path = contexts_down_to(context)
            target = evicted.source.first_below(instance.number, path[path.index(self.context) + 1 :])
        elif is_below or self.context.is_within(context):
            relatives = (relative for relative in _relatives(instance) if relative.context.element is context)
            target = next(self._coverage.among(self._engine.population.contexts[context], relatives), None)
        else:
            target = next(iter(self._first_instances(context, 1)), None)
        return (
            DrillDown(target.label, Gadget("diagram", context=context.id, instance=target.number)) if target else None
        )

    def _value(self, action: Element, field: Field, instance: Instance, when_absent: Any = None) -> Any:
        """Evaluate an expression of an action on an instance. One that fails gives None."""
        try:
            expression = self._expressions.get((action, field))
            return expression.value(instance, self._engine.now) if expression else when_absent
        except ExpressionError:
            return None


def _relatives(instance: Instance) -> Iterator[Instance]:
    ancestor = instance.parent
    while ancestor:
        yield ancestor
        ancestor = ancestor.parent
    descendants = list(instance.children or ())
    for descendant in descendants:
        yield descendant
        descendants += descendant.children or ()
