"""The Simulate menu."""

from functools import partial
from typing import TYPE_CHECKING

from bamstudio.ui.actions.commands import Command, Entries

if TYPE_CHECKING:
    from bamstudio.ui.window import MainWindow


def entries(window: "MainWindow") -> Entries:
    simulation = window.simulation
    command = partial(Command, is_possible=lambda: simulation.is_ready)

    def has_begun() -> bool:
        return simulation.snapshot.position > 0

    return [
        Command("&Run", window.run_model, "F5", is_possible=lambda: window.session.current),
        command("&Play or Pause", simulation.play_or_pause, "F6", "play-pause"),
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
            lambda: window.show_simulate_mode().step_through(),
            "F11",
            "debug-step-into",
            has_begun,
        ),
        command("Re&set", simulation.reset, "Shift+F5", "restore"),
        None,
        Command(
            "Save as a &Test…",
            lambda: window.show_simulate_mode().save_test(),
            "Ctrl+T",
            "flask-plus-outline",
            has_begun,
        ),
        Command(
            "Run &All Tests",
            lambda: window.show_tests_mode().run(),
            "Ctrl+F5",
            is_possible=lambda: window.session.current,
        ),
    ]
