"""This module loads the dashboard layout that is saved beside a model, and checks it against the model."""

from collections.abc import Callable
from typing import Any

from bamstudio.analysis.cubes import named
from bamstudio.errors import InputError
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.folders import dashboard_file
from bamstudio.project.formats.dashboard_layout import Gadget, gadget_entries, gadget_of
from bamstudio.project.formats.gadget_kinds import Display
from bamstudio.project.formats.yaml_nodes import YamlNode
from bamstudio.project.loading import Project


def saved_layout(project: Project) -> list[Gadget] | None:
    """Return the saved gadgets, or None if they are to be derived from the model.

    The model must be free of errors. Raises `InputError` if the layout is invalid or names what the model lacks.
    """
    file = dashboard_file(project.model.path)
    entries = gadget_entries(project.read(file), file) if file.is_file() else None
    if entries is None:
        return None
    nameable = {"kpi": [kinds.KPI], "context": [kinds.CONTEXT], "rule": list(rule_kinds.RULES)}
    by_id = {key: {element.id: element for element in project.model.of_kind(*of)} for key, of in nameable.items()}
    return [_checked(entry, project, by_id) for entry in entries]


def _checked(entry: YamlNode, project: Project, by_id: dict[str, dict[str, Element]]) -> Gadget:
    gadget, names = gadget_of(entry), entry.mapping()

    def find(key: str, look_up: Callable[[str], Any]) -> Any:
        try:
            return look_up(getattr(gadget, key)) if getattr(gadget, key) else None
        except InputError as error:
            raise names[key].error(error.message) from error

    find("kpi", lambda id_: named(by_id["kpi"], id_, "The model has no KPI"))
    find("rule", lambda id_: named(by_id["rule"], id_, "The model has no rule"))
    if gadget.kind.display is Display.DIAGRAM:
        find("context", lambda id_: named(project.visualizations, id_, "There is no diagram of"))
    else:
        find("context", lambda id_: named(by_id["context"], id_, "The model has no context"))
    if cube := find("cube", lambda id_: named(project.cubes, id_, "The model has no cube")):
        find("measure", cube.measure)
        for key in gadget.kind.axis_keys:
            find(key, cube.axis)
    return gadget
