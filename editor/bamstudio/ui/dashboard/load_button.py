"""This module loads a log into the simulation from the dashboard."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton

from bamstudio import limits
from bamstudio.cancellation import checkpoint
from bamstudio.errors import InputError
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.project.formats.column_mappings import for_model
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import Feed
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.ui.kit.background import Background
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.file_dialogs import choose_log
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.validation.problems import Severity

_RUN_IS_KEPT = "The run is as it was."


class LoadButton(QPushButton):
    """The load button plays a log, added to the current run or in its place.

    A run is replaced only after the whole file has been checked.
    """

    def __init__(self, session: Session, simulation: Controller) -> None:
        super().__init__("Load a log")
        self._session = session
        self._simulation = simulation
        self._background = Background(self)
        self.banner = Banner(can_be_closed=True)
        """This banner reports on the check of the log. The button's owner puts it in a layout."""
        menu = QMenu(self)
        menu.addAction("In place of this run…", partial(self._choose, replaces=True))
        menu.addAction("Added to this run…", partial(self._choose, replaces=False))
        self.setMenu(menu)
        session.switched.connect(self._cancel)
        session.closing.connect(self._background.close)

    def _choose(self, replaces: bool) -> None:
        log = choose_log(self, "Load a log", self._session.model.path.parent)
        loaded, snapshot = self._simulation.loaded, self._simulation.snapshot
        if not (log and loaded and loaded.project):
            return
        self._cancel()
        if replaces and (snapshot.moment_count or snapshot.waiting_count):
            self.banner.show_message(f"Reading {log.name}…", Severity.NOTICE, {"Cancel": self._cancel})
            self._background.start(partial(_warning_or_error, log, loaded.project), partial(self._finish_check, log))
        else:
            self._play(log, replaces)

    def _finish_check(self, log: Path, problem: str | InputError) -> None:
        play = partial(self._play, log, replaces=True)
        if isinstance(problem, InputError):
            self.banner.show_message(f"{problem} {_RUN_IS_KEPT}")
        elif problem:
            self.banner.show_message(f"{problem} {_RUN_IS_KEPT}", Severity.WARNING, {"Load it anyway": play})
        else:
            self.banner.hide()
            play()

    def _play(self, log: Path, replaces: bool) -> None:
        if replaces:
            self._simulation.reset()
        self._simulation.set_speed(None)
        self._simulation.play(Feed((log,)))

    def _cancel(self) -> None:
        self._background.cancel()
        self.banner.hide()


def _warning_or_error(log: Path, project: Project) -> str | InputError:
    try:
        return _check_log(log, project)
    except InputError as error:
        return error


def _check_log(log: Path, project: Project) -> str:
    """Read the whole log and return a warning about it, or an empty string if it is sound.

    Raise `InputError` for a log that the simulator would refuse.
    """
    options, accepted_types = for_model(ReadOptions(), project.model), sendable_events(project.analysis)
    count, is_accepted, first_problem = 0, False, ""
    for count, event in enumerate(read_events(EventFile(log, log.name), options, project.catalog), 1):
        checkpoint()
        if count > limits.SIMULATION_MOMENTS:
            raise InputError(f"This is over the simulator's limit of {limits.SIMULATION_MOMENTS:,} events.", log.name)
        if event.problem and not first_problem:
            first_problem = f"Not every event can be read. {event.source}: {event.problem.removesuffix('.')}."
        is_accepted |= event.type in accepted_types or event.xml is not None
    if not count:
        raise InputError("This file holds no events.", log.name)
    return first_problem or ("" if is_accepted else f"The model takes none of the types of event in {log.name}.")
