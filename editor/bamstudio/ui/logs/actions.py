"""This module holds the commands that add logs to a project, remove them, and play files without listing them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from bamstudio.document.history import UndoStep
from bamstudio.editing.edit import Place
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import ErrorCode, InputError, shortened
from bamstudio.events.readers.options import ALL, ONCE
from bamstudio.project.folders import KEPT_SAMPLES
from bamstudio.project.formats.log_list import LogList, log_files
from bamstudio.replay.inputs import Feed
from bamstudio.ui.kit.background import Background
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.file_dialogs import choose_log_folder, choose_logs
from bamstudio.ui.logs.project_feed import OPTIONS, feed_of
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.validation.problems import Severity
from bamstudio.workspace.log_copies import copy_logs, keeps_copies
from bamstudio.workspace.log_inspector import Addition, LogInspector

Choices = dict[str, Callable[[], object]]
_REPEATS = {"Count equal rows once": ONCE, "Count every row": ALL}
_RUN_IS_KEPT, _NOTHING_ADDED = "The run is as it was.", "Nothing was added."
_ALL_ROWS_COUNT = "As was chosen for this project, a row counts even if another log has it too."


class _Misfit(NamedTuple):
    """A misfit gives the reason why a log seems to belong to another project."""

    reason: str


class LogActions:
    """This class reads files in the background before it changes the list or the run, and reports in the banner."""

    def __init__(self, window: QWidget, session: Session, simulation: Controller, banner: Banner) -> None:
        self._window, self._session, self._simulation, self._banner = window, session, simulation, banner
        self._background = Background(session)
        self._said = ""
        session.stepped.connect(self._withdraw)
        session.switched.connect(self._cancel)
        session.closing.connect(self._background.close)

    @property
    def is_reading(self) -> bool:
        return self._background.is_busy

    def is_possible(self) -> bool:
        return bool(self._session.current and self._session.snapshot.project)

    def choose(self) -> None:
        if paths := choose_logs(self._window, "Add logs to the project", self._session.model.path.parent):
            self.add(paths)

    def choose_folder(self) -> None:
        if paths := choose_log_folder(self._window, "Add a folder of logs", self._session.model.path.parent):
            self.add(paths)

    def choose_to_show(self) -> None:
        if paths := choose_logs(self._window, "Show a log on its own", self._session.model.path.parent):
            self._play(Feed(tuple(paths), OPTIONS), earlier=())

    def add_drawn(self, paths: Sequence[Path]) -> None:
        """Add logs as a part of the last undo step, which has drawn their events."""
        self._session.catch_up()
        self.add(paths, drawing=self._session.model.folder.history.last_step)

    def add(
        self,
        paths: Sequence[Path],
        if_misfit: Callable[[], object] | None = None,
        drawing: UndoStep[Place] | None = None,
    ) -> None:
        """Add logs to the project. If they seem to belong to another, call `if_misfit`, or else ask."""
        self._session.catch_up()
        snapshot = self._session.snapshot
        if snapshot.log_errors:
            self._banner.show_message(f"{snapshot.log_errors[0]} Put that right first. {_not_added(paths, drawing)}")
            return
        listed = snapshot.log_list
        if not listed.logs:  # A sample that is on show goes on as the first log, unless it was only pasted.
            samples = [file for file in snapshot.sample_files if file.name != KEPT_SAMPLES]
            listed = listed.with_logs(file for file in self._simulation.model_run.fed_files if file in samples)
        self._add(listed, paths, if_misfit, drawing)

    def remove(self, path: Path) -> None:
        self._session.catch_up()
        listed = self._session.snapshot.log_list
        rest = replace(listed, logs=tuple(log for log in listed.logs if log.path != path))
        if self._relist(f"Remove {path.name}", rest):
            self._report(f"Removed {path.name} from the project. No file was deleted.", Severity.NOTICE, listed)

    def play(self, file: Path) -> None:
        """Play a file in the simulator. It is read as one log with the files that the run has already."""
        fed, feed = self._simulation.model_run.fed_files, next(iter(self._simulation.model_run.feeds), None)
        if feed is None:
            self._simulation.play(Feed((file,), OPTIONS))
        elif file in fed:
            self._simulation.resume(f"This run has the events of {file.name} already. Reset it to play them again.")
        else:
            self._play(Feed((*fed, file), feed.options), fed)

    def accept_far_times(self) -> None:
        self._decide(accepts_far_times=True)

    def overlap_choices(self) -> Choices:
        """Return the answers to how the equal rows of the run's files count."""
        return {name: partial(self._decide, repeats=repeats) for name, repeats in _REPEATS.items()}

    def _decide(self, repeats: str | None = None, accepts_far_times: bool = False) -> None:
        """Read the run's files again under a choice, which is saved if they are the project's logs."""
        if self._simulation.shows_logs:
            listed = self._session.snapshot.log_list
            accepts_far_times |= listed.accepts_far_times
            decided = replace(listed, repeats=repeats or listed.repeats, accepts_far_times=accepts_far_times)
            self._relist("Change how logs are read", decided)
        elif feed := next(iter(self._simulation.model_run.feeds), None):
            accepts_far_times |= feed.options.accepts_far_times
            options = replace(
                feed.options, repeats=repeats or feed.options.repeats, accepts_far_times=accepts_far_times
            )
            self._simulation.refeed(Feed(self._simulation.model_run.fed_files, options))

    def _add(
        self,
        listed: LogList,
        paths: Sequence[Path],
        if_misfit: Callable[[], object] | None,
        drawing: UndoStep[Place] | None,
        is_forced: bool = False,
    ) -> None:
        def finish(result: tuple[list[Path], Addition] | _Misfit | None) -> None:
            if drawing and not self._session.model.folder.history.holds(drawing):
                self._cancel()
            elif result is None:
                self._banner.show_message(f"The project has {_named(paths)} already.", Severity.NOTICE)
                self._simulation.want_logs()
            elif not isinstance(result, _Misfit):
                self._finish_adding(listed, *result, drawing)
            elif if_misfit:
                self._banner.hide()
                if_misfit()
            else:
                force = {"Add it anyway": partial(self._add, listed, paths, None, drawing, is_forced=True)}
                self._say(f"{result.reason} {_not_added(paths, drawing)}", Severity.WARNING, force)

        def refuse(error: InputError) -> None:
            if error.code is ErrorCode.PARTIAL_OVERLAP:
                self._ask(
                    error, lambda repeats: self._add(replace(listed, repeats=repeats), paths, None, drawing, True)
                )
            else:
                choices = {"Start a new project from it": if_misfit} if if_misfit else {}
                self._banner.show_message(f"{error} {_not_added(paths, drawing)}", choices=choices)

        self._say_reading(paths)
        self._background.attempt(partial(_adding, self._session.snapshot, listed, paths, is_forced), finish, refuse)

    def _finish_adding(
        self, listed: LogList, added: list[Path], addition: Addition, drawing: UndoStep[Place] | None
    ) -> None:
        earlier = self._session.snapshot.log_list
        if not self._relist(f"Add {_named(added)}", listed.with_logs(added)):
            return
        sample = [log.path for log in listed.logs if log.path not in feed_of(earlier).files]
        heading = f"Added {_named(added)}{f' to {_named(sample)}' if sample else ''}:"
        severity = Severity.WARNING if addition.first_problem or addition.far_events else Severity.NOTICE
        choices: Choices = {"Accept the far times": self.accept_far_times} if addition.far_events else {}
        reminder = [_ALL_ROWS_COUNT] if earlier.repeats == ALL else []
        text = " ".join([heading, *addition.sentences(), *reminder])
        if drawing and self._session.model.folder.history.join(drawing):
            self._session.edited.emit()  # The step that Undo names is another now.
            self._say(text, severity, choices)
        else:
            self._report(text, severity, earlier, choices)

    def _play(self, feed: Feed, earlier: Sequence[Path]) -> None:
        """Check a feed's new files, and then play it in place of the run or, if it has any, of its earlier files."""
        added = feed.files[len(earlier) :]

        def play() -> None:
            self._banner.hide()
            if earlier:
                self._simulation.refeed(feed)
            else:
                self._simulation.reset()
                self._simulation.set_speed(None)
                self._simulation.play(feed)

        def finish(warning: str) -> None:
            if warning:
                self._say(f"{warning} {_RUN_IS_KEPT}", Severity.WARNING, {"Load it anyway": play})
            else:
                play()

        def play_with(repeats: str) -> None:
            self._play(replace(feed, options=replace(feed.options, repeats=repeats)), earlier)

        def refuse(error: InputError) -> None:
            if error.code is ErrorCode.PARTIAL_OVERLAP:
                self._ask(error, play_with)
            else:
                self._banner.show_message(f"{error} {_RUN_IS_KEPT}")

        self._say_reading(added)
        self._background.attempt(partial(_warning, self._session.snapshot, feed, earlier, added), finish, refuse)

    def _relist(self, label: str, listed: LogList) -> bool:
        session, is_saved = self._session, True
        self._cancel()
        session.stepped.emit()
        try:
            session.model.list_logs(label, listed, session.place)
        except InputError as error:
            self._banner.show_message(str(error))
            is_saved = False
        session.refresh()
        self._simulation.want_logs()
        return is_saved

    def _report(self, text: str, severity: Severity, earlier: LogList, choices: Choices | None = None) -> None:
        undo = {"Undo": partial(self._relist, "Restore the logs", earlier)}
        self._say(text, severity, {**(choices or {}), **undo})

    def _ask(self, error: InputError, answer: Callable[[str], None]) -> None:
        choices = {name: partial(answer, repeats) for name, repeats in _REPEATS.items()}
        self._say(str(error), Severity.WARNING, choices)

    def _say_reading(self, paths: Sequence[Path]) -> None:
        self._say(f"Reading {_named(paths)}…", Severity.NOTICE, {"Cancel": self._cancel})

    def _say(self, text: str, severity: Severity, choices: Mapping[str, Callable[[], object]]) -> None:
        """Show a message whose choices hold only until the next edit, or until another model is shown."""
        self._said = text
        self._banner.show_message(text, severity, choices)

    def _withdraw(self) -> None:
        if not self.is_reading:
            self._cancel()

    def _cancel(self) -> None:
        self._background.cancel()
        if self._banner.text == self._said:
            self._banner.hide()


