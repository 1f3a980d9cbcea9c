"""This module finds the files that make up a project."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from bamstudio.document.files import files_under, read_text
from bamstudio.errors import InputError
from bamstudio.events.wso2 import looks_like_stream
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.model.monitor import Model

SCENARIO_SUFFIX = ".scenario.yaml"
SAMPLE_STEM = "sample"
KEPT_SAMPLES = "pasted.jsonl"
"""This file holds the events that were pasted or dropped on the canvas."""
_OWN_SUFFIXES = (".mm", ".cbe", ".yaml", ".html", ".svg")
_CODE_SUFFIXES = {".py", ".xsl", ".xslt"}
_DEFINITION_FOLDERS = ("events", "event definitions")
_SCENARIO_FOLDERS = ("scenarios", "tests")
_MAX_STEM_LENGTH = 60
_MAX_STREAM_BYTES = 1_000_000
_NO_MODEL = "This folder holds no model (.mm file)."


def find_model(path: Path) -> Path:
    """Return the path itself or, for a folder, the one model in it. Raises `InputError` if it has none or several."""
    if not path.is_dir():
        return path
    models = models_in(path)
    if not models:
        raise InputError(_NO_MODEL, path)
    if len(models) > 1:
        raise InputError(
            f"This folder holds several models. Name one: {', '.join(model.name for model in models)}.", path
        )
    return models[0]


def located_file(element: Element, field: Field = fields.LOCATION) -> Path:
    """Return the path that an element's field names, resolved against the folder of the element's file."""
    return Path(os.path.normpath(element.file.parent / element.get(field).strip().replace("\\", "/")))


def location_of(file: Path, folder: Path) -> str:
    """Return the location by which a model in the folder refers to the file. It is relative where possible."""
    return Path(os.path.relpath(file, folder) if file.anchor == folder.anchor else file).as_posix()


def file_references(model: Model) -> list[tuple[Element, Field]]:
    """Return the fields of the model that name a file, each with its element."""
    return [
        (element, field)
        for element in model.elements
        for field, text in element.texts.items()
        if text.strip() and (field in (fields.LOCATION, fields.DRAWING) or field.kind is FieldKind.FILE)
    ]


def definition_files(model: Model) -> list[Path]:
    """Return the event definition files that the model imports or that lie in its project."""
    imported = [located_file(element) for element in model.of_kind(kinds.IMPORT)]
    beside = [path for path in _project_files(model.path) if path.suffix.lower() == ".cbe" or is_stream(path)]
    return list({path.resolve(): path for path in (*imported, *beside) if path.is_file()}.values())


def code_files(model: Model) -> list[Path]:
    """Return the Python files and stylesheets that the model names."""
    return [path for path in named_files(model) if path.suffix.lower() in _CODE_SUFFIXES]


def data_files(model: Model) -> list[Path]:
    """Return the reference tables and scoring models that the model names."""
    return [path for path in named_files(model) if path.suffix.lower() not in _CODE_SUFFIXES]


def named_files(model: Model) -> list[Path]:
    """Return the existing code and data files that the model names."""
    named = (
        located_file(element, field)
        for element in model.elements
        for field, text in element.texts.items()
        if field.suffixes and text.strip()
    )
    return [path for path in dict.fromkeys(named) if os.path.isfile(path)]


def file_stamp(path: Path) -> tuple[int, int]:
    """Return a file's size and modification time, by which a change is noticed, or zeros if it cannot be found."""
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return 0, 0


def dashboard_file(model: Path) -> Path:
    return model.with_suffix(".dashboard.yaml")


def sample_event_files(model: Path) -> list[Path]:
    """Return the project's event logs: first those called `sample`, in any format, then other .jsonl and .csv files."""
    files = [path for path in _project_files(model) if ".events." not in path.name]
    files.sort(key=lambda path: path.name == KEPT_SAMPLES)  # A few pasted events must not displace a real log.
    samples = [
        path
        for path in files
        if path.name.partition(".")[0] == SAMPLE_STEM and path.suffix.lower() not in _OWN_SUFFIXES
    ]
    return samples + [path for path in files if path.suffix.lower() in (".jsonl", ".csv") and path not in samples]


def scenario_files(path: Path) -> list[Path]:
    """Return the path itself or, for a folder, all scenario files under it."""
    return files_under(path, f"*{SCENARIO_SUFFIX}") if path.is_dir() else [path]


def model_files(path: Path) -> list[Path]:
    """Return the path itself or, for a folder, the models in it. If it has none, its subfolders are searched."""
    if not path.is_dir():
        return [path]
    if models := models_in(path) or files_under(path, "*.[mM][mM]"):
        return models
    raise InputError(_NO_MODEL, path)


def scenarios_beside(model: Path) -> list[Path]:
    """Return the scenario files in the model's project folder, including those that test another model."""
    return [path for path in _project_files(model, _SCENARIO_FOLDERS) if path.name.endswith(SCENARIO_SUFFIX)]


def scenario_stem(name: str) -> str:
    """Return the start of the name of the file for a test with this name."""
    return "-".join(re.findall(r"\w+", name.lower()))[:_MAX_STEM_LENGTH].rstrip("-") or "test"


def new_scenario_file(model: Path, name: str, unsaved: Iterable[Path]) -> Path:
    """Return a path beside the model for tests with this name. No file has it, whether saved or `unsaved`."""
    taken = {file.name.lower() for file in (*_entries(model.parent), *unsaved)}
    names = (f"{scenario_stem(name)}{f'-{number}' * (number > 1)}{SCENARIO_SUFFIX}" for number in count(1))
    return model.with_name(next(name for name in names if name not in taken))


def models_in(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.suffix.lower() == ".mm"]


def listing(model: Path) -> list[Path]:
    """Return every file that could be part of the model's project."""
    return _project_files(model, _DEFINITION_FOLDERS + _SCENARIO_FOLDERS)


def _project_files(model: Path, subfolders: tuple[str, ...] = _DEFINITION_FOLDERS) -> list[Path]:
    entries = _entries(model.parent)
    folders = [entry for entry in entries if entry.name.lower() in subfolders and entry.is_dir()]
    return [path for path in entries + [inner for folder in folders for inner in _entries(folder)] if path.is_file()]


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except FileNotFoundError:
        return []  # It was removed while a model in it is open.
    except OSError as error:
        raise InputError(f"Cannot list this folder: {error.strerror}.", folder) from error


def is_stream(path: Path) -> bool:
    """Return whether the file looks like a WSO2 stream definition."""
    if path.suffix.lower() != ".json" or path.stat().st_size > _MAX_STREAM_BYTES:
        return False
    try:
        return looks_like_stream(read_text(path))
    except InputError:
        return False
