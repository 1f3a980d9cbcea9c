"""This module holds the banner above the dashboard's gadgets."""

from collections.abc import Callable
from functools import partial

from bamstudio.editing.edit import Place
from bamstudio.project.folders import dashboard_file
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.validation.problems import Severity

_BLANK = "The dashboard follows the simulation, in which nothing has happened yet."


class Hint(Banner):
    """The hint is a banner that says why the dashboard is blank, or why it is not laid out as the user chose."""

    def __init__(
        self, session: Session, simulation: Controller, go_to: Callable[[Place], None], simulate: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._simulation = simulation
        self._go_to = go_to
        self._simulate = simulate

    def follow(self, layout_error: str) -> None:
        """Show the layout's error if there is one, or else a hint for as long as the simulation is empty."""
        snapshot, run = self._session.snapshot, self._simulation.snapshot
        simulation = self._simulation
        is_blank = not (
            run.position or run.waiting_count or simulation.is_playing or simulation.model_run.error_message
        )
        text = layout_error or (_BLANK if is_blank else "")
        if text == self.text:
            return
        if layout_error:
            edit = partial(self._go_to, Place(dashboard_file(snapshot.path)))
            self.show_message(text, Severity.WARNING, {"Edit its text": edit})
        else:
            names = ["the logs"] if snapshot.log_list.logs else [file.name for file in snapshot.sample_files[:1]]
            replaying = {f"Replay {name}": self._replay for name in names}
            self.show_message(text, Severity.NOTICE, {**replaying, "Send events": self._simulate})

    def _replay(self) -> None:
        self._simulation.reset()
        self._simulation.set_speed(None)
        self._simulation.run()
