"""This module updates a saved dashboard when something that it shows gets another id."""

import re
from dataclasses import replace

from bamstudio.analysis.names import subject_of
from bamstudio.document.text import Replacement
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.folders import dashboard_file
from bamstudio.project.formats.dashboard_layout import Gadget, gadget_entries, gadget_of
from bamstudio.project.formats.yaml_nodes import rewritten


def renamed_in_dashboard(snapshot: ProjectSnapshot, element: Element, new: str) -> list[Replacement]:
    """Return the replacements that put an element's new id into the dashboard file."""
    file = dashboard_file(snapshot.path)
    if file not in snapshot.texts:
        return []
    text, replacements = snapshot.texts[file], []
    try:
        gadgets = [(gadget_of(entry), entry.mapping()) for entry in gadget_entries(text, file) or ()]
    except InputError as error:
        raise InputError(f"{file.name} may use this name. Fix it first: {error.message}") from error
    for gadget, entries in gadgets:
        renamed = _renamed(gadget, element, new)
        for key, entry in entries.items():
            if (value := getattr(renamed, key)) != getattr(gadget, key):
                replacements += rewritten(entry.node, text, value)
    return replacements


def _renamed(gadget: Gadget, element: Element, new: str) -> Gadget:
    old = element.id
    cubes = (cube for cube in element.root.walk() if cube.kind is kinds.CUBE and cube.id == gadget.cube)
    declared = next(cubes, None)

    def swap(name: str, applies: object = True) -> str:
        return new if applies and name == old else name

    def in_axes(of_dimension: object, of_level: object) -> Gadget:
        parts = (axis.partition(":") for axis in (gadget.by, gadget.across))
        by, across = (
            swap(dimension, of_dimension) + colon + swap(level, of_level) for dimension, colon, level in parts
        )
        return replace(gadget, by=by, across=across)

    if element.kind in rule_kinds.RULES:
        measure, by, across = (
            _with_rule_renamed(name, old, new) for name in (gadget.measure, gadget.by, gadget.across)
        )
        return replace(gadget, rule=swap(gadget.rule), measure=measure, by=by, across=across)
    if element.kind is kinds.KPI:
        return replace(gadget, kpi=swap(gadget.kpi))
    if element.kind is kinds.CUBE or element.kind in kinds.CONTEXTS:
        is_cube = element.kind is kinds.CUBE
        return replace(
            gadget, cube=swap(gadget.cube, is_cube or not declared), context=swap(gadget.context, not is_cube)
        )
    if declared:
        is_level = element.kind in kinds.VALUES and element.parent is subject_of(declared)
        changed = in_axes(element.parent is declared, is_level)
        return replace(changed, measure=swap(gadget.measure, element.parent is declared))
    if element.kind in kinds.VALUES and element.context and element.context.id == gadget.cube:
        function, _, value = gadget.measure.partition("_")
        is_measured = value == old and "/" not in function
        return replace(in_axes(True, True), measure=f"{function}_{new}" if is_measured else gadget.measure)
    return gadget


def _with_rule_renamed(name: str, old: str, new: str) -> str:
    """Rename a rule in a measure or an axis, such as `reply/share_kept`, `avg_reply/elapsed` or `how:reply/verdict`."""
    before = r"^(sum_|avg_)" if name.endswith(("/elapsed", "/took")) and ":" not in name else r"(^|:)"
    return re.sub(rf"{before}{re.escape(old)}(?=/)", lambda found: found[1] + new, name)