def _adding(
    snapshot: ProjectSnapshot, listed: LogList, paths: Sequence[Path], is_forced: bool
) -> tuple[list[Path], Addition] | _Misfit | None:
    """Return the logs to list and what they add, or None if the project has them all."""
    feed = feed_of(listed)
    inspector = LogInspector(snapshot, feed.options)
    known = {os.path.realpath(file) for path in feed.files for file in log_files(path)}
    unknown = {path: [file for file in log_files(path) if os.path.realpath(file) not in known] for path in paths}
    added = [path for path, files in unknown.items() if files]
    if not added:
        return None
    if not is_forced and (reason := inspector.misfit(added)):
        return _Misfit(reason)
    addition = inspector.addition(feed.files, [file for files in unknown.values() for file in files])
    added = copy_logs(added, listed.file.parent) if keeps_copies(listed) else added
    return (added, addition) if listed.with_logs(added) != listed else None


def _warning(snapshot: ProjectSnapshot, feed: Feed, earlier: Sequence[Path], added: Sequence[Path]) -> str:
    inspector = LogInspector(snapshot, feed.options)
    addition = inspector.addition(earlier, added)
    return inspector.misfit(added) or addition.first_problem


def _not_added(paths: Sequence[Path], drawing: UndoStep[Place] | None) -> str:
    partly = f"Only a few events of {paths[0].name} were kept, as samples. No run has the whole log."
    return partly if drawing else _NOTHING_ADDED


def _named(paths: Sequence[Path]) -> str:
    return shortened(", ".join(path.name for path in paths), 120)
