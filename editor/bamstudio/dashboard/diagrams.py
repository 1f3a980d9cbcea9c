"""What the actions of a diagram make of its shapes, for one instance."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from bamstudio.dashboard.figures import DiagramContent, DiagramState, DrillDown
from bamstudio.expressions.display import readable
from bamstudio.expressions.errors import ExpressionError
from bamstudio.model import fields, kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.svg_drawing import ShapeStyle, shape_names
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.inspection import Inspection
from bamstudio.runtime.instances import Instance

_MOST_CHOICES = 100
_LONGEST_TEXT = 200


class Diagram:
    def __init__(self, visualization: Element, engine: Engine) -> None:
        self._engine = engine
        self._analysis = analysis = engine.project.analysis
        self.context = analysis.targets[visualization, fields.VISUALIZED_CONTEXT]
        self._actions = visualization.of_kind(*kinds.ACTIONS)
        self._expressions = {
            (action, field): Inspection(engine, self.context, term)
            for action in self._actions
            for field in action.texts
            if (term := analysis.term(action, field))
        }

    def diagrams(self, chosen: int | None, count: int) -> DiagramContent:
        """Of the chosen instance, or else of the first few, where active ones come first."""
        offered = list(islice(self._instances(self.context), _MOST_CHOICES))
        wanted = self._engine.population.numbered(chosen) if chosen else None
        drawn = [wanted] if wanted and wanted.context.element is self.context else offered[:count]
        return DiagramContent(
            list(map(self._diagram_state, drawn)), {each.number: each.label for each in (*offered, *drawn)}
        )

    def _instances(self, context: Element) -> Iterator[Instance]:
        population = self._engine.population
        if context in population.implicit:
            return iter([population.implicit[context]])
        instances = population.contexts[context].instances
        return chain(
            (each for each in instances if each.is_active), (each for each in reversed(instances) if each.ended)
        )

    def _diagram_state(self, instance: Instance) -> DiagramState:
        looks: dict[str, ShapeStyle] = defaultdict(ShapeStyle)
        links = {}
        for action in self._actions:
            if not self._value(action, fields.ACTION_CONDITION, instance, when_absent=True):
                continue
            for name in (
                name for use in action.children for name in shape_names(self._analysis.targets[use, fields.SHAPE_SET])
            ):
                if action.kind is not kinds.SET_LINK:
                    self._apply(action, looks[name], instance)
                elif link := self._link(instance, self._analysis.targets[action, fields.LINKED_CONTEXT]):
                    links[name] = link
        return DiagramState(self.context.id, instance.number, instance.label, dict(looks), links)

    def _apply(self, action: Element, look: ShapeStyle, instance: Instance) -> None:
        look.fill = written_values.colour(action, fields.FILL_COLOUR) or look.fill
        look.outline = written_values.colour(action, fields.OUTLINE_COLOUR) or look.outline
        look.text_colour = written_values.colour(action, fields.TEXT_COLOUR) or look.text_colour
        look.is_hidden |= action.kind is kinds.HIDE_SHAPES
        if action.kind is kinds.SET_TEXT:
            look.text = readable(self._value(action, fields.TEXT_VALUE, instance))[:_LONGEST_TEXT]

    def _link(self, instance: Instance, context: Element) -> DrillDown | None:
        """To the related instance of a context above or below; in any other context, to its first."""
        related = self._instances(context)
        if context.is_within(self.context) or self.context.is_within(context):
            related = (each for each in _family(instance) if each.context.element is context)
        target = next(related, None)
        return (
            DrillDown(target.label, Gadget("diagram", context=context.id, instance=target.number)) if target else None
        )

    def _value(self, action: Element, field: Field, instance: Instance, when_absent: Any = None) -> Any:
        """One that fails is empty."""
        try:
            expression = self._expressions.get((action, field))
            return expression.value(instance, self._engine.now) if expression else when_absent
        except ExpressionError:
            return None


def _family(instance: Instance) -> Iterator[Instance]:
    ancestor = instance.parent
    while ancestor:
        yield ancestor
        ancestor = ancestor.parent
    descendants = list(instance.children or ())
    for each in descendants:
        yield each
        descendants += each.children or ()
