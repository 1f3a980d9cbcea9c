"""Plays a log on the dashboard. A run gives way to it only once the whole file has proved fit."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton

from bamstudio import limits
from bamstudio.cancellation import checkpoint
from bamstudio.errors import InputError
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.project.formats.column_mappings import with_saved_readings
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
    def __init__(self, session: Session, simulation: Controller) -> None:
        super().__init__("Load a log")
        self._session = session
        self._simulation = simulation
        self._background = Background(self)
        self.banner = Banner(can_be_closed=True)
        """For its holder to place."""
        ways = QMenu(self)
        ways.addAction("In place of this run…", partial(self._choose, replaces=True))
        ways.addAction("Added to this run…", partial(self._choose, replaces=False))
        self.setMenu(ways)
        session.switched.connect(self._give_up)
        session.closing.connect(self._background.close)

    def _choose(self, replaces: bool) -> None:
        log = choose_log(self, "Load a log", self._session.model.path.parent)
        loaded, snapshot = self._simulation.loaded, self._simulation.snapshot
        if not (log and loaded and loaded.project):
            return
        self._give_up()
        if replaces and (snapshot.moment_count or snapshot.waiting_count):
            self.banner.tell(f"Reading {log.name}…", Severity.NOTICE, {"Cancel": self._give_up})
            self._background.start(partial(_examined, log, loaded.project), partial(self._decide, log))
        else:
            self._play(log, replaces)

    def _decide(self, log: Path, doubt: str | InputError) -> None:
        play = partial(self._play, log, replaces=True)
        if isinstance(doubt, InputError):
            self.banner.tell(f"{doubt} {_RUN_IS_KEPT}")
        elif doubt:
            self.banner.tell(f"{doubt} {_RUN_IS_KEPT}", Severity.WARNING, {"Load it anyway": play})
        else:
            self.banner.hide()
            play()

    def _play(self, log: Path, replaces: bool) -> None:
        if replaces:
            self._simulation.reset()
        self._simulation.set_speed(None)
        self._simulation.play(Feed(log))

    def _give_up(self) -> None:
        self._background.cancel()
        self.banner.hide()


def _examined(log: Path, project: Project) -> str | InputError:
    try:
        return _doubt_about(log, project)
    except InputError as error:
        return error


def _doubt_about(log: Path, project: Project) -> str:
    """Blank for a sound log. Raises `InputError` for one that the simulator would refuse."""
    options, taken = with_saved_readings(ReadOptions(), project.model.path), sendable_events(project.analysis)
    count, is_taken, first_problem = 0, False, ""
    for count, event in enumerate(read_events(EventFile(log, log.name), options, project.catalog), 1):
        checkpoint()
        if count > limits.SIMULATION_MOMENTS:
            raise InputError(f"This is over the simulator's limit of {limits.SIMULATION_MOMENTS:,} events.", log.name)
        if event.problem and not first_problem:
            first_problem = f"Not every event can be read. {event.source}: {event.problem.removesuffix('.')}."
        is_taken |= event.type in taken or event.xml is not None
    if not count:
        raise InputError("This file holds no events.", log.name)
    return first_problem or ("" if is_taken else f"The model takes none of the types of event in {log.name}.")
