"""This module parses and validates one state of a model and the files around it."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from bamstudio.analysis.findings import Finding
from bamstudio.document.encoding import read_xml
from bamstudio.editing.edit import Edit, Place
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.model.definition_kinds import definitions_outline
from bamstudio.model.elements import Element, Outline
from bamstudio.model.monitor import Model
from bamstudio.project.folders import (
    SCENARIO_SUFFIX,
    code_files,
    dashboard_file,
    data_files,
    definition_files,
    file_stamp,
    models_in,
    sample_event_files,
    scenarios_beside,
)
from bamstudio.project.formats.arrangement import Arrangement, arrangement_file, parse_arrangement
from bamstudio.project.formats.log_list import FILE_NAME as LOG_LIST_NAME
from bamstudio.project.formats.log_list import LogList, log_list, log_stamp
from bamstudio.project.formats.model_names import is_of_another_model, settings_files
from bamstudio.project.formats.python_imports import helper_modules
from bamstudio.project.loading import Project, project_catalog
from bamstudio.validation.other_files import problems_in_other_files
from bamstudio.validation.problems import UNREADABLE_MODEL, Problem, errors_among
from bamstudio.validation.validator import validate


class ProjectSnapshot:
    """A snapshot is the parsed and validated state of a project's files.

    It never changes once it is built, so it can be built on another thread.
    """

    def __init__(self, path: Path, open_texts: Mapping[Path, str], earlier: "ProjectSnapshot | None" = None) -> None:
        self.path = path
        self.texts: dict[Path, str] = {}
        """This maps each file that was read to its text."""
        self.outlines: dict[Path, Outline] = {}
        """This maps each XML file to its elements. A broken file keeps its last good ones, if any."""
        self.broken: dict[Path, InputError] = {}
        """This maps each file that could not be parsed to its error."""
        self.definition_files: list[Path] = []
        self.code_files: list[Path] = []
        self.data_stamps: dict[Path, tuple[int, int]] = {}
        self.project: Project | None = None
        self.open_texts = open_texts
        # The project keeps this. With a bound method, each keystroke would leave a reference cycle, slow to collect.
        self._text = partial(_read_once, self.texts, open_texts)
        self._outline(path, Model, earlier)
        self.problems = [Problem.from_error(UNREADABLE_MODEL, error) for error in self.broken.values()]
        if isinstance(model := self.outlines.get(path), Model):
            self.code_files = list(filter(self._is_readable, code_files(model)))
            read_by_runs = *data_files(model), *helper_modules(self.code_files)
            self.data_stamps = {file: file_stamp(file) for file in read_by_runs}
            self.project = Project(model, self._catalog(model, earlier), read=self._text)
            self.problems = self.problems or list(map(self._with_element, validate(self.project)))
        unsaved = (file for file, text in open_texts.items() if text and file.name.endswith(SCENARIO_SUFFIX))
        readable = list(filter(self._is_readable, sorted({*scenarios_beside(path), *unsaved})))
        self.emptied_files = [file for file in readable if not self.texts[file] and file_stamp(file)[0]]
        """These scenario files were emptied here, and go when they are saved."""
        self.scenario_files = [
            file
            for file in readable
            if file not in self.emptied_files and not is_of_another_model(self.texts[file], file, path)
        ]
        self.has_dashboard_file = dashboard_file(path).is_file() and self._is_readable(dashboard_file(path))
        self.settings_files = list(filter(self._is_readable, settings_files(path)))
        self.log_list = LogList(path.with_name(LOG_LIST_NAME))
        self.log_errors: list[InputError] = []
        """These say which logs are missing, or why their list cannot be read."""
        try:
            self.log_list = log_list(path, self._text)
            self.log_errors = self.log_list.errors()
        except InputError as error:
            self.log_errors = [error]
        self.log_stamps = {log.path: log_stamp(log.path) for log in self.log_list.logs}
        """This maps each listed log, in order, to a value that changes with it."""
        self.arrangement = Arrangement()
        self.arrangement_error: InputError | None = None
        """This says why the file of positions and groups cannot be read. The canvas then does without them."""
        self._read_arrangement()
        self.errors = errors_among(self.problems)
        """These problems keep the model from running. A mistake in its dashboard, settings or scenarios does not."""
        if self.project and not self.errors:
            others = problems_in_other_files(self.project)
            self.problems += (problem for problem in others if problem.file not in self.emptied_files)

    @property
    def can_run(self) -> bool:
        return self.project is not None and not self.errors

    @property
    def arrangement_text(self) -> str:
        return self.texts.get(arrangement_file(self.path), "")

    @property
    def sources(self) -> dict[Path, str]:
        """Return the texts on which a run depends.

        Size and modification time stand in for each data file and imported module.
        """
        return {file: str(stamp) for file, stamp in self.data_stamps.items()} | {
            file: self.texts[file]
            for file in (self.path, *self.definition_files, *self.code_files)
            if file in self.texts
        }

    @property
    def sample_files(self) -> list[Path]:
        return [file for file in sample_event_files(self.path) if file not in (*self.data_stamps, *self.log_stamps)]

    @cached_property
    def neighbours(self) -> "list[ProjectSnapshot]":
        """Return snapshots of the other models in the folder, which share this one's event definitions."""
        snapshots = []
        for other in models_in(self.path.parent):
            with suppress(InputError):
                snapshots += [] if other == self.path else [ProjectSnapshot(other, {**self.open_texts, **self.texts})]
        return snapshots

    def text_of(self, file: Path) -> str:
        return (
            self.texts[file]
            if file in self.texts
            else next(neighbour.texts[file] for neighbour in self.neighbours if file in neighbour.texts)
        )

    def element(self, place: Place) -> Element | None:
        outline = self.outlines.get(place.file)
        return outline.find(place.address) if outline else None

    def require(self, place: Place) -> Element:
        """Return the element at a place, or raise `InputError` if it is no longer there."""
        if element := self.element(place):
            return element
        raise InputError("That element is no longer there.")

    def unless_changed(self, earlier: "ProjectSnapshot", edit: Edit) -> Edit:
        """Return an edit that was planned on an earlier snapshot, or raise `InputError` if any text has changed."""
        if earlier.texts != self.texts:
            raise InputError("The text has changed since that was offered.")
        return edit

    def nearest(self, place: Place) -> Element | None:
        """Return the element at a place or, if it is gone, its nearest ancestor that still exists."""
        outline = self.outlines.get(place.file)
        return outline.nearest(place.address) if outline else None

    def problems_of(self, owner: Element) -> list[Problem]:
        """Return the problems that the element's form shows."""
        return self._problems_by_owner.get(owner, [])

    @cached_property
    def _problems_by_owner(self) -> dict[Element, list[Problem]]:
        by_owner = defaultdict(list)
        for problem in self.problems:
            if problem.finding:
                by_owner[problem.finding.element.owner].append(problem)
        return by_owner

    def _outline(self, file: Path, parse: Callable[[str, Path], Outline], earlier: "ProjectSnapshot | None") -> None:
        text, outline = self._text(file), earlier.outlines.get(file) if earlier else None
        try:
            if outline is None or outline.text != text:
                outline = parse(text, file)
                outline.dismantle_when_dropped()
        except InputError as error:
            self.broken[file] = error
        if outline:
            self.outlines[file] = outline

    def _read_arrangement(self) -> None:
        file = arrangement_file(self.path)
        if file not in self.open_texts and not os.path.exists(file):
            self.texts[file] = ""  # It can be edited like any other file, and is created when it is saved.
        try:
            self.arrangement = parse_arrangement(self._text(file), file)
        except InputError as error:
            self.arrangement_error = error

    def _catalog(self, model: Model, earlier: "ProjectSnapshot | None") -> Catalog:
        """Return the event catalog. Schemas load slowly, so the earlier one is reused if its files are unchanged."""
        files = self.definition_files = definition_files(model)
        for file in files:
            if self._is_readable(file) and file.suffix.lower() == ".cbe":
                self._outline(file, definitions_outline, earlier)
        is_same = (
            earlier
            and earlier.definition_files == files
            and all(earlier.texts.get(file) == self.texts.get(file) for file in files)
        )
        if earlier and earlier.project and is_same:
            return earlier.project.catalog
        return project_catalog(files, self._text)

    def _with_element(self, problem: Problem) -> Problem:
        """Attach an element to a problem in a definitions file, for which the catalog knows only the line."""
        outline = self.outlines.get(problem.file)
        if problem.finding or outline is None or problem.file in self.broken:
            return problem
        above = [
            element for element in outline.elements if outline.lines.position(element.node.start)[0] <= problem.line
        ]
        return replace(problem, finding=Finding(problem.message, above[-1] if above else outline.root))

    def _is_readable(self, file: Path) -> bool:
        with suppress(InputError):  # For a definition, the catalog meets the same error and reports it.
            self._text(file)
        return file in self.texts


def _read_once(texts: dict[Path, str], open_texts: Mapping[Path, str], file: Path) -> str:
    if file not in texts:
        texts[file] = open_texts[file] if file in open_texts else read_xml(file)
    return texts[file]
