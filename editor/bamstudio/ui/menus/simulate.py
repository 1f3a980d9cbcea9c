"""This module declares the commands of the Simulate menu."""

from functools import partial

from bamstudio.ui.actions.commands import Command, Entries
from bamstudio.ui.modes import Modes
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.testing.search_pane import HAPPENINGS


def entries(session: Session, modes: Modes, simulation: Controller) -> Entries:
    command = partial(Command, is_possible=lambda: simulation.is_ready)

    def has_begun() -> bool:
        return simulation.snapshot.position > 0

    def show_how() -> None:
        session.catch_up()
        if session.element and session.element.owner.kind in HAPPENINGS:
            modes.search.search(session.element.owner)

    def run_tests() -> None:
        modes.show_tests()
        session.tests.run(is_afresh=True)

    return [
        Command("&Run", modes.run_model, "F5", is_possible=lambda: session.current),
        command("&Play or Pause", simulation.play_or_pause, "F6", "play-pause"),
        Command("Pre&vious", simulation.step_back, "Ctrl+F10", "skip-previous", has_begun),
        Command("&Next", simulation.move_to_next, "F10", "skip-next", lambda: simulation.snapshot.has_next),
        Command(
            "Next T&imer",
            partial(simulation.move_to_next, True),
            "Shift+F10",
            "timer-outline",
            lambda: simulation.snapshot.has_timer,
        ),
        Command(
            "Step Through the &Event",
            lambda: modes.show_simulate().step_through(),
            "F11",
            "debug-step-into",
            has_begun,
        ),
        command("Re&set", simulation.reset, "Shift+F5", "restore"),
        None,
        Command(
            "Show Me &How This Can Happen",
            show_how,
            "Ctrl+Shift+H",
            "map-marker-path",
            lambda: session.element and session.element.owner.kind in HAPPENINGS,
        ),
        Command(
            "Save as a &Test…",
            lambda: modes.show_simulate().save_test(),
            "Ctrl+T",
            "flask-plus-outline",
            has_begun,
        ),
        Command(
            "Run &All Tests",
            run_tests,
            "Ctrl+F5",
            is_possible=lambda: session.current,
        ),
    ]
