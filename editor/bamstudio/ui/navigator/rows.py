"""This module builds the rows that the navigator lists, as plain data."""

from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from bamstudio.editing.edit import Place
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.model import connectivity_kinds, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.ui.kit.icons import ICON_STYLES, LOG, IconStyle, icon_style_of, listed_groups
from bamstudio.validation.problems import Severity, worst
from bamstudio.workspace.log_inspector import LogSummary

_FOLDER, _SCHEMA, _SCENARIO = IconStyle("folder-outline"), IconStyle("file-code-outline"), IconStyle("flask-outline")


class Row(NamedTuple):
    """A row is one node of the navigator's tree: an element, a file or a folder."""

    key: Hashable
    text: str
    style: IconStyle | None
    place: Place
    """This is the place that the row selects. A folder has the place of the element that it is in."""
    severity: Severity | None = None
    """This is the severity of the worst problem in the row or below it."""
    children: "tuple[Row, ...]" = ()
    id: str = ""
    log: Path | None = None
    """This is the log that the row stands for, or says something about."""
    tooltip: str = ""
    failures: tuple[str, ...] = ()
    """These are the messages of the tests that fail at this row or below it."""

    @property
    def is_folder(self) -> bool:
        return self.key != self.place

    def filtered(self, words: list[str]) -> "Row":
        """Return a copy that keeps only the rows that contain all the words, with their descendants and ancestors."""
        kept = (row if row._matches(words) else row.filtered(words) for row in self.children)
        return self._replace(children=tuple(row for row in kept if row.children or row._matches(words)))

    def with_failures(self, failures: Mapping[Place, list[str]]) -> "Row":
        """Return a copy in which the rows at these places, and those above them, have the messages."""
        children = tuple(row.with_failures(failures) for row in self.children)
        own = () if self.is_folder else failures.get(self.place, ())
        messages = dict.fromkeys([*own, *(message for row in children for message in row.failures)])
        return self._replace(children=children, failures=tuple(messages)) if messages else self

    def _matches(self, words: list[str]) -> bool:
        return all(word in f"{self.text} {self.id}".casefold() for word in words)


def model_row(snapshot: ProjectSnapshot, summaries: Mapping[Path, LogSummary | InputError]) -> Row:
    """Return the top row of a model, with all its elements and files below it."""
    place = Place(snapshot.path)
    if snapshot.project is None:
        return Row(place, snapshot.path.name, ICON_STYLES[kinds.MONITOR], place, worst(snapshot.problems))
    root = snapshot.project.model.root

    def rows_in(*parts: Kind) -> tuple[Row, ...]:
        return tuple(_element_row(child, snapshot) for part in root.of_kind(*parts) for child in part.children)

    def rows_of(*own: Kind) -> tuple[Row, ...]:
        return tuple(_element_row(child, snapshot) for child in root.of_kind(*own))

    imports = (_element_row(element, snapshot)._replace(text="Imports") for element in root.of_kind(kinds.EVENT_MODEL))
    definitions = (
        *imports,
        *(_file_row(file, snapshot, _SCHEMA) for file in snapshot.definition_files if file in snapshot.texts),
    )
    scenarios = tuple(_file_row(file, snapshot, _SCENARIO) for file in snapshot.scenario_files)
    children = (
        *_logs(snapshot, summaries),
        *rows_in(kinds.DETAILS, kinds.KPI_MODEL),
        *_folder("Cubes", place, rows_in(kinds.DIMENSIONAL_MODEL, kinds.DATA_MART_MODEL)),
        *_folder("Diagrams", place, rows_in(kinds.VISUAL_MODEL)),
        *_folder("Calendars", place, rows_of(kinds.CALENDAR)),
        *_folder("Reference tables", place, rows_of(kinds.TABLE)),
        *_folder("Python functions", place, rows_of(kinds.PYTHON_FUNCTION)),
        *_folder("Connectivity", place, rows_of(*connectivity_kinds.ENDPOINTS, *connectivity_kinds.BINDINGS)),
        *_folder("Code", place, tuple(_file_row(file, snapshot, _SCHEMA) for file in snapshot.code_files)),
        *_folder("Event definitions", place, definitions),
        *_folder("Scenarios", place, scenarios),
    )
    return Row(place, root.name, icon_style_of(root), place, worst(snapshot.problems), children)


def _logs(snapshot: ProjectSnapshot, summaries: Mapping[Path, LogSummary | InputError]) -> Iterator[Row]:
    """Yield the row of the list of logs, if the project has any. Selecting any row below it shows that list."""
    place, rows = Place(snapshot.log_list.file), []
    for log, stamp in snapshot.log_stamps.items():
        found, is_missing = summaries.get(log), not any(stamp)
        if isinstance(found, LogSummary):
            notes = [found.dates, found.counts]
        else:
            notes = ["Missing" if is_missing else found.text if found else "Reading…"]
        tooltip, severity = "\n".join([str(log), *notes]), None
        if is_missing or isinstance(found, InputError):
            severity = Severity.ERROR
        lines = tuple(Row((log, at), note, None, place, log=log, tooltip=tooltip) for at, note in enumerate(notes))
        rows.append(Row(log, log.name, LOG, place, severity, lines, log=log, tooltip=tooltip))
    if rows or snapshot.log_errors:
        severity = Severity.ERROR if snapshot.log_errors else _worst_of(rows)
        yield Row(place, "Logs", _FOLDER, place, severity, tuple(rows))


def _file_row(file: Path, snapshot: ProjectSnapshot, style: IconStyle) -> Row:
    severity = worst(problem for problem in snapshot.problems if problem.file == file)
    if outline := snapshot.outlines.get(file):
        return _element_row(outline.root, snapshot)._replace(severity=severity)
    return Row(Place(file), file.name.removesuffix(SCENARIO_SUFFIX), style, Place(file), severity)


def _element_row(element: Element, snapshot: ProjectSnapshot) -> Row:
    place = Place.of(element)
    groups, problems = listed_groups(element.kind), snapshot.problems_of(element)
    if not (groups or problems):
        return Row(place, element.name, icon_style_of(element), place, None, (), element.id)
    children: list[Row] = []
    for group in groups:
        rows = tuple(_element_row(child, snapshot) for child in element.of_kind(*group.kinds))
        children += rows if group.kinds[0] is element.kind or len(groups) == 1 else _folder(group.label, place, rows)
    severity = _worst_of(children, worst(problems))
    return Row(place, element.name, icon_style_of(element), place, severity, tuple(children), element.id)


def _folder(label: str, place: Place, rows: tuple[Row, ...]) -> Iterator[Row]:
    if rows:
        yield Row((place, label), label, _FOLDER, place, _worst_of(list(rows)), rows)


def _worst_of(rows: list[Row], own: Severity | None = None) -> Severity | None:
    present = {own, *(row.severity for row in rows)}
    return next((severity for severity in Severity if severity in present), None) if len(present) > 1 else own
