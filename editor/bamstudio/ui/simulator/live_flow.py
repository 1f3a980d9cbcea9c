"""This module holds the simulator's Flow tab."""

from bamstudio.expressions.display import readable
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.ui.flow.scene import FlowScene
from bamstudio.ui.flow.view import FlowView
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller


class LiveFlow(FlowView):
    """The live flow draws the watched context, with an instance's values and the path that an event took."""

    def __init__(self, session: Session, simulation: Controller) -> None:
        super().__init__(session)
        self._simulation = simulation
        self.setAccessibleName("Flow")
        simulation.updated.connect(self._draw)

    @property
    def centre(self) -> Element | None:
        project = self._session.snapshot.project if self._session.current else None
        contexts = project.model.of_kind(kinds.CONTEXT) if project else ()
        return next((context for context in contexts if context.id == self._simulation.view.context), None)

    def _annotate(self, scene: FlowScene) -> None:
        snapshot, model = self._simulation.snapshot, scene.picture.project.model
        focus, context = snapshot.focus, self.centre
        for element, node in scene.nodes.items():
            is_own = focus and context and focus.context == context.id and element.context is context
            is_rule = element.kind in rule_kinds.RULES
            id_ = element.by_id["verdict"].id if is_rule else element.id
            node.note = readable(focus.values.get(id_)) if focus and is_own else ""
            node.note_colour = "accent" if focus and id_ in focus.changed else "muted"
            if is_rule and node.note == rule_kinds.VIOLATED:
                node.note_colour = "error"
        reached = (model.nearest(step.address) for step in snapshot.steps if step.address is not None)
        scene.highlight_path({*(node for element in reached for node in (element, element.owner))})
