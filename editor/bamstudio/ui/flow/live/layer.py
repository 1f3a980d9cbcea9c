"""This module joins a view of the flow to the run."""

from functools import partial

from PySide6.QtCore import QObject

from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.simulator.inputs import Breakpoint
from bamstudio.simulator.node_explanations import EXPLAINED_KINDS
from bamstudio.simulator.snapshot import WhyNode
from bamstudio.ui.actions.commands import Command
from bamstudio.ui.flow.live.run_marks import RunMarks, without_mixed_counts
from bamstudio.ui.flow.live.send_popup import SendPopup
from bamstudio.ui.flow.live.why_panel import WhyPanel
from bamstudio.ui.flow.view import FlowView
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.breakpoints import EFFECTS
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.project_logs import has_logs
from bamstudio.ui.testing.search_pane import HAPPENINGS


class LiveLayer(QObject):
    """The live layer marks a view with the run's figures, and gives its nodes the commands that work on the run."""

    def __init__(self, view: FlowView, session: Session, simulation: Controller) -> None:
        super().__init__(view)
        self._view, self._session, self._simulation = view, session, simulation
        self._marks: RunMarks | None = None
        self.sending = SendPopup(view, simulation)
        self.why = WhyPanel(view, simulation)
        view.node_commands.append(self._commands)
        view.redrawn.connect(self._start_on_logs)
        view.redrawn.connect(self._mark)
        simulation.updated.connect(self._mark)
        session.switched.connect(self.why.hide)

    def _commands(self, node: Element) -> list[Command]:
        commands = []
        if node.kind is kinds.INBOUND:
            commands.append(Command("&Send an Event…", partial(self._send, node), "S", "send"))
        if node.kind in EXPLAINED_KINDS:
            commands.append(Command("Ask &Why", partial(self.ask, node), "W", "help-circle-outline"))
        if node.kind in HAPPENINGS:
            ask = partial(self._session.example_wanted.emit, node)
            commands.append(Command("Show Me &How This Can Happen", ask, "H", "map-marker-path"))
        if effect := EFFECTS.get(node.kind):
            point, breakpoints = Breakpoint(node.path), self._simulation.model_run.breakpoints
            name = f"&Break When It {effect.title()}"
            commands.append(Command(name, partial(self._toggle, point), "B", is_on=lambda: point in breakpoints))
        return commands

    def _send(self, inbound: Element) -> None:
        if not self._prepare():
            return
        loaded = self._simulation.loaded
        running = loaded.project.analysis.inbound_events if loaded and loaded.project else []
        if loaded and (same := next((event for event in running if event.path == inbound.path), None)):
            self.sending.open(loaded, same, self._view.corner_of(inbound))
        else:
            self._session.refused.emit(f"The model has errors, and its last good state does not have {inbound.name}.")

    def ask(self, node: Element) -> None:
        """Show why a node has its figure, in a corner of the canvas that leaves the node in sight."""
        if self._prepare():
            item = self._view.flow_scene.node_of(node)
            area = self._view.mapFromScene(item.area).boundingRect() if item else None
            self.why.ask(node.name, WhyNode(node.path), area)

    def _toggle(self, point: Breakpoint) -> None:
        breakpoints = self._simulation.model_run.breakpoints
        others = [other for other in breakpoints if other != point]
        self._simulation.break_on(others if point in breakpoints else [*others, point])

    def _prepare(self) -> bool:
        """Bring the run up to the model, and return whether there is one. If not, say why."""
        self._simulation.update_model()
        if not self._simulation.is_ready:
            reason = "has errors" if self._session.snapshot.errors else "has Python code that you have not yet allowed"
            self._session.refused.emit(f"The model {reason}, so it cannot run yet.")
        return self._simulation.is_ready

    def _start_on_logs(self) -> None:
        session, simulation = self._session, self._simulation
        is_settled = session.current and not session.model.is_stale
        if is_settled and not simulation.is_ready and has_logs(session.snapshot) and session.snapshot.can_run:
            simulation.update_model()

    def _mark(self) -> None:
        scene, simulation = self._view.drawn, self._simulation
        if not (scene and scene.picture and self._view.isVisible()):
            return
        paths = {point.path for point in simulation.model_run.breakpoints if not point.condition}
        if not (simulation.snapshot.clock or paths):
            scene.set_layer("live", None)
            return
        if self._marks is None or self._marks.project is not scene.picture.project:
            self._marks = RunMarks(scene.picture.project)
        layer = self._marks.layer(simulation.snapshot, paths, simulation.is_out_of_date)
        scene.set_layer("live", without_mixed_counts(layer, scene.edge_between))
