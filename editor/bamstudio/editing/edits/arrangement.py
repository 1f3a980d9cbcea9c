"""These edits change the positions and groups on the canvas. They touch only the file beside the model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from bamstudio.document.text import Replacement, difference, splice
from bamstudio.editing.edit import Edit
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, counted, quoted
from bamstudio.model.elements import Element
from bamstudio.model.monitor import Model
from bamstudio.project.formats.arrangement import (
    MAX_COORDINATE,
    Arrangement,
    Group,
    Position,
    arrangement_file,
    node_keys,
    parse_arrangement,
)

_ROW_HEIGHT = 64


def move_nodes(snapshot: ProjectSnapshot, positions: Mapping[Element, Position]) -> Edit:
    keys = _keys(snapshot)
    moved = {keys[element]: position for element, position in positions.items() if element in keys}
    label = next(iter(positions)).name if len(positions) == 1 else counted(len(positions), "node")
    return _rewrite(snapshot, Edit(f"Move {label}"), _with_positions(_usable(snapshot), moved))


def placed_at(snapshot: ProjectSnapshot, edit: Edit, position: Position) -> Edit:
    """Extend an edit so that the first node that it adds gets this position. Others of its kind go below it.

    While the file of positions is broken, the edit stays as it is and its nodes are placed automatically.
    """
    places = [place for place in edit.added or filter(None, [edit.leads_to]) if place.file == snapshot.path]
    if snapshot.arrangement_error or not places or snapshot.path not in edit.changes:
        return edit
    model = _edited_model(snapshot, edit.changes[snapshot.path])
    keys, old_keys = node_keys(model.elements), set(_keys(snapshot).values())
    owners = dict.fromkeys(model.nearest(place.address).owner for place in places)
    added = [owner for owner in owners if owner in keys and keys[owner] not in old_keys and owner.context is not owner]
    column = (element for element in added if element.kind is added[0].kind and element.parent is added[0].parent)
    x, y = position
    positions = {keys[element]: (x, y + row * _ROW_HEIGHT) for row, element in enumerate(column)}
    return _rewrite(snapshot, edit, _with_positions(snapshot.arrangement, positions))


def tidy_up(snapshot: ProjectSnapshot) -> Edit:
    """Plan forgetting all positions, so that the whole model is laid out automatically. Groups stay."""
    return _rewrite(snapshot, Edit("Tidy up"), replace(_usable(snapshot), positions={}))


def group_nodes(snapshot: ProjectSnapshot, elements: Iterable[Element], name: str = "") -> Edit:
    """Plan a new group, which takes its members out of any group that they are in."""
    arrangement, keys, chosen = _usable(snapshot), _keys(snapshot), set(elements)
    members = [element for element in keys if element in chosen]
    if not members:
        raise InputError("Select the nodes to group first.")
    if len({element.owner.parent for element in members}) > 1:
        raise InputError("The nodes of a group must be in one context.")
    taken = tuple(keys[element] for element in members)
    groups = dict(arrangement.with_keys(dict.fromkeys(taken)).groups)
    free_names = (f"Group {number}" for number in count(1) if f"Group {number}" not in groups)
    name = _checked_name(name, groups) if name.strip() else next(free_names)
    return _rewrite(snapshot, Edit("Group"), replace(arrangement, groups=groups | {name: Group(taken)}))


def ungroup(snapshot: ProjectSnapshot, name: str) -> Edit:
    groups = _groups_with(snapshot, name)
    del groups[name]
    return _rewrite(snapshot, Edit(f"Ungroup {name}"), replace(snapshot.arrangement, groups=groups))


def rename_group(snapshot: ProjectSnapshot, name: str, new_name: str) -> Edit:
    groups = _groups_with(snapshot, name)
    new_name = _checked_name(new_name, groups.keys() - {name})
    groups = {new_name if old_name == name else old_name: group for old_name, group in groups.items()}
    return _rewrite(snapshot, Edit(f"Rename {name}"), replace(snapshot.arrangement, groups=groups))


def collapse_group(snapshot: ProjectSnapshot, name: str, is_collapsed: bool) -> Edit:
    groups = _groups_with(snapshot, name)
    groups[name] = groups[name]._replace(is_collapsed=is_collapsed)
    edit = Edit(f"{'Collapse' if is_collapsed else 'Expand'} {name}")
    return _rewrite(snapshot, edit, replace(snapshot.arrangement, groups=groups))


def with_arrangement_kept(snapshot: ProjectSnapshot, edit: Edit) -> Edit:
    """Return the edit, extended so that positions and groups follow what it renames and forget what it deletes."""
    arranged, replacements = snapshot.arrangement.keys, edit.changes.get(snapshot.path, [])
    if not (arranged and replacements):
        return edit
    old_keys = {element: key for element, key in _keys(snapshot).items() if key in arranged}
    holders = {holder for element in old_keys for holder in element.lineage()}
    if not any(_may_change_key(holder, replacements) for holder in holders):
        return edit
    new_keys = node_keys(_edited_model(snapshot, replacements).elements)
    by_start, surviving = {element.node.start: key for element, key in new_keys.items()}, set(new_keys.values())
    earlier = set(_keys(snapshot).values())
    changes: dict[str, str | None] = {}
    for element, key in old_keys.items():
        start = _shifted(element.node.start, replacements)
        # An element that is moved among its siblings is deleted and written again, with the key that it had.
        new_key = by_start.get(start) if start is not None else key if key in surviving else None
        # A replacement can begin inside a tag, so that the offset leads to a neighbour. An id is the better guide.
        if element.id and (key in surviving or new_key in earlier):
            new_key = key if key in surviving else None
        if new_key != key:
            changes[key] = new_key
    if not changes:
        return edit
    file = arrangement_file(snapshot.path)
    planned = parse_arrangement(splice(snapshot.arrangement_text, edit.changes.get(file, []))[0], file)
    return _rewrite(snapshot, edit, planned.with_keys(changes))


def _may_change_key(element: Element, replacements: Sequence[Replacement]) -> bool:
    """Return whether the replacements remove an element or touch its id."""
    field = element.kind.identifier or (element.kind.subject if element.kind.is_listed else None)
    start, end = element.span(field) if field else (-1, -1)
    is_touched = any(change.start <= end and start <= change.end for change in replacements)
    return is_touched or _shifted(element.node.start, replacements) is None


def _shifted(offset: int, replacements: Sequence[Replacement]) -> int | None:
    """Return where the character at an offset is after the replacements, or None if they replace it."""
    if any(change.start <= offset < change.end for change in replacements):
        return None
    return offset + sum(len(text) - (end - start) for start, end, text in replacements if end <= offset)


def _edited_model(snapshot: ProjectSnapshot, replacements: Sequence[Replacement]) -> Model:
    model = Model(splice(snapshot.texts[snapshot.path], replacements)[0], snapshot.path)
    model.dismantle_when_dropped()
    return model


def _keys(snapshot: ProjectSnapshot) -> dict[Element, str]:
    return node_keys(snapshot.project.model.elements) if snapshot.project else {}


def _usable(snapshot: ProjectSnapshot) -> Arrangement:
    """Return the arrangement, or raise `InputError` if its file is broken, since writing it would lose what it has."""
    if error := snapshot.arrangement_error:
        raise InputError(f"Positions and groups cannot be changed until their file is mended or deleted. {error}")
    return snapshot.arrangement


def _groups_with(snapshot: ProjectSnapshot, name: str) -> dict[str, Group]:
    if name not in (groups := _usable(snapshot).groups):
        raise InputError(f"There is no group {quoted(name)}.")
    return dict(groups)


def _checked_name(typed: str, taken: Iterable[str]) -> str:
    name = " ".join(typed.split())
    if not name or not name.isprintable():
        raise InputError("A group needs a name, made of characters that can be printed.")
    if name in taken:
        raise InputError(f"There is a group {quoted(name)} already.")
    return name


def _with_positions(arrangement: Arrangement, positions: Mapping[str, Position]) -> Arrangement:
    if any(abs(coordinate) > MAX_COORDINATE for position in positions.values() for coordinate in position):
        raise InputError("That is too far from the rest of the model.")
    return replace(arrangement, positions={**arrangement.positions, **positions})


def _rewrite(snapshot: ProjectSnapshot, edit: Edit, arrangement: Arrangement) -> Edit:
    """Return the edit with the change that makes the file hold this arrangement."""
    file = arrangement_file(snapshot.path)
    changes = {changed: replacements for changed, replacements in edit.changes.items() if changed != file}
    if arrangement != snapshot.arrangement:
        changes[file] = [difference(snapshot.arrangement_text, arrangement.text())]
    return replace(edit, changes=changes)
