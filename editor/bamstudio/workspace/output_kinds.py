"""This module recognises the results that BAM Studio writes, so that an output replaces only one of its own kind."""

import csv
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

from lxml import etree

from bamstudio import limits
from bamstudio.analysis.binding_links import emitted_types
from bamstudio.analysis.cubes import COUNT
from bamstudio.document.wellformed import SAFE_PARSING
from bamstudio.errors import InputError
from bamstudio.explore.case_sheet import DURATION_HEADER, STATE_HEADER
from bamstudio.explore.process_map.wording import TITLE as MAP_TITLE
from bamstudio.model import rule_kinds
from bamstudio.project.loading import Project

GENERATED_MARK = {"generator": "bamstudio"}
"""The first event of a file from `generate -o` has this key, since nothing else tells random events from a real log."""
BACKUP_MARK = b"BAMb"
"""A backup has this as its SQLite application id, which tells it from a store."""
FLOW_DESCRIPTION = "Monitoring flow"
_HEAD_BYTES = 64 * 1024
_UNREADABLE = (ValueError, LookupError, TypeError, RecursionError, SyntaxError, BadZipFile, csv.Error)


@dataclass(frozen=True)
class OutputKind:
    """An output kind is one sort of result, with the test of whether a file holds a result of that sort."""

    description: str
    test: Callable[[Path, Project | None], bool]

    def is_in(self, file: Path, project: Project | None) -> bool:
        try:
            return self.test(file, project)
        except _UNREADABLE:
            return False
        except OSError as error:
            raise InputError(f"Cannot tell what this file holds: {error.strerror or error}.", file) from error


def _head(file: Path) -> bytes:
    with file.open("rb") as content:
        return content.read(_HEAD_BYTES)


def _matching(pattern: bytes) -> Callable[[Path, Project | None], bool]:
    return lambda file, _project: re.match(pattern, _head(file), re.DOTALL) is not None


def _holds_alerts(file: Path, project: Project | None) -> bool:
    types = emitted_types(project.model) if project else set()
    if project and project.model.of_kind(*rule_kinds.RULES):
        types.update(rule_kinds.ALERT_TYPES)  # An earlier run may have had warnings that are now turned off.
    with file.open("rb") as content:
        if file.suffix.lower() != ".xml":
            lines = iter(lambda: content.readline(limits.SKIPPED_LINE_BYTES), b"")
            return all(json.loads(line)["type"] in types for line in lines if line.strip())
        if b"<CommonBaseEvents " not in _head(file)[:100]:
            return False
        for _, event in etree.iterparse(content, tag="{*}CommonBaseEvent", **SAFE_PARSING):
            if event.get("extensionName") not in types:
                return False
            event.clear()
        return True


def _holds_random_events(file: Path, _project: Project | None) -> bool:
    with file.open("rb") as content:
        first = json.loads(content.readline(limits.EVENT_BYTES))
    return all(first[key] == value for key, value in GENERATED_MARK.items())


def _headers(file: Path) -> list[list[object]]:
    """Return the first row of a CSV file, or of each sheet of a workbook."""
    if file.suffix.lower() != ".xlsx":
        return [list(next(csv.reader(_head(file).decode("utf-8-sig", "replace").splitlines()), []))]
    import openpyxl  # slow to import

    with file.open("rb") as content:
        sheets = openpyxl.load_workbook(content, read_only=True).worksheets
        return [list(next(sheet.iter_rows(max_row=1, values_only=True), ())) for sheet in sheets]


def _holds_instances(file: Path, _project: Project | None) -> bool:
    return all(header[:2] == ["context", "state"] for header in _headers(file))


def _holds_cases(file: Path, _project: Project | None) -> bool:
    return {STATE_HEADER, DURATION_HEADER} <= set(_headers(file)[0])


def _holds_cube(file: Path, _project: Project | None) -> bool:
    if file.suffix.lower() == ".json":
        return _head(file).startswith(b'{\n "cube": ')
    return COUNT in _headers(file)[0]


ALERTS = OutputKind("this model's outbound events", _holds_alerts)
INSTANCES = OutputKind("a table of instances", _holds_instances)
CASES = OutputKind("an export of cases", _holds_cases)
CUBE = OutputKind("the table of a cube", _holds_cube)
RANDOM_EVENTS = OutputKind("generated events", _holds_random_events)
REPORT = OutputKind(
    "a report of BAM Studio", _matching(rb".{,300}default-src 'none'; img-src data:; style-src 'unsafe-inline'")
)
JUNIT = OutputKind("test results", _matching(rb"(<\?xml[^>]*>)?\s*<testsuites?[\s/>]"))
FLOW = OutputKind(
    "a drawing of a monitoring flow",
    _matching(
        rb'digraph "[^\n]*" \{\n  rankdir=LR;\n|<\?xml.*<desc>%b</desc>|\x89PNG.*Description\0%b'
        % ((FLOW_DESCRIPTION.encode(),) * 2)
    ),
)
PROCESS_MAP = OutputKind(
    "a drawing of a process map",
    _matching(
        rb'digraph "%b" \{\n  label=|<svg [^>]*><desc>%b</desc>|\x89PNG.*Description\0%b' % ((MAP_TITLE.encode(),) * 3)
    ),
)
STORE = OutputKind("an SQLite database", _matching(b"SQLite format 3\0"))
BACKUP = OutputKind("a backup of a store", _matching(b"SQLite format 3\0.{52}" + BACKUP_MARK))
