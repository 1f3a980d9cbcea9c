"""This module plans taking back one of the changes that a comparison has found."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain

from bamstudio.comparison.changes import ADDED, REMOVED, RENAMED, Aspect, Change, Comparison
from bamstudio.comparison.meanings import content_of
from bamstudio.document.nodes import Node
from bamstudio.document.rewriting import insert_child, remove_attribute, remove_node, set_attribute, unindented
from bamstudio.document.text import Replacement, Span
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.chaining import followed_by
from bamstudio.editing.edits.field_values import field_replacements, set_field
from bamstudio.editing.edits.restoring import Restorer
from bamstudio.editing.edits.structure import remove
from bamstudio.editing.identifiers import free_name, taken_ids
from bamstudio.editing.refactorings.rename import rename
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.foreign import foreign_attributes, foreign_nodes
from bamstudio.model.metamodel import Field, FieldKind


def take_back(snapshot: ProjectSnapshot, comparison: Comparison, change: Change) -> Edit:
    """Plan undoing one change, and leaving all others. The comparison must be of the snapshot's model."""
    if snapshot.project is None or snapshot.project.model.root is not comparison.new:
        raise InputError("The model has changed since that was offered.")
    label = f"Take back: {change}"
    if change.how in (REMOVED, RENAMED) and (holder := _holder_of_old_id(change, comparison)):
        return _after_freeing(holder, snapshot, comparison, change, Edit(label))
    edit = Edit(label, leads_to=Place.of(change.element, change.field))
    restorer, old, new = Restorer(comparison, edit), change.before, change.element
    if change.how == ADDED:
        _take_out(new, comparison, restorer, edit)
        return edit
    assert old
    if change.how == REMOVED:
        _put_back(old, new, restorer)
        edit.leads_to = _place_of_restored(old, new, comparison)
    elif change.how == RENAMED:
        edit.merge(rename(snapshot, new, old.id))
        if comparison.differs(old, new, fields.NAME):
            _restore_field(old, new, fields.NAME, restorer, edit)
    elif change.aspect is Aspect.ORDER:
        assert change.group
        places = [element for element in new.of_kind(*change.group.kinds) if element in comparison.pairs]
        wanted = filter(None, map(comparison.pairs.new, old.of_kind(*change.group.kinds)))
        for place, element in zip(places, wanted, strict=True):
            restorer.add(Replacement(*_span(place.node), element.node.source[slice(*_span(element.node))]))
    elif change.aspect is Aspect.FOREIGN_XML:
        _restore_foreign_xml(old, new, restorer)
    else:
        for field in [change.field] if change.field else new.kind.fields:
            if comparison.differs(old, new, field):
                _restore_field(old, new, field, restorer, edit)
    return edit


def _holder_of_old_id(change: Change, comparison: Comparison) -> Element | None:
    """Return the element that has meanwhile taken the id which is to return."""
    old, new = change.before, change.element
    assert old
    parent = new.parent if change.how == RENAMED else new
    if parent is None or not old.id:
        return None
    wanted, own = old.id.casefold(), new if change.how == RENAMED else None
    if wanted not in taken_ids(parent, old.kind, own):
        return None
    namesakes = [rival for rival in new.root.walk() if rival.id.casefold() == wanted and rival is not own]
    # A clash that the old model had too is part of what returns.
    newcomers = [rival for rival in namesakes if (was := comparison.pairs.old(rival)) is None or was.id != rival.id]
    only = (rival for rival in newcomers if wanted not in taken_ids(parent, old.kind, rival))
    return next(chain(only, newcomers), None)


def _after_freeing(
    holder: Element, snapshot: ProjectSnapshot, comparison: Comparison, change: Change, edit: Edit
) -> Edit:
    """Plan giving the holder of an id a free one, and then taking back the change that needs the id."""
    assert holder.parent
    taken = taken_ids(holder.parent, holder.kind) | {element.id.casefold() for element in comparison.old.walk()}
    edit.merge(rename(snapshot, holder, free_name(holder.id, taken, "_")))

    def rest(freed: ProjectSnapshot) -> Edit:
        assert freed.project
        anew = Comparison(comparison.old, freed.project.model.root)
        alike = (same for same in anew.changes if same.before is change.before and same.how in (REMOVED, RENAMED))
        return next((take_back(freed, anew, same) for same in alike), Edit(""))

    return followed_by(snapshot, edit, rest)


