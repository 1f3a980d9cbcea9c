"""This module plans the changes to a scenario's tests and steps. Steps are given as they are written, as plain data."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from bamstudio.document.text import difference
from bamstudio.editing.edit import Edit
from bamstudio.editing.scenarios.yaml_spelling import inline
from bamstudio.editing.scenarios.yaml_text import YamlText
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.scenarios.scenario_file import FORMAT_VERSION
from bamstudio.scenarios.step_results import KeyPath

WrittenStep = dict[str, Any]
_NEW_NAME = "new test"


class TestPlace(NamedTuple):
    """This locates a test by its file and its position there."""

    file: Path
    number: int


class StepPlace(NamedTuple):
    """This locates a step, or the gap before it, by the path to its list and its position there."""

    file: Path
    steps: KeyPath
    position: int

    @property
    def path(self) -> KeyPath:
        return *self.steps, self.position

    @property
    def is_setup(self) -> bool:
        return self.steps == ("setup",)


def first_scenario(model: Path) -> str:
    """Return the text of a new file with one empty test."""
    return f"version: {FORMAT_VERSION}\nmodel: {inline(model.name)}\ntests:\n  - name: {_NEW_NAME}\n    steps: []\n"


def add_test(place: TestPlace, snapshot: ProjectSnapshot) -> Edit:
    def change(text: YamlText) -> YamlText:
        return text.insert(("tests",), place.number, {"name": _free_name(_NEW_NAME, text), "steps": []})

    return planned("New test", place.file, change, snapshot)


def rename_test(place: TestPlace, name: str, snapshot: ProjectSnapshot) -> Edit:
    old = snapshot.texts[place.file]
    new = YamlText(old, place.file).typed(("tests", place.number, "name"), name)
    return Edit("Rename test").add(place.file, [difference(old, new)])


def duplicate_test(place: TestPlace, snapshot: ProjectSnapshot) -> Edit:
    def change(text: YamlText) -> YamlText:
        name = _free_name(text.get(("tests", place.number, "name")), text)
        return text.duplicate(("tests",), place.number).put(("tests", place.number + 1, "name"), name)

    return planned("Duplicate test", place.file, change, snapshot)


def delete_test(place: TestPlace, snapshot: ProjectSnapshot) -> Edit:
    """Delete a test. A file without tests cannot be run, so the last one empties it, and saving then removes it."""
    text = snapshot.texts[place.file]
    if len(YamlText(text, place.file).get(("tests",))) == 1:
        return Edit(f"Delete {place.file.name}").add(place.file, [difference(text, "")])
    return planned("Delete test", place.file, lambda text: text.remove(("tests",), place.number, True), snapshot)


def removes_more_than_test(place: TestPlace, snapshot: ProjectSnapshot) -> bool:
    """Tell whether deleting a test would also remove its file's setup, parameters or comments."""
    text = YamlText(snapshot.texts[place.file], place.file)
    content = text.get()
    return len(content["tests"]) == 1 and bool(content.get("setup") or content.get("parameters") or "#" in text.text)


def add_step(place: StepPlace, step: WrittenStep, snapshot: ProjectSnapshot) -> Edit:
    return planned("Add step", place.file, lambda text: text.insert(place.steps, place.position, step), snapshot)


def change_step(place: StepPlace, step: WrittenStep, snapshot: ProjectSnapshot) -> Edit:
    return planned("Edit step", place.file, lambda text: text.put(place.path, step), snapshot)


def move_step(place: StepPlace, to: int, snapshot: ProjectSnapshot) -> Edit:
    return planned("Move step", place.file, lambda text: text.move(place.steps, place.position, to), snapshot)


def duplicate_step(place: StepPlace, snapshot: ProjectSnapshot) -> Edit:
    return planned("Duplicate step", place.file, lambda text: text.duplicate(place.steps, place.position), snapshot)


def delete_step(place: StepPlace, snapshot: ProjectSnapshot) -> Edit:
    return planned("Delete step", place.file, lambda text: text.remove(place.steps, place.position), snapshot)


def planned(label: str, file: Path, change: Callable[[YamlText], YamlText], snapshot: ProjectSnapshot) -> Edit:
    old = snapshot.texts[file]
    return Edit(label).add(file, [difference(old, change(YamlText(old, file)).text)])


def _free_name(name: str, text: YamlText) -> str:
    taken = [test.get("name") for test in text.get(("tests",))]
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(name for name in names if name not in taken)