def _take_out(added: Element, comparison: Comparison, restorer: Restorer, edit: Edit) -> None:
    assert added.parent
    old_parent = comparison.pairs.old(added.parent)
    if old_parent and (displaced := _alternatives(added, old_parent)):
        _put_back(displaced[0], added.parent, restorer)
        edit.leads_to = Place.of(added.owner)
        return
    is_all_of_a_new_part = added.parent.kind in kinds.FIXED_IDS and not old_parent and len(added.parent.children) == 1
    removal = remove(added.parent if is_all_of_a_new_part else added)
    edit.merge(removal)
    edit.leads_to = removal.leads_to


def _put_back(removed: Element, parent: Element, restorer: Restorer) -> None:
    if successors := _alternatives(removed, parent):
        restorer.add(Replacement(*_span(successors[0].node), restorer.text(removed.node, _span(removed.node))))
    else:
        restorer.restore(removed.node)


def _alternatives(element: Element, parent: Element) -> list[Element]:
    """Return the parent's children of other kinds that stand for an element, because their group holds only one."""
    groups = (group for group in parent.kind.groups if group.is_single and element.kind in group.kinds)
    return [child for group in groups for child in parent.of_kind(*group.kinds) if child.kind is not element.kind]


def _place_of_restored(removed: Element, parent: Element, comparison: Comparison) -> Place:
    if not removed.kind.is_listed or removed.parent is not comparison.pairs.old(parent):
        return Place.of(parent.owner)
    assert removed.parent
    earlier = removed.parent.of_kind(removed.kind)[: removed.address[-1][1]]
    previous = next(filter(None, map(comparison.pairs.new, reversed(earlier))), None)
    return Place(parent.file, (*parent.address, (removed.kind.tag, previous.address[-1][1] + 1 if previous else 0)))


def _restore_field(old: Element, new: Element, field: Field, restorer: Restorer, edit: Edit) -> None:
    was, now, holder = old.value(field), new.value(field), old.node.find(*field.within)
    if was is None or holder is None:
        restorer.add(*field_replacements(new, field, ""))
    elif now and now.quote == was.quote and now.raw:  # This brings back its line breaks too.
        restorer.add(Replacement(*now.span, restorer.text(holder, was.span)))
    elif restorer.counterpart(holder) is None:
        restorer.restore(holder)
    else:
        text = replace(was, raw=restorer.text(holder, was.span)).unwrapped
        edit.merge(set_field(new, field, text.rpartition(":")[2] if field.kind is FieldKind.VALUE_TYPE else text))


def _restore_foreign_xml(old: Element, new: Element, restorer: Restorer) -> None:
    was, now = (foreign_attributes(element, counts_inert=True) for element in (old, new))
    restorer.add(*(remove_attribute(new.node, name) for name in now if name not in was))
    for name in was:
        if (text := old.node.attributes[name].text) != new.node.get(name):
            restorer.declare_prefixes(old.node, name)
            restorer.add(set_attribute(new.node, name, text))
    olds, news = list(foreign_nodes(old)), list(foreign_nodes(new))
    for before, after in zip(olds, news, strict=False):
        if (before.tag, content_of(before)) != (after.tag, content_of(after)):
            restorer.add(Replacement(*_span(after), restorer.text(before, _span(before))))
    restorer.add(*map(remove_node, news[len(olds) :]))
    missing = defaultdict(list)
    for node in olds[len(news) :]:
        parent = (node.parent and restorer.counterpart(node.parent)) or new.node
        missing[parent].append(unindented(node, restorer.text(node, _span(node))))
    for parent, texts in missing.items():
        restorer.add(insert_child(parent, "\n".join(texts), parent.children[-1] if parent.children else None))


def _span(node: Node) -> Span:
    return Span(node.start, node.end)
